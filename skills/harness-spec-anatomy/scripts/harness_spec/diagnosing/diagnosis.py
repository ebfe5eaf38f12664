"""One run, from its records to the answer."""

from __future__ import annotations

from collections.abc import Iterator

from ..documents.quoting import code, listed
from .blaming.commands import failed_baseline
from .blaming.crashes import crashed, hanging, interrupted
from .blaming.edits import effective_edits, idle_edits, weakened_graders
from .blaming.evaluator import aborted
from .blaming.failures import failed
from .blaming.forbidden import deleted_files
from .blaming.trust import doubts, what_was_checked
from .causes import UNKNOWN, VERDICT_WORDS, Cause, Diagnosis, Row, cause, distinct, verdict_of
from .inquiry import Inquiry
from .lessons import lessons_of
from .next_steps import next_steps
from .reading.attempts import Attempt, Failure
from .reading.console import Console
from .reading.records import amount
from .reading.runs import Run
from .reading.shelf import Shelf
from .successor.blaming import causes_of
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


def _ending(inquiry: Inquiry) -> str:
    """`run_finished` ends an increment, not the run. And a console that shows the harness's death outdoes a guess."""
    run = inquiry.run
    if run.ending == "passed" and inquiry.has_base and run.session["sliceIndex"]:
        done = max(inquiry.increment, amount(run.session["sliceIndex"]) + 1)
        if done < len(inquiry.subject.settings.prds):
            return "crashed" if run.cleaned_up else "interrupted"
    return "interrupted" if run.ending == "running" and inquiry.console.crash else run.ending


def _causes(inquiry: Inquiry, ending: str) -> list[Cause]:
    run = inquiry.run
    if ending in ("passed", "running"):
        return doubts(inquiry) if ending == "passed" else hanging(inquiry)
    if ending == "baseline-failed":
        return [failed_baseline(inquiry)]
    if ending in ("crashed", "interrupted"):
        found = crashed(inquiry) if ending == "crashed" else interrupted(inquiry)
    elif ending == "aborted" and run.last:
        found = [*aborted(inquiry, run.last), *effective_edits(inquiry, run.last)]
    else:
        found = [*(effective_edits(inquiry, run.last) if run.last else ()), *failed(inquiry)]
    found = found or [
        cause(UNKNOWN, "the records do not say what failed", "read the terminal's text", run.last_event.evidence)
    ]
    weakened = weakened_graders(inquiry, run.last) if run.last else []
    return distinct([*found, *weakened, *idle_edits(inquiry, found)])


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


def _summary(inquiry: Inquiry, ending: str, causes: list[Cause]) -> str:
    run = inquiry.run
    attempt = f"attempt {run.attempts[-1].number}" if run.attempts else "no attempt"
    attempt += f", in increment {inquiry.increment}" if inquiry.increment > 1 else ""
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


def _caveats(inquiry: Inquiry, ending: str) -> Iterator[str]:
    run = inquiry.run
    if not inquiry.has_base:
        used = (
            "the pass is judged by the records alone"
            if ending == "passed"
            else "today's recipe stands in for the run's"
        )
        yield f"the commit that the run started from is not here, so {used}"
    elif inquiry.changes is None:
        yield "the run's checkpoints are not here, so the agent's edits of the recipe cannot be seen"
    recipe_files = {inquiry.location.spec, *(part.reference.path for part in inquiry.recipe.parts)}
    if ending == "interrupted" and inquiry.on_branch and (dirty := sorted(recipe_files & set(inquiry.tree.changed))):
        yield f"uncommitted changes to {listed(dirty)} are the agent's, unless they are yours"
    yield from (
        f"the agent deleted {code(path)}, which was git-ignored and there before it began"
        for path in deleted_files(inquiry)
    )
    if run.baseline_failed and run.attempts:
        yield "the baseline had failed, and continuing the run skipped it"
    if inquiry.console.foreign:
        yield "the console text is of another run, and was not used"


def _earlier_runs(shelf: Shelf, folder: str) -> Iterator[Run]:
    older = shelf.folders[shelf.folders.index(folder) + 1 :][:MAX_EARLIER_RUNS]
    return (shelf.run(other) for other in older if not shelf.is_successor(other))


def _repair_commands(attempts: list[Attempt]) -> tuple[str, ...]:
    """Return a command for each attempt that followed a failed one, which shows what it changed."""
    repairs = (later for earlier, later in zip(attempts, attempts[1:]) if not earlier.passed and later.after)
    return tuple(f"git diff {a.before[:12]} {a.after[:12]}" for a in repairs if a.before and a.before != a.after)


def judged(shelf: Shelf, folder: str) -> tuple[str, list[Cause]]:
    """The ending and its causes alone."""
    if shelf.is_successor(folder):
        run = SuccessorRun(shelf, folder)
        return run.ending, causes_of(run, SuccessorCommits(run))
    inquiry = Inquiry(shelf.location_of(folder), shelf.run(folder), Console())
    return (ending := _ending(inquiry)), _causes(inquiry, ending)


def diagnose(shelf: Shelf, folder: str, console: Console) -> Diagnosis:
    if shelf.is_successor(folder):
        found = diagnose_successor(SuccessorRun(shelf, folder))
    else:
        run = shelf.run(folder)
        inquiry = Inquiry(shelf.location_of(folder), run, console, _earlier_runs(shelf, folder))
        ending = _ending(inquiry)
        causes = _causes(inquiry, ending)[:_MOST_CAUSES]
        steps, caveats = next_steps(inquiry, ending, causes), list(_caveats(inquiry, ending))
        rows = list(_rows(run.attempts))
        found = Diagnosis(
            run.name, ending, _summary(inquiry, ending, causes), run.seconds, rows, causes, [], steps, caveats
        )
        if ending == "passed":
            found = found._replace(checked=what_was_checked(inquiry), repairs=_repair_commands(run.attempts))
    unread = [f"{code(path.removeprefix(f'{folder}/'))} {why}" for path, why in shelf.records.unread.items()]
    return found._replace(caveats=found.caveats + unread, lessons=lessons_of(shelf))
