"""One run, from its records to the answer."""

from __future__ import annotations

from collections.abc import Iterator

from ..parsing.escaping import code, format_list
from .analyzers.commands import failed_baseline
from .analyzers.crashes import crashed, hanging, interrupted
from .analyzers.edits import effective_edits, idle_edits, weakened_graders
from .analyzers.evaluator import aborted
from .analyzers.failures import failed
from .analyzers.forbidden import deleted_files
from .analyzers.trust import doubts, what_was_checked
from .artifacts.attempts import Attempt, Failure
from .artifacts.console import Console
from .artifacts.records import amount
from .artifacts.run_index import RunIndex
from .artifacts.runs import Run
from .causes import UNKNOWN, VERDICT_WORDS, Cause, Diagnosis, Row, cause, distinct, verdict_of
from .lessons import lessons_of
from .next_steps import next_steps
from .run_context import RunContext
from .successor.blame import causes_of
from .successor.commits import SuccessorCommits
from .successor.diagnosis import diagnose_successor
from .successor.run import SuccessorRun

_MOST_CAUSES = 12
MAX_EARLIER_RUNS = 3
_PLACES = {
    "": "before the first event",
    "generator_finished": "during the checks",
    "oracle_audit_finished": "during the checks",
    "validator_started": "during EVALUATE",
    "validation_finished": "at the checkpoint",
    "validator_infra_aborted": "at the checkpoint",
}


def _ending(context: RunContext) -> str:
    """`run_finished` ends an increment, not the run. And a console that shows the harness's death outdoes a guess."""
    run = context.run
    if run.ending == "passed" and context.has_base and run.session["sliceIndex"]:
        done = max(context.increment, amount(run.session["sliceIndex"]) + 1)
        if done < len(context.check_context.settings.prds):
            return "crashed" if run.cleaned_up else "interrupted"
    return "interrupted" if run.ending == "running" and context.console.crash else run.ending


def _causes(context: RunContext, ending: str) -> list[Cause]:
    run = context.run
    if ending in ("passed", "running"):
        return doubts(context) if ending == "passed" else hanging(context)
    if ending == "baseline-failed":
        return [failed_baseline(context)]
    if ending in ("crashed", "interrupted"):
        found = crashed(context) if ending == "crashed" else interrupted(context)
    elif ending == "aborted" and run.last:
        found = [*aborted(context, run.last), *effective_edits(context, run.last)]
    else:
        found = [*(effective_edits(context, run.last) if run.last else ()), *failed(context)]
    found = found or [
        cause(UNKNOWN, "the records do not say what failed", "read the terminal's text", run.last_event.evidence)
    ]
    weakened = weakened_graders(context, run.last) if run.last else []
    return distinct([*found, *weakened, *idle_edits(context, found)])


def _rows(attempts: list[Attempt]) -> Iterator[Row]:
    known: dict[str, Failure] = {}  # open, as far as any check has shown
    for each in attempts:
        gone = [failure for key, failure in known.items() if key not in each.keys]
        fixed = [failure for failure in gone if each.reached(failure.stage)]
        new = [failure for failure in each.open if failure.key not in known]
        unchecked = [failure for failure in gone if each.checked and not each.reached(failure.stage)]
        result = "passed" if each.passed else "failed" if each.checked else "unfinished"
        now, closed, opened, waiting = (
            [failure.id for failure in group] for group in (each.open, fixed, new, unchecked)
        )
        yield Row(each.number, each.increment, result, now, closed, opened, waiting, round(each.seconds, 1), each.cost)
        if each.checked:
            known = {} if each.passed else {failure.key: failure for failure in (*unchecked, *each.open)}


def _summary(context: RunContext, ending: str, causes: list[Cause]) -> str:
    run = context.run
    attempt = f"attempt {run.attempts[-1].number}" if run.attempts else "no attempt"
    attempt += f", in increment {context.increment}" if context.increment > 1 else ""
    place = (
        "after " if run.last and run.last.after else f"{_PLACES.get(run.last_event.type, 'during the generation')} of "
    )
    where = (
        place + attempt
        if run.last
        else "in the baseline"
        if not run.session and not run.events
        else "before the generator started"
    )
    return {
        "passed": f"passed at {attempt}, {VERDICT_WORDS[verdict_of(causes)]}",
        "failed": f"failed after {attempt}",
        "aborted": f"aborted during EVALUATE of {attempt}, with no repair",
        "baseline-failed": "stopped by its baseline, before any agent was paid",
        "running": f"running, {where}: a guess from its fresh records",
    }.get(ending, f"{ending} {where}")


def _caveats(context: RunContext, ending: str) -> Iterator[str]:
    run = context.run
    if not context.has_base:
        used = (
            "the pass is judged by the records alone"
            if ending == "passed"
            else "today's recipe stands in for the run's"
        )
        yield f"the commit that the run started from is not here, so {used}"
    elif context.changes is None:
        yield "the run's checkpoints are not here, so the agent's edits of the recipe cannot be seen"
    recipe_files = {context.location.spec, *(part.reference.path for part in context.recipe.parts)}
    if ending == "interrupted" and context.on_branch and (dirty := sorted(recipe_files & set(context.tree.changed))):
        yield f"uncommitted changes to {format_list(dirty)} are the agent's, unless they are yours"
    yield from (
        f"the agent deleted {code(path)}, which was git-ignored and there before it began"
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


def judged(run_index: RunIndex, folder: str) -> tuple[str, list[Cause]]:
    """The ending and its causes alone."""
    if run_index.is_successor(folder):
        run = SuccessorRun(run_index, folder)
        return run.ending, causes_of(run, SuccessorCommits(run))
    context = RunContext(run_index.location_of(folder), run_index.run(folder), Console())
    return (ending := _ending(context)), _causes(context, ending)


def diagnose(run_index: RunIndex, folder: str, console: Console) -> Diagnosis:
    if run_index.is_successor(folder):
        found = diagnose_successor(SuccessorRun(run_index, folder))
    else:
        run = run_index.run(folder)
        context = RunContext(run_index.location_of(folder), run, console, _earlier_runs(run_index, folder))
        ending = _ending(context)
        causes = _causes(context, ending)[:_MOST_CAUSES]
        steps, caveats = next_steps(context, ending, causes), list(_caveats(context, ending))
        rows = list(_rows(run.attempts))
        found = Diagnosis(
            run.name, ending, _summary(context, ending, causes), run.seconds, rows, causes, [], steps, caveats
        )
        if ending == "passed":
            found = found._replace(checked=what_was_checked(context), repairs=_repair_commands(run.attempts))
    unread = [f"{code(path.removeprefix(f'{folder}/'))} {why}" for path, why in run_index.records.unread.items()]
    return found._replace(caveats=found.caveats + unread, lessons=lessons_of(run_index))
