"""Turn the records of one run into a diagnosis."""

from __future__ import annotations

from collections.abc import Iterator

from ..parsing.escaping import format_code, format_list
from .analyzers.commands import explain_baseline
from .analyzers.crashes import endless_commands, explain_crash, explain_interruption
from .analyzers.evaluator import explain_abort
from .analyzers.forbidden_files import deleted_files
from .analyzers.open_findings import explain_failed_run
from .analyzers.pass_verdict import causes_against_pass, what_was_checked
from .analyzers.recipe_edits import edits_for_the_next_run, effective_edits, weakened_graders
from .artifacts.attempts import Attempt, Failure
from .artifacts.console import Console
from .artifacts.record_files import positive_number
from .artifacts.run_index import RunIndex
from .artifacts.runs import Ending, Run
from .causes import UNKNOWN, VERDICT_WORDS, AttemptResult, AttemptRow, Cause, Diagnosis, cause, merge_same, verdict_of
from .next_steps import next_steps
from .run_context import RunContext
from .successor.blame import causes_of
from .successor.commits import SuccessorCommits
from .successor.diagnosis import diagnose_successor
from .successor.run import SuccessorRun

MAX_CAUSES = 12
MAX_EARLIER_RUNS = 3
_PLACE_AFTER_EVENT = {
    "": "before the first event",
    "generator_finished": "during the checks",
    "oracle_audit_finished": "during the checks",
    "validator_started": "during EVALUATE",
    "validation_finished": "at the checkpoint",
    "validator_infra_aborted": "at the checkpoint",
}


def _ending(context: RunContext) -> Ending:
    """Return how the run ended.

    `run_finished` ends an increment, not the run. A run that looks alive is over if the console shows a crash.
    """
    run = context.run
    if run.ending == "passed" and context.has_base and run.session["sliceIndex"]:
        done = max(context.increment, positive_number(run.session["sliceIndex"]) + 1)
        if done < len(context.check_context.settings.prds):
            return "crashed" if run.cleaned_up else "interrupted"
    return "interrupted" if run.ending == "running" and context.console.crash else run.ending


def _causes(context: RunContext, ending: Ending) -> list[Cause]:
    run = context.run
    if ending == "passed":
        return causes_against_pass(context)
    if ending == "running":
        return endless_commands(context)
    if ending == "baseline-failed":
        return [explain_baseline(context)]
    if ending in ("crashed", "interrupted"):
        found = explain_crash(context) if ending == "crashed" else explain_interruption(context)
    elif ending == "aborted" and run.last:
        found = [*explain_abort(context, run.last), *effective_edits(context, run.last)]
    else:
        found = [*(effective_edits(context, run.last) if run.last else ()), *explain_failed_run(context)]
    found = found or [
        cause(UNKNOWN, "the records do not say what failed", "read the terminal's text", run.last_event.evidence)
    ]
    weakened = weakened_graders(context, run.last) if run.last else []
    return merge_same([*found, *weakened, *edits_for_the_next_run(context, found)])


def _ids(failures: list[Failure]) -> list[str]:
    return [failure.id for failure in failures]


def _result(attempt: Attempt) -> AttemptResult:
    if attempt.passed:
        return "passed"
    return "failed" if attempt.checked else "unfinished"


def _rows(attempts: list[Attempt]) -> Iterator[AttemptRow]:
    """Yield the table's row for each attempt."""
    known: dict[str, Failure] = {}  # open, as far as any check has shown
    for attempt in attempts:
        gone = [failure for key, failure in known.items() if key not in attempt.keys]
        unchecked = [failure for failure in gone if attempt.checked and not attempt.reached(failure.stage)]
        yield AttemptRow(
            number=attempt.number,
            increment=attempt.increment,
            result=_result(attempt),
            open=_ids(attempt.open),
            fixed=[failure.id for failure in gone if attempt.reached(failure.stage)],
            new=[failure.id for failure in attempt.open if failure.key not in known],
            not_rechecked=_ids(unchecked),
            seconds=round(attempt.seconds, 1),
            cost_usd=attempt.cost,
        )
        if attempt.checked:
            known = {} if attempt.passed else {failure.key: failure for failure in (*unchecked, *attempt.open)}


def _where_it_stopped(run: Run, attempt: str) -> str:
    if run.last and run.last.after:
        return f"after {attempt}"
    if run.last:
        return f"{_PLACE_AFTER_EVENT.get(run.last_event.type, 'during the generation')} of {attempt}"
    return "before the generator started" if run.session or run.events else "in the baseline"


def _summary(context: RunContext, ending: Ending, causes: list[Cause]) -> str:
    """Return the ending in words."""
    run = context.run
    attempt = f"attempt {run.attempts[-1].number}" if run.attempts else "no attempt"
    if context.increment > 1:
        attempt += f", in increment {context.increment}"
    where = _where_it_stopped(run, attempt)
    return {
        "passed": f"passed at {attempt}, {VERDICT_WORDS[verdict_of(causes)]}",
        "failed": f"failed after {attempt}",
        "aborted": f"aborted during EVALUATE of {attempt}, with no repair",
        "baseline-failed": "stopped by its baseline, before any agent was paid",
        "running": f"running, {where}: a guess, because its records are recent",
    }.get(ending, f"{ending} {where}")


def _caveats(context: RunContext, ending: Ending) -> Iterator[str]:
    run = context.run
    if not context.has_base:
        used = (
            "the pass is judged by the records alone"
            if ending == "passed"
            else "today's recipe is used in place of the run's"
        )
        yield f"the commit that the run started from is not here, so {used}"
    elif context.changes is None:
        yield "the run's checkpoints are not here, so the agent's edits of the recipe cannot be seen"
    recipe_files = {context.location.spec, *(part.reference.path for part in context.recipe.parts)}
    if ending == "interrupted" and context.on_branch and (dirty := sorted(recipe_files & set(context.tree.changed))):
        yield f"uncommitted changes to {format_list(dirty)} are the agent's, unless they are yours"
    yield from (
        f"the agent deleted {format_code(path)}, which was git-ignored and there before it began"
        for path in deleted_files(context)
    )
    if run.baseline_failed and run.attempts:
        yield "the baseline had failed, and continuing the run skipped it"
    if context.console.foreign:
        yield "the console text is of another run, and was not used"


def _earlier_runs(run_index: RunIndex, folder: str) -> Iterator[Run]:
    older = run_index.folders[run_index.folders.index(folder) + 1 :][:MAX_EARLIER_RUNS]
    return (run_index.run(other) for other in older if not run_index.is_successor(other))


def _repair_commands(attempts: list[Attempt]) -> tuple[str, ...]:
    """Return a command for each attempt that followed a failed one, which shows what it changed."""
    repairs = (later for earlier, later in zip(attempts, attempts[1:]) if not earlier.passed and later.after)
    return tuple(f"git diff {a.before[:12]} {a.after[:12]}" for a in repairs if a.before and a.before != a.after)


def ending_and_causes(run_index: RunIndex, folder: str) -> tuple[Ending, list[Cause]]:
    """Return only the ending of a run and its causes."""
    if run_index.is_successor(folder):
        run = SuccessorRun(run_index, folder)
        return run.ending, causes_of(run, SuccessorCommits(run))
    context = RunContext(run_index.location_of(folder), run_index.run(folder), Console())
    return (ending := _ending(context)), _causes(context, ending)


def diagnose(run_index: RunIndex, folder: str, console: Console) -> Diagnosis:
    """Return the diagnosis of the run in `folder`. The caller adds the lessons, which come from all runs."""
    if run_index.is_successor(folder):
        found = diagnose_successor(SuccessorRun(run_index, folder))
    else:
        run = run_index.run(folder)
        context = RunContext(run_index.location_of(folder), run, console, _earlier_runs(run_index, folder))
        ending = _ending(context)
        causes = _causes(context, ending)[:MAX_CAUSES]
        steps, caveats = next_steps(context, ending, causes), list(_caveats(context, ending))
        rows = list(_rows(run.attempts))
        found = Diagnosis(
            run.name, ending, _summary(context, ending, causes), run.seconds, rows, causes, [], steps, caveats
        )
        if ending == "passed":
            found = found._replace(checked=what_was_checked(context), repairs=_repair_commands(run.attempts))
    unread = [f"{format_code(path.removeprefix(f'{folder}/'))} {why}" for path, why in run_index.records.unread.items()]
    return found._replace(caveats=found.caveats + unread)
