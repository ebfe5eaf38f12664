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
    gate = results[0].gate
    shown = [result for result in results if result.state == FAILS] or results
    why_unknown = (
        "the run works in a clone" if context.settings.runs_in_clone else context.project.why_unknown(gate.path)
    )
    if why_unknown:
        return GateToday(gate.kind, gate.path, UNKNOWN, why_unknown)
    return GateToday(gate.kind, gate.path, shown[0].state, ", ".join(result.detail for result in shown[:5]))


def gates_today(context: CheckContext) -> list[GateToday]:
    """Return one row for each gate, even if the gate has several needles."""
    by_gate = groupby(context.facts.gates, key=lambda result: id(result.gate))
    return list(dict.fromkeys(_row(context, list(results)) for _, results in by_gate))
