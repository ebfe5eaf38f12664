"""Who made a change. A checkpoint commits the whole tree, so it also holds what the user edited during the run."""

from __future__ import annotations

from ...parsing.escaping import format_list
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence
from ..causes import AGENT, UNKNOWN, Cause
from ..run_context import RunContext


def _attempts_that_changed(context: RunContext, path: str) -> list[Attempt]:
    attempts, history = context.run.attempts, context.history
    found = [attempt for attempt in attempts if path in (history.changes(attempt.before, attempt.after) or {})]
    return found or attempts[-1:]


def agents_call(context: RunContext, path: str) -> Evidence | None:
    """Return the agent's tool call that changed a file."""
    calls = (attempt.generator.call_that_changed(path) for attempt in _attempts_that_changed(context, path))
    return next(filter(None, calls), None)


def may_be_the_users(context: RunContext, path: str) -> bool:
    """Return whether the agent's logs list its tool calls, and none of them changed this file."""
    logged = all(attempt.generator.shows_tool_calls for attempt in _attempts_that_changed(context, path))
    return logged and not agents_call(context, path)


def not_the_agents(found: Cause, paths: list[str]) -> Cause:
    """Return the cause without its blame and without any way to undo the edit."""
    message = f"{format_list(paths)} changed during the run, and the agent's log shows no such edit"
    remedy = "if the edit is yours, keep it. If it is not, put the original back and grade the work again"
    return found._replace(blame=UNKNOWN, message=message, remedy=remedy, restores=(), reverts=(), remains=False)


def with_author(context: RunContext, found: Cause) -> Cause:
    """Check a weakened grader against the agent's log, and add what `--fix` may put back."""
    if found.blame != AGENT or not found.reverts:
        return found
    path, commit, whole = found.reverts[0]
    if may_be_the_users(context, path):
        if path.startswith(".harness/"):
            return not_the_agents(found, [path])
        return found._replace(restores=(), remains=context.is_as_left(path))
    evidence = (*found.evidence, *filter(None, [agents_call(context, path)]))
    if not (context.on_branch and context.is_as_left(path)):
        return found._replace(evidence=evidence, restores=())
    original = context.history.files(commit).content(path)
    if whole and original and "\ufffd" not in original:
        found = found._replace(restores=((path, context.history.files(commit).read_bytes(path).decode("utf-8")),))
    return found._replace(evidence=evidence, remains=True)
