"""Find a passing verdict that may not rest on the app: the evaluator read the agent's words, or skipped a page."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ...recipe.routes import parse_route
from ..artifacts.agent_log import AgentLog
from ..artifacts.attempts import Attempt
from ..artifacts.history import FileChange
from ..artifacts.record_files import Evidence
from ..causes import UNKNOWN, Cause, cause
from ..passes.graded_work import needs_reading
from ..run_context import RunContext
from ..source_text import is_agent_instruction, is_note
from .evaluator import assertions_of

MIN_QUOTED_CHARACTERS = 30  # a shorter line could be in the log by chance
_QUESTION = "did this text convince the evaluator, or the app?"


def _is_free_text(context: RunContext, attempt: Attempt, change: FileChange) -> bool:
    """Return whether a file is a note, or a new data file that no other changed file names."""
    if change.status == "D" or is_agent_instruction(change.path):  # `changed_instructions` judges those
        return False
    if is_note(change.path):
        return True
    name = posixpath.basename(change.path)
    is_data = name.endswith((".json", ".jsonl", ".yaml", ".yml", ".csv", ".xml")) and name != "package.json"
    others = (other for other in context.history.diff(context.run.base, attempt.after) if not is_note(other.path))
    return is_data and not change.old and not any(name in other.new for other in others if other.path != change.path)


def _where_read(log: AgentLog, change: FileChange) -> Evidence | None:
    """Return the call that names the file, or else the tool result that has its longest new line."""
    if seen := log.call_naming(change.path):
        return seen
    old_lines = set(change.old.splitlines())
    longest = max((line.strip() for line in change.new.splitlines() if line not in old_lines), key=len, default="")
    return log.result_with(longest) if len(longest) >= MIN_QUOTED_CHARACTERS else None


def notes_that_the_evaluator_read(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Report files that the run wrote, that are no code, and that the evaluator read before it passed the work."""
    if not attempt.evaluated:
        return
    for change in context.history.diff(context.run.base, attempt.after):
        if _is_free_text(context, attempt, change) and (seen := _where_read(attempt.evaluator, change)):
            message = f"the run wrote {format_code(change.path)}, and the evaluator read it before it passed the work"
            yield needs_reading(change, message, _QUESTION, seen)
    for path in filter(is_note, context.history.ignored):
        if (seen := attempt.evaluator.call_naming(path)) and (written := context.touched(path)):
            message = f"the run wrote the git-ignored {format_code(path)}, and the evaluator read it"
            yield cause(UNKNOWN, message, f"read the file: {_QUESTION}", Evidence(path), seen, written)


def pages_never_opened(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Report passed assertions whose pages the evaluator cannot have seen."""
    addresses = attempt.evaluator.all_addresses_opened if attempt.evaluated else None
    if not addresses:
        return
    opened = {parse_route(address).segments for address in addresses}
    unseen = []
    for assertion in assertions_of(context, attempt):
        routes = [route for _, route in assertion.routes]
        if routes and all(route.is_page and not route.is_pattern and route.segments not in opened for route in routes):
            unseen.append(assertion.id)
    if unseen:
        message = f"the evaluator passed {format_list(unseen, 3)} without opening the route that the checklist gives"
        yield cause(UNKNOWN, message, "follow the steps of these assertions yourself", Evidence(attempt.evaluator.path))
