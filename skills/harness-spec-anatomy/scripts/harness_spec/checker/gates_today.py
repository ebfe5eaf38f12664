"""File, JSON and text gates on today's tree, as the plan shows them."""

from __future__ import annotations

from itertools import groupby
from typing import NamedTuple

from ..recipe.gate_results import FAILS, UNKNOWN, GateResult
from ..rule_api.context import CheckContext


class GateToday(NamedTuple):
    kind: str
    target: str
    today: str  # "holds", "fails", "skipped" or "unknown"
    detail: str


def _row(context: CheckContext, results: list[GateResult]) -> GateToday:
    gate, shown = results[0].gate, [each for each in results if each.state == FAILS] or results
    unseen = "the run works in a clone" if context.settings.seeded else context.project.unknown(gate.path)
    if unseen:
        return GateToday(gate.kind, gate.path, UNKNOWN, unseen)
    return GateToday(gate.kind, gate.path, shown[0].state, ", ".join(each.detail for each in shown[:5]))


def gates_today(context: CheckContext) -> list[GateToday]:
    """One row for each gate, whatever its number of needles."""
    by_gate = groupby(context.facts.gates, key=lambda result: id(result.gate))
    return list(dict.fromkeys(_row(context, list(results)) for _, results in by_gate))
