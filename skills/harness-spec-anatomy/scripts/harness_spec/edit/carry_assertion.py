"""`carry-assertion`: copy one checklist's wording of a repeated assertion to all other checklists."""

from __future__ import annotations

import json

from ..parsing.escaping import format_code, format_list
from ..recipe.model import Recipe
from ..recipe.repeated_assertions import AssertionCopy, assertion_copies
from .brief_edits.apply import open_brief, update_from_brief
from .brief_edits.assertions import reword_assertion
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.preconditions import context_with_disabled_files, editable_context, increment_by_number
from .shared_steps.sync import sync_other_files
from .write import list_edits
from .write.change import Change
from .write.editor import edits_to_reach
from .write.errors import EditError
from .write.lost_words import committed_text


def _committed_assertion(change: Change, copy: AssertionCopy) -> object:
    """Return the assertion as the last commit has it, or None."""
    path = change.files.locate(copy.assertion.node.place.path)
    text = committed_text(change.location.project, path) or ""
    try:
        assertions = json.loads(text.removeprefix("\ufeff"))["assertions"]
        return next(entry for entry in assertions if entry["id"] == copy.assertion.node["id"].value)
    except (ValueError, LookupError, TypeError, StopIteration, RecursionError):
        return None


def _reworded_copy(change: Change, group: list[AssertionCopy]) -> AssertionCopy | None:
    """Return a copy with the new wording, if all copies agreed in the last commit and only one wording is new.

    The files alone cannot show this: one changed copy of three looks the same as two changed copies.
    """
    old, *others = [_committed_assertion(change, copy) for copy in group]
    if old is None or any(other != old for other in others):
        return None
    reworded = [copy for copy in group if copy.assertion.node.plain() != old]
    return reworded[0] if reworded and _all_agree(reworded) else None


def _all_agree(group: list[AssertionCopy]) -> bool:
    return all(copy.assertion.node.plain() == group[0].assertion.node.plain() for copy in group)


def _source_and_copies(
    change: Change, recipe: Recipe, name: str, number: int | None
) -> tuple[AssertionCopy, list[AssertionCopy]]:
    """Return the copy whose wording is carried, and all the copies of that assertion."""
    groups = [
        group for group in assertion_copies(recipe) if group[0].assertion.id.upper() == name.upper() and group[1:]
    ]
    if not groups:
        raise EditError(f"no checklist repeats the assertion {format_code(name)}")
    if number is not None:
        checklist = increment_by_number(recipe, number).checklist
        found = [(copy, group) for group in groups for copy in group if copy.increment.checklist is checklist]
        if not found:
            raise EditError(f"the checklist of increment {number} has no copy of {format_code(name)}")
        return found[0]
    differing = [group for group in groups if not _all_agree(group)]
    if not differing:
        return groups[0][0], groups[0]
    if len(differing) == 1 and (source := _reworded_copy(change, differing[0])):
        return source, differing[0]
    choices = format_list((f"--from {copy.increment.number}" for group in differing for copy in group), 12)
    raise EditError(f"the files do not show which wording of {format_code(name)} is the new one; pass one of {choices}")


def _list_others_with_same_id(change: Change, recipe: Recipe, group: list[AssertionCopy]) -> None:
    """List the assertions that have the same id, but differ too much to be taken for copies."""
    carried, name = {copy.assertion for copy in group}, group[0].assertion.id
    for checklist in recipe.checklists:
        for assertion in checklist.assertions:
            if assertion.id.upper() == name.upper() and assertion not in carried:
                place = f"{checklist.path}:{assertion.node.place.line}"
                change.left.append(
                    f"{place}: this {format_code(name)} looks like a different assertion, so it was not changed"
                )


def _carry_in_place(change: Change, assertion_id: str, number: int | None) -> None:
    with including_disabled_files(change):
        before = editable_context(change)
        source, group = _source_and_copies(change, before.recipe, assertion_id, number)
        wanted = source.assertion.node.plain()
        for increment, assertion in group:
            if increment.checklist and assertion.node.plain() != wanted:
                document = increment.checklist.document
                key_path = ("assertions", document.root["assertions"].items.index(assertion.node))
                for step in edits_to_reach(document.path, assertion.node, key_path, wanted):
                    change.edit(list_edits.current(change, document), step)
                change.done.append(
                    f"gave {format_code(assertion_id)} in {document.path} the wording of increment "
                    f"{source.increment.number}"
                )
        _list_others_with_same_id(change, before.recipe, group)
        sync_other_files(change, before)


def carry_assertion(change: Change, assertion_id: str, number: int | None) -> None:
    """Give every copy of an assertion, and the kept brief, the wording that it has in increment `number`."""
    brief = open_brief(change)
    if not brief:
        _carry_in_place(change, assertion_id, number)
        return
    in_place = edited_copy(change, lambda copy: _carry_in_place(copy, assertion_id, number))
    source, _ = _source_and_copies(change, context_with_disabled_files(change).recipe, assertion_id, number)
    reword_assertion(brief, source.assertion.id, source.assertion.node)
    change.done += in_place.done
    update_from_brief(brief, in_place, same_order=True, in_place_paths=in_place.pending)
