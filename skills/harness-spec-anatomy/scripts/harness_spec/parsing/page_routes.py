"""Finds the route that a Next.js source file serves."""

from __future__ import annotations


def app_route(steps: list[str]) -> str:
    """Return the route of a file under `app/`, or "" if it has none.

    `steps` are the parts of its path below `app/`, without the file extension.
    """
    if steps[-1] not in ("page", "route") or any(step.startswith(("_", "(.")) for step in steps):
        return ""
    return "/" + "/".join(step for step in steps[:-1] if not step.startswith(("(", "@")))


def pages_route(steps: list[str]) -> str:
    """Return the route of a file under `pages/`, or "" if it has none. `steps` are as for `app_route`."""
    if steps[-1].startswith("_"):
        return ""
    return "/" + "/".join(steps[:-1] if steps[-1] == "index" else steps)
