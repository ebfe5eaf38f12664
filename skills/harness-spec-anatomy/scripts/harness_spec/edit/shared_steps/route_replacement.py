"""Replace one route with another in any text: prose, steps, a path or a page's file name."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...recipe.routes import ONE_SEGMENT, Route, is_app_route, parse_route

_LETTER = r"A-Za-z0-9_\u00c0-\u02af"
_VARIABLE = r"\[\[?[.\w-]+\]\]?|\$?\{[\w-]+\}|<[\w-]+>|:[A-Za-z_]\w*[*+]?"
_STEP = rf"(?:{_VARIABLE}|[{_LETTER}%~@-]+(?:\.[{_LETTER}-]+)*)"
_ENDS = rf"(?![{_LETTER}%~@]|[-.][{_LETTER}])"
_IN_PROSE = rf"(?:(?<=localhost)|(?<=127\.0\.0\.1))(?::\d+)?|(?<![{_LETTER}/.~@\])}}>-])"
_IN_FILE_NAME = rf"(?<![{_LETTER}.-])app(?:/\([\w-]+\))*"


def _written_segments(route: Route) -> list[str]:
    """Return the route's segments as they are written."""
    return [step for step in route.text.split("/") if step]


def count_variable_parts(route: Route) -> int:
    return sum(segment.startswith("/") for segment in route.segments)


class Mention(NamedTuple):
    """One place where a text has the old path."""

    start: int
    end: int
    renamed: str  # what takes the place of the text from `start` to `end`
    path: str  # as written, with what lies below it
    in_file_name: bool


def with_mentions_renamed(text: str, mentions: Iterable[Mention]) -> str:
    """Return the text with these mentions renamed."""
    pieces, position = [], 0
    for mention in sorted(set(mentions)):
        pieces += [text[position : mention.start], mention.renamed]
        position = mention.end
    return "".join([*pieces, text[position:]])


class RouteRenamer:
    """Finds and replaces `old` in text.

    Routes below `old` move with it, apart from those in `staying`. `pages` are real pages, so they are never taken
    for examples of a pattern such as `/tips/[id]`.
    """

    def __init__(self, old: Route, new: Route, pages: Iterable[Route], staying: Iterable[Route]) -> None:
        self._old, self._new = old, new
        self._pages = {page.segments for page in pages}
        self._staying = {page.segments for page in staying if page.segments != old.segments}
        steps = [
            f"({_STEP})" if segment.startswith("/") else f"(?:{re.escape(step)}|{re.escape(segment)})"
            for step, segment in zip(_written_segments(old), old.segments)
        ]
        # Japanese and Chinese run on without a space, so there a name's end is known only from what follows.
        ends = _ENDS if old.text[-1].isascii() else r"(?![^\W\u3040-\u309f])"
        self._path = rf"(?P<path>/{'/'.join(steps)}){ends}(?=(?P<below>(?:/{_STEP})*))"
        if not steps:  # a bare slash is a route only where it is quoted, or is the whole text
            self._path = r"(?P<path>(?<=`)/(?=`)|\A/\Z|(?<=[Oo]pen )/(?=[ ,.]|$))(?P<below>)"

    def _renamed(self, found: re.Match[str], in_file_name: bool) -> str:
        """Return the matched text with the new path, or unchanged if it means another page."""
        route = parse_route(found["path"] + found["below"])
        own = parse_route(found["path"])
        if in_file_name:
            if not self._old.segments or own.segments != self._old.segments:
                return found[0]
            route = parse_route(re.sub(r"/[^/]*\.\w+$", "", route.text))
        elif not is_app_route(own, found.string[max(found.start() - 40, 0) : found.start()]):
            return found[0]
        if route.segments in self._staying or (own.segments != self._old.segments and own.segments in self._pages):
            return found[0]
        pairs = zip(_written_segments(own), _written_segments(self._old), self._old.segments)
        values = iter([None if step == usual else step for step, usual, segment in pairs if segment.startswith("/")])
        steps = [
            (next(values) or step) if segment.startswith("/") else step
            for step, segment in zip(_written_segments(self._new), self._new.segments)
        ]
        path = "".join(f"/{step}" for step in steps) or ("" if found["below"] else "/")
        return found[0][: found.start("path") - found.start()] + path

    def mentions(self, text: str) -> list[Mention]:
        """Return each place where the text has the old path, whoever that path belongs to."""
        mentions = []
        for found in re.finditer(rf"(?:(?P<folder>{_IN_FILE_NAME})|{_IN_PROSE}){self._path}", text):
            in_file_name = bool(found["folder"])
            in_address = in_file_name and re.search(r"://[^\s`]*$", text[max(found.start() - 200, 0) : found.start()])
            renamed = self._renamed(found, in_file_name)
            if renamed != found[0] and not in_address:
                path = found["path"] + found["below"]
                mentions.append(Mention(found.start(), found.end(), renamed, path, in_file_name))
        return mentions

    def in_text(self, text: str) -> str:
        """Return the text with the new path at every mention."""
        return with_mentions_renamed(text, self.mentions(text))

    def may_be_in(self, text: str) -> bool:
        """Return whether a line may still name the old route. This is wider than `mentions`."""
        text = re.sub(r"\\[nt]", " ", text)  # as JSON writes a line break or a tab
        if not self._old.segments:
            return bool(re.search(r"(?<![^\s(\"'`])/(?![^\s),.\"'`])", text))
        found = re.finditer(rf"(?:{_IN_FILE_NAME}|{_IN_PROSE}|\bpages|\}}){self._path}", text)
        return any(self._is_old(match["path"], match["below"]) for match in found)

    def _is_old(self, path: str, below: str) -> bool:
        """Return False for another page that only fits the old pattern, and for the new route below the old one."""
        own, whole, new = parse_route(path).segments, parse_route(path + below).segments, self._new.segments
        is_new = len(new) >= len(own) and len(whole) >= len(new)
        is_new = is_new and all(wanted in (step, ONE_SEGMENT) for wanted, step in zip(new, whole))
        return not is_new and (own == self._old.segments or own not in self._pages)
