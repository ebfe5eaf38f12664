"""Finds the assertions that later checklists repeat."""

from __future__ import annotations

from typing import NamedTuple

from .checklist import Assertion
from .journey_links import JourneyIndex
from .model import Increment, Recipe

WORDING_KEYS = ("statement", "howToVerify", "route", "journey")


class AssertionCopy(NamedTuple):
    """One occurrence of an assertion in a checklist."""

    increment: Increment  # the first increment that its checklist grades
    assertion: Assertion

    @property
    def wording(self) -> str:
        return repr([self.assertion.node[key].plain() for key in WORDING_KEYS])


def _repeats(later: Assertion, first: Assertion, own_journeys: JourneyIndex) -> bool:
    """Return whether `later` repeats `first`. The same id is not enough, because each checklist may start from 1."""
    same_statement = later.node["statement"].string == first.node["statement"].string
    same_journey = later.journey == first.journey
    has_own_journey = own_journeys.with_title(later.journey) or own_journeys.with_similar_title(later.journey)
    if same_statement and same_journey:
        return True
    return (same_statement or same_journey) and bool(later.journey) and not has_own_journey


def assertion_copies(recipe: Recipe) -> list[list[AssertionCopy]]:
    """Return a group for each assertion: its first occurrence, then its copies in later checklists."""
    found: list[list[AssertionCopy]] = []
    by_id: dict[str, list[list[AssertionCopy]]] = {}
    seen = set()
    for increment in recipe.increments:
        if not increment.checklist or increment.checklist.path in seen:
            continue
        seen.add(increment.checklist.path)
        own_journeys, earlier = JourneyIndex(increment.journeys), {name: list(groups) for name, groups in by_id.items()}
        for assertion in increment.checklist.assertions:
            groups = earlier.pop(assertion.id.upper(), []) if assertion.id else []
            group = next((group for group in groups if _repeats(assertion, group[-1].assertion, own_journeys)), [])
            if not group:
                found.append(group)
                by_id.setdefault(assertion.id.upper(), []).append(group)
            group.append(AssertionCopy(increment, assertion))
    return found


def changed_copy(group: list[AssertionCopy]) -> AssertionCopy | None:
    """Return the copy that differs, if all the others agree. It may have the new wording or the old one."""
    wordings = [copy.wording for copy in group]
    alone = [copy for copy, wording in zip(group, wordings) if wordings.count(wording) == 1]
    return alone[0] if len(alone) == 1 and len(set(wordings)) == 2 else None
