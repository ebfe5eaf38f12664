"""Refuse an edit that the recipe or its harness release does not allow."""

from __future__ import annotations

from ...project.installed_harness import pin_command
from ...recipe.model import Increment, Recipe
from ...releases.known_releases import CURRENT
from ...rule_api.context import CheckContext
from ..write.change import Change
from ..write.errors import EditError, located_message
from .change_copy import edited_copy
from .commented_keys import restore_disabled_files


def editable_context(change: Change) -> CheckContext:
    """Return the recipe as it is now. Raise EditError if a file that an edit may have to update cannot be read."""
    context = change.context()
    settings = context.settings
    if any(settings.is_faulty(key) or key in settings.refused_keys for key in ("prd", "eval")):
        raise EditError("`prd` or `eval` is wrong in the recipe file; run `harness-spec check` to see why")
    if not context.recipe.increments:
        raise EditError("`prd` names no file; run `harness-spec check` to see what to write")
    for part in context.recipe.parts:
        if (problem := part.file.problem) and (problem.kind != "missing" or part.role == "evaluate checklist"):
            raise EditError(located_message(problem.place, problem.message, problem.remedy))
    return context


def context_with_disabled_files(change: Change) -> CheckContext:
    """Return `editable_context` with the files that `disable` commented out. The change stays as it is."""
    return editable_context(edited_copy(change, restore_disabled_files))


def increment_by_number(recipe: Recipe, number: int) -> Increment:
    """Return increment `number`, counted from 1. Raise EditError if there is none."""
    if not 1 <= number <= len(recipe.increments):
        raise EditError(f"there is no increment {number}; the recipe has {len(recipe.increments)}, counted from 1")
    return recipe.increments[number - 1]


def single_checklist_error(context: CheckContext, alternative: str) -> EditError:
    """Return the error for a harness release that has one checklist for all increments."""
    newer = f"`harness-spec migrate` and `{pin_command(context.project, CURRENT)}`"
    return EditError(
        f"on {context.release.version} one checklist grades every increment, so the first would fail for what comes "
        f"later; {alternative}, or get a checklist for each with {newer}"
    )
