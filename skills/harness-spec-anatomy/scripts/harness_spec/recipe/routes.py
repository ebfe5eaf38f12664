"""Finds routes in text, and matches concrete paths against route patterns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from ..parsing.page_routes import app_route, pages_route

# Wildcard segments. Each has a slash, so that no real segment equals it.
ONE_SEGMENT = "/one"  # exactly one segment: [id]
ONE_OR_MORE_SEGMENTS = "/rest"  # one or more: [...slug]
ZERO_OR_MORE_SEGMENTS = "/any"  # zero or more: [[...slug]]
_END = ""  # marks the end of a route in a RouteSet

_METHOD = r"GET|POST|PUT|PATCH|DELETE"
_PATH_IN_PROSE = re.compile(
    rf"""
    ` (?:(?P<quoted_method>{_METHOD})[ ])? (?P<quoted_path>/[^\s`]*) `
    |
    (?: \b(?P<method>{_METHOD})[ ]
      | (?<![^\s(\[|*"'\u201c\u3000-\u309f\uff00-\uff1f])       # or after a space or an opening mark
    )
    (?P<path>
        /[a-z0-9_\[{{:] [A-Za-z0-9_\-\[\]{{}}<>:.*%?=&/~@]*
      | (?<=\() / (?=\))                                        # the home page, in brackets
      | (?<=\|[ ]) / (?=[ ]+\|)                                 # the home page, in a table cell
    )
    """,
    re.VERBOSE,
)
_FILE_ROOTS = ("node_modules", ".harness")
_USUAL_FOLDERS = r"(?:src|usr|etc|tmp|var|opt|Users)/.+|packages/(?:nextjs|hardhat|foundry)(?:/.*)?"
_MIRROR_ROOTS = ("accounts", "balances", "blocks", "contracts", "network", "tokens", "topics", "transactions")
_ENDS_WITH_MIRROR_NODE = (
    r"(?i)(?:mirror(?:[- ]node)?(?:'s)?(?: REST| API| at| via| endpoint| path)*|ミラーノードの)[ :(]*$"
)
_APP_ROUTER_FILE = r"\bapp/((?:[^\s/`]{1,100}/){1,20}?(?:page|route))\.[jt]sx?"
_PAGES_ROUTER_FILE = r"(?:(?<![\w/.-])|(?<=src/)|(?<=nextjs/))pages/([^\s`]{1,200}?)\.[jt]sx?\b"


class Route(NamedTuple):
    text: str  # as written, without its HTTP method
    segments: tuple[str, ...]
    method: str = ""

    @property
    def is_pattern(self) -> bool:
        return any(segment.startswith("/") for segment in self.segments)

    @property
    def is_page(self) -> bool:
        return self.method in ("", "GET") and self.segments[:1] != ("api",)


def _parse_segment(text: str) -> str:
    """Return the wildcard that a segment stands for, or else its decoded text."""
    if text in ("*", "**") or text.startswith("[[..."):
        return ZERO_OR_MORE_SEGMENTS
    if text.startswith("[...") or (text[0] == ":" and text[-1] in "*+"):
        return ONE_OR_MORE_SEGMENTS
    if text[0] == ":" or text[0] + text[-1] in ("[]", "{}", "<>", "$}"):
        return ONE_SEGMENT
    return unquote(text).replace("/", "%2F")


def parse_route(written: str) -> Route:
    """Parse a path or a URL. It may have an HTTP method before it and a query after it."""
    parts = re.match(rf"\s*(?:({_METHOD})\s+)?((?:https?://[^/]*)?([^?#]*).*)", written, re.S)
    assert parts  # every part is optional
    segments = tuple(_parse_segment(part) for part in parts[3].strip().split("/") if part)
    return Route(parts[2].strip(), segments, parts[1] or "")


def routes_of_files(text: str) -> list[Route]:
    """Return the routes of the Next.js page files that `text` names."""
    routes = [app_route(steps.split("/")) for steps in re.findall(_APP_ROUTER_FILE, text)]
    routes += [pages_route(steps.split("/")) for steps in re.findall(_PAGES_ROUTER_FILE, text)]
    return [parse_route(route) for route in routes if route]


def is_app_route(route: Route, context: str = "") -> bool:
    """Return False for a file path or a mirror node path. `context` is the text just before the path."""
    first, last = (route.segments[0], route.segments[-1]) if route.segments else ("", "")
    if route.segments[:2] == ("api", "v1") or first in _FILE_ROOTS or route.text.startswith("//"):
        return False
    if first in _MIRROR_ROOTS and re.search(_ENDS_WITH_MIRROR_NODE, context):
        return False
    return not re.search(r"\.[A-Za-z]{1,5}$", last)


def looks_like_folder(route: Route) -> bool:
    """Guess whether a path in prose is a folder on disk, such as `/tmp/build` or `/packages/nextjs`."""
    return bool(re.fullmatch(_USUAL_FOLDERS, "/".join(route.segments)))


def _paths_with_context(prose: str) -> Iterator[tuple[Route, str]]:
    """Yield each path in `prose`, with the text just before it."""
    for match in _PATH_IN_PROSE.finditer(prose):
        text = match["quoted_path"]
        if not text:
            text = re.sub(r"(?<!/)\*+$|\]$(?<!\w\])", "", match["path"].rstrip(".:?"))
            text = text.partition("]")[0] if "[" not in text else text
        if not text.startswith("//"):
            route = parse_route(text)._replace(method=match["quoted_method"] or match["method"] or "")
            yield route, prose[max(0, match.start() - 40) : match.start()]


def paths_in(prose: str) -> list[Route]:
    """Return everything that is written like a route, including files and paths of the mirror node."""
    return [route for route, _ in _paths_with_context(prose)]


def routes_in(prose: str) -> list[Route]:
    """Return the paths that seem to be routes of the app."""
    found = _paths_with_context(prose)
    return [route for route, context in found if is_app_route(route, context) and not looks_like_folder(route)]


class RouteSet:
    """A set of routes. It is stored as a tree of segments, so a lookup stays fast with many routes."""

    def __init__(self, routes: Iterable[Route] = ()) -> None:
        self._tree: dict[str, Any] = {}
        for route in routes:
            branch = self._tree
            for segment in (*route.segments, _END):
                branch = branch.setdefault(segment, {})

    def matches(self, route: Route) -> bool:
        """Return whether a route matches one in the set. Either of the two may be a pattern."""
        return self._find(route, need_pattern=False)

    def has_pattern_for(self, route: Route) -> bool:
        """Return whether a pattern in the set matches the route."""
        return self._find(route, need_pattern=True)

    def _find(self, route: Route, *, need_pattern: bool) -> bool:
        # `qualifies` is true if no pattern is needed, or if the way to this branch went through a wildcard.
        stack = [(self._tree, 0, not need_pattern)]
        while stack:
            branch, index, qualifies = stack.pop()
            segment = route.segments[index] if index < len(route.segments) else _END
            if ZERO_OR_MORE_SEGMENTS in branch or (segment != _END and ONE_OR_MORE_SEGMENTS in branch):
                return True
            if segment in (_END, ONE_OR_MORE_SEGMENTS, ZERO_OR_MORE_SEGMENTS):
                if qualifies and _last_segment_matches(segment, branch):
                    return True
                continue
            for name in branch if segment == ONE_SEGMENT else (segment, ONE_SEGMENT):
                if name != _END and name in branch:
                    stack.append((branch[name], index + 1, qualifies or name == ONE_SEGMENT))
        return False


def _last_segment_matches(segment: str, branch: dict[str, Any]) -> bool:
    """Return whether a branch of the tree matches the end of a route, or a wildcard for all its other segments."""
    if segment == _END:
        return _END in branch
    if segment == ONE_OR_MORE_SEGMENTS:
        return any(name != _END for name in branch)
    return bool(branch)
