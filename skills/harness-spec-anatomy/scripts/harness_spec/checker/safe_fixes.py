"""Deciding which fixes are safe. Each is tried on the parsed files before a finding is called `fixable`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain

from ..parsing.data_edits import Edit
from ..recipe.model import Recipe

Fix = tuple[Edit, ...]  # edits that are made together or not at all

MAX_FIXES_TRIED_ALONE = 12
MAX_CHARACTERS_TO_TRY_ALONE = 200_000  # in a larger recipe, the fixes are only tried all together


def sort_edits(edits: Iterable[Edit]) -> list[Edit]:
    """Sort edits so that none moves the target of a later one: deepest first, and list items from the end."""

    def position(edit: Edit) -> tuple[object, ...]:
        return (
            -len(edit.key_path),
            edit.path,
            [(-step, "") if isinstance(step, int) else (1, step) for step in edit.key_path],
        )

    return sorted({repr(edit): edit for edit in edits}.values(), key=position)


def _paid_stages(recipe: Recipe) -> set[str]:
    settings = recipe.settings
    on = {"evaluator": settings.validator_on, "evaluate": settings.evaluate_on, "chain": settings.chain_on}
    return {name for name, state in on.items() if state}


def _checks(recipe: Recipe) -> set[object]:
    """Return everything that the recipe checks, so that two versions of it can be compared."""
    return {
        *((gate.kind, gate.path) for gate in recipe.gates),
        *(pattern.source for pattern in recipe.patterns),
        *(route.segments for _, route in recipe.smoke_visits),
        recipe.static.path,
        recipe.command_validator.path,
    }


def is_safe(recipe: Recipe, edits: Iterable[Edit]) -> bool:
    """Return whether `edits` turn on no paid stage and remove no check."""
    after = Recipe(recipe.files.preview(sort_edits(edits)), recipe.spec.path, recipe.settings.release)
    return not (_paid_stages(after) - _paid_stages(recipe) or _checks(recipe) - _checks(after))


def safe_fixes(recipe: Recipe, fixes: Sequence[Fix]) -> list[Fix]:
    """Return the fixes that are safe together. A fix that reveals another finding is still safe."""
    if not fixes or is_safe(recipe, chain(*fixes)):
        return list(fixes)
    safe: list[Fix] = []
    if (
        len(fixes) > 1
        and sum(len(file.document.text.content) for file in recipe.validated_files) < MAX_CHARACTERS_TO_TRY_ALONE
    ):
        for fix in fixes[:MAX_FIXES_TRIED_ALONE]:
            if is_safe(recipe, chain(*safe, fix)):
                safe.append(fix)
    return safe
