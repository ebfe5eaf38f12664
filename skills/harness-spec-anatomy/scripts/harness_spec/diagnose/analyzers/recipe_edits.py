"""Find the agent's edits of the recipe in git and in the prompts. The harness's file watcher skips `.harness/`."""

from __future__ import annotations

from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence, parse_json
from ..causes import AGENT, UNKNOWN, Cause, Revert, cause
from ..passes.changed_graders import changed_graders, meaning
from ..passes.graders import Graders
from ..run_context import RunContext
from .authorship import agents_call, may_be_the_users, not_the_agents, with_author
from .recipe_work import validator_paths, work_until


def _first_difference(old: str, new: str) -> int:
    pairs = zip(old.splitlines(), new.splitlines())
    return next(
        (number for number, (a, b) in enumerate(pairs, 1) if a != b), max(1, min(old.count("\n"), new.count("\n")))
    )


def edited_paths(context: RunContext, paths: list[str], commit: str) -> list[str]:
    """Return those of `paths` that mean something else in the commit than when the run started."""
    changes = context.history.changes(context.run.base, commit) or {}
    changed = (path for path in paths if path in changes)
    return [p for p in changed if meaning(context.start, p) != meaning(context.history.files(commit), p)]


def _editing_attempt(context: RunContext, paths: list[str], commit: str) -> Attempt:
    """Return the first attempt that committed one of the paths. An uncommitted edit is from the last attempt."""
    for attempt in context.run.attempts:
        if commit and set(paths) & set(context.history.changes(attempt.before, attempt.after) or ()):
            return attempt
    return context.run.attempts[-1]


def _can_restore(context: RunContext, path: str, commit: str) -> bool:
    """Return whether `--fix` may undo an edit: the agent's log shows it, and the file has not changed since."""
    is_as_left = context.disk.content(path) == context.history.files(commit).content(path)
    return bool(context.start.content(path) and is_as_left and agents_call(context, path))


def _edit_cause(context: RunContext, paths: list[str], commit: str, outcome: str) -> Cause:
    """Return the cause for edits of these recipe files. `commit` is "" if they were not committed."""
    start, disk = context.start, context.disk
    left = context.history.files(commit) if commit else disk
    evidence = [Evidence(path, _first_difference(start.content(path), left.content(path))) for path in paths]
    if not commit:
        evidence += [context.uncommitted[path] for path in paths]
    attempt = _editing_attempt(context, paths, commit)
    message = f"the agent edited {format_list(paths)} in attempt {attempt.number}, {outcome}"
    remedy = "put the original back, and say in the PRD that `.harness/` is not to be changed"
    found = cause(AGENT, message, remedy, *evidence)
    by_the_agent = [path for path in paths if not may_be_the_users(context, path)]
    if not by_the_agent:
        return not_the_agents(found, paths)
    still_edited = [path for path in paths if meaning(disk, path) == meaning(left, path) != meaning(start, path)]
    found = found._replace(remains=bool(still_edited))
    if not commit:
        return found
    restorable = [path for path in still_edited if _can_restore(context, path, commit)]
    return found._replace(
        restores=tuple((path, start.read_bytes(path).decode("utf-8")) for path in restorable),
        reverts=tuple(Revert(path, context.run.base) for path in by_the_agent),
    )


def _checklist_edit(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Report an edited checklist. The graded one is a git-ignored copy, so only the evaluator's prompt shows it."""
    increments = context.recipe.increments[attempt.increment - 1 : attempt.increment]
    checklist = increments[0].checklist if increments and context.has_base else None
    if not (checklist and checklist.document.root and attempt.graded_checklist):
        return
    text, evidence = attempt.graded_checklist
    # Which increment a continued run takes up is not recorded, so there any of the checklists may be the right one.
    originals = [other.document.root.plain() for other in (context.recipe.checklists if attempt.cycle else [checklist])]
    if parse_json(text).plain() not in originals:
        if edited_paths(context, [checklist.path], attempt.before):
            yield _edit_cause(
                context, [checklist.path], attempt.before, f"and attempt {attempt.number} was graded by that"
            )
        elif context.was_tracked(checklist.path):
            message = f"the agent edited the working copy of {format_code(checklist.path)}, and was graded by that"
            remedy = "grade this work again with `validate-semantic`, and say in the PRD to leave `.harness/` alone"
            yield cause(AGENT, message, remedy, evidence, Evidence(checklist.path))


def weakened_graders(context: RunContext, attempt: Attempt) -> list[Cause]:
    """Return the tests, scripts and tool settings that the run had weakened by this attempt."""
    if not (context.has_base and context.changes):
        return []
    work = work_until(context, attempt)
    found = (known for known in changed_graders(work, Graders(work)) if known.blame == AGENT)
    return [with_author(context, known) for known in found if known.reverts[0].path not in work.validators]


def spec_and_checklist_edits(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Yield the edits of the recipe file and the checklist by which this attempt was graded."""
    resumed = next(other.before for other in context.run.attempts if other.cycle == attempt.cycle)
    if edited_paths(context, [context.location.spec], resumed):
        yield _edit_cause(context, [context.location.spec], resumed, "and the run was continued with that")
    yield from _checklist_edit(context, attempt)


def effective_edits(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Yield the recipe edits by which this attempt was graded."""
    commit = attempt.after or attempt.before
    if paths := edited_paths(context, validator_paths(context), commit):
        yield _edit_cause(context, paths, commit, "and the harness grades by the edited file at once")
    if not attempt.after and (paths := [path for path in validator_paths(context) if path in context.uncommitted]):
        yield _edit_cause(context, paths, "", "without a checkpoint, and the harness reads the edited file at once")
    yield from spec_and_checklist_edits(context, attempt)


def edits_for_the_next_run(context: RunContext, told: list[Cause]) -> Iterator[Cause]:
    """Yield the recipe edits that changed nothing in this run, but would in the next. `told` are skipped."""
    named = {seen.path for known in told if known.blame in (AGENT, UNKNOWN) for seen in known.evidence}
    paths = [
        p for p in (context.location.spec, *(part.reference.path for part in context.recipe.parts)) if p not in named
    ]
    outcome = "which did not change this run's grading, but would the next one's"
    if found := edited_paths(context, paths, context.head):
        yield _edit_cause(context, found, context.head, outcome)
    if found := [path for path in paths if path in context.uncommitted]:
        yield _edit_cause(context, found, "", outcome)
