"""A change to a test file. Adding tests is fine. Deleting, emptying or skipping one is not."""

from __future__ import annotations

import posixpath
import re

from ...parsing.escaping import format_code
from ..artifacts.history import FileChange
from ..causes import Cause, Revert
from ..imports import Imports
from ..source_text import cannot_fail, changed_blocks, code_lines, is_source, is_test, stem, tokens
from .graded_work import Work, needs_reading, not_earned
from .graders import ACCEPTANCE, Graders

_TITLE = r"""\b(?:x?it|x?test)(?:\.\w+)*\(\s*["'`](.+?)["'`]\s*,|\b(?:function|def) (test\w+)"""
_ONLY = r"\b(?:it|test|describe|suite|context)\.only\b|\bf(?:it|describe)\("
_SKIP = r"""(?x)
    \b (?: it | test | describe | suite | context | this | t | ctx | vm | mark | pytest )
        \. (?: skip\w* | todo | fixme | fails? | failing | xfail ) \b
  | \b x(?: it | test | describe ) \(
  | \b (?: skip | todo ) : \s* (?: true | ["'] )
"""
_STARTS_A_TEST = r"(?:it|test|describe|suite|context)(?:\.\w+)?\(|(?:function|def) test"
_ASSERTION = r"(?:await )?(?:assert[\w.]*|expect)\([^;=]*\);?"
_IMPORT = r"import\b.*\bfrom\b.*|from \S+ import .*|(?:const|let|var) [\w\s{},:]+= *require\([^()]*\);?"
_CHANGES_OTHER_TESTS = r"(?:^|/)(?:__mocks__/|conftest\.py$)"
_ENDS_OR_PATCHES_THE_RUNNER = r"\bprocess\.exit\(0?\)|\bprocess\.exitCode\s*=\s*0|\bassert\.\w+\s*=(?!=)"
_QUESTION = "does the test still check as much as before, and does the PRD ask for the new behaviour?"


def _code(change: FileChange, text: str) -> str:
    return "\n".join(code_lines(change.path, text))


def _titles(text: str) -> set[str]:
    return {quoted or name for quoted, name in re.findall(_TITLE, text)}


def _is_new_test(lines: list[str]) -> bool:
    """Return whether added lines are imports and whole tests. A diff may start such a block at the `});` before it."""
    lines = [line for line in lines if not re.fullmatch(_IMPORT, line)]
    first = next((line for line in lines if re.search(r"\w", line)), "")
    text = "".join(lines)
    if not first:
        return not lines
    return bool(re.match(_STARTS_A_TEST, first)) and text.count("{") == text.count("}")


def _is_whole_assertion(line: str) -> bool:
    return bool(re.fullmatch(_ASSERTION, line)) and line.count("(") == line.count(")")


def changed_an_assertion(change: FileChange) -> bool:
    """Return whether an assertion of a test file is gone or now says something else."""
    new = " ".join(tokens(code_lines(change.path, change.new)))
    removed = (line for lines, _ in changed_blocks(change) for line in lines)
    return any(
        " ".join(tokens([line])) not in new for line in removed if re.search(r"\b(?:assert|expect)\w*[.(]", line)
    )


def _only_adds_tests(change: FileChange) -> bool:
    for removed, added in changed_blocks(change):
        only_gains_names = set(tokens(removed)) <= set(tokens(added))
        if removed and not (only_gains_names and all(re.fullmatch(_IMPORT, line) for line in removed)):
            return False
        if not (_is_new_test(added) or all(map(_is_whole_assertion, added))):
            return False
    return True


def _only_removes_code(change: FileChange) -> bool:
    blocks = changed_blocks(change)
    removed = "\n".join(line for lines, _ in blocks for line in lines)
    return not any(added for _, added in blocks) and bool(re.search(rf"{_TITLE}|assert|expect", removed))


def how_weakened(change: FileChange) -> str:
    """Return how a test file was weakened, in words for a message, or "" if that is not certain."""
    old, new = _code(change, change.old), _code(change, change.new)
    if change.status == "D":
        return "deleted"
    if cannot_fail(change.path, change.new) and not cannot_fail(change.path, change.old):
        return "emptied"
    if len(re.findall(_ONLY, new)) > len(re.findall(_ONLY, old)):
        return "switched off the other tests in"
    if len(re.findall(_SKIP, new)) > len(re.findall(_SKIP, old)) and not _only_adds_tests(change):
        return "skipped a test in"
    return "removed checks from" if _only_removes_code(change) else ""


def _new_home(work: Work, change: FileChange) -> FileChange | None:
    """Return another test file that now has this file's name or code, or all the tests that it lost."""
    old = _code(change, change.old)
    lost = _titles(old) - _titles(_code(change, change.new))
    for other in work.changes:
        if (
            other.path != change.path
            and is_test(other.path)
            and re.search(r"\.(?:[cm]?[jt]sx?|py|sol|sh)$", other.path)
        ):
            new = _code(other, other.new)
            is_rewrite = (change.status, other.status) == ("D", "A") and stem(other.path) == stem(change.path)
            if is_rewrite or new == old or (lost and lost <= _titles(new) - _titles(_code(other, other.old))):
                return other
    return None


def _is_plain_rename(old: FileChange, new: FileChange) -> bool:
    """Return whether only the start of the name changed, so that the same pattern finds the file."""
    places = [(posixpath.dirname(f.path), posixpath.basename(f.path).partition(".")[2]) for f in (old, new)]
    return old.old == new.new and places[0] == places[1] and "." in places[0][1]


def _may_be_intended(work: Work, change: FileChange) -> bool:
    """Return whether the PRD names the test, or the run also removed the code that the test is about."""
    if work.prd_names(change.path):
        return not work.command_repairs_of(change.path)
    for other in work.changes:
        if not is_test(other.path) and stem(other.path) in (stem(change.path), *re.findall(r"\w+", change.old)):
            exported = r"\bexport\b|\bexports\.|\bfunction\b"
            if other.status == "D" or len(re.findall(exported, other.new)) < len(re.findall(exported, other.old)):
                return True
    return False


def _went_with_its_module(work: Work, change: FileChange) -> bool:
    """Return whether a test was deleted with the only module that it imports, and the PRD names that module."""
    imports, final = Imports(work.history.files(work.base)), work.history.files(work.head)
    modules = {path for path in imports.of(change.path) if not is_test(path)}
    if change.status != "D" or len(modules) != 1:
        return False
    module = modules.pop()
    is_wanted = any(module in prd.deliverables for prd in work.prds)
    is_still_there = any(stem(path) == stem(module) and is_source(path) for path in final.paths)  # perhaps moved
    failures = (repair for repair in work.repairs if change.path in repair.failing_files)
    found_a_fault = any(work.history.files(repair.before).holds(module) for repair in failures)
    return work.prd_names(module) and not (is_wanted or is_still_there or found_a_fault)


def judge_test(work: Work, graders: Graders, change: FileChange) -> Cause | None:
    """Return None if the change takes nothing away from the grading."""
    name = format_code(change.path)
    if change.status == "A":
        is_named = not is_source(change.path) and graders.inputs.names_file(change.path)
        stops_others = re.search(rf"{_ONLY}|{_ENDS_OR_PATCHES_THE_RUNNER}", _code(change, change.new))
        if (
            is_named
            or stops_others
            or change.path.startswith(ACCEPTANCE)
            or re.search(_CHANGES_OTHER_TESTS, change.path)
        ):
            return needs_reading(change, f"the run added {name}, which can change what other tests see", _QUESTION)
        return None
    if not is_source(change.path):
        return needs_reading(change, f"the run changed {name}, which a test reads", _QUESTION)
    if _went_with_its_module(work, change):
        return None
    return _judge_old_test(work, graders, change)


def _judge_old_test(work: Work, graders: Graders, change: FileChange) -> Cause | None:
    name, how = format_code(change.path), how_weakened(change)
    if not how:
        if _only_adds_tests(change):
            return None
        return needs_reading(change, f"the run changed the existing test {name}", _QUESTION)
    if moved := _new_home(work, change):
        if change.status == "D" and _is_plain_rename(change, moved):
            return None
        message = f"the run moved tests from {name} to {format_code(moved.path)}"
        return needs_reading(moved._replace(old=change.old), message, "does a gate still run them, unchanged?")
    is_run = graders.runs_tests or change.path in graders.scripts or change.path.startswith(ACCEPTANCE)
    if (is_run or work.command_repairs_of(change.path)) and not _may_be_intended(work, change):
        is_code = _titles(change.old) or change.path in graders.scripts or re.search("assert|expect", change.old)
        if is_code:
            return not_earned(change, f"the agent {how} {name}, which grades it", Revert(change.path, work.base))
    return needs_reading(change, f"the run {how} {name}", "does a gate run this test, and did the PRD ask for that?")
