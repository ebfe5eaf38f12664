"""`add-journey`: add a journey to a PRD, and its assertions to the checklists."""

from __future__ import annotations

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Document
from ..recipe.journey_links import JourneyIndex
from ..recipe.model import Increment, Recipe
from ..recipe.routes import parse_route
from ..rule_api.context import CheckContext
from ..rule_api.hits import Hit
from .brief_edits import journeys as brief_journeys
from .brief_edits.apply import generated_increments, open_brief, update_from_brief
from .brief_edits.editor import BriefEditor
from .brief_edits.placeholders import with_kept_values
from .generate import already_built
from .generate.assert_gates import with_page_files
from .generate.brief import ADDED_JOURNEY_SHAPE
from .generate.brief_errors import errors_in_output, file_errors, journey_errors, raise_if_any, schema_errors
from .generate.brief_pages import with_pages_in_app
from .generate.checklists import ChecklistWriter, is_repeated, routes_of
from .generate.prd_format import DELIVERABLES
from .generate.prd_text import PrdWriter, file_lines, parse_deliverable
from .generate.recipe_files import Data
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.journey_layout import append_journey
from .shared_steps.preconditions import editable_context, increment_by_number, single_checklist_error
from .shared_steps.sync import sync_other_files
from .write import list_edits
from .write.change import Change
from .write.errors import EditError
from .write.prd_lines import PrdEditor


def _add_deliverables(change: Change, before: CheckContext, increment: Increment, journey: Data) -> None:
    """Add the journey's files and route to Deliverables, if they are not there yet."""
    recipe, blocks = before.recipe, already_built.blocks_under(increment.prd, DELIVERABLES)
    lines = [line for line in file_lines(journey) if line[2:] not in (block.text for block in blocks)]
    if journey["route"] not in (parse_deliverable(block.text)[0] for block in blocks):
        lines += PrdWriter(before).route_lines([journey], [step.prd for step in recipe.increments[: increment.number]])
    if lines:
        PrdEditor(change, increment.prd.path).extend_section(DELIVERABLES, lines)


def _add_routes(change: Change, document: Document, paths: list[str]) -> None:
    """Add the missing paths to a checklist's `routes`, if that is a list of strings."""
    routes = document.root["routes"]
    if routes.type != "list" or routes.items != routes.strings:
        return
    known = {parse_route(node.string).segments for node in routes.strings}
    for path in paths:
        if parse_route(path).segments not in known:
            list_edits.append(change, document, ("routes",), path)


def _add_assertions(change: Change, recipe: Recipe, increment: Increment, journey: Data) -> None:
    """Add the journey's assertions to its checklist, and the repeated ones to all later checklists."""
    assertions = ChecklistWriter(recipe).assertions([journey])
    repeated = [assertion for assertion in assertions if is_repeated(assertion)]
    checklists = [step.checklist for step in recipe.increments[increment.number - 1 :] if step.checklist]
    for checklist in dict.fromkeys(checklists):
        added = assertions if checklist is increment.checklist else repeated
        for assertion in added:
            list_edits.append(change, checklist.document, ("assertions",), assertion)
        _add_routes(change, checklist.document, routes_of(added))
        if added:
            change.done.append(f"added {format_list(assertion['id'] for assertion in added)} to {checklist.path}")


def _add(change: Change, brief: Document, number: int | None, graded: bool) -> None:
    before = editable_context(change)
    recipe, settings = before.recipe, before.settings
    increment = increment_by_number(recipe, len(recipe.increments) if number is None else number)
    raise_if_any(schema_errors(brief, ADDED_JOURNEY_SHAPE))
    raise_if_any([*journey_errors(brief.root, graded, settings.chain_on), *file_errors(brief.root)])
    journey, title = brief.root.plain(), brief.root["title"]
    if JourneyIndex(increment.journeys).with_title(title.string):
        raise_if_any([Hit(title, f"{increment.prd.path} has a journey with this title", "choose another title")])
    earlier = recipe.increments[: increment.number - 1]
    if increment.checklist and any(step.checklist is increment.checklist for step in earlier):
        if not before.release.lists_checklists:
            raise single_checklist_error(before, "run this command again with `--increment 1`")
        raise EditError(
            f"{increment.checklist.path} also grades an earlier increment, which would fail for this journey; "
            "give each PRD its own checklist, or add the journey to the first one that it grades"
        )

    journey = with_pages_in_app(change, before.project, journey, [journey])
    is_new = not increment.prd.routes.matches(parse_route(journey["route"]))
    if is_new and increment.number == 1 and not settings.smoke_on:
        journey = with_page_files(before, journey, [journey])
    append_journey(PrdEditor(change, increment.prd.path), increment.journeys, journey)
    _add_deliverables(change, before, increment, journey)
    change.done.append(f"added {format_code(title.string)} to {increment.prd.path}")
    if increment.checklist:
        _add_assertions(change, recipe, increment, journey)
    elif journey.get("assertions"):
        change.left.append("the brief's assertions were not written, because the recipe names no checklist")
    sync_other_files(change, before)


def _add_in_place(change: Change, brief: Document, number: int | None) -> None:
    graded = bool(change.context().settings.checklists)
    with including_disabled_files(change):
        _add(change, brief, number, graded)


def _add_with_brief(kept: BriefEditor, written: Document, filled: Document, number: int | None) -> None:
    in_place = edited_copy(kept.change, lambda copy: _add_in_place(copy, filled, number))
    increment = kept.change.context().recipe.increments[number - 1 if number else -1]
    indexes = generated_increments(kept, increment.number)
    generated = sum(len(kept.written["increments"][index]["journeys"].items) for index in indexes)
    if indexes:
        brief_journeys.add_journey(kept, indexes[-1], written.root.plain())
    # After a journey that the user added by hand, only the in-place form gives the new one the right number.
    update_from_brief(kept, in_place, in_place_paths=[increment.prd.path] if increment.journeys[generated:] else [])


def add_journey(change: Change, brief: Document, number: int | None) -> None:
    """Add a journey to increment `number`, or to the last increment."""
    kept = open_brief(change)
    filled = with_kept_values(change, brief)
    if kept:
        _add_with_brief(kept, brief, filled, number)
    else:
        _add_in_place(change, filled, number)
    raise_if_any(errors_in_output(change, filled))
