"""A 3.x run, in the same answer as a recipe's."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ...documents.nodes import Node
from ..causes import Cause, Diagnosis, Row, Step
from ..next_steps import git
from ..reading.events import Event, last_step
from ..reading.history import History
from ..reading.records import amount
from .blaming import causes_of
from .run import STAGES, SuccessorRun, time_of


def _name(failure: Node) -> str:
    """Its own id is a hash, which tells a reader nothing."""
    return f"{failure['kind'].string}:{(failure['stage'] or failure['where'] or failure['id']).string}"


def _rank(failure: Node) -> int:
    """TEST stops at its first failure, and EVALUATE comes after it."""
    return STAGES.index(failure["stage"].value) if failure["stage"].value in STAGES else len(STAGES)


def _seconds(events: list[Event]) -> float:
    times = list(filter(None, map(time_of, events))) or [0]
    return round(max(times) - min(times), 1)


def _rows(run: SuccessorRun) -> Iterator[Row]:
    known: dict[str, Node] = {}
    for number, outcome in run.outcomes.items():
        failures = {_name(each): each for each in outcome["failures"].items}
        reached = min(map(_rank, failures.values()), default=len(STAGES))
        gone = [name for name in known if outcome and name not in failures]
        fixed, waiting = ([name for name in gone if (_rank(known[name]) <= reached) is ran] for ran in (True, False))
        events = run.by_attempt.get(number, [])
        costs = [amount(each.fields["costUsd"]) for each in events if each.fields["costUsd"].type == "number"]
        result = "unfinished" if not outcome else "passed" if (outcome["ok"] or outcome["passed"]).value else "failed"
        new = [name for name in failures if name not in known]
        yield Row(
            number, 1, result, list(failures), fixed, new, waiting, _seconds(events), sum(costs) if costs else None
        )
        known = {**{name: known[name] for name in waiting}, **failures}


def _steps(run: SuccessorRun, causes: list[Cause]) -> list[Step]:
    branch = run.result["branch"].string or f"harness/{run.name}"
    exists = bool(History(run.records.files.root).tip(branch))
    if run.ending == "running" or (run.ending == "passed" and not causes):
        return [Step(git("push -u origin", branch), "then open a pull request")] if exists and run.result else []
    named = next((each.fields["spec"].string for each in run.of("run:started")), "")
    spec = named if run.records.has(named) else f"specs/{last_step(named) or 'NAME.md'}"
    start = f"harness run --spec {shlex.quote(spec)}"
    if exists and run.outcomes and run.ending != "passed":
        return [Step(f"{start} --continue", "without `--continue` it builds everything again")]
    return [Step(start, "once the cause is mended and committed")]


def diagnose_successor(run: SuccessorRun) -> Diagnosis:
    causes = causes_of(run)
    summary = f"{run.ending} after {len(run.outcomes)} attempt(s) of hedera-harness 3.x"
    if run.ending == "passed":
        summary += ", but the pass cannot be trusted" if causes else ", and the pass can be trusted"
    elif run.ending == "running":
        summary += ": a guess from its fresh records"
    return Diagnosis(
        run.name, run.ending, summary, _seconds(run.events), list(_rows(run)), causes, [], _steps(run, causes), []
    )
