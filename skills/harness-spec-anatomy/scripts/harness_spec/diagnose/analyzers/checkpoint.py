"""A crash at the commit that ends an attempt."""

from __future__ import annotations

import re

from ...parsing.escaping import format_list
from ...project.git import run_git
from ..artifacts.attempts import Attempt
from ..artifacts.records import Evidence
from ..causes import APP, HARNESS, HOST, Cause, cause
from ..run_context import RunContext
from .error_patterns import MACHINE, Sign, host_cause

_HOOKS = [
    f"{folder}/{hook}" for folder in (".husky", ".githooks", ".git/hooks") for hook in ("pre-commit", "commit-msg")
]
_LOCK = Sign(r"index\.lock", "git's index was locked", "delete `.git/index.lock`, if no git is running")
_IDENTITY = Sign(
    r"identity unknown|tell me who you are|empty ident|auto-detect(?:ion is disabled| email)",
    "git had no name and address to commit with",
    "set `user.name` and `user.email`",
)
_SIGNING = Sign(r"failed to sign|failed to write commit object", "git could not sign it", "unlock the signing key")
_FAILED = "the checkpoint failed"


def _by_this_machine(context: RunContext) -> Cause | None:
    """Without the message, what would still stop a commit here."""
    run = context.run
    if not run.ran_here:
        return None
    if context.disk.kind(lock := ".git/index.lock"):
        return cause(HOST, f"{_FAILED}: {_LOCK.trouble}", _LOCK.remedy, Evidence(lock), run.last_event.evidence)
    if context.has_base and context.head == run.base and run_git(context.disk.root, "var", "GIT_COMMITTER_IDENT").code:
        return cause(HOST, f"{_FAILED}: {_IDENTITY.trouble}", _IDENTITY.remedy, run.last_event.evidence)
    return None


def failed_checkpoint(context: RunContext, attempt: Attempt) -> Cause | None:
    crash, left = context.console.crash, context.uncommitted
    said = crash[0].quote if crash else ""
    evidence = crash[0] if crash else context.run.last_event.evidence
    staging, committing = "git add" in said or "checkpoint aborted" in said, "git commit" in said
    odd = [path for path in left if re.search(r'[^!-~]|["\\]', path)]
    removed = [path for path in left if context.on_branch and not context.disk.kind(path)]
    hooks = [path for path in _HOOKS if context.disk.kind(path)]
    if found := host_cause(_FAILED, crash, (_LOCK, _IDENTITY, _SIGNING, *MACHINE)):
        return found
    if odd and (staging or not said):
        message = f"{_FAILED}: it cannot stage {format_list(odd)}, or any name with a space or a non-ASCII letter"
        return cause(
            HARNESS,
            message,
            "commit the work yourself, and ask in the PRD for plain file names",
            left[odd[0]],
            evidence,
        )
    if not said and (found := _by_this_machine(context)):
        return found
    if committing or (not said and hooks and not attempt.passed):
        remedy = "let the hook pass the harness's commits: for Husky, run with `HUSKY=0`"
        return cause(
            APP, "the project's commit hook refused the checkpoint", remedy, *map(Evidence, hooks[:1]), evidence
        )
    if removed and (staging or not (said or hooks)):
        message = f"{_FAILED}: it cannot stage {format_list(removed)} once that is removed with `git rm`"
        return cause(
            HARNESS,
            message,
            "commit the work yourself, and ask in the PRD to leave git alone",
            left[removed[0]],
            evidence,
        )
    return (
        cause(HARNESS, f"{_FAILED} to stage the agent's changes", "commit the work yourself", evidence)
        if staging
        else None
    )
