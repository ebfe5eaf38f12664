"""`remove-increment`: remove a PRD and its checklist from a recipe."""

from __future__ import annotations

from ..parsing.escaping import format_list
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.journey_cleanup import list_leftovers, remove_assertions
from .shared_steps.preconditions import editable_context, increment_by_number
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
    list_leftovers(change, before, increment.journeys, unused)


def remove_increment(change: Change, number: int) -> None:
    """Remove an increment, with its PRD, its checklist and the copies of its assertions."""
    with including_disabled_files(change):
        _remove(change, number)
