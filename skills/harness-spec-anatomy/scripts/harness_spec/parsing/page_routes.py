"""The route of a Next.js source file. The app's pages and the files that a PRD names are both read by it."""

from __future__ import annotations


def app_route(steps: list[str]) -> str:
    """For a file's steps below `app/`, without its ending. "" where it is no route."""
    if steps[-1] not in ("page", "route") or any(step.startswith(("_", "(.")) for step in steps):
        return ""
    return "/" + "/".join(step for step in steps[:-1] if not step.startswith(("(", "@")))


def pages_route(steps: list[str]) -> str:
    """The same, below `pages/`."""
    if steps[-1].startswith("_"):
        return ""
    return "/" + "/".join(steps[:-1] if steps[-1] == "index" else steps)
