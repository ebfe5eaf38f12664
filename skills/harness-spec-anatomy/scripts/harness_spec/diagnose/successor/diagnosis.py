"""Turn a 3.x run into the same diagnosis as a recipe's run."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from ...parsing.nodes import Node
from ..artifacts.events import Event, base_name
from ..artifacts.record_files import positive_number
from ..causes import VERDICT_WORDS, AttemptResult, AttemptRow, Cause, Diagnosis, NextStep, verdict_of
from ..next_steps import git_command
from ..passes.pass_checks import NOT_CHECKED
from ..restore_steps import steps_to_verify
from .blame import causes_of
from .commits import SuccessorCommits
from .run import STAGES, SuccessorRun, stage_index, time_of


def _name(failure: Node) -> str:
    """Return a readable name for a failure. Its own id is a hash."""
    return f"{failure['kind'].string}:{(failure['stage'] or failure['where'] or failure['id']).string}"


def _seconds(events: list[Event]) -> float:
    times = list(filter(None, map(time_of, events))) or [0]
    return round(max(times) - min(times), 1)


def _result(outcome: Node) -> AttemptResult:
    if not outcome:
        return "unfinished"
    return "passed" if (outcome["ok"] or outcome["passed"]).value else "failed"


def _cost(events: list[Event]) -> float | None:
    costs = [positive_number(event.fields["costUsd"]) for event in events if event.fields["costUsd"].type == "number"]
    return sum(costs) if costs else None


def _rows(run: SuccessorRun) -> Iterator[AttemptRow]:
    known: dict[str, Node] = {}
    for number, outcome in run.outcomes.items():
        failures = {_name(failure): failure for failure in outcome["failures"].items}
        reached = min(map(stage_index, failures.values()), default=len(STAGES))
        gone = [name for name in known if outcome and name not in failures]
        fixed = [name for name in gone if stage_index(known[name]) <= reached]
        waiting = [name for name in gone if name not in fixed]
        events = run.by_attempt.get(number, [])
        new = [name for name in failures if name not in known]
        yield AttemptRow(
            number, 1, _result(outcome), list(failures), fixed, new, waiting, _seconds(events), _cost(events)
        )
        known = {**{name: known[name] for name in waiting}, **failures}


def _is_stuck(run: SuccessorRun) -> bool:
    """Return whether one failure stayed open in every attempt."""
    names = [set(map(_name, outcome["failures"].items)) for outcome in run.outcomes.values() if outcome]
    return len(names) > 1 and bool(set.intersection(*names))


def _steps(run: SuccessorRun, commits: SuccessorCommits, causes: list[Cause]) -> list[NextStep]:
    branch = commits.branch if commits.tip else ""
    verdict = verdict_of(causes) if run.ending == "passed" else None
    if run.ending == "running" or verdict == "trusted":
        return (
            [NextStep(git_command("push -u origin", branch), "then open a pull request")]
            if branch and run.result
            else []
        )
    if verdict == "unverified":
        again = NextStep(
            "", "if reading does not settle it, run the commands of `harness.yaml` with the original tests"
        )
        return [*steps_to_verify(commits.base, branch), again]
    spec = run.spec if run.records.has(run.spec) else f"specs/{base_name(run.spec) or 'NAME.md'}"
    start = f"harness run --spec {shlex.quote(spec)}"
    if any(known.reverts for known in causes):
        switch = [NextStep("git switch -", "leave the run's branch")] if commits.history.branch == branch else []
        return [*switch, NextStep(start, "start again from your own branch, which has the original graders")]
    if branch and run.outcomes and not verdict and not _is_stuck(run):
        return [NextStep(f"{start} --continue", "without `--continue` it builds everything again")]
    return [NextStep(start, "after you fix the cause and commit that")]


def diagnose_successor(run: SuccessorRun) -> Diagnosis:
    commits = SuccessorCommits(run)
    causes = causes_of(run, commits)
    summary = f"{run.ending} after {len(run.outcomes)} attempt(s) of hedera-harness 3.x"
    steps = _steps(run, commits, causes)
    found = Diagnosis(run.name, run.ending, summary, _seconds(run.events), list(_rows(run)), causes, [], steps, [])
    if run.ending == "running":
        return found._replace(summary=f"{summary}: a guess, because its records are recent")
    if run.ending != "passed":
        return found
    checked = (
        "the records, the changes against the original graders, and each repair" if commits.work else "the records"
    )
    repairs = commits.work.repairs if commits.work else []
    return found._replace(
        summary=f"{summary}, {VERDICT_WORDS[verdict_of(causes)]}",
        checked=f"checked: {checked}. Not checked: the judge's use of a browser, {NOT_CHECKED}",
        repairs=tuple(dict.fromkeys(f"git diff {repair.before[:12]} {repair.after[:12]}" for repair in repairs)),
    )
