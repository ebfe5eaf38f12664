"""The names of a recipe's files, and its smoke file. A journey is a mapping in the form of the brief's."""

from __future__ import annotations

import json
import posixpath
from collections.abc import Iterable
from typing import Any

from ...recipe.journeys import words
from ...recipe.routes import Route, parse_route
from ...recipe.spec_keys import PRD
from ...releases.known_releases import Release
from ..write.editor.render_values import USUAL, block
from .time_limits import Measured, time_limit

Data = dict[str, Any]
UNFILLED = "REPLACE_ME"


def json_file(data: Data) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def slug(text: str, otherwise: str) -> str:
    return "-".join(word for word in words(text) if word.isascii())[:48].strip("-") or otherwise


def prd_path(number: int, title: str) -> str:
    return f".harness/prds/{number:02}-{slug(title, 'increment')}.md"


def checklist_path(prd: str, release: Release) -> str:
    name = posixpath.splitext(posixpath.basename(prd))[0]
    return release.usual_checklist if prd == PRD else f".harness/evals/{name}.json"


def page_of(journey: Data, assertion: Data) -> str:
    return str(assertion.get("route") or journey.get("example") or journey["route"])


def pages_of(journeys: list[Data]) -> list[str]:
    return [page_of(journey, each) for journey in journeys for each in (Data(), *(journey.get("assertions") or ()))]


def openable(routes: Iterable[Route]) -> dict[tuple[str, ...], str]:
    """By their segments, the routes that a browser can open, each as first written."""
    found: dict[tuple[str, ...], str] = {}
    for route in routes:
        if route.text and route.is_page and not route.is_pattern:
            found.setdefault(route.segments, route.text)
    return found


def visit(path: str) -> Data:
    return {"name": slug(path, path.strip("/") or "home"), "path": path}


def smoke_file(paths: list[str], server: tuple[str, str], measured: Measured, strict: bool = True) -> str:
    """`server` is its command and address. `/` comes first, since the harness waits for it in any case."""
    command, address = server
    defaults = {"timeoutMs": time_limit("route", measured), **({} if strict else {"failOnConsoleError": False})}
    lines = [
        "# SMOKE starts this server, and fails a route that answers an error, is blank or logs a console error.",
        *block({"server": {"command": command, "url": address, "timeoutMs": time_limit("server", measured)}}, USUAL),
        "",
        "# A dev server compiles each page when it is first opened.",
        *block({"defaults": defaults}, USUAL),
        "",
        "# Every route is visited from the first increment on. Write real paths, not patterns.",
        *block({"routes": [visit(path) for path in openable(map(parse_route, ["/", *paths])).values()]}, USUAL),
    ]
    return "\n".join(lines) + "\n"
