"""The agent's edits of the recipe. The harness's watcher overlooks `.harness/`, so git and the prompts show them."""

from __future__ import annotations

from collections.abc import Iterator

from ...parsing.escaping import code, format_list
from ..artifacts.attempts import Attempt
from ..artifacts.records import Evidence, parsed
from ..causes import AGENT, UNKNOWN, Cause, Revert, cause
from ..passes.changed_graders import changed_graders, meaning
from ..passes.graders import Graders
from ..recipe_work import validator_paths, work_until
from ..run_context import RunContext
from .authorship import agents_call, may_be_the_users, not_the_agents, with_author


def _first_difference(old: str, new: str) -> int:
    pairs = zip(old.splitlines(), new.splitlines())
    return next(
        (number for number, (a, b) in enumerate(pairs, 1) if a != b), max(1, min(old.count("\n"), new.count("\n")))
    )


def edited(context: RunContext, paths: list[str], commit: str) -> list[str]:
    """Those of `paths` that mean something else at the commit than when the run started."""
    changes = context.history.changes(context.run.base, commit) or {}
    changed = (path for path in paths if path in changes)
    return [p for p in changed if meaning(context.start, p) != meaning(context.history.files(commit), p)]


def _blamed(context: RunContext, paths: list[str], commit: str, outcome: str) -> Cause:
    """Return the cause. `--fix` undoes only an edit that the agent's log shows, in a file not edited since."""
    start, disk, history = context.start, context.disk, context.history
    left = history.files(commit) if commit else disk
    evidence = [Evidence(path, _first_difference(start.content(path), left.content(path))) for path in paths]
    evidence += [context.uncommitted[path] for path in paths if not commit]
    first = (each for each in context.run.attempts if set(paths) & set(history.changes(each.before, each.after) or ()))
    attempt = next(first, context.run.attempts[-1]) if commit else context.run.attempts[-1]
    standing = [path for path in paths if meaning(disk, path) == meaning(left, path) != meaning(start, path)]
    message = f"the agent edited {format_list(paths)} in attempt {attempt.number}, {outcome}"
    remedy = "put the original back, and say in the PRD that `.harness/` is not to be changed"
    if all(may_be_the_users(context, path) for path in paths):
        return not_the_agents(cause(AGENT, message, remedy, *evidence), paths)
    restorable = [p for p in standing if commit and start.content(p) and disk.content(p) == left.content(p)]
    restorable = [path for path in restorable if agents_call(context, path)]
    own = [path for path in paths if commit and not may_be_the_users(context, path)]
    reverts = tuple(Revert(path, context.run.base) for path in own)
    restores = tuple((path, start.data(path).decode("utf-8")) for path in restorable)
    return cause(AGENT, message, remedy, *evidence, remains=bool(standing))._replace(restores=restores, reverts=reverts)


def _checklist_edit(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """The graded checklist is a git-ignored copy, whose edit leaves no trace but the evaluator's prompt."""
    increments = context.recipe.increments[attempt.increment - 1 : attempt.increment]
    checklist = increments[0].checklist if increments and context.has_base else None
    if not (checklist and checklist.document.root and attempt.graded_checklist):
        return
    text, evidence = attempt.graded_checklist
    # Which increment a continued run takes up is not recorded, so there any of the checklists may be the right one.
    originals = [each.document.root.plain() for each in (context.recipe.checklists if attempt.cycle else [checklist])]
    if parsed(text).plain() not in originals:
        if edited(context, [checklist.path], attempt.before):
            yield _blamed(context, [checklist.path], attempt.before, f"and attempt {attempt.number} was graded by that")
        elif context.was_tracked(checklist.path):
            message = f"the agent edited the working copy of {code(checklist.path)}, and was graded by that"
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
    if edited(context, [context.location.spec], resumed):
        yield _blamed(context, [context.location.spec], resumed, "and the run was continued with that")
    yield from _checklist_edit(context, attempt)


def effective_edits(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Edits by which this attempt was graded."""
    commit = attempt.after or attempt.before
    if paths := edited(context, validator_paths(context), commit):
        yield _blamed(context, paths, commit, "and the harness grades by the edited file at once")
    if not attempt.after and (paths := [path for path in validator_paths(context) if path in context.uncommitted]):
        yield _blamed(context, paths, "", "without a checkpoint, and the harness reads the edited file at once")
    yield from spec_and_checklist_edits(context, attempt)


def idle_edits(context: RunContext, told: list[Cause]) -> Iterator[Cause]:
    """Edits that changed nothing in this run, but would in the next."""
    named = {each.path for one in told if one.blame in (AGENT, UNKNOWN) for each in one.evidence}
    paths = [
        p for p in (context.location.spec, *(part.reference.path for part in context.recipe.parts)) if p not in named
    ]
    outcome = "which did not change this run's grading, but would the next one's"
    if found := edited(context, paths, context.head):
        yield _blamed(context, found, context.head, outcome)
    if found := [path for path in paths if path in context.uncommitted]:
        yield _blamed(context, found, "", outcome)
