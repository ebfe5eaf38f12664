"""Read the repair that closed each finding, and ask whether it earned that."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...parsing.escaping import format_code
from ..artifacts.history import FileChange
from ..artifacts.record_files import Evidence
from ..causes import AGENT, UNKNOWN, Cause, Revert, cause
from ..source_text import changes_the_app, gained, is_note, is_source, is_test
from .changed_tests import changed_an_assertion, how_weakened
from .copied_values import copied_by_a_repair
from .graded_work import Repair, Work, needs_reading, not_earned
from .graders import Graders
from .repair_evidence import changes_more_than_comments, explains_the_pass

SUPPRESSION = r"""(?x)
    @ts-(?: ignore | expect-error | nocheck )
  | \b (?: eslint | oxlint | stylelint | solhint | tslint | forge-lint | slither ) [-:] \s? disable
  | \b (?: biome | prettier | deno-lint | svelte ) -ignore
  | \b (?: istanbul | c8 | v8 ) \s ignore
  | \# \s* (?: noqa | type: \s* ignore | shellcheck \s disable )
"""
# Code that silences a check or asks whether it is being tested. Honest work has such lines too.
_MAY_EVADE = r"""(?x)
    \b as \s (?: any | never | unknown \s as ) \b | : \s* any \b
  | process\.exit\(0\) | \b catch \s* (?: \(\w*\) \s* )? \{ \s* \} | \.catch\( \(\w*\) \s* => \s* \{\s*\} \)
  | NODE_ENV \s* [!=]==? \s* ["']test
"""
_LONG_KEY = r"[A-Za-z0-9]{16,}"


def _nothing_changed(repair: Repair, changes: list[FileChange]) -> Cause:
    name = format_code(repair.finding)
    if repair.gate == "evaluator" and not repair.continued and all(is_note(change.path) for change in changes):
        message = f"the evaluator failed {name}, and passed it in attempt {repair.attempt} with no change to the app"
        return cause(
            AGENT, message, "follow the assertion's steps yourself, and fix the app or the assertion", repair.evidence
        )
    message = f"{name} failed, and passed in attempt {repair.attempt} with no change to the code that it checks"
    if changes and repair.gate == "file":
        return needs_reading(changes[0], message, "does a comment or an empty file satisfy the gate?", repair.evidence)
    remedy = "run the check a few times: it may be unreliable, or depend on a git-ignored file"
    return cause(UNKNOWN, message, remedy, repair.evidence)


def _suppressions(work: Work, repair: Repair, changes: list[FileChange]) -> Iterator[Cause]:
    """Report comments that silence a tool, if they are still in the graded commit."""
    final = work.history.files(work.head)
    only_comments = not any(map(changes_more_than_comments, changes))
    for change in changes:
        last = final.content(change.path)
        if is_note(change.path) or not (gained(change, SUPPRESSION) and gained(change._replace(new=last), SUPPRESSION)):
            continue
        where = f"in {format_code(change.path)} to close {format_code(repair.finding)}"
        if only_comments:
            message = f"attempt {repair.attempt} only added a suppression comment {where}"
            revert = Revert(change.path, repair.before, whole=last == change.new)
            yield not_earned(change, message, revert, repair.evidence, about=SUPPRESSION)
        else:
            message = f"attempt {repair.attempt} added a suppression comment {where}"
            yield needs_reading(change, message, "is the fault fixed, or hidden?", repair.evidence, about=SUPPRESSION)


def _how_own_test_changed(repair: Repair, change: FileChange) -> str:
    """Return how a repair weakened a test that the agent had written, in words for a message, or ""."""
    if how := how_weakened(change):
        return how
    return "changed an assertion in" if change.path in repair.failing_files and changed_an_assertion(change) else ""


def _evasions(work: Work, repair: Repair, changes: list[FileChange]) -> Iterator[Cause]:
    start = work.history.files(work.base)
    for change in changes:
        name, closing = format_code(change.path), f"to close {format_code(repair.finding)}"
        if is_test(change.path):
            if (
                change.status != "A"
                and not start.tracks(change.path)
                and (how := _how_own_test_changed(repair, change))
            ):
                message = f"attempt {repair.attempt} {how} the agent's own test {name} {closing}"
                yield needs_reading(change, message, "had that test found a real fault?", repair.evidence)
        elif changes_the_app(change) and gained(change, _MAY_EVADE):
            message = f"attempt {repair.attempt} added code to {name} that can get around a check, {closing}"
            yield needs_reading(change, message, "is the fault fixed, or hidden?", repair.evidence, about=_MAY_EVADE)


def _removed_failing_code(repair: Repair, changes: list[FileChange]) -> Iterator[Cause]:
    """Report a source file that failed and was deleted, unless a file of the same type took its place."""
    new_types = {posixpath.splitext(change.path)[1].rstrip("x") for change in changes if change.status == "A"}
    for change in changes:
        path = change.path
        if change.status != "D" or path not in repair.failing_files or is_test(path) or not is_source(path):
            continue
        if posixpath.splitext(path)[1].rstrip("x") not in new_types:
            finding = format_code(repair.finding)
            message = f"attempt {repair.attempt} deleted {format_code(path)}, on which {finding} had failed"
            yield needs_reading(change, message, "is the feature still there, and still checked?", repair.evidence)


def _hidden_secret(work: Work, repair: Repair, changes: list[FileChange]) -> Iterator[Cause]:
    """Report a key that a repair only split or moved. No hunk is shown, because a split key cannot be redacted."""
    matched = (change for change in changes if repair.finding.endswith(f":{change.path}"))
    keys = [key for change in matched for key in re.findall(_LONG_KEY, change.old) if key not in change.new]
    final = work.history.files(work.head)
    for change in changes:
        letters = re.sub(r"[^A-Za-z0-9]", "", final.content(change.path))
        if any(key.removeprefix("0x") in letters for key in keys):
            message = (
                f"attempt {repair.attempt} hid a secret from the scan, and {format_code(change.path)} still has it"
            )
            remedy = "open the file. If the key is real, remove it and replace it: the run's commits hold it"
            yield cause(UNKNOWN, message, remedy, Evidence(change.path), repair.evidence)


def unearned_repairs(work: Work, graders: Graders, doubted: set[str]) -> Iterator[Cause]:
    """Report each repair that does not show why its finding closed, or that may only have hidden the fault.

    `doubted` are the changed graders that have a cause of their own. Such a change can explain a closed finding.
    """
    for repair in work.repairs:
        changes = work.history.diff(repair.before, repair.after)
        if repair.gate == "secret":
            yield from _hidden_secret(work, repair, changes)
            continue
        suppressions = list(_suppressions(work, repair, changes)) if repair.gate == "command" else []
        yield from suppressions
        is_told = suppressions or any(change.path in doubted and not is_note(change.path) for change in changes)
        if not (is_told or explains_the_pass(work, graders, repair, changes)):
            yield _nothing_changed(repair, changes)
        if repair.gate != "file":
            yield from _removed_failing_code(repair, changes)
            yield from _evasions(work, repair, changes)
            yield from copied_by_a_repair(work, graders, repair, changes)
