"""Explain a crash at the commit that ends an attempt."""

from __future__ import annotations

import re

from ...parsing.escaping import format_list
from ...project.git import run_git
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence
from ..causes import APP, HARNESS, HOST, Cause, cause
from ..run_context import RunContext
from .error_patterns import MACHINE, ErrorPattern, host_cause

_HOOKS = [
    f"{folder}/{hook}" for folder in (".husky", ".githooks", ".git/hooks") for hook in ("pre-commit", "commit-msg")
]
_LOCK = ErrorPattern(r"index\.lock", "git's index was locked", "delete `.git/index.lock`, if no git is running")
_IDENTITY = ErrorPattern(
    r"identity unknown|tell me who you are|empty ident|auto-detect(?:ion is disabled| email)",
    "git had no name and address to commit with",
    "set `user.name` and `user.email`",
)
_SIGNING = ErrorPattern(
    r"failed to sign|failed to write commit object", "git could not sign it", "unlock the signing key"
)
_FAILED = "the checkpoint failed"


def _by_this_machine(context: RunContext) -> Cause | None:
    """Return what would still stop a commit on this machine. This is for a crash whose message is not known."""
    run = context.run
    if not run.ran_here:
        return None
    if context.disk.kind(lock := ".git/index.lock"):
        return cause(HOST, f"{_FAILED}: {_LOCK.trouble}", _LOCK.remedy, Evidence(lock), run.last_event.evidence)
    if context.has_base and context.head == run.base and run_git(context.disk.root, "var", "GIT_COMMITTER_IDENT").code:
        return cause(HOST, f"{_FAILED}: {_IDENTITY.trouble}", _IDENTITY.remedy, run.last_event.evidence)
    return None


def _cannot_stage(what: str, advice: str, *evidence: Evidence) -> Cause:
    remedy = f"commit the work yourself, and ask in the PRD {advice}"
    return cause(HARNESS, f"{_FAILED}: it cannot stage {what}", remedy, *evidence)


def _odd_name(context: RunContext, evidence: Evidence) -> Cause | None:
    odd = [path for path in context.uncommitted if re.search(r'[^!-~]|["\\]', path)]
    if not odd:
        return None
    what = f"{format_list(odd)}, or any name with a space or a non-ASCII letter"
    return _cannot_stage(what, "for plain file names", context.uncommitted[odd[0]], evidence)


def _removed_with_git(context: RunContext, evidence: Evidence) -> Cause | None:
    removed = [path for path in context.uncommitted if context.on_branch and not context.disk.kind(path)]
    if not removed:
        return None
    what = f"{format_list(removed)} once that is removed with `git rm`"
    return _cannot_stage(what, "to leave git alone", context.uncommitted[removed[0]], evidence)


def _refused_by_a_hook(hooks: list[str], evidence: Evidence) -> Cause:
    remedy = "let the hook pass the harness's commits: for Husky, run with `HUSKY=0`"
    return cause(APP, "the project's commit hook refused the checkpoint", remedy, *map(Evidence, hooks[:1]), evidence)


def _by_the_message(context: RunContext, error: Evidence, hooks: list[str]) -> Cause | None:
    was_staging = "git add" in error.quote or "checkpoint aborted" in error.quote
    if was_staging and (found := _odd_name(context, error)):
        return found
    if "git commit" in error.quote:
        return _refused_by_a_hook(hooks, error)
    if not was_staging:
        return None
    unexplained = cause(HARNESS, f"{_FAILED} to stage the agent's changes", "commit the work yourself", error)
    return _removed_with_git(context, error) or unexplained


def explain_checkpoint(context: RunContext, attempt: Attempt) -> Cause | None:
    """Return why the checkpoint failed, or None if neither the console nor the project shows it."""
    hooks = [path for path in _HOOKS if context.disk.kind(path)]
    if crash := context.console.crash:
        found = host_cause(_FAILED, crash, (_LOCK, _IDENTITY, _SIGNING, *MACHINE))
        return found or _by_the_message(context, crash[0], hooks)
    evidence = context.run.last_event.evidence
    if found := _odd_name(context, evidence) or _by_this_machine(context):
        return found
    if hooks:
        return None if attempt.passed else _refused_by_a_hook(hooks, evidence)
    return _removed_with_git(context, evidence)
