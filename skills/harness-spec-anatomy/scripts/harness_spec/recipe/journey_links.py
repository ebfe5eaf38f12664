"""Which journey each assertion belongs to."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from .checklist import Assertion, Checklist
from .journeys import Journey, candidate_journeys, words
from .prd import Prd
from .routes import RouteSet

TITLE, LIKENESS, ROUTE = "title", "likeness", "route"
_FEW = 200  # the slower ways of matching are tried on this many names


def _stems(text: str) -> list[str]:
    """Enough of each word for "donors" to meet "Donor", and "trading" "Trade"."""
    return [re.sub("(?<=...)(?:ing|ed|es|e|s)$", "", word) for word in words(text)]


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
            for stem in _stems(journey.title):
                self._by_word[stem].add(position)
            for route in journey.routes:
                self._by_route[route.segments][position] = journey
        patterns = [
            (position, each) for position, each in enumerate(journeys) if any(r.is_pattern for r in each.routes)
        ]
        self._with_patterns = [(position, RouteSet(each.routes)) for position, each in patterns[:_FEW]]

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
        holders = sorted((self._by_word.get(stem, set()) for stem in _stems(name)), key=len)
        positions = sorted(set.intersection(*holders)) if holders else []
        joined = "".join(words(name))
        if not positions and len(joined) >= (4 if joined.isascii() else 2) and self._scans < _FEW:
            self._scans += 1
            positions = [i for i, title in enumerate(self._titles) if _shortens(joined, title)]
        return [self.journeys[position] for position in positions]

    def sharing_words(self, name: str) -> list[Journey]:
        """Those whose titles share the most of its longer words, leaving out a word that many titles have."""
        holders = (self._by_word.get(stem, ()) for stem in _stems(name) if len(stem) > 3)
        shared = Counter(position for each in holders if len(each) < 3 for position in each)
        return [self.journeys[position] for position in sorted(shared) if shared[position] == max(shared.values())]

    def on_route(self, assertion: Assertion) -> list[Journey]:
        found: dict[int, Journey] = {}
        for _, route in assertion.visits:
            found.update(self._by_route.get(route.segments, {}))
            if route.segments not in self._by_route:
                found.update({at: self.journeys[at] for at, routes in self._with_patterns if routes.matches(route)})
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
    known = JourneyIndex(prd.journeys)
    is_clear = any(not journey.unclear_heading for journey in prd.journeys)
    if is_clear or not names or any(known.titled(name) or known.resembling(name) for name in names):
        return prd.journeys
    best = prd.journeys
    best_score = 0
    for journeys, is_outline in candidate_journeys(prd.markdown, prd.excluded):
        index = JourneyIndex(journeys)
        titled = sum(bool(index.titled(name)) for name in names)
        near = sum(len(index.resembling(name)) == 1 for name in names)
        routed = any(journey.routes for journey in journeys)  # a list of roles or of terms names no route
        score = 2 * titled + near if routed and (titled or 2 * near > len(names)) else 0
        if score > best_score:
            named = {each.place for name in names for each in index.titled(name) or index.resembling(name)}
            best, best_score = [each for each in journeys if each.place in named or not is_outline], score
    return best


class Tracing(NamedTuple):
    """Of one checklist."""

    links: list[Link]
    by_title: bool  # most assertions carry a journey's exact title, so the author keeps that convention


def _link(assertion: Assertion, indexes: list[JourneyIndex], own: int, by_title: bool) -> Link:
    """Its own increment is searched first, then earlier ones, then later ones. An exact title beats a likeness."""
    earlier, label = list(range(own, -1, -1)), assertion.journey
    every = [*earlier, *range(own + 1, len(indexes))]
    ways: list[tuple[str, Callable[[JourneyIndex, str], list[Journey]], list[int]]] = []
    ways += [(TITLE, JourneyIndex.titled, every), (LIKENESS, JourneyIndex.resembling, every)] if label else []
    ways += [(LIKENESS, JourneyIndex.sharing_words, earlier)] if label and not by_title else []
    ways += [] if label and by_title else [(ROUTE, lambda index, _: index.on_route(assertion), earlier)]
    for how, lookup, order in ways:
        for increment in order:
            if found := lookup(indexes[increment], label):
                on_route = indexes[increment].on_route(assertion) if len(found) > 1 else []
                return Link(assertion, [each for each in found if each in on_route] or found, increment, how)
    return Link(assertion, [], own)


def trace(checklist: Checklist, indexes: list[JourneyIndex], own: int) -> Tracing:
    """Where the author does not keep to titles, `journey` is a free label: traced by likeness, then by route."""
    assertions = checklist.assertions
    titled = sum(any(index.titled(each.journey) for index in indexes) for each in assertions if each.journey)
    by_title = 2 * titled > len(assertions)
    return Tracing([_link(each, indexes, own, by_title) for each in assertions], by_title)
