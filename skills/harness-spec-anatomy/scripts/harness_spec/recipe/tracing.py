"""Which journey each assertion belongs to."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import NamedTuple

from .checklist import Assertion, Checklist
from .journeys import Journey, candidate_journeys, words
from .prd import Prd

TITLE, LIKENESS, ROUTE = "title", "likeness", "route"
_FEW = 200  # the slower ways of matching are tried on this many names


class JourneyIndex:
    """Looks a journey up by title, slug, number or an unambiguous shortening."""

    def __init__(self, journeys: list[Journey]) -> None:
        self.journeys = journeys
        self._titles = ["".join(words(journey.title)) for journey in journeys]
        self._by_title: dict[str, list[Journey]] = defaultdict(list)
        self._by_number: dict[int, list[Journey]] = defaultdict(list)
        self._by_word: dict[str, set[int]] = defaultdict(set)
        self._by_route: dict[tuple[str, ...], dict[int, Journey]] = defaultdict(dict)
        self._scans = 0
        for position, journey in enumerate(journeys):
            self._by_title[self._titles[position] or journey.title].append(journey)
            self._by_number[journey.number].append(journey)
            for word in words(journey.title):
                self._by_word[word].add(position)
            for route in journey.routes:
                self._by_route[route.segments][position] = journey

    def titled(self, name: str) -> list[Journey]:
        return self._by_title.get("".join(words(name)) or name, [])

    def resembling(self, name: str) -> list[Journey]:
        """Several results mean that the name is ambiguous."""
        numbered = re.fullmatch(r"(?i)(?:journey|j|ジャーニー)?[ #-]*(\d{1,6})(?:\.?|[.):\s-]+(\S.*))", name, re.S)
        if numbered and not numbered[2]:
            return self._by_number.get(int(numbered[1]), [])
        if numbered and (found := self.titled(numbered[2]) or self._shortened(numbered[2])):
            return found
        return self._shortened(name)

    def _shortened(self, name: str) -> list[Journey]:
        parts = words(name)
        holders = sorted((self._by_word.get(word, set()) for word in parts), key=len)
        positions = sorted(set.intersection(*holders)) if holders else []
        joined = "".join(parts)
        if not positions and len(joined) >= (4 if joined.isascii() else 2) and self._scans < _FEW:
            self._scans += 1
            positions = [i for i, title in enumerate(self._titles) if _shortens(joined, title)]
        return [self.journeys[position] for position in positions]

    def on_route(self, assertion: Assertion) -> list[Journey]:
        found: dict[int, Journey] = {}
        for _, route in assertion.visits:
            found.update(self._by_route.get(route.segments, {}))
        return list(found.values())


def _shortens(name: str, title: str) -> bool:
    """Japanese has no word breaks, so there any part will do. A name may also run on past its title."""
    return (
        title.startswith(name) or (name in title and not name.isascii()) or (len(title) > 7 and name.startswith(title))
    )


class Link(NamedTuple):
    assertion: Assertion
    journeys: list[Journey]  # one where it is traced, several where that is ambiguous
    increment: int  # of those journeys
    how: str = ""  # TITLE, LIKENESS or ROUTE


def journeys_of(prd: Prd, checklist: Checklist | None) -> list[Journey]:
    """Under a heading that we cannot read, the journeys are the group that the assertions name."""
    names = list(dict.fromkeys(a.journey for a in checklist.assertions if a.journey))[:_FEW] if checklist else []
    names = [name for name in names if not name.isdigit()]
    if prd.journeys or not names:
        return prd.journeys
    best: list[Journey] = []
    best_score = 0
    for journeys, is_outline in candidate_journeys(prd.markdown, prd.excluded):
        index = JourneyIndex(journeys)
        titled = sum(bool(index.titled(name)) for name in names)
        near = sum(len(index.resembling(name)) == 1 for name in names)
        score = 2 * titled + near if titled or 2 * near > len(names) else 0
        if score > best_score:
            named = {each.place for name in names for each in index.titled(name) or index.resembling(name)}
            best, best_score = [each for each in journeys if each.place in named or not is_outline], score
    return best


def trace(assertion: Assertion, indexes: list[JourneyIndex], own: int) -> Link:
    """Its own increment is searched first, then earlier ones, then later ones. An exact title beats a likeness."""
    order = [*range(own, -1, -1), *range(own + 1, len(indexes))]
    if assertion.journey:
        for how, lookup in ((TITLE, JourneyIndex.titled), (LIKENESS, JourneyIndex.resembling)):
            for increment in order:
                if found := lookup(indexes[increment], assertion.journey):
                    return Link(assertion, found, increment, how)
    else:
        for increment in order[: own + 1]:
            if found := indexes[increment].on_route(assertion):
                return Link(assertion, found, increment, ROUTE)
    return Link(assertion, [], own)
