"""Routes as people write them, and matching between concrete paths and patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..parsing.page_routes import app_route, pages_route

ONE, REST, ANY_REST = "/one", "/rest", "/any"  # with a slash, so that no real segment equals them

_METHOD = r"GET|POST|PUT|PATCH|DELETE"
_IN_PROSE = re.compile(
    rf"`(?:({_METHOD}) )?(/[^\s`]*)`"
    rf"|(?:\b({_METHOD}) |(?<![^\s(\[|*\"'\u201c\u3000-\u309f\uff00-\uff1f]))"
    r"(/[a-z0-9_\[{:][A-Za-z0-9_\-\[\]{}<>:.*%?=&/~@]*|(?<=\()/(?=\))|(?<=\| )/(?= +\|))"
)
_FILE_ROOTS = ("node_modules", ".harness")
_USUAL_FOLDERS = r"(?:src|usr|etc|tmp|var|opt|Users)/.+|packages/(?:nextjs|hardhat|foundry)(?:/.*)?"
_MIRROR_ROOTS = ("accounts", "balances", "blocks", "contracts", "network", "tokens", "topics", "transactions")
_AFTER_MIRROR = r"(?i)(?:mirror(?:[- ]node)?(?:'s)?(?: REST| API| at| via| endpoint| path)*|ミラーノードの)[ :(]*$"
_PAGE_FILE = r"\bapp/((?:[^\s/`]{1,100}/){1,20}?(?:page|route))\.[jt]sx?"
_PAGES_FILE = r"(?:(?<![\w/.-])|(?<=src/)|(?<=nextjs/))pages/([^\s`]{1,200}?)\.[jt]sx?\b"


class Route(NamedTuple):
    text: str  # as written, less any method
    segments: tuple[str, ...]
    method: str = ""

    @property
    def is_pattern(self) -> bool:
        return any(segment.startswith("/") for segment in self.segments)

    @property
    def is_page(self) -> bool:
        return self.method in ("", "GET") and self.segments[:1] != ("api",)


def _segment(text: str) -> str:
    if text in ("*", "**") or text.startswith("[[..."):
        return ANY_REST
    if text.startswith("[...") or (text[0] == ":" and text[-1] in "*+"):
        return REST
    if text[0] == ":" or text[0] + text[-1] in ("[]", "{}", "<>", "$}"):
        return ONE
    if "%" in text:
        from urllib.parse import unquote

        return unquote(text).replace("/", "%2F")
    return text


def parse_route(written: str) -> Route:
    parts = re.match(rf"\s*(?:({_METHOD})\s+)?((?:https?://[^/]*)?([^?#]*).*)", written, re.S)
    assert parts  # every part is optional
    segments = tuple(_segment(part) for part in parts[3].strip().split("/") if part)
    return Route(parts[2].strip(), segments, parts[1] or "")


def routes_of_files(text: str) -> list[Route]:
    """The routes of the Next.js page files that `text` names."""
    routes = [app_route(steps.split("/")) for steps in re.findall(_PAGE_FILE, text)]
    routes += [pages_route(steps.split("/")) for steps in re.findall(_PAGES_FILE, text)] if "pages/" in text else []
    return [parse_route(route) for route in routes if route]


def is_app_route(route: Route, context: str = "") -> bool:
    """False for mirror-node paths and file paths, which look the same."""
    first, last = (route.segments[0], route.segments[-1]) if route.segments else ("", "")
    if route.segments[:2] == ("api", "v1") or first in _FILE_ROOTS or route.text.startswith("//"):
        return False
    if first in _MIRROR_ROOTS and re.search(_AFTER_MIRROR, context):
        return False
    return not re.search(r"\.[A-Za-z]{1,5}$", last)


def looks_like_folder(route: Route) -> bool:
    """Guess whether a path in prose is a folder on disk, such as `/tmp/build` or `/packages/nextjs`."""
    return bool(re.fullmatch(_USUAL_FOLDERS, "/".join(route.segments)))


def _paths_with_context(prose: str) -> Iterator[tuple[Route, str]]:
    for match in _IN_PROSE.finditer(prose) if "/" in prose else ():
        text = match[2]
        if not text:
            text = re.sub(r"(?<!/)\*+$|\]$(?<!\w\])", "", match[4].rstrip(".:?"))
            text = text.partition("]")[0] if "[" not in text else text
        if not text.startswith("//"):
            route = parse_route(text)._replace(method=match[1] or match[3] or "")
            yield route, prose[max(0, match.start() - 40) : match.start()]


def paths_in(prose: str) -> list[Route]:
    """Return everything that is written like a route, including files and paths of the mirror node."""
    return [route for route, _ in _paths_with_context(prose)]


def routes_in(prose: str) -> list[Route]:
    """Return the paths that seem to be routes of the app."""
    found = _paths_with_context(prose)
    return [route for route, context in found if is_app_route(route, context) and not looks_like_folder(route)]


class RouteSet:
    """A tree of segments, so that a lookup does not grow with the number of routes."""

    def __init__(self, routes: Iterable[Route] = ()) -> None:
        self._tree: dict[str, Any] = {}
        for route in routes:
            branch = self._tree
            for segment in (*route.segments, ""):
                branch = branch.setdefault(segment, {})

    def matches(self, route: Route) -> bool:
        """A concrete path matches its pattern, whichever of the two is in the set."""
        return self._find(route, need_pattern=False)

    def has_pattern_for(self, route: Route) -> bool:
        return self._find(route, need_pattern=True)

    def _find(self, route: Route, need_pattern: bool) -> bool:
        stack = [(self._tree, 0, not need_pattern)]
        while stack:
            branch, index, enough = stack.pop()
            segment = route.segments[index] if index < len(route.segments) else ""
            if ANY_REST in branch or (segment and REST in branch):
                return True
            if not segment:
                if "" in branch and enough:
                    return True
            elif segment in (REST, ANY_REST):
                if enough and any(name or segment == ANY_REST for name in branch):
                    return True
            else:
                names = branch if segment == ONE else (segment, ONE)
                stack += [(branch[name], index + 1, enough or name == ONE) for name in names if name and name in branch]
        return False
