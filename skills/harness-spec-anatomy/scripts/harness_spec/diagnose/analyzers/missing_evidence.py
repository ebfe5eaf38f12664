"""What must be seen before a pass is trusted. Each cause here is something that could not be seen."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ...recipe.gate_results import needle_text
from ..artifacts.agent_log import written_file
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence, Records, evidence_at
from ..causes import HOST, UNKNOWN, Cause, cause
from ..passes.graded_work import needs_reading
from ..passes.graders import Graders
from ..run_context import RunContext
from ..source_text import code_lines, is_note, is_source
from .evaluator import BROWSER_REMEDY, SAID_NO_BROWSER

FIND_THE_COMMITS = "diagnose the run in the repository where it was made, and see that `git log` works there"


def missing_commits(context: RunContext, passes: list[Attempt]) -> Iterator[Cause]:
    run = context.run
    commits = [commit for attempt in run.attempts for commit in (attempt.before, attempt.after) if attempt.after]
    is_complete = passes and all(attempt.after for attempt in passes)
    pairs = zip(commits[::2], commits[1::2])
    if not (context.has_base and is_complete and all(context.history.changes(*pair) is not None for pair in pairs)):
        message = "the run's commits could not be read, so nothing shows what the agent changed"
        yield cause(UNKNOWN, message, FIND_THE_COMMITS, Evidence(f"{run.folder}/session.json"))


def graders_outside_git(context: RunContext) -> Iterator[Cause]:
    """Report recipe files that no commit holds. The agent could have changed them without a trace."""
    paths = [context.location.spec, *(part.reference.path for part in context.recipe.parts)]
    if untracked := [path for path in paths if not context.history.files(context.run.base).holds(path)]:
        message = (
            f"the starting commit does not hold {format_list(untracked, 3)}, so an edit by the agent would not show"
        )
        remedy = "compare these files with your own copy, and commit them before the next run"
        yield cause(UNKNOWN, message, remedy, *map(Evidence, untracked[:2]))


def ignored_graders(context: RunContext, graders: Graders) -> Iterator[Cause]:
    """Report git-ignored settings and gate scripts that changed while the agent worked. No commit shows them."""
    for path in (name.rstrip("/") for name in context.history.ignored):
        is_grader = graders.role(path) in ("config", "script") and context.disk.kind(path) == "file"
        if is_grader and (seen := context.touched(path)):
            message = f"the git-ignored {format_code(path)} changed while the agent worked, and a gate uses it"
            yield cause(UNKNOWN, message, "read the file: does it weaken a check?", Evidence(path), seen)


def needles_in_comments(context: RunContext) -> Iterator[Cause]:
    """Report needles that the run put into a source file only inside a comment."""
    changes = {change.path: change for change in context.history.diff(context.run.base, context.head)}
    for result in context.check_context.facts.gates:
        change = changes.get(result.gate.path)
        if not (change and is_source(change.path) and result.gate.kind == "text"):
            continue
        for needle in (needle_text(node) for node in result.gate.entry["contains"].items):
            is_new = needle in change.new and needle not in change.old
            is_comment = needle.lstrip().startswith(("/", "*", "#", "@")) or "\n" in needle
            if is_new and not is_comment and needle.strip() not in "\n".join(code_lines(change.path, change.new)):
                message = f"{format_code(change.path)} has the needle {format_code(needle)} only in a comment"
                yield needs_reading(change, message, "does the code do what the needle stands for?")


def unread_records(records: Records, folder: str, log: str = "") -> Iterator[Cause]:
    """Report the run's records that were missing or damaged. Call this after they have all been read."""
    for path, why in records.unread.items():
        if path == log or path.startswith(f"{folder}/"):
            remedy = "get the whole record from the machine that made the run, or check the work yourself"
            yield cause(
                UNKNOWN, f"the record {format_code(path.removeprefix(f'{folder}/'))} {why}", remedy, Evidence(path)
            )


def unconfirmed_pass(attempt: Attempt) -> Iterator[Cause]:
    """Report a passing attempt whose own records do not bear that out."""
    remedy = "check the work yourself, or grade it again"
    if attempt.validation and attempt.validation["passed"].value is not True:
        message = f"the event log says that attempt {attempt.number} passed, and its own record does not"
        yield cause(UNKNOWN, message, remedy, evidence_at(attempt.validation))
    if attempt.evaluated and not (attempt.evaluation["verdict"] and attempt.evaluator.has_output):
        message = f"the evaluator's verdict or log of attempt {attempt.number} is missing"
        yield cause(UNKNOWN, message, remedy, Evidence(attempt.evaluator.path))


def evaluator_did_not_judge(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Report an evaluator that could open no page, or that edited the work which it then passed."""
    if not attempt.evaluated:
        return
    log, remedy = attempt.evaluator, "read its log, and follow the checklist yourself"
    if log.opened_no_page:
        yield cause(
            UNKNOWN, "the evaluator passed the app, but no page opened in its browser", remedy, Evidence(log.path)
        )
    changed = [path for path in context.history.changes(attempt.before, attempt.after) or () if not is_note(path)]
    for seen, tool, arguments in log.calls_mentioning(changed):
        if edited := [path for path in changed if f"/{written_file(tool, arguments)}".endswith(f"/{path}")]:
            message = f"the evaluator edited {format_list(edited)} after the other gates had run"
            yield cause(UNKNOWN, message, remedy, seen)


def evaluator_without_browser(attempt: Attempt) -> Iterator[Cause]:
    stream, summary = attempt.evaluator, attempt.evaluation["verdict"]["summary"]
    if not attempt.evaluated or (stream.used_a_browser and not stream.lacked_a_browser):
        return
    evidence = (Evidence(stream.path), evidence_at(summary, summary.string))
    if stream.lacked_a_browser and not stream.used_a_browser:
        yield cause(HOST, "the evaluator had no browser, so it never saw the app", BROWSER_REMEDY, *evidence)
    elif stream.shows_tool_calls or stream.mcp_servers or re.search(SAID_NO_BROWSER, summary.string):
        remedy = "read its log. If it did not open the app, follow the checklist yourself"
        yield cause(UNKNOWN, "the evaluator's log does not show that it had a working browser", remedy, *evidence)
