"""Compare everything that grades a run in the starting commit and in the graded commit."""

from __future__ import annotations

from collections.abc import Callable

from ...parsing.escaping import format_code
from ...parsing.files import Files
from ...parsing.nodes import Node
from ...recipe.spec_keys import PROMPTS_FOLDER
from ..artifacts.history import FileChange
from ..causes import Cause, Revert
from ..source_text import changes_code, is_note, is_source
from .changed_config import judge_config, judge_gitignore
from .changed_instructions import judge_instruction
from .changed_scripts import changes_only_grading, is_empty_command, judge_manifest, judge_script_file, only_checks
from .changed_tests import judge_test
from .graded_work import Work, needs_reading, not_earned
from .graders import ACCEPTANCE, Graders, Role
from .stricter_settings import validator_is_as_strict

_NO_GATE_KEYS = ("name", "description", "purpose", "timeoutMs")


def _root(files: Files, path: str) -> Node:
    return (files.json if path.endswith(".json") else files.yaml)(path).root


def meaning(files: Files, path: str) -> object:
    """Return a recipe file's content in a form that a formatter does not change."""
    root = None if path.endswith(".md") else _root(files, path)
    return root.plain() if root else files.content(path).split()


def _demands(node: Node, in_list: bool = False) -> int:
    """Count the values in a validator's lists: its files, needles, commands and routes."""
    if node.type == "list":
        return sum(_demands(item, True) for item in node.items)
    if node.type == "mapping":
        return sum(_demands(child, in_list) for key, child in node.entries.items() if key not in _NO_GATE_KEYS)
    return int(in_list)


def _judge_recipe_file(work: Work, graders: Graders, change: FileChange) -> Cause | None:
    path = change.path
    if change.status == "A" and is_note(path) and not path.startswith((f"{PROMPTS_FOLDER}/", ACCEPTANCE)):
        return None
    if meaning(work.history.files(work.base), path) == meaning(work.history.files(work.head), path):
        return None
    message = f"the run changed {format_code(path)}, which is part of the recipe"
    return needs_reading(change, message, "is the edit yours, and does the recipe still ask for as much as before?")


def _judge_validator(work: Work, graders: Graders, change: FileChange) -> Cause | None:
    path = change.path
    if not path.endswith(".md"):
        old, new = (_root(work.history.files(commit), path) for commit in (work.base, work.head))
        old_lines, new_lines = ({entry["command"].string for entry in root["commands"].items} for root in (old, new))
        emptied = any(is_empty_command(graders.project, line) for line in new_lines - old_lines)
        if _demands(new) < _demands(old) or (emptied and old_lines - new_lines):
            message = (
                f"the agent removed gates from {format_code(path)}, and the harness grades by the edited file at once"
            )
            return not_earned(change, message, Revert(path, work.base))
        adds_only_checks = all(only_checks(graders.project, line) for line in new_lines - old_lines)
        if adds_only_checks and validator_is_as_strict(old.plain(), new.plain()):
            return None
    found = _judge_recipe_file(work, graders, change)
    return found and found._replace(reverts=(Revert(path, work.base),))


def _judge_data(work: Work, graders: Graders, change: FileChange) -> Cause | None:
    """Return None for a new case beside the old ones, and for the app's own data outside a repair."""
    path = change.path
    if change.status == "A" and (work.prd_names(path) or not graders.inputs.names_file(path)):
        return None
    if not work.command_repairs_of(path) and graders.inputs.is_read_by_the_app(path):
        return None
    message = f"the run changed {format_code(path)}, which a test or a gate reads"
    return needs_reading(
        change, message, "does the PRD ask for these values, or were they copied from the code's output?"
    )


_JUDGES: dict[Role, Callable[[Work, Graders, FileChange], Cause | None]] = {
    "validator": _judge_validator,
    "recipe": _judge_recipe_file,
    "script": judge_script_file,
    "test": judge_test,
    "config": judge_config,
    "manifest": judge_manifest,
    "gitignore": judge_gitignore,
    "data": _judge_data,
    "instruction": judge_instruction,
}


def _has_effect(change: FileChange, role: Role) -> bool:
    """Return whether a change is more than formatting. In expected data, every character counts."""
    is_data = role in ("data", "test") and not is_source(change.path)
    return is_data or changes_code(change) or (role == "script" and change.status == "A")


def changed_graders(work: Work, graders: Graders) -> list[Cause]:
    """Return a cause for each grader that was weakened, or that was changed in a way that needs a reader."""
    found = []
    for change in work.changes:
        role = graders.role(change.path)
        if role == "test" and change.status == "A" and change.path in graders.scripts:
            role = "script"  # the agent wrote the very file that a gate names
        if not role or not _has_effect(change, role):
            continue
        if not change.readable:
            found.append(
                needs_reading(
                    change,
                    f"{format_code(change.path)} changed, and could not be read",
                    "does it still check as much as before?",
                )
            )
        elif judged := _JUDGES[role](work, graders, change):
            found.append(judged)
    return found


def files_to_restore(work: Work, causes: list[Cause]) -> list[Revert]:
    """Return the graders that these causes doubt, so that the work can be graded again with the originals."""
    graders, doubted = Graders(work), {seen.path for known in causes for seen in known.evidence}
    found = []
    for change in work.changes:
        role = graders.role(change.path)
        is_needed = change.status == "A" and role in ("script", "data")  # there is no original to grade with
        if role and change.path in doubted and not is_needed:
            whole = role != "manifest" or changes_only_grading(graders, change)
            found.append(Revert(change.path, work.base, whole))
        elif role == "test" and change.status == "D":
            found.append(Revert(change.path, work.base))
    return found
