"""Tell which increment or assertion of the edited brief is which of the last one. A brief has no ids of its own."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...parsing.nodes import KeyPath
from ..generate.recipe_files import Data

Pairs = dict[KeyPath, KeyPath]  # for a place in the new brief, its place in the old one
_MIN_SHARED_WORDS = 0.5
_WORD = re.compile(r"[A-Za-z0-9]+|\w")  # Japanese has no spaces, so each of its characters counts as a word


class BriefVersion(NamedTuple):
    written: Data
    filled: Data


class _Part(NamedTuple):
    """An increment, a journey or an assertion."""

    place: KeyPath
    parent: KeyPath | None  # the parent's place in the old brief; None if the parent is new
    written: Data
    filled: Data


class Pairing(NamedTuple):
    increments: dict[int, int]  # for an index in the old brief, the index in the new one
    assertions: Pairs


def places(brief: Data, *keys: str) -> list[KeyPath]:
    """Return the place of each item of the nested lists that `keys` name, in order."""
    found: list[KeyPath] = [()]
    for key in keys:
        found = [(*place, key, index) for place in found for index in range(len(at(brief, place).get(key) or ()))]
    return found


def assertion_places(brief: Data) -> list[KeyPath]:
    return places(brief, "increments", "journeys", "assertions")


def at(data: Any, place: KeyPath) -> Any:
    for step in place:
        data = data[step]
    return data


def texts_in(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, (dict, list)):
        for child in data.values() if isinstance(data, dict) else data:
            yield from texts_in(child)


class _Pairer:
    """Pairs the parts of one kind. Each step looks only at the parts that the earlier steps left."""

    def __init__(self, old: BriefVersion, new: BriefVersion, keys: tuple[str, ...], parents: Pairs) -> None:
        self.pairs: Pairs = {}
        self._old = {place: self._part(old, place, place[:-2]) for place in places(old.written, *keys)}
        self._new = {place: self._part(new, place, parents.get(place[:-2])) for place in places(new.written, *keys)}

    @staticmethod
    def _part(brief: BriefVersion, place: KeyPath, parent: KeyPath | None) -> _Part:
        return _Part(place, parent, at(brief.written, place), at(brief.filled, place))

    def _pair(self, new: KeyPath, old: KeyPath) -> None:
        if new in self._new and old in self._old:
            self.pairs[new] = old
            del self._new[new], self._old[old]

    def by_equal(self, *keys: str, moved: bool = False) -> None:
        """Pair the parts that agree in these keys, as written or with the values filled in.

        Without `moved`, they must also have the same parent.
        """

        def signature(part: _Part, filled: bool) -> str:
            data = part.filled if filled else part.written
            return json.dumps([None if moved else part.parent, *(data.get(key) for key in keys)], sort_keys=True)

        for filled in (False, True):
            waiting: dict[str, list[KeyPath]] = {}
            for part in self._old.values():
                waiting.setdefault(signature(part, filled), []).append(part.place)
            for part in list(self._new.values()):
                if same := waiting.get(signature(part, filled)):
                    self._pair(part.place, same.pop(0))

    def by_shared_words(self, *keys: str) -> None:
        """Pair the parts of one parent that share at least half of their words in these keys, the closest first."""

        def words(part: _Part) -> set[str]:
            return set(_WORD.findall(" ".join(texts_in([part.filled.get(key) for key in keys])).casefold()))

        old_words = [(part, words(part)) for part in self._old.values()]
        candidates = []
        for new in self._new.values():
            own = words(new)
            for old, other in old_words:
                if old.parent == new.parent and own:
                    candidates.append((-2 * len(own & other) / (len(own) + len(other)), new.place, old.place))
        for negative_share, new_place, old_place in sorted(candidates):
            if -negative_share >= _MIN_SHARED_WORDS:
                self._pair(new_place, old_place)

    def by_position(self) -> None:
        for place in list(self._new):
            self._pair(place, place)


def pair_briefs(old: BriefVersion, new: BriefVersion, same_order: bool) -> Pairing:
    """Pair the increments and the assertions of two versions of a brief."""
    increments = _Pairer(old, new, ("increments",), {(): ()})
    if same_order or len(old.written["increments"]) == len(new.written["increments"]) == 1:
        increments.by_position()
    increments.by_equal("title", "goal", "journeys")
    increments.by_equal("goal", "journeys")
    increments.by_equal("title")
    increments.by_shared_words("title", "goal", "journeys")

    journeys = _Pairer(old, new, ("increments", "journeys"), increments.pairs)
    journeys.by_equal("title")
    journeys.by_equal("title", "route", moved=True)
    journeys.by_equal("route", "outcome")
    journeys.by_shared_words("title", "route", "outcome", "assertions")

    assertions = _Pairer(old, new, ("increments", "journeys", "assertions"), journeys.pairs)
    if same_order:
        assertions.by_position()
    assertions.by_equal("statement", "verify")
    assertions.by_equal("statement", "verify", moved=True)
    assertions.by_equal("statement")
    assertions.by_shared_words("statement", "verify")
    assertions.by_equal("verify")
    assertions.by_equal("statement", moved=True)
    return Pairing({int(was[1]): int(now[1]) for now, was in increments.pairs.items()}, assertions.pairs)
