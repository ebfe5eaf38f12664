"""`add-increment`: append a PRD and its checklist to a recipe."""

from __future__ import annotations

import re

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Document
from ..recipe.loader_model import FileReference
from ..recipe.prd import Prd
from ..recipe.routes import parse_route
from ..rule_api.context import CheckContext
from .brief_edits import journeys as brief_journeys
from .brief_edits.apply import open_brief, update_from_brief
from .brief_edits.hand_edits import repeat_hand_edits
from .brief_edits.placeholders import add_values, with_kept_values
from .generate import chain_settings, hand_off, recipe_files
from .generate.acceptance import sync_acceptance
from .generate.brief import INCREMENT_SHAPE, INCREMENTS_SHAPE
from .generate.brief_errors import errors_in_output, increment_errors, raise_if_any, schema_errors
from .generate.brief_pages import with_pages_in_app
from .generate.checklists import ChecklistWriter
from .generate.prd_text import PrdWriter
from .generate.recipe_files import Data
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.preconditions import editable_context, single_checklist_error
from .shared_steps.recipe_keys import require_valid_values
from .shared_steps.sync import add_smoke_visits
from .write.change import Change
from .write.errors import EditError


def _append_path(change: Change, key: str, present: list[FileReference], path: str) -> None:
    """Add `path` to the recipe's `key`. A single path becomes a list."""
    if change.spec.root[key].type == "list":
        change.edit_spec("set", (key, len(change.spec.root[key].items)), path)
    else:
        change.edit_spec("set", (key,), [*(reference.node.string or reference.path for reference in present), path])


def _last_file_number(prds: list[FileReference]) -> int:
    """Return the highest number in use. Files keep their names when an increment is removed, so there can be gaps."""
    numbers = (re.search(r"/(\d{1,3})-[^/]*$", prd.path) for prd in prds)
    return max([len(prds), *(int(found[1]) for found in numbers if found)])


def _create_new_file(change: Change, path: str, text: str) -> None:
    if change.files.kind(path):
        raise EditError(f"{format_code(path)} exists and would be overwritten; move it away, or choose another title")
    change.create(path, text)


def _write_increments(change: Change, before: CheckContext, increments: list[Data]) -> None:
    """Write each increment's PRD and checklist, and name them in the recipe file."""
    settings, recipe = before.settings, before.recipe
    earlier = list(recipe.prds)
    prd_writer, checklist_writer = PrdWriter(before), ChecklistWriter(recipe)
    for count, increment in enumerate(increments, 1):
        path = recipe_files.prd_path(_last_file_number(settings.prds) + count, increment["title"])
        number = len(settings.prds) + count
        _create_new_file(change, path, prd_writer.text(increment, earlier))
        _append_path(change, "prd", settings.prds, path)
        earlier.append(Prd(change.files.markdown(path)))
        if settings.checklists:
            path = recipe_files.checklist_path(path, before.release)
            _create_new_file(change, path, checklist_writer.text(before, number, increment["journeys"]))
            _append_path(change, settings.checklist_key, settings.checklists * len(settings.prds), path)
        change.done.append(f"added increment {number} to {recipe.spec.path}")


def _list_unused_parts(change: Change, before: CheckContext, brief: Document) -> None:
    """Tell the user which parts of the brief had no effect."""
    other_keys = [key for key in brief.root.entries if key not in ("increments", "values")]
    if brief.root["increments"] and other_keys:
        change.left.append(
            f"the brief's {format_list(other_keys)} had no effect; use `harness-spec set` or `harness-spec enable`"
        )
    if not before.settings.checklists and any(node["assertions"].items for node in brief.root.walk()):
        change.left.append("the brief's assertions were not written, because the recipe names no checklist")


def _add(change: Change, brief: Document) -> None:
    before = editable_context(change)
    settings, recipe, release = before.settings, before.recipe, before.release
    if not release.lists_prds or (settings.checklists and not release.lists_checklists):
        raise single_checklist_error(
            before, "add its journeys to the existing increment with `harness-spec add-journey`"
        )
    if brief.root["increments"]:
        nodes, shape = brief.root["increments"].items, INCREMENTS_SHAPE
    else:
        nodes, shape = [brief.root], INCREMENT_SHAPE
    raise_if_any(schema_errors(brief, shape))
    built = [route for prd in recipe.prds for route in prd.route_list]
    raise_if_any(increment_errors(nodes, before, built, graded=bool(settings.checklists), chain=settings.chain_on))

    increments = [with_pages_in_app(change, before.project, node.plain(), node["journeys"].plain()) for node in nodes]
    _write_increments(change, before, increments)
    kept = (parse_route(path) for increment in increments for path in increment.get("keep") or ())
    add_smoke_visits(change, recipe, [route.text for route in kept if before.app_has(route)])
    chain_settings.fund_signer(change, before=before)
    hand_off.ask_to_confirm_ids(change, increments)
    _list_unused_parts(change, before, brief)
    require_valid_values(before, change.context())


def _add_in_place(change: Change, brief: Document) -> None:
    with including_disabled_files(change):
        _add(change, brief)


def add_increment(change: Change, brief: Document) -> None:
    """Append the increments of a brief. The brief is one increment, or has several under `increments`."""
    kept = open_brief(change)
    filled = with_kept_values(change, brief)
    if kept:
        increments = brief.root["increments"].plain() or [brief.root.plain()]
        in_place = edited_copy(change, lambda copy: _add_in_place(copy, filled))
        add_values(kept, brief.root["values"])
        brief_journeys.add_increments(kept, increments)
        update_from_brief(kept, in_place)
        repeat_hand_edits(change, in_place, len(increments))
    else:
        _add_in_place(change, filled)
    sync_acceptance(change)
    raise_if_any(errors_in_output(change, filled))
