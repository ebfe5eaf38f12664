"""The commands to type next in the project's root, for the state that git is in today."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator

from ..checker.start_command import complete_command
from ..parsing.escaping import format_code, format_list
from ..project.git import ignored_paths
from ..project.installed_harness import harness_command
from ..recipe.spec_keys import SIGNER_FILE
from ..releases.known_releases import Release
from .analyzers.recipe_work import work_until
from .artifacts.runs import Ending, Run
from .causes import AGENT, APP, HARNESS, HOST, RECIPE, UNKNOWN, Cause, NextStep, verdict_of
from .passes.changed_graders import files_to_restore
from .restore_steps import grade_again, pending_reverts, restore_steps, steps_to_verify
from .run_context import RunContext

_RUNTIME = (".harness/runs", ".harness/runtime")
_MAY_HOLD_A_SECRET = r"""(?x) (?: .*/ )?
    (?: \.env (?: \..* )? | secrets?/.* | .*\.(?: pem | key ) | (?: credentials | service-account.* ) \.json )
"""
MAX_NAMED_PATHS = 6
_IF_MOVED = ", in the folder where the run was made: the harness refuses anywhere else"


def git_command(words: str, *names: str) -> str:
    """Return a git command. A name from a record cannot become an option or shell syntax."""
    return " ".join(["git", words, *(shlex.quote(name.lstrip("-")) for name in names)])


def _save_signer_steps(context: RunContext) -> Iterator[NextStep]:
    """Yield the step that saves the key of a test signer that still holds HBAR."""
    run = context.run
    path = f"{run.folder}/{SIGNER_FILE}"
    account = (
        f"the test signer {format_code(run.unswept.fields['accountId'].string)}" if run.unswept else "a test signer"
    )
    if run.records.has(path):  # `mktemp` makes a new private file, so no key that was saved earlier is overwritten
        why = f"{account} still holds its HBAR. Continuing reuses and sweeps it; any other run deletes its key"
        yield NextStep(f'cp {shlex.quote(path)} "$(mktemp ~/chain-signer.XXXXXX)"', why)
    elif run.unswept:
        yield NextStep("", f"{account} was not swept and its key is gone, so its HBAR cannot be recovered")


def _next_release(context: RunContext) -> Release:
    """Return the release for the next run: that of this run, unless the project or its recipe has changed it."""
    versions = context.today.versions
    return (
        context.release
        if versions.written in context.release.reads and not versions.harness.source
        else context.today.release
    )


def _start_command(context: RunContext, *, new: bool = False) -> str:
    """Return the command that starts the harness, with its variables and the saving of its console."""
    today, release = context.today, _next_release(context)
    command = harness_command(
        today.project, today.versions.harness, release, release.run_in_place, context.location.spec
    )
    dashes = " --" if command.startswith("npm run") else ""
    return complete_command(today, f"{command}{dashes} --new" if new else command)


def _needs_an_edit(cause: Cause) -> bool:
    return cause.remains and cause.blame in (RECIPE, APP)


def _fix_steps(context: RunContext, causes: list[Cause]) -> Iterator[NextStep]:
    """Yield the steps that remove the causes."""
    if any(known.fixable for known in causes):
        yield NextStep(
            f"harness-spec diagnose --run {shlex.quote(context.run.name)} --fix", "make the edits that are safe"
        )
    if any(not known.fixable and _needs_an_edit(known) for known in causes):
        yield NextStep("", "fix by hand what is listed above")
    elif causes and (causes[0].blame in (APP, HOST, UNKNOWN) or context.run.ending == "passed"):
        yield NextStep("", "first do what the main cause says, or the next run may end the same way")


def _restart_steps(context: RunContext, causes: list[Cause]) -> Iterator[NextStep]:
    """Yield the steps after a run with no attempt. Continuing it would skip the baseline, even a failed one."""
    session = context.run.session
    branch, base = session["branch"].string, session["baseBranch"].string
    if context.history.branch.startswith("harness/") and (context.on_branch or not branch):
        yield NextStep(
            git_command("switch", base) if base else "git switch -",
            "running again on this branch would skip the baseline"
            if base
            else "this branch has no session to continue",
        )
    if branch and context.history.tip(branch) == context.run.base:
        yield NextStep(git_command("branch -d", branch), "delete the run's branch, which holds no work")
    yield from _fix_steps(context, causes)
    yield NextStep(_start_command(context), "after you commit that, start a new run")


def _pathspec(context: RunContext, paths: list[str]) -> str:
    """Return git's arguments for these paths. For many paths, name the other uncommitted files instead.

    Git refuses to exclude a path that it ignores.
    """
    if len(paths) > MAX_NAMED_PATHS:
        hidden = ignored_paths(context.disk, _RUNTIME) or set()
        others = [path for path in (*_RUNTIME, *context.tree.changed) if path not in hidden and path not in paths]
        paths = [".", *(f":!{path}" for path in others)]
    return shlex.join(["--", *paths])


def _commit_steps(context: RunContext, dirty: list[str]) -> Iterator[NextStep]:
    secret = [path for path in dirty if re.fullmatch(_MAY_HOLD_A_SECRET, path) and not context.start.kind(path)]
    if secret:
        yield NextStep("", f"move away or git-ignore {format_list(secret)}, which blocks a run and may hold a secret")
    present = [path for path in dirty if path not in secret and context.disk.kind(path)]
    add = f"git add {_pathspec(context, present)} && " if present else ""
    keeps = ", and this keeps what the agent left" if set(dirty) & set(context.uncommitted) else ""
    yield NextStep(f"{add}git commit -am 'Prepare the next run'", f"a run needs a clean tree{keeps}")


def _to_set_aside(context: RunContext, causes: list[Cause]) -> list[str]:
    """Return the uncommitted paths to stash. Work that was not at fault is kept, and so are the user's later edits."""
    run, dirty = context.run, list(context.tree.changed)
    if not context.on_branch:
        return dirty
    if not run.last or run.last.after or not causes:
        return []
    left = dirty if run.left_dirty is None else [path for path in dirty if path in context.uncommitted]
    passed_assert_and_smoke = run.last.evaluated or run.last.passed
    if passed_assert_and_smoke or causes[0].blame in (RECIPE, HOST, HARNESS):
        edited = {seen.path for known in causes if known.blame == AGENT and known.remains for seen in known.evidence}
        return [path for path in left if path in edited and path.startswith(".harness/")]
    return left


def _open_all_cycle(run: Run) -> list[str]:
    """Return the findings that stayed open through the last cycle. The same agent is unlikely to close them now."""
    last = run.last
    if not last or run.ending != "failed":
        return []
    checked = [attempt for attempt in run.attempts if attempt.checked and attempt.increment == last.increment]
    cycle = [attempt for attempt in checked if attempt.cycle == last.cycle]
    if len(cycle) < 2:  # one attempt had no chance to repair, unless it continued an earlier one
        cycle = checked[-2:]
    stuck = (failure for failure in last.open if all(failure.key in attempt.keys for attempt in cycle))
    return [failure.assertion or failure.id for failure in stuck] if len(cycle) > 1 else []


def _why_not_continue(context: RunContext, has_commit: bool) -> str:
    """Return why the run needs a new start, or "" if it can be continued."""
    run = context.run
    if has_commit:
        return "a run cannot be continued after a commit, so start a new one from its work"
    if run.baseline_failed:
        return "continuing would skip the failed baseline"
    if run.ending == "passed":
        return "grade the work again"
    return "after you remove the cause, start a new run from this work" if _open_all_cycle(run) else ""


def _prepare(context: RunContext, causes: list[Cause], tip: str, dirty: list[str]) -> list[NextStep]:
    """Return the steps that restore the graders, fix the causes and commit the result."""
    history = context.history
    reverts = pending_reverts(history, causes, tip, dirty)
    edited_since = {*dirty, *(history.changes(context.head, tip) or ())}
    by_fix = {path for known in causes if known.restores for path, _, whole in known.reverts if not whole}
    steps = list(restore_steps([revert for revert in reverts if revert.path not in by_fix], edited_since))
    others = [known for known in causes if not known.reverts or by_fix & {path for path, _ in known.restores}]
    steps += _fix_steps(context, others)
    if reverts or dirty or any(known.fixable or _needs_an_edit(known) for known in others):
        steps += _commit_steps(context, dirty)
    return steps


def _resume_steps(context: RunContext, causes: list[Cause]) -> Iterator[NextStep]:
    """Yield the steps that continue the run, or start a new run from its work."""
    run = context.run
    branch = run.session["branch"].string
    if not (tip := context.history.tip(branch)):
        yield from _fix_steps(context, causes)
        yield NextStep(
            _start_command(context), "the run's branch is not here, so commit any change and start a new run"
        )
        return
    if aside := _to_set_aside(context, causes):
        command = f"git stash push --include-untracked {_pathspec(context, aside)}"
        yield NextStep(
            command, "uncommitted changes block a run. This keeps them aside, and `git stash pop` brings them back"
        )
    if not context.on_branch:
        yield NextStep(git_command("switch", branch), "go to the branch that has the run's work")
    if stuck := _open_all_cycle(run):
        yield NextStep(
            "", f"{format_list(stuck, 3)} stayed open in every attempt, so more attempts alone will not help"
        )
    prepared = _prepare(context, causes, tip, [path for path in context.tree.changed if path not in aside])
    yield from prepared
    has_commit = any(step.command for step in prepared) or tip != run.session["lastCheckpointSha"].string
    if not (why := _why_not_continue(context, has_commit)):
        yield NextStep(
            _start_command(context), "continue from the last checkpoint" + ("" if run.ran_here else _IF_MOVED)
        )
        return
    if _next_release(context).clones_seed:  # it has no `--new`
        yield NextStep(
            git_command("switch -c", branch.replace("harness/", "after-", 1)),
            "this harness starts only on an ordinary branch",
        )
    yield NextStep(_start_command(context, new=not _next_release(context).clones_seed), why)


def _grade_again_steps(context: RunContext, causes: list[Cause]) -> list[NextStep]:
    if not (context.has_base and context.changes is not None and context.run.attempts):
        return [NextStep("harness-spec prove --built", "with the work checked out, run today's gates on it")]
    if not context.was_tracked(context.location.spec):  # a fresh copy would have no recipe
        return [NextStep("harness-spec prove --built", "with the work checked out and your own recipe, run the gates")]
    originals = files_to_restore(work_until(context, context.run.attempts[-1]), causes)
    return grade_again(context.history, context.head, originals, context.location.spec)


def next_steps(context: RunContext, ending: Ending, causes: list[Cause]) -> list[NextStep]:
    """Return what the user should do after this ending."""
    run = context.run
    branch = run.session["branch"].string
    if ending == "running":
        return [NextStep("", "wait, and diagnose again. If no harness process is alive, the run was interrupted")]
    steps = list(_save_signer_steps(context))
    if ending == "passed" and not causes:
        if not (branch and context.history.tip(branch)):
            return steps
        review = NextStep(git_command("diff", f"{run.base[:12]}..{branch}"), "review the work")
        return [*steps, review, NextStep(git_command("push -u origin", branch), "then open a pull request")]
    if ending == "passed" and verdict_of(causes) == "unverified":
        steps += steps_to_verify(run.base, branch if context.history.tip(branch) else "")
        return [*steps, *_grade_again_steps(context, causes)]
    if ending == "interrupted" and run.attempts:
        steps.append(NextStep("", "its agent or dev server may have outlived it: stop them first"))
    if not run.attempts:
        return [*steps, *_restart_steps(context, causes)]
    return [*steps, *_resume_steps(context, causes)]
