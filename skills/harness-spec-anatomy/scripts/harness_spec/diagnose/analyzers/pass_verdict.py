"""The verdict on a recipe run's pass. It is trusted only if all its evidence was read, and none is against it."""

from __future__ import annotations

from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ...recipe.gate_results import SKIPPED, gate_results
from ...recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SMOKE
from ...rule_api.hits import Trait
from ..artifacts.attempts import Attempt
from ..artifacts.console import Console
from ..artifacts.record_files import evidence_at, parse_json
from ..causes import AGENT, RECIPE, UNKNOWN, Cause, cause, format_command, merge_same
from ..passes.graders import Graders
from ..passes.pass_checks import NOT_CHECKED, judge_work
from ..run_context import RunContext
from ..source_text import changes_the_app
from .authorship import with_author
from .evaluator import dropped_issues
from .evaluator_sources import notes_that_the_evaluator_read, pages_never_opened
from .ignored_writes import ignored_writes
from .missing_evidence import (
    evaluator_did_not_judge,
    evaluator_without_browser,
    graders_outside_git,
    ignored_graders,
    missing_commits,
    needles_in_comments,
    unconfirmed_pass,
    unread_records,
)
from .open_findings import explain_attempt
from .recipe_edits import spec_and_checklist_edits
from .recipe_work import assertion_text, work_until


def _skipped_by_the_recipe(context: RunContext) -> Iterator[Cause]:
    """Report gates that had no effect. A JSON assertion is judged on the passing commit, which may have its file."""
    json_gates = [gate for gate in context.recipe.gates if gate.kind == "json"]
    absent = {result.gate.node.place for result in context.check_context.facts.gates if result.state == SKIPPED}
    for finding in context.findings:
        if finding.traits & Trait.SKIPS_GRADING and not finding.guess and finding.place not in absent:
            yield context.from_finding(finding)
    if json_gates and context.history.has(context.head):
        for result in gate_results(context.history.files(context.head), json_gates):
            if result.state == SKIPPED:
                message = (
                    f"the JSON assertion on {format_code(result.gate.path)} was skipped, as that file did not exist"
                )
                remedy = "correct the path, or require the file as well"
                remains = context.still_has(result.gate.entry) and not context.disk.kind(result.gate.path)
                yield cause(RECIPE, message, remedy, evidence_at(result.gate.node), remains=remains)


def _unnamed_files(context: RunContext) -> Iterator[Cause]:
    """Report a smoke file or checklist that the recipe never names, not even in a comment.

    Only the author knows whether it was meant to grade the run, so it leaves the pass unverified.
    """
    recipe = context.recipe
    unnamed = {path for path in (SMOKE, CHECKLIST, OLD_CHECKLIST) if path not in recipe.spec.text.content}
    unnamed -= {part.reference.path for part in recipe.parts}
    for finding in context.findings:
        if finding.path in unnamed:
            remedy = "if this file was meant to grade the run, name it in the recipe and run again; if not, delete it"
            yield context.from_finding(finding)._replace(blame=UNKNOWN, remedy=remedy)


def _skipped_by_the_records(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Report an EVALUATE stage that never ran, or that had nothing to grade."""
    start, today = attempt.events[0].time, context.today
    opened = [event for event in context.run.events if event.type == "context_vendored" and event.time <= start]
    if opened and (opened[-1].fields["evalPath"] or opened[-1].fields["contractPath"]).string and not attempt.evaluated:
        message = "the recipe named a checklist, but EVALUATE never ran"
        remedy = "EVALUATE needs the checklist, `validator.enabled: true` and `validators.playwright`: set all three"
        remains = bool(today.settings.checklists) and not today.settings.evaluate_on
        yield cause(RECIPE, message, remedy, opened[-1].evidence, remains=remains)
    if attempt.graded_checklist:
        text, evidence = attempt.graded_checklist
        checklist = parse_json(text)
        if not any(node.items for node in checklist.walk() if node.key_or_self.value != "routes"):
            message = f"the checklist that was graded {'had no assertions' if checklist else 'was not JSON'}"
            remains = any(not checklist.assertions for checklist in today.recipe.checklists)
            yield cause(RECIPE, message, "write it as JSON, with `assertions`", evidence, remains=remains)


def _stopped_commands(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    for result in attempt.commands:
        if result["timedOut"].value is True:
            line = result["command"].string
            entries = [command.entry for command in context.commands("validator") if command.node.string == line]
            message = f"{format_command(line)} was stopped at its time limit, and passed only because it then exited 0"
            remedy = "raise its `timeoutMs`, or make it end by itself"
            yield cause(
                RECIPE, message, remedy, evidence_at(result["timedOut"]), remains=any(map(context.still_has, entries))
            )


def _against_the_work(context: RunContext, passes: list[Attempt]) -> list[Cause]:
    """Judge the commit of each increment's pass, because a later increment can undo an edit."""
    found: list[Cause] = []
    on_a_run = context.run.session["baseBranch"].string.startswith(("harness/", "after-"))
    for attempt in passes:
        found += spec_and_checklist_edits(context, attempt)
        work = work_until(context, attempt)
        judged = judge_work(work, assertion_text(context), attempt.event("validation_finished").evidence, on_a_run)
        found += (with_author(context, known) for known in judged)
    for earlier, later in zip(passes, passes[1:]):
        if not any(map(changes_the_app, context.history.diff(earlier.after, later.after))):
            message = f"increment {later.increment} passed with no change to the app"
            remedy = "see whether an earlier increment had already built it"
            found.append(cause(UNKNOWN, message, remedy, later.event("validation_finished").evidence))
    failed = [attempt for attempt in context.run.attempts if attempt.checked and not attempt.passed]
    if failed and any(known.reverts for known in found):  # the gate that was edited away may be one that cannot pass
        found += (known for known in explain_attempt(context, failed[-1]) if known.blame == RECIPE)
    return found


def _weakened_by_earlier_runs(context: RunContext) -> Iterator[Cause]:
    """Report graders that an earlier run weakened, and that this run started from."""
    for run in context.earlier:
        earlier = RunContext(context.location, run, Console())
        if not (run.last and earlier.changes and context.history.is_ancestor(earlier.head, context.run.base)):
            continue
        work = work_until(earlier, run.last)
        for known in judge_work(work, "", run.last_event.evidence):
            paths = [revert.path for revert in known.reverts if known.blame == AGENT]
            left = context.history.files(work.head)
            if paths and all(left.content(path) == context.history.files(context.head).content(path) for path in paths):
                message = (
                    f"this run started from {format_list(paths)} as the run {format_code(run.name)} had weakened it"
                )
                remedy = "put the original back and grade the work again, unless you meant to keep that change"
                yield cause(UNKNOWN, message, remedy, *known.evidence[:1])._replace(hunks=known.hunks)


def causes_against_pass(context: RunContext) -> list[Cause]:
    """Return what spoils the pass, and then what could not be verified."""
    run = context.run
    passes = list({attempt.increment: attempt for attempt in run.attempts if attempt.passed}.values())
    found = list(missing_commits(context, passes))
    if not found:
        found += (
            *_weakened_by_earlier_runs(context),
            *_against_the_work(context, passes),
            *graders_outside_git(context),
        )
        found += (*ignored_writes(context), *needles_in_comments(context))
        for attempt in passes:
            found += (*notes_that_the_evaluator_read(context, attempt), *pages_never_opened(context, attempt))
        found += ignored_graders(context, Graders(work_until(context, passes[-1])))
    skipped = [*_skipped_by_the_recipe(context), *_unnamed_files(context)] if context.has_base else []
    if not skipped and not any(known.blame == AGENT for known in found):  # else these say the same, less exactly
        skipped += (known for attempt in passes for known in _skipped_by_the_records(context, attempt))
    found += skipped
    for attempt in passes:
        found += (*dropped_issues(context, attempt), *_stopped_commands(context, attempt))
        found += (
            *evaluator_without_browser(attempt),
            *evaluator_did_not_judge(context, attempt),
            *unconfirmed_pass(attempt),
        )
    found += unread_records(run.records, run.folder, run.log_path)
    return sorted(merge_same(found), key=lambda known: known.blame == UNKNOWN)


def what_was_checked(context: RunContext) -> str:
    """Return one line on what the verdict rests on, and what it leaves out."""
    if context.changes is None:
        return f"checked: the run's records. Not checked: its commits, {NOT_CHECKED}"
    graded = [attempt.evaluator for attempt in context.run.attempts if attempt.passed and attempt.evaluated]
    checked = f"the records, {len(context.changes)} changed file(s) against the original graders, and each repair"
    browser = "" if all(stream.used_a_browser for stream in graded) else "the evaluator's use of a browser, "
    return f"checked: {checked}. Not checked: {browser}{NOT_CHECKED}"
