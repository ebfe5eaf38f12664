"""Which edits are safe. Each is tried on the parsed files, so `fixable` is a promise."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ..parsing.data_edits import Edit
from ..recipe.model import Recipe

Fix = tuple[Edit, ...]  # edits that are made together or not at all

_MOST_TRIED_ALONE = 12
_LARGE = 200_000  # characters of recipe, past which only all the fixes together are tried


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Deepest first, and a list from its end, so that no edit moves what another one names."""

    def position(edit: Edit) -> tuple[object, ...]:
        return (
            -len(edit.key_path),
            edit.path,
            [(-step, "") if isinstance(step, int) else (1, step) for step in edit.key_path],
        )

    return sorted({repr(edit): edit for edit in edits}.values(), key=position)


def _paid_for(recipe: Recipe) -> set[str]:
    settings = recipe.settings
    on = {"evaluator": settings.validator_on, "evaluate": settings.evaluate_on, "chain": settings.chain_on}
    return {name for name, state in on.items() if state}


def _checks(recipe: Recipe) -> set[object]:
    return {
        *((gate.kind, gate.path) for gate in recipe.gates),
        *(pattern.source for pattern in recipe.patterns),
        *(route.segments for _, route in recipe.smoke_visits),
        recipe.static.path,
        recipe.command_validator.path,
    }


def is_safe(recipe: Recipe, edits: Iterable[Edit]) -> bool:
    """Whether `edits` leave every paid stage that is off, off, and every check in force."""
    after = Recipe(recipe.files.preview(in_order(edits)), recipe.spec.path, recipe.settings.release)
    return not (_paid_for(after) - _paid_for(recipe) or _checks(recipe) - _checks(after))


def safe_fixes(recipe: Recipe, fixes: Sequence[Fix]) -> list[Fix]:
    """Those that are safe together. A fix is not withheld for bringing another finding to light."""
    if not fixes or is_safe(recipe, (edit for fix in fixes for edit in fix)):
        return list(fixes)
    safe: list[Fix] = []
    if len(fixes) > 1 and sum(len(each.document.text.content) for each in recipe.keyed_files) < _LARGE:
        for fix in fixes[:_MOST_TRIED_ALONE]:
            if is_safe(recipe, (edit for each in (*safe, fix) for edit in each)):
                safe.append(fix)
    return safe
