"""`migrate`: move a recipe from schema 1 or 2 to schema 3, with the same agent, stages and gates."""

from __future__ import annotations

from ..write.change import Change
from .manual_steps import list_manual_steps
from .recipe_file import migrate_recipe_file
from .side_files import migrate_checklists, migrate_prompts


def migrate(change: Change) -> None:
    """Migrate the recipe to schema 3. This also finishes a recipe whose `schemaVersion` was raised by hand."""
    before = change.context()
    migrate_recipe_file(change, before.versions.written)
    migrate_prompts(change, before.recipe)
    if before.settings.checklist_key == "contract":
        migrate_checklists(change, change.context().recipe)
    list_manual_steps(change, before, change.context())
