"""Keep the smoke file, the gates, CHAIN and later PRDs consistent with an edit of the PRDs and checklists."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from ...parsing.data_edits import Edit
from ...parsing.nodes import Node
from ...recipe.gates import asserted_path
from ...recipe.kept_brief import kept_briefs
from ...recipe.model import Increment, Recipe
from ...recipe.routes import Route, RouteSet, parse_route
from ...rule_api.context import CheckContext
from ..generate import already_built, chain_settings, recipe_files
from ..generate.prd_format import ALREADY_BUILT, ALREADY_BUILT_INTRO, DELIVERABLES, EXAMPLE_PREFIX
from ..generate.prd_text import kept_pages, parse_deliverable
from ..write import list_edits
from ..write.change import Change
from ..write.prd_lines import PrdEditor
from .preconditions import context_with_disabled_files

_MAX_MENTIONS = 20


def add_smoke_visits(change: Change, recipe: Recipe, paths: list[str]) -> None:
    """Add the paths that the smoke file does not visit yet."""
    if recipe.smoke.root["routes"].type != "list":
        return
    routes = change.files.yaml(recipe.smoke.path).root["routes"].items
    visited = {parse_route(visit["path"].string).segments for visit in routes}
    for segments, path in recipe_files.openable_pages(map(parse_route, paths)).items():
        if segments not in visited:
            list_edits.append(change, recipe.smoke, ("routes",), recipe_files.smoke_visit(path))
            change.done.append(f"added {path} to {recipe.smoke.path}")


class _Deliverables(NamedTuple):
    """What the first increment asks for, which is all that the gates may demand."""

    pages: dict[tuple[str, ...], str]
    files: dict[str, list[str]]  # with their needles


def pages_in_use(increment: Increment) -> list[Route]:
    """Return the pages that the increment's journeys and assertions open."""
    pages: list[Route] = []
    for journey in increment.journeys:
        has_example = f"{EXAMPLE_PREFIX}`/" in journey.text  # the second route is then a real path for the first
        pages += journey.routes[: 2 if has_example else 1]
    if increment.checklist:
        pages += [route for assertion in increment.checklist.assertions for _, route in assertion.routes]
    return pages


def _first_deliverables(recipe: Recipe) -> _Deliverables:
    first = recipe.increments[0]
    files: dict[str, list[str]] = {}
    for path, needles in (
        parse_deliverable(block.text) for block in already_built.blocks_under(first.prd, DELIVERABLES)
    ):
        if path and not path.startswith("/"):
            files.setdefault(path, []).extend(needles)
    return _Deliverables(recipe_files.openable_pages([*pages_in_use(first), *kept_pages(first.prd)]), files)


def _sync_smoke(change: Change, before: CheckContext, after: CheckContext) -> None:
    """Add visits to the first increment's new pages, and remove visits to pages that it no longer asks for."""
    smoke, first = after.recipe.smoke, after.recipe.increments[0]
    old, new = _first_deliverables(before.recipe).pages, _first_deliverables(after.recipe).pages
    add_smoke_visits(change, after.recipe, [path for segments, path in new.items() if segments not in old])
    used = RouteSet(pages_in_use(first))

    def is_obsolete(visit: Node) -> bool:
        route = parse_route(visit["path"].string)
        was_asked = before.recipe.increments[0].prd.routes.matches(route)
        gone = route.segments in old or not first.prd.routes.matches(route)
        return was_asked and gone and not used.matches(route) and not after.app_has(route)

    visits = list_edits.current(change, smoke).root["routes"].items if smoke.root else []
    if not visits:
        return
    if all(map(is_obsolete, visits)):  # an empty list crashes the run
        add_smoke_visits(change, after.recipe, ["/"])
    for visit in list_edits.remove(change, smoke, ("routes",), is_obsolete):
        change.done.append(f"removed {visit['path'].string} from {smoke.path}")


def _add_gates(change: Change, recipe: Recipe, files: dict[str, list[str]]) -> None:
    """Require these files and their needles in the static validator, if it does not yet."""
    static = recipe.static
    if static.root.type != "mapping":
        return
    for path, needles in files.items():
        gates = [gate for gate in recipe.gates if gate.path == asserted_path(path)]
        if not any(gate.kind == "required" for gate in gates):
            list_edits.append(change, static, ("fileAssertions", "required"), path)
            change.done.append(f"added {path} to the required files in {static.path}")
        present = [needle.value for gate in gates for needle in gate.needles]
        if missing := [needle for needle in needles if needle not in present]:
            list_edits.append(change, static, ("textAssertions",), {"file": path, "contains": missing})


def _sync_gates(change: Change, before: CheckContext, after: CheckContext) -> None:
    """Add gates for the first increment's new files, and remove gates for files that it no longer asks for."""
    recipe, old, new = after.recipe, _first_deliverables(before.recipe).files, _first_deliverables(after.recipe).files

    def is_obsolete(node: Node) -> bool:
        path = asserted_path((node["file"] or node).string)
        if before.first_to_deliver(path) != 1 or path in new:
            return False
        if change.files.kind(path):  # only what the feature was to put into it
            return path in old and (not node.entries or node["contains"].plain() == old[path])
        return path in old or after.first_to_deliver(path) != 1

    places = [(recipe.spec, ("requiredFiles",)), (recipe.static, ("fileAssertions", "required"))]
    for document, key_path in (*places, (recipe.static, ("textAssertions",))):
        if not document.root:
            continue
        for node in list_edits.remove(change, document, key_path, is_obsolete):
            change.done.append(f"removed a gate on {(node['file'] or node).string} from {document.path}")
    static = list_edits.current(change, recipe.static)
    if recipe.static.root["textAssertions"].items and not static.root["textAssertions"].items:
        change.edit(static, Edit(static.path, "remove", ("textAssertions",)))
    _add_gates(
        change, change.context().recipe, {path: needles for path, needles in new.items() if old.get(path) != needles}
    )


def _sync_already_built(change: Change, before: Recipe, after: Recipe) -> None:
    """Update the "Already built" section of each PRD, and remove it if only its introduction is left."""
    old_paths = [prd.path for prd in before.prds]
    for position, prd in enumerate(after.prds):
        if prd.path not in old_paths or prd.markdown.problem:
            continue
        editor = PrdEditor(change, prd.path)
        old = already_built.section_lines(before.prds[: old_paths.index(prd.path)])
        new = already_built.section_lines(after.prds[:position])
        old, new = already_built.without_edited_lines(old, new, set(editor.lines))
        editor.revise_section(ALREADY_BUILT, old, new)
        blocks = editor.section(ALREADY_BUILT)
        if [block.text for block in blocks[1:]] == [ALREADY_BUILT_INTRO]:
            editor.remove(blocks[0].line, blocks[1].last_line)


def _sync_chain(change: Change, before: CheckContext) -> None:
    """Turn CHAIN off if nothing uses it any more, and raise the funding if more is needed."""

    def signs(recipe: Recipe) -> bool:
        return any(assertion.signer for checklist in recipe.checklists for assertion in checklist.assertions)

    after = change.context()
    if after.settings.chain_on and not after.settings.deploys and signs(before.recipe) and not signs(after.recipe):
        change.edit_spec("set", ("chainValidation", "enabled"), False)
        change.done.append("turned CHAIN off, since nothing uses the test signer now")
    chain_settings.fund_signer(change, before=before)


def sync_other_files(change: Change, before: CheckContext) -> None:
    """Update the rest of the recipe after an edit of its PRDs and checklists."""
    _sync_already_built(change, before.recipe, change.context().recipe)
    after = change.context()
    _sync_smoke(change, before, after)
    _sync_gates(change, before, after)
    _sync_chain(change, before)


def list_mentions(change: Change, mentions: Callable[[str], object], what: str) -> None:
    """Tell the user about each line of the brief, the recipe and its tests that still names `what`."""
    recipe = context_with_disabled_files(change).recipe
    briefs = [change.files.yaml(path).text for path in kept_briefs(change.files, change.location.spec)]
    tests = [test.script.text for test in recipe.acceptance.tests]
    for text in (*briefs, change.spec.text, *(part.file.text for part in recipe.parts), *tests):
        numbers = [str(number) for number, line in enumerate(re.split(r"\r\n?|\n", text.content), 1) if mentions(line)]
        change.left += [f"{text.path}:{number}: this still names {what}" for number in numbers[:_MAX_MENTIONS]]
        if numbers[_MAX_MENTIONS:]:
            change.left.append(f"{text.path}: {len(numbers) - _MAX_MENTIONS} more lines name {what}")
