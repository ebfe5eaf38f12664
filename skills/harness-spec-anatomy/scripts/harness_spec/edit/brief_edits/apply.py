"""Make one edit in the kept brief and in the recipe, as one change.

An edit has two forms. One changes the brief, and `update` carries that to the recipe. The other changes the recipe's
files in place, as for a recipe without a brief. The first form cannot reach what the user wrote by hand. So a file
takes the in-place form if the edit changes the user's own lines, or if the merge would conflict there.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping

from ...parsing.nodes import DocumentError
from ...recipe.kept_brief import is_applied, kept_briefs
from ..update.command import update
from ..update.conflicts import Side
from ..update.merge_data import read_merge_data
from ..update.options import Options
from ..update.render_recipe import CHECKLIST_ROLE
from ..write.change import Change
from .editor import BriefEditor


def open_brief(change: Change) -> BriefEditor | None:
    """Return an editor for the kept brief, or None if there is none. First apply the user's changes to it."""
    paths = kept_briefs(change.files, change.location.spec)
    if not paths:
        return None
    if not is_applied(change.files, paths[0]):
        change.done.append(f"first applied your own changes to {paths[0]}")
        update(change, Options(refuse_findings=False))
    return BriefEditor(change, paths[0])


def generated_increments(brief: BriefEditor, number: int) -> list[int]:
    """Return the indexes of the brief's increments from which the PRD of increment `number` was written.

    There are none for a PRD that the user added, and several where schema 2 made `new` merge them.
    """
    data = read_merge_data(brief.change.files, brief.path)
    prd = brief.change.context().recipe.increments[number - 1].prd.path
    indexes = [file.increment or 0 for file in data.files if file.path == prd]
    return list(range(len(data.brief["increments"]))) if indexes and data.increments_merged else indexes


def generated_texts(brief: BriefEditor) -> dict[str, str]:
    """Return the text that was last generated for each path."""
    return {file.path: file.text for file in read_merge_data(brief.change.files, brief.path).files}


def _text(change: Change, path: str) -> str | None:
    try:
        text = change.files.text(path)
    except DocumentError:
        return None
    return text.bom + text.content


def _lines(text: str | None) -> Counter[str]:
    return Counter(line.strip("\ufeff \t,") for line in (text or "").splitlines())


def _changes_users_lines(generated: str | None, present: str | None, edited: str | None) -> bool:
    """Return whether the step from `present` to `edited` drops or changes a line that was not generated."""
    return bool((_lines(present) - _lines(generated)) & (_lines(present) - _lines(edited)))


def _new_names(brief: BriefEditor, in_place: Change, own_files: set[str]) -> dict[str, str]:
    """Return the name that `update` gave each increment's files, by the name that the in-place form kept for it."""
    increments = [step for step in in_place.context().recipe.increments if step.prd.path not in own_files]
    files = read_merge_data(brief.change.files, brief.path).files
    prds = [file.path for file in files if file.increment is not None and file.path.endswith(".md")]
    if len(increments) != len(prds):
        return {}
    names = {increment.prd.path: path for increment, path in zip(increments, prds)}
    for file in files:
        if file.role == CHECKLIST_ROLE and (checklist := increments[file.increment or 0].checklist):
            names[checklist.path] = file.path
    return {old: new for old, new in names.items() if old != new and old not in own_files}


def _with_new_names(text: str, names: Mapping[str, str]) -> str:
    return re.sub("|".join(map(re.escape, names)), lambda found: names[found[0]], text) if names else text


def _replace_merged_file(change: Change, path: str, text: str, names: Mapping[str, str]) -> None:
    """Write the in-place form of a file over what `update` made of it."""
    new_path = names.get(path, path)
    change.put(new_path, _with_new_names(text, names))
    change.needs_no_copy -= {path, new_path}
    change.left = [task for task in change.left if f" {path}:" not in task]  # its conflicts are settled now


def take_in_place_form(change: Change, in_place: Change) -> None:
    """Make the edits of the copy `in_place` in the change itself."""
    for path, text in in_place.pending.items():
        change.put(path, text)
    change.done = list(dict.fromkeys([*change.done, *in_place.done]))
    change.left += in_place.left


def update_from_brief(
    brief: BriefEditor, in_place: Change, same_order: bool = False, in_place_paths: Collection[str] = ()
) -> None:
    """Carry the edit of the brief to the recipe. `in_place` is a copy of the change with the edit's other form.

    Pass `same_order` if the edit added, removed and moved nothing. The files at `in_place_paths` always take
    the in-place form.
    """
    change = brief.change
    if _text(change, brief.path) == _text(in_place, brief.path):
        take_in_place_form(change, in_place)
        return
    generated = generated_texts(brief)
    parts = {part.reference.path for part in in_place.context().recipe.parts}
    own_files = {path for path in parts if path not in generated and change.files.kind(path)}
    edited = {path: text for path, text in in_place.pending.items() if text and text != _text(change, path)}
    by_hand = own_files | {
        path
        for path in edited.keys() & generated
        if path in in_place_paths or _changes_users_lines(generated[path], _text(change, path), edited[path])
    }
    conflicts = update(change, Options(same_order, Side.EDITS, keep_unused=True, refuse_findings=False))
    by_hand.update(conflict.path for conflict in conflicts)
    names = _new_names(brief, in_place, own_files)
    for path in sorted(edited.keys() & by_hand):
        _replace_merged_file(change, path, edited[path], names)
    change.left = list(dict.fromkeys([*change.left, *(_with_new_names(task, names) for task in in_place.left)]))
