"""`add-increment` and `remove-increment`: a PRD and its checklist."""

from __future__ import annotations

import re

from ..parsing.escaping import code, format_list
from ..parsing.nodes import Document
from ..project.installed_harness import pin_command
from ..recipe.loader_model import Reference
from ..recipe.prd import Prd
from ..recipe.routes import parse_route
from ..releases.known_releases import CURRENT
from ..rule_api.context import CheckContext
from .commented_keys import side_files_named
from .generate import chain_settings, hand_off, recipe_files
from .generate.brief import INCREMENT_SHAPE, INCREMENTS_SHAPE
from .generate.brief_errors import caused_faults, increment_faults, refuse_any, shape_faults
from .generate.brief_pages import with_pages_in_app
from .generate.checklists import ChecklistWriter
from .generate.prd_text import PrdWriter
from .journey_cleanup import list_leftovers, remove_assertions
from .set_key import require_usable
from .sync import editable, follow, numbered, visit_also
from .write.change import Change
from .write.errors import EditError


def one_checklist_only(context: CheckContext, nearest: str) -> EditError:
    newer = f"`harness-spec migrate` and `{pin_command(context.project, CURRENT)}`"
    return EditError(
        f"on {context.release.version} one checklist grades every increment, so the first would fail for what comes "
        f"later; {nearest}, or get a checklist for each with {newer}"
    )


def _append(change: Change, key: str, present: list[Reference], path: str) -> None:
    if change.spec.root[key].type == "list":
        change.edit_spec("set", (key, len(change.spec.root[key].items)), path)
    else:
        change.edit_spec("set", (key,), [*(each.node.string or each.path for each in present), path])


def _last_file_number(prds: list[Reference]) -> int:
    """Files keep their names when an increment is removed."""
    numbers = (re.search(r"/(\d{1,3})-[^/]*$", each.path) for each in prds)
    return max([len(prds), *(int(found[1]) for found in numbers if found)])


def _create(change: Change, path: str, text: str) -> None:
    if change.files.kind(path):
        raise EditError(f"{code(path)} exists and would be overwritten; move it away, or choose another title")
    change.create(path, text)


def _add(change: Change, brief: Document) -> None:
    before = editable(change)
    settings, recipe, release = before.settings, before.recipe, before.release
    if not release.lists_prds or (settings.checklists and not release.lists_checklists):
        raise one_checklist_only(before, "add its journeys to this one with `add-journey`")
    whole = bool(brief.root["increments"])
    nodes = brief.root["increments"].items if whole else [brief.root]
    refuse_any(shape_faults(brief, INCREMENTS_SHAPE if whole else INCREMENT_SHAPE))
    built = [route for prd in recipe.prds for route in prd.route_list]
    refuse_any(increment_faults(nodes, before, built, bool(settings.checklists), settings.chain_on))

    increments = [with_pages_in_app(change, before.project, node.plain(), node["journeys"].plain()) for node in nodes]
    earlier = list(recipe.prds)
    prd_writer, checklist_writer = PrdWriter(before), ChecklistWriter(recipe)
    for count, increment in enumerate(increments, 1):
        path = recipe_files.prd_path(_last_file_number(settings.prds) + count, increment["title"])
        number = len(settings.prds) + count
        _create(change, path, prd_writer.text(increment, earlier))
        _append(change, "prd", settings.prds, path)
        earlier.append(Prd(change.files.markdown(path)))
        if settings.checklists:
            path = recipe_files.checklist_path(path, release)
            _create(change, path, checklist_writer.text(before, number, increment["journeys"]))
            _append(change, settings.checklist_key, settings.checklists * len(settings.prds), path)
        change.done.append(f"added increment {number} to {recipe.spec.path}")
    kept = (parse_route(path) for each in increments for path in each.get("keep") or ())
    visit_also(change, before.recipe, [route.text for route in kept if before.app_has(route)])
    chain_settings.fund_signer(change, before=before)
    hand_off.confirm_ids(change, increments)
    if whole and (unused := [key for key in brief.root.entries if key != "increments"]):
        change.left.append(f"the brief's {format_list(unused)} changed nothing; use `set` or `enable` for that")
    if not settings.checklists and any(node["assertions"].items for node in brief.root.walk()):
        change.left.append("the brief's assertions were not written, as the recipe names no checklist")
    require_usable(before, change.context())


def add_increment(change: Change, brief: Document) -> None:
    """The brief is one increment, or has several under `increments`."""
    with side_files_named(change):
        _add(change, brief)
    refuse_any(caused_faults(change, brief))


def _remove(change: Change, number: int) -> None:
    before = editable(change)
    recipe, settings = before.recipe, before.settings
    increment = numbered(recipe, number)
    if len(recipe.increments) == 1:
        raise EditError("this is the only increment; to start over, run `harness-spec new --force`")
    own = increment.checklist
    change.edit_spec("remove", ("prd", number - 1))
    if settings.paired and number <= len(settings.checklists):
        change.edit_spec("remove", (settings.checklist_key, number - 1))
    remove_assertions(change, recipe, increment, increment.journeys)
    named = {part.reference.path for part in change.context().recipe.parts}
    unused = [path for path in (increment.prd.path, *([own.path] if own else [])) if path not in named]
    change.done.append(f"removed increment {number}" + (f", with {format_list(unused)}" if unused else ""))
    for path in filter(change.files.kind, unused):
        change.put(path, None)
    follow(change, before)
    list_leftovers(change, before, increment.journeys, unused)


def remove_increment(change: Change, number: int) -> None:
    with side_files_named(change):
        _remove(change, number)
