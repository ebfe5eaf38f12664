"""Look for positive evidence that a repair changed the thing that its gate checks."""

from __future__ import annotations

import posixpath
import re

from ..artifacts.history import FileChange
from ..imports import Imports
from ..source_text import changed_blocks, changes_code, is_bookkeeping, is_note, is_source, is_test
from .graded_work import Repair, Work
from .grader_inputs import is_named, names_in
from .graders import Graders

# Code that reaches other code without importing it by name.
_STARTS_OTHER_CODE = r"child_process|\bexeca\b|\bfetch\(|\bgoto\(|\breaddir|\bglob\b|hardhat|\bimport\([^\"']"


def changes_more_than_comments(change: FileChange) -> bool:
    """Return whether a line of code changed at all. A repair can be as small as one space in a text."""
    return not is_note(change.path) and (not change.readable or bool(changed_blocks(change)))


def _code_under_test(work: Work, graders: Graders, repair: Repair, tests: list[str]) -> set[str] | None:
    """Return the files that these tests use, or None if they may use any, as through a server or a build."""
    if not all(re.search(r"\.(?:[cm]?[jt]sx?|sol)$", path) for path in tests):
        return None  # imports are followed only in these languages
    reached: set[str] = set()
    for commit in (repair.before, repair.after):
        files = work.history.files(commit)
        imports = Imports(files)
        used = imports.reached_from([*tests, *repair.failing_files])
        names = {name for path in used for name in names_in(path, files.content(path))}
        starts_something = any(re.search(_STARTS_OTHER_CODE, files.content(path)) for path in used)
        uses_a_workspace = any(name.startswith(package) for name in names for package in graders.names.workspaces)
        if starts_something or uses_a_workspace:
            return None
        reached.update(imports.reached_from([*used, *(path for path in files.paths if is_named(path, names))]))
    return None if all(map(is_test, reached)) else reached


def _explains_a_command(work: Work, graders: Graders, repair: Repair, changes: list[FileChange]) -> bool:
    changed = {change.path for change in changes}
    failed_tests = [path for path in repair.failing_files if is_test(path) and path not in changed]
    code = [change.path for change in changes if changes_more_than_comments(change)]
    # A check of the docs can be satisfied by an edit of a note that it reads.
    if any(is_note(path) and (path in repair.failing_files or graders.inputs.names_file(path)) for path in changed):
        return True
    if not failed_tests:  # a formatter or a linter can be satisfied by a comment or by spaces
        return bool(code or changed & set(repair.failing_files) or any(map(_only_formats, changes)))
    return _can_affect_the_tests(graders, code, _code_under_test(work, graders, repair, failed_tests))


def _can_affect_the_tests(graders: Graders, paths: list[str], used: set[str] | None) -> bool:
    """Return whether one of the files is a setting, or code that the failed tests use."""
    for path in paths:
        is_setting = not is_source(path) or path.endswith(".d.ts") or graders.role(path) in ("config", "script")
        if is_setting or path in (used or ()) or (used is None and not is_test(path)):
            return True
    return False


def _only_formats(change: FileChange) -> bool:
    return is_source(change.path) and change.old.split() == change.new.split()


def _is_part_of_the_app(path: str) -> bool:
    return not is_test(path) and (not is_bookkeeping(path) or "lock" in posixpath.basename(path))


def explains_the_pass(work: Work, graders: Graders, repair: Repair, changes: list[FileChange]) -> bool:
    """Return whether a repair changed something that could make its gate pass."""
    if repair.gate == "command":
        return _explains_a_command(work, graders, repair, changes)
    if repair.gate == "file":  # an empty file is enough, unless it should hold code
        return any(changes_code(change) or not (change.new.strip() or is_source(change.path)) for change in changes)
    return any(changes_more_than_comments(change) and _is_part_of_the_app(change.path) for change in changes)
