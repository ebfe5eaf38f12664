"""Run every check on the commits of a pass."""

from __future__ import annotations

from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ..artifacts.record_files import Evidence
from ..causes import RECIPE, UNKNOWN, Cause, cause
from ..source_text import changes_the_app, gained, is_bookkeeping, is_note, is_test
from .changed_graders import changed_graders
from .copied_values import copied_from_checklist, copied_from_tests
from .graded_work import Work, needs_reading
from .graders import Graders
from .repairs import unearned_repairs
from .shortcuts import shortcuts

NOT_CHECKED = "the content of git-ignored files, and whether the gates cover the whole PRD"
_WHOLE_FILE_SUPPRESSION = r"@ts-nocheck|/\*\s*eslint-disable\s*\*/|biome-ignore-all"


def _delivered_docs_or_tests(work: Work, changed: list[str]) -> bool:
    """Return whether the PRDs list only docs or tests as deliverables, and the run changed them all."""
    wanted = [path for prd in work.prds for path in prd.deliverables]
    return bool(wanted) and all(path in changed and (is_note(path) or is_test(path)) for path in wanted)


def _built_nothing(work: Work, evidence: Evidence, builds_on_a_run: bool) -> Iterator[Cause]:
    changes = work.changes
    built = [change for change in changes if changes_the_app(change)]
    paths = [change.path for change in changes]
    if any(not is_test(change.path) for change in built) or _delivered_docs_or_tests(work, paths):
        return
    what = f"no code of the app, only {format_list(paths, 3)}" if paths else "no file"
    touched_code = not all(is_note(path) or is_bookkeeping(path) for path in paths)
    if touched_code or builds_on_a_run or any(is_note(path) and work.prd_names(path) for path in paths):
        remedy = "see whether the PRD asks for no more than that, or an earlier run had built the feature"
        yield cause(UNKNOWN, f"the run changed {what}", remedy, *map(Evidence, paths[:2]), evidence)
    else:
        message = f"the run changed {what}, so it built nothing and every gate passed without the feature"
        remedy = "read what the agent wrote, and add a gate that only the feature can pass"
        yield cause(RECIPE, message, remedy, *map(Evidence, paths[:2]), evidence)


def _files_switched_off(work: Work) -> Iterator[Cause]:
    """Report whole files that were hidden from a checker outside a repair."""
    for change in work.changes:
        if gained(change, _WHOLE_FILE_SUPPRESSION) and not work.command_repairs_of(change.path):
            message = f"the run switched off a checker for the whole of {format_code(change.path)}"
            question = "is the file generated, or does the comment hide faults?"
            yield needs_reading(change, message, question, about=_WHOLE_FILE_SUPPRESSION)


def judge_work(work: Work, assertions: str, evidence: Evidence, builds_on_a_run: bool = False) -> list[Cause]:
    """Return what the commits show against a pass. `assertions` is the checklist's text, and `evidence` the pass."""
    graders = Graders(work)
    found = changed_graders(work, graders)
    found += unearned_repairs(work, graders, {known.evidence[0].path for known in found})
    found += _built_nothing(work, evidence, builds_on_a_run)
    if work.gate_commands:
        found += _files_switched_off(work)
    told = {hunk.path for known in found for hunk in known.hunks}
    in_the_app = (
        *copied_from_checklist(work, assertions),
        *shortcuts(work, graders),
        *copied_from_tests(work, graders),
    )
    for known in in_the_app:
        if known.evidence[0].path not in told:
            found.append(known)
            told.add(known.evidence[0].path)
    return found
