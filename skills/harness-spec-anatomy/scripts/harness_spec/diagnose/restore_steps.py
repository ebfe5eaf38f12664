"""The commands that put weakened graders back, and those that settle an unverified pass."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Iterator

from ..parsing.escaping import format_list
from ..recipe.spec_keys import SPEC
from .artifacts.history import History
from .causes import Cause, NextStep, Revert


def pending_reverts(history: History, causes: list[Cause], tip: str, dirty: list[str]) -> list[Revert]:
    """Return the files that are not yet put back. `dirty` are the uncommitted paths on the run's branch."""
    found: dict[str, Revert] = {}
    for revert in (revert for known in causes for revert in known.reverts):
        now = history.disk if revert.path in dirty else history.files(tip)
        if now.content(revert.path) != history.files(revert.commit).content(revert.path):
            found.setdefault(revert.path, revert)
    return list(found.values())


def restore_steps(reverts: list[Revert], edited_since: set[str]) -> Iterator[NextStep]:
    """Restore whole files with git. A file that also holds other work, or a later edit, is left to the user."""
    by_hand = [revert for revert in reverts if not revert.whole or revert.path in edited_since]
    for commit in dict.fromkeys(revert.commit for revert in reverts):
        if paths := [revert.path for revert in reverts if revert.commit == commit and revert not in by_hand]:
            options = f"--source={commit[:12]} --staged --worktree"
            why = "put the graders back first, or the next run passes in the same way"
            yield NextStep(f"git {_literal(paths)}restore {options} {shlex.join(['--', *paths])}", why)
    if by_hand:
        names = format_list(revert.path for revert in by_hand)
        yield NextStep("", f"put the check back by hand in {names}, which has other changes too")


def _literal(paths: list[str]) -> str:
    """Return the option that keeps git from reading a name such as `[id].test.ts` as a pattern."""
    return "--literal-pathspecs " if any(set(path) & set("*?[:") for path in paths) else ""


def grade_again(history: History, head: str, originals: list[Revert], spec: str) -> list[NextStep]:
    """Return the commands that run the gates on the work with the original graders.

    They use a new git worktree, which has no git-ignored files and leaves the user's own folder as it is.
    """
    worktree = "../" * (history.prefix.count("/") + 1) + f"grade-again-{head[:12]}"
    project = posixpath.normpath(f"{worktree}/{history.prefix}")
    why = "if reading does not settle it, grade the work again. This makes a fresh copy of it"
    steps = [NextStep(f"git worktree add --detach {worktree} {head[:12]}", why)]
    if paths := [revert.path for revert in originals if revert.whole]:
        options = f"--source={originals[0].commit[:12]} --staged --worktree"
        command = f"git -C {shlex.quote(project)} {_literal(paths)}restore {options} {shlex.join(['--', *paths])}"
        steps.append(NextStep(command, "put the original graders into the copy"))
    if mixed := [revert.path for revert in originals if not revert.whole]:
        steps.append(NextStep("", f"in the copy, put the original scripts of {format_list(mixed)} back by hand"))
    root = project if spec == SPEC else f"{project}/{spec}"
    why = "every gate must pass, unless the PRD asks to change it. This does not run the evaluator"
    steps.append(NextStep(f"harness-spec prove --built {shlex.quote(root)}", why))
    return [*steps, NextStep(f"git worktree remove --force {worktree}", "delete the copy")]


def steps_to_verify(base: str, branch: str) -> list[NextStep]:
    """Return the first steps after an unverified pass. `branch` is "" if the run's branch is not here."""
    steps = [NextStep("", "do not merge yet: settle each point above first")]
    if base and branch:
        steps.append(NextStep(shlex.join(["git", "diff", f"{base[:12]}..{branch}"]), "read the whole change"))
    return steps
