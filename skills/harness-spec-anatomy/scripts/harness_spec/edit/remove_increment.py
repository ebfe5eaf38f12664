"""`remove-increment`: remove a PRD and its checklist from a recipe."""

from __future__ import annotations

from ..parsing.escaping import format_list
from .brief_edits import journeys as brief_journeys
from .brief_edits import stages as brief_stages
from .brief_edits.apply import generated_increments, open_brief, update_from_brief
from .generate.acceptance import sync_acceptance
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.journey_cleanup import list_leftovers, remove_assertions
from .shared_steps.preconditions import context_with_disabled_files, editable_context, increment_by_number
from .shared_steps.sync import sync_other_files
from .write.change import Change
from .write.errors import EditError


def _remove(change: Change, number: int) -> None:
    before = editable_context(change)
    recipe, settings = before.recipe, before.settings
    increment = increment_by_number(recipe, number)
    if len(recipe.increments) == 1:
        raise EditError("this is the only increment; to start over, run `harness-spec new --force`")
    own_files = [increment.prd.path]
    if increment.checklist:
        own_files.append(increment.checklist.path)
    change.edit_spec("remove", ("prd", number - 1))
    if settings.has_checklist_per_prd and number <= len(settings.checklists):
        change.edit_spec("remove", (settings.checklist_key, number - 1))
    remove_assertions(change, recipe, increment, increment.journeys)
    named = {part.reference.path for part in change.context().recipe.parts}
    unused = [path for path in own_files if path not in named]
    change.done.append(f"removed increment {number}" + (f", with {format_list(unused)}" if unused else ""))
    for path in filter(change.files.kind, unused):
        change.put(path, None)
    sync_other_files(change, before)


def _remove_in_place(change: Change, number: int) -> None:
    with including_disabled_files(change):
        _remove(change, number)


def remove_increment(change: Change, number: int) -> None:
    """Remove an increment, with its PRD, its checklist and the copies of its assertions."""
    brief = open_brief(change)
    before = context_with_disabled_files(change)
    increment = increment_by_number(before.recipe, number)
    if brief:
        in_place = edited_copy(change, lambda copy: _remove_in_place(copy, number))
        indexes = generated_increments(brief, number)
        if len(indexes) == 1 and brief.written["increments"].items[1:]:
            brief_journeys.remove_increment(brief, indexes[0])
            brief_stages.disable_unused_chain(brief, in_place)
        update_from_brief(brief, in_place)
    else:
        _remove_in_place(change, number)
    sync_acceptance(change)
    paths = [increment.prd.path, *([increment.checklist.path] if increment.checklist else [])]
    list_leftovers(change, before, increment.journeys, [path for path in paths if not change.files.kind(path)])
