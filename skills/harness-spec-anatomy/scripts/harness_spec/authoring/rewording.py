"""`carry-assertion`: one checklist's wording of a repeated assertion, for all of them."""

from __future__ import annotations

from ..documents.quoting import code, listed
from ..recipe.model import Recipe
from ..recipe.repeats import Copy, changed_copy, copies
from . import lists
from .change import Change
from .commented import side_files_named
from .editor import steps_to
from .in_step import editable, follow, numbered
from .refusal import Refused


def _source(recipe: Recipe, name: str, number: int | None) -> tuple[Copy, list[Copy]]:
    groups = [group for group in copies(recipe) if group[0].assertion.id.upper() == name.upper() and group[1:]]
    if not groups:
        raise Refused(f"no checklist repeats an assertion {code(name)}")
    if number is not None:
        checklist = numbered(recipe, number).checklist
        found = [(copy, group) for group in groups for copy in group if copy.increment.checklist is checklist]
        if not found:
            raise Refused(f"the checklist of increment {number} has no copy of {code(name)}")
        return found[0]
    group = next((group for group in groups if len({copy.wording for copy in group}) > 1), groups[0][:1])
    if source := changed_copy(group) if group[1:] else group[0]:
        return source, group
    choices = listed((f"--from {copy.increment.number}" for copy in group), 12)
    raise Refused(f"the files do not show which wording of {code(name)} is the new one; pass one of {choices}")


def carry_assertion(change: Change, name: str, number: int | None) -> None:
    with side_files_named(change):
        before = editable(change)
        source, group = _source(before.recipe, name, number)
        wanted = source.assertion.node.plain()
        for increment, assertion in group:
            if increment.checklist and assertion.node.plain() != wanted:
                document = increment.checklist.document
                trail = ("assertions", document.root["assertions"].items.index(assertion.node))
                for step in steps_to(document.path, assertion.node, trail, wanted):
                    change.edit(lists.current(change, document), step)
                change.done.append(
                    f"gave {code(name)} in {document.path} the wording of increment {source.increment.number}"
                )
        follow(change, before)
