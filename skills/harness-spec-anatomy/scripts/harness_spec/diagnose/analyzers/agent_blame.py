"""A finding that neither the recipe, the app nor the host explains.

It is the agent's only with evidence that the gate was fair and that the agent's change failed it.
"""

from __future__ import annotations

import re
from itertools import chain

from ...parsing.escaping import format_code, format_list
from ...parsing.files import Files
from ...recipe.checklist import Assertion
from ...recipe.gates import Command
from ...recipe.journeys import normalized_words
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at
from ..causes import AGENT, APP, PROVE_REMEDY, UNKNOWN, Blame, Cause, cause
from ..imports import Imports
from ..run_context import RunContext
from ..source_text import is_bookkeeping, is_note, is_test, stem
from .acceptance_gate import failed_acceptance_tests
from .command_files import failing_files, files_run_by
from .error_patterns import error_line
from .evaluator import assertion_of
from .unfair_gates import doubt_about_the_gate

_UNRELIABLE = r"Math\.random|\brandom(?:Int|Bytes|UUID)\b|Date\.now|new Date\(\)|performance\.now"
_WORD_START = 4  # letters by which two forms of one word are taken to be the same
KEEP_THE_GATE = "keep the gate. Say more exactly in the PRD what is wanted, or fix the code yourself"


def _changed_code(context: RunContext) -> list[str]:
    return [path for path in context.changes or () if not (is_note(path) or is_bookkeeping(path))]


def _passed_before(context: RunContext, attempt: Attempt, failure: Failure) -> bool:
    earlier = (other for other in context.run.attempts if other.number < attempt.number)
    return any(other.reached(failure.stage) and failure.key not in other.keys for other in earlier)


def _once_passed(context: RunContext, attempt: Attempt, failure: Failure, command: Command | None) -> bool:
    """Return whether a command passed in the baseline or in an earlier attempt."""
    line = command.line if command else ""
    in_baseline = (result for result in context.run.baseline if result["command"].value == line)
    return any(result["exitCode"].value == 0 for result in in_baseline) or _passed_before(context, attempt, failure)


def _unreliable_test(files: Files, unrelated: dict[str, list[str]], said: Evidence) -> Cause | None:
    """Return the cause if a failed test depends on chance or time. `unrelated` gives the files that each one uses."""
    tests = [path for path in unrelated if is_test(path)]
    unreliable = [path for test in tests for path in unrelated[test] if re.search(_UNRELIABLE, files.content(path))]
    if not unreliable:
        return None
    message = f"{format_list(tests, 2)} passed before, uses no file that the run changed, and depends on chance or time"
    return cause(APP, message, "make that test reliable, or leave it out of the gate", said, Evidence(unreliable[0]))


def _untraced(failure: Failure, unrelated: list[str], said: Evidence) -> Cause:
    name = format_code(failure.id)
    if unrelated:
        message = f"{name} fails on {format_list(unrelated, 3)}, and nothing ties that to the run's changes"
    else:
        message = f"{name} failed, and its output names no file that the run changed"
    return cause(UNKNOWN, message, f"read its output. {PROVE_REMEDY}", said, *map(Evidence, unrelated[:1]))


def _named_without_extension(paths: list[str], output: str) -> Evidence | None:
    """Return the first file that an output names as an import does."""
    for path in paths:
        if len(stem(path)) > 3 and re.search(rf"/{re.escape(stem(path))}\b", output):
            return Evidence(path)
    return None


def _trace_command(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | Evidence:
    """Follow the files that the output names, and what they import, to a file that the run changed."""
    output, commit = attempt.output_of(failure), attempt.after or attempt.before
    said, files = failure.cite(error_line(output)), context.history.files(commit)
    imports, changed = Imports(files), _changed_code(context)
    command = next((found for found in context.recipe.commands if found.name == failure.target), None)
    once_passed = _once_passed(context, attempt, failure, command)
    own = files_run_by(context, command)
    reached = {path: imports.reached_from([path]) for path in failing_files(context, output, commit) or own}
    touched = [path for path in chain.from_iterable(reached.values()) if path in changed]
    unrelated = {path: used for path, used in reached.items() if path not in own and set(used).isdisjoint(changed)}
    if touched and (once_passed or not unrelated):
        return Evidence(touched[0])
    if once_passed and (found := _unreliable_test(files, unrelated, said)):
        return found
    mentioned = None if unrelated else _named_without_extension(changed, output)
    return mentioned or _untraced(failure, list(unrelated), said)


def _prd_words_for(context: RunContext, attempt: Attempt, assertion: Assertion | None) -> Evidence | None:
    """Return the part of the PRD that an assertion belongs to: its journey, or else the closest block."""
    links = (link for found in context.recipe.links.values() for link in found if link.assertion is assertion)
    if journey := next((link.journeys[0] for link in links if link.journeys), None):
        return Evidence(journey.place.path, journey.place.line, journey.text)
    wanted = set(normalized_words(assertion.node["statement"].string)) if assertion else set()
    prds = [increment.prd for increment in context.recipe.increments[: attempt.increment]]
    blocks = [Evidence(prd.path, block.line, block.text) for prd in prds for block in prd.markdown.blocks]
    return max(blocks, key=lambda block: len(wanted & set(normalized_words(block.quote))), default=None)


def _prd_says_the_same(statement: str, prd: str) -> bool:
    """Return whether every word and number of an assertion's statement is also in the PRD's part."""
    known = {word if word[0].isdigit() else word[:_WORD_START] for word in normalized_words(prd)} | {
        "the",
        "a",
        "an",
        "is",
    }
    wanted = {word if word[0].isdigit() else word[:_WORD_START] for word in normalized_words(statement)}
    return bool(wanted) and wanted <= known


def _compare_with_prd(context: RunContext, attempt: Attempt, failure: Failure) -> Cause:
    """Show the assertion beside the PRD's words, because the checklist can always be at fault."""
    assertion = assertion_of(context, attempt, failure)
    name = format_code(failure.assertion or failure.id)
    statement = assertion.node["statement"] if assertion else None
    prd = _prd_words_for(context, attempt, assertion)
    evidence = (failure.cite(), evidence_at(statement, statement.string) if statement else None, prd)
    if statement and prd and _prd_says_the_same(statement.string, prd.quote):
        message = f"the evaluator failed {name}, which asks only for what the PRD says"
        return cause(AGENT, message, f"compare the assertion with the PRD. If it is fair, {KEEP_THE_GATE}", *evidence)
    message = f"only the evaluator failed {name}, so either the work or the checklist is wrong"
    remedy = "compare the assertion with the PRD. If the PRD does not ask for it, change one of them. Else fix the code"
    return cause(UNKNOWN, message, remedy, *evidence)


def trace_to_the_agent(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | Evidence:
    """Return the evidence that the agent's work failed this gate, or else a cause of its own.

    For a file gate or a page, the caller has already seen that a PRD asks for it or that the run changed it.
    """
    if failure.stage == "EVALUATE":
        return _compare_with_prd(context, attempt, failure)
    if context.changes is None:
        message = f"{format_code(failure.id)} stayed open, and the run's commits are not here"
        return cause(UNKNOWN, message, "diagnose the run in the repository where it was made", failure.cite())
    if doubt := doubt_about_the_gate(context, attempt, failure):
        return doubt
    if tests := failed_acceptance_tests(attempt, failure):
        return Evidence(tests[0])
    if failure.kind in ("command", "chain-deploy") and not context.agent_changed_nothing:
        return _trace_command(context, attempt, failure)
    return Evidence("")


def _repaired_all(attempts: list[Attempt]) -> bool:
    """Return whether every earlier finding was checked again in the last attempt, and was gone."""
    last = attempts[-1]
    earlier = [failure for attempt in attempts[:-1] for failure in attempt.open]
    return bool(earlier) and all(last.reached(failure.stage) and failure.key not in last.keys for failure in earlier)


def agents_failure(context: RunContext, attempts: list[Attempt], traced: list[tuple[Failure, Evidence]]) -> Cause:
    """Return one cause for all findings that were traced to the agent."""
    last, names = attempts[-1], format_list([failure.id for failure, _ in traced], 3)
    evidence = [failure.cite(error_line(last.output_of(failure))) for failure, _ in traced[:2]] + [traced[0][1]]
    if context.agent_changed_nothing:
        stream = last.generator
        said = stream.cite(stream.result["result"].string or error_line(stream.error_text), '"result"')
        message = f"the agent changed nothing in {len(attempts)} attempt(s), so {names} stayed open"
        # Without a result, its program may never have started to work.
        blame: Blame = AGENT if stream.result else UNKNOWN
        return cause(blame, message, "read the agent's last message to see what stopped it", said, *evidence[:1])
    if _repaired_all(attempts):
        message = f"the agent repaired each earlier finding, and ran out of attempts with {names} open"
        return cause(AGENT, message, "continue the run, or raise `maxAttempts`", *evidence)
    return cause(
        AGENT, f"the agent's work still failed {names} after {len(attempts)} attempt(s)", KEEP_THE_GATE, *evidence
    )
