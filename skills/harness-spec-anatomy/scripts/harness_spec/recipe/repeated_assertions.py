"""Assertions that later checklists repeat."""

from __future__ import annotations

from typing import NamedTuple

from .checklist import Assertion
from .journey_links import JourneyIndex
from .model import Increment, Recipe

WORDING = ("statement", "howToVerify", "route", "journey")


class Copy(NamedTuple):
    increment: Increment  # the first that its checklist grades
    assertion: Assertion

    @property
    def wording(self) -> str:
        return repr([self.assertion.node[key].plain() for key in WORDING])


def _repeats(later: Assertion, first: Assertion, own: JourneyIndex) -> bool:
    """An id is not enough, since each checklist may start again from 1."""
    agree = [later.node["statement"].string == first.node["statement"].string, later.journey == first.journey]
    is_own = own.titled(later.journey) or own.resembling(later.journey)
    return all(agree) or (any(agree) and bool(later.journey) and not is_own)


def copies(recipe: Recipe) -> list[list[Copy]]:
    """Each assertion, followed by its copies in later checklists."""
    found: list[list[Copy]] = []
    by_id: dict[str, list[list[Copy]]] = {}
    seen = set()
    for increment in recipe.increments:
        if not increment.checklist or increment.checklist.path in seen:
            continue
        seen.add(increment.checklist.path)
        own, earlier = JourneyIndex(increment.journeys), {name: list(groups) for name, groups in by_id.items()}
        for each in increment.checklist.assertions:
            groups = earlier.pop(each.id.upper(), []) if each.id else []
            group = next((group for group in groups if _repeats(each, group[-1].assertion, own)), [])
            if not group:
                found.append(group)
                by_id.setdefault(each.id.upper(), []).append(group)
            group.append(Copy(increment, each))
    return found


def changed_copy(group: list[Copy]) -> Copy | None:
    """Return the copy that differs, if all the others agree. It may have the new wording or the old one."""
    wordings = [copy.wording for copy in group]
    alone = [copy for copy, wording in zip(group, wordings) if wordings.count(wording) == 1]
    return alone[0] if len(alone) == 1 and len(set(wordings)) == 2 else None
