"""Let new increments repeat the earlier ones as the files have them. The brief does not know the user's hand edits."""

from __future__ import annotations

from ...recipe.checklist import Checklist
from ...recipe.prd import Prd
from ..generate import already_built
from ..generate.checklists import routes_of
from ..generate.prd_format import ALREADY_BUILT
from ..generate.recipe_files import json_file
from ..write.change import Change
from ..write.prd_lines import PrdEditor


def _repeat_prds(change: Change, path: str, earlier: list[Prd]) -> None:
    editor = PrdEditor(change, path)
    if items := [block for block in editor.section(ALREADY_BUILT) if block.kind == "item"]:
        editor.replace(items[0].line, items[-1].last_line, already_built.section_lines(earlier))


def _repeat_assertions(change: Change, generated: Checklist, in_place: Checklist, old_ids: set[str]) -> None:
    """Give the `generated` checklist the earlier increments' assertions as `in_place` has them."""
    repeated = [assertion.node.plain() for assertion in in_place.assertions if assertion.id in old_ids]
    own = [assertion.node.plain() for assertion in generated.assertions if assertion.id not in old_ids]
    data = {**generated.document.root.plain(), "routes": routes_of(repeated + own), "assertions": repeated + own}
    change.put(generated.path, json_file(data))


def repeat_hand_edits(change: Change, in_place: Change, count: int) -> None:
    """Rewrite what the last `count` increments repeat. `in_place` has the same increments, written from the files."""
    increments, models = change.context().recipe.increments, in_place.context().recipe.increments
    if len(increments) != len(models):  # schema 2 has merged them
        return
    old_ids = {assertion.id for step in models[:-count] if step.checklist for assertion in step.checklist.assertions}
    for increment, model in zip(increments[-count:], models[-count:]):
        _repeat_prds(change, increment.prd.path, [step.prd for step in increments[: increment.number - 1]])
        if increment.checklist and model.checklist:
            _repeat_assertions(change, increment.checklist, model.checklist, old_ids)
