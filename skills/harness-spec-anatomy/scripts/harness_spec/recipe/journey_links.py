"""Finds the journey that each assertion belongs to."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Final, Literal, NamedTuple

from .checklist import Assertion, Checklist
from .journeys import Journey, candidate_journeys, normalized_words
from .prd import Prd
from .routes import RouteSet

MatchMethod = Literal["title", "likeness", "route", ""]  # "" if no journey was found
TITLE: Final = "title"
LIKENESS: Final = "likeness"
ROUTE: Final = "route"

_MAX_SLOW_MATCHES = 200  # the slower ways of matching are tried on only this many names
_NUMBERED_NAME = r"""(?isx)
    (?:journey|j|ジャーニー)? [ #-]* (\d{1,6})
    (?: \.? | [.):\s-]+ (\S.*) )        # a title may follow the number
"""


def _stems(text: str) -> list[str]:
    """Return the words without their endings, so that "donors" matches "Donor" and "trading" matches "Trade"."""
    return [re.sub("(?<=...)(?:ing|ed|es|e|s)$", "", word) for word in normalized_words(text)]


class JourneyIndex:
    """Looks a journey up by title, slug, number or an unambiguous shortening."""

    def __init__(self, journeys: list[Journey]) -> None:
        self.journeys = journeys
        self._titles = ["".join(normalized_words(journey.title)) for journey in journeys]
        self._by_title: dict[str, list[Journey]] = defaultdict(list)
        self._by_number: dict[int, list[Journey]] = defaultdict(list)
        self._by_word: dict[str, set[int]] = defaultdict(set)
        self._by_route: dict[tuple[str, ...], dict[int, Journey]] = defaultdict(dict)
        self._with_patterns: list[tuple[int, RouteSet]] = []
        self._scans = 0
        for position, journey in enumerate(journeys):
            self._by_title[self._titles[position] or journey.title].append(journey)
            self._by_number[journey.number].append(journey)
            for stem in _stems(journey.title):
                self._by_word[stem].add(position)
            for route in journey.routes:
                self._by_route[route.segments][position] = journey
            if any(route.is_pattern for route in journey.routes) and len(self._with_patterns) < _MAX_SLOW_MATCHES:
                self._with_patterns.append((position, RouteSet(journey.routes)))

    def with_title(self, name: str) -> list[Journey]:
        """Return the journeys whose title or slug is `name`."""
        return self._by_title.get("".join(normalized_words(name)) or name, [])

    def with_similar_title(self, name: str) -> list[Journey]:
        """Return the journeys that `name` gives by number or in short form. Several mean that it is ambiguous."""
        numbered = re.fullmatch(_NUMBERED_NAME, name)
        if numbered and not numbered[2]:
            return self._by_number.get(int(numbered[1]), [])
        if numbered and (found := self.with_title(numbered[2]) or self._shortened(numbered[2])):
            return found
        return self._shortened(name)

    def _shortened(self, name: str) -> list[Journey]:
        """Return the journeys whose title has every word of `name`, or else is a longer form of it."""
        position_sets = sorted((self._by_word.get(stem, set()) for stem in _stems(name)), key=len)
        positions = sorted(set.intersection(*position_sets)) if position_sets else []
        joined = "".join(normalized_words(name))
        if not positions and len(joined) >= (4 if joined.isascii() else 2) and self._scans < _MAX_SLOW_MATCHES:
            self._scans += 1
            positions = [position for position, title in enumerate(self._titles) if _is_short_form(joined, title)]
        return [self.journeys[position] for position in positions]

    def sharing_words(self, name: str) -> list[Journey]:
        """Return the journeys whose titles share the most long words with `name`. Common words do not count."""
        position_sets = (self._by_word.get(stem, ()) for stem in _stems(name) if len(stem) > 3)
        shared = Counter(position for positions in position_sets if len(positions) < 3 for position in positions)
        return [self.journeys[position] for position in sorted(shared) if shared[position] == max(shared.values())]

    def on_route(self, assertion: Assertion) -> list[Journey]:
        """Return the journeys that name a route which the assertion visits."""
        found: dict[int, Journey] = {}
        for _, route in assertion.visits:
            found.update(self._by_route.get(route.segments, {}))
            if route.segments not in self._by_route:
                for position, routes in self._with_patterns:
                    if routes.matches(route):
                        found[position] = self.journeys[position]
        return list(found.values())


def _is_short_form(name: str, title: str) -> bool:
    """Return whether `name` is the start of `title`, or a long `title` is the start of `name`.

    Japanese has no spaces between words, so a name that is not ASCII may be any part of the title.
    """
    return (
        title.startswith(name) or (name in title and not name.isascii()) or (len(title) > 7 and name.startswith(title))
    )


class JourneyLink(NamedTuple):
    """An assertion and the journey that it belongs to."""

    assertion: Assertion
    journeys: list[Journey]  # none if no journey was found, several if the match is ambiguous
    increment: int  # the index of the increment that has those journeys
    how: MatchMethod = ""


def _journey_names(checklist: Checklist) -> list[str]:
    """Return the different `journey` values of a checklist, except plain numbers."""
    names = list(dict.fromkeys(assertion.journey for assertion in checklist.assertions if assertion.journey))
    return [name for name in names[:_MAX_SLOW_MATCHES] if not name.isdigit()]


def _match_score(index: JourneyIndex, names: list[str]) -> int:
    """Return how well a group of possible journeys fits the names in a checklist. 0 means that it does not fit."""
    exact = sum(bool(index.with_title(name)) for name in names)
    similar = sum(len(index.with_similar_title(name)) == 1 for name in names)
    has_routes = any(journey.routes for journey in index.journeys)  # a list of roles or of terms names no route
    if has_routes and (exact or 2 * similar > len(names)):
        return 2 * exact + similar
    return 0


def _named_journeys(index: JourneyIndex, names: list[str]) -> list[Journey]:
    positions = {
        journey.place for name in names for journey in index.with_title(name) or index.with_similar_title(name)
    }
    return [journey for journey in index.journeys if journey.place in positions]


def journeys_of(prd: Prd, checklist: Checklist | None) -> list[Journey]:
    """Return a PRD's journeys. If no heading clearly marks them, choose the group that the assertions name."""
    names = _journey_names(checklist) if checklist else []
    if not names or any(not journey.unclear_heading for journey in prd.journeys):
        return prd.journeys
    known = JourneyIndex(prd.journeys)
    if any(known.with_title(name) or known.with_similar_title(name) for name in names):
        return prd.journeys
    best, best_score = prd.journeys, 0
    for journeys, is_outline in candidate_journeys(prd.markdown, prd.out_of_scope_lines):
        index = JourneyIndex(journeys)
        score = _match_score(index, names)
        if score > best_score:
            best = _named_journeys(index, names) if is_outline else journeys
            best_score = score
    return best


class Tracing(NamedTuple):
    """The links from the assertions of one checklist to their journeys."""

    links: list[JourneyLink]
    by_title: bool  # most assertions carry a journey's exact title, so the author keeps that convention


def _link(assertion: Assertion, indexes: list[JourneyIndex], own_increment: int, *, by_title: bool) -> JourneyLink:
    """Find an assertion's journey. An exact title is preferred to a similar one.

    Its own increment is searched first, then earlier ones, then later ones.
    """
    name = assertion.journey
    own_and_earlier = list(range(own_increment, -1, -1))
    all_increments = [*own_and_earlier, *range(own_increment + 1, len(indexes))]
    searches: list[tuple[MatchMethod, Callable[[JourneyIndex, str], list[Journey]], list[int]]] = []
    if name:
        searches.append((TITLE, JourneyIndex.with_title, all_increments))
        searches.append((LIKENESS, JourneyIndex.with_similar_title, all_increments))
    if name and not by_title:
        searches.append((LIKENESS, JourneyIndex.sharing_words, own_and_earlier))
    if not name or not by_title:
        searches.append((ROUTE, lambda index, _: index.on_route(assertion), own_and_earlier))
    for method, search, increments in searches:
        for increment in increments:
            if found := search(indexes[increment], name):
                on_route = indexes[increment].on_route(assertion) if len(found) > 1 else []
                narrowed = [journey for journey in found if journey in on_route]
                return JourneyLink(assertion, narrowed or found, increment, method)
    return JourneyLink(assertion, [], own_increment)


def trace_checklist(checklist: Checklist, indexes: list[JourneyIndex], own_increment: int) -> Tracing:
    """Link each assertion of a checklist to its journey. `indexes` has one entry for each increment.

    If most assertions do not use exact titles, `journey` is a free label. It is then matched by likeness or by route.
    """
    assertions = checklist.assertions
    names = [assertion.journey for assertion in assertions if assertion.journey]
    exact = sum(any(index.with_title(name) for index in indexes) for name in names)
    by_title = 2 * exact > len(assertions)
    return Tracing([_link(assertion, indexes, own_increment, by_title=by_title) for assertion in assertions], by_title)
