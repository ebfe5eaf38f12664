"""Name a recipe's files, and write its smoke file. A journey here is a mapping as in the brief."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterable
from typing import Any

from ...recipe.journeys import normalized_words
from ...recipe.routes import Route, parse_route
from ...recipe.spec_keys import PRD
from ...releases.known_releases import Release
from ..write.editor.render_values import DEFAULT_INDENTS, block_lines
from .time_limits import MeasuredSeconds, time_limit

Data = dict[str, Any]
UNFILLED = "REPLACE_ME"


def json_file(data: Data) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def slug(text: str, default: str) -> str:
    """Return the ASCII words of `text` joined by dashes, or `default` if it has none."""
    return "-".join(word for word in normalized_words(text) if word.isascii())[:48].strip("-") or default


def prd_path(number: int, title: str) -> str:
    return f".harness/prds/{number:02}-{slug(title, 'increment')}.md"


def checklist_path(prd: str, release: Release) -> str:
    name = posixpath.splitext(posixpath.basename(prd))[0]
    return release.usual_checklist if prd == PRD else f".harness/evals/{name}.json"


def page_of(journey: Data, assertion: Data) -> str:
    """Return the path that an assertion opens: its own route, or else its journey's example or route."""
    return str(assertion.get("route") or journey.get("example") or journey["route"])


def pages_of(journeys: list[Data]) -> list[str]:
    """Return the pages of these journeys and of their assertions."""
    return [
        page_of(journey, assertion)
        for journey in journeys
        for assertion in (Data(), *(journey.get("assertions") or ()))
    ]


def openable_pages(routes: Iterable[Route]) -> dict[tuple[str, ...], str]:
    """Return the routes that a browser can open, by their segments, each as it was first written."""
    found: dict[tuple[str, ...], str] = {}
    for route in routes:
        if route.text and route.is_page and not route.is_pattern:
            found.setdefault(route.segments, route.text)
    return found


def smoke_visit(path: str) -> Data:
    """Return an entry for the smoke file's `routes`."""
    return {"name": slug(path, path.strip("/") or "home"), "path": path}


def smoke_file(paths: list[str], server: tuple[str, str], measured: MeasuredSeconds, strict: bool = True) -> str:
    """Return the smoke file.

    `server` is the command and its address. `/` comes first, because the harness always waits for it.
    """
    command, address = server
    defaults = {"timeoutMs": time_limit("route", measured), **({} if strict else {"failOnConsoleError": False})}
    lines = [
        "# SMOKE starts this server, and fails a route that answers an error, is blank or logs a console error.",
        *block_lines(
            {"server": {"command": command, "url": address, "timeoutMs": time_limit("server", measured)}},
            DEFAULT_INDENTS,
        ),
        "",
        "# A dev server compiles each page when it is first opened.",
        *block_lines({"defaults": defaults}, DEFAULT_INDENTS),
        "",
        "# Every route is visited from the first increment on. Write real paths, not patterns.",
        *block_lines(
            {"routes": [smoke_visit(path) for path in openable_pages(map(parse_route, ["/", *paths])).values()]},
            DEFAULT_INDENTS,
        ),
    ]
    return "\n".join(lines) + "\n"
