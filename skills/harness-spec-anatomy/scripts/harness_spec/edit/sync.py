"""Keeping the smoke file, the gates and later PRDs in step with an edit."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from ..parsing.data_edits import Edit
from ..parsing.nodes import Node
from ..recipe.gates import asserted_path
from ..recipe.model import Increment, Recipe
from ..recipe.routes import Route, RouteSet, parse_route
from ..rule_api.context import CheckContext
from .generate import already_built, chain_settings, recipe_files
from .generate.prd_text import DELIVERABLES, delivered, kept_pages
from .write import list_edits
from .write.change import Change
from .write.errors import EditError, located_message
from .write.prd_lines import PrdEditor

_MOST_MENTIONS = 20


def editable(change: Change) -> CheckContext:
    """The recipe as it stands. Raises Refused where a file that must stay in step cannot be read."""
    context = change.context()
    settings = context.settings
    if any(settings.is_faulty(key) or key in settings.refused_keys for key in ("prd", "eval")):
        raise EditError("`prd` or `eval` is wrong in the recipe file; `harness-spec check` says how")
    if not context.recipe.increments:
        raise EditError("`prd` names no file; `harness-spec check` says what to write")
    for part in context.recipe.parts:
        if (problem := part.file.problem) and (problem.kind != "missing" or part.role == "evaluate checklist"):
            raise EditError(located_message(problem.place, problem.message, problem.remedy))
    return context


def numbered(recipe: Recipe, number: int) -> Increment:
    if not 1 <= number <= len(recipe.increments):
        raise EditError(f"there is no increment {number}; the recipe has {len(recipe.increments)}, counted from 1")
    return recipe.increments[number - 1]


def visit_also(change: Change, recipe: Recipe, paths: list[str]) -> None:
    if recipe.smoke.root["routes"].type != "list":
        return
    routes = change.files.yaml(recipe.smoke.path).root["routes"].items
    visited = {parse_route(each["path"].string).segments for each in routes}
    for segments, path in recipe_files.openable(map(parse_route, paths)).items():
        if segments not in visited:
            list_edits.append(change, recipe.smoke, ("routes",), recipe_files.visit(path))
            change.done.append(f"added {path} to {recipe.smoke.path}")


class _Gated(NamedTuple):
    """What the first increment asks for, and so what the gates may demand."""

    pages: dict[tuple[str, ...], str]
    files: dict[str, list[str]]  # with their needles


def pages_in_use(increment: Increment) -> list[Route]:
    """Those that its journeys and assertions open."""
    graded = increment.checklist.assertions if increment.checklist else []
    named = [route for each in increment.journeys for route in each.routes[: 1 + (", such as `/" in each.text)]]
    return [*named, *(route for each in graded for _, route in each.routes)]


def _gated(recipe: Recipe) -> _Gated:
    first = recipe.increments[0]
    files: dict[str, list[str]] = {}
    for path, needles in (delivered(block.text) for block in already_built.under(first.prd, DELIVERABLES)):
        if path and not path.startswith("/"):
            files.setdefault(path, []).extend(needles)
    return _Gated(recipe_files.openable([*pages_in_use(first), *kept_pages(first.prd)]), files)


def _follow_with_smoke(change: Change, before: CheckContext, after: CheckContext) -> None:
    smoke, first = after.recipe.smoke, after.recipe.increments[0]
    old, new = _gated(before.recipe).pages, _gated(after.recipe).pages
    visit_also(change, after.recipe, [path for segments, path in new.items() if segments not in old])
    used = RouteSet(pages_in_use(first))

    def is_stranded(visit: Node) -> bool:
        route = parse_route(visit["path"].string)
        was_asked = before.recipe.increments[0].prd.routes.matches(route)
        gone = route.segments in old or not first.prd.routes.matches(route)
        return was_asked and gone and not used.matches(route) and not after.app_has(route)

    visits = list_edits.current(change, smoke).root["routes"].items if smoke.root else []
    if visits and all(map(is_stranded, visits)):  # an empty list crashes the run
        visit_also(change, after.recipe, ["/"])
    for visit in list_edits.remove(change, smoke, ("routes",), is_stranded) if visits else ():
        change.done.append(f"took {visit['path'].string} out of {smoke.path}")


def _add_gates(change: Change, recipe: Recipe, files: dict[str, list[str]]) -> None:
    static = recipe.static
    for path, needles in files.items() if static.root.type == "mapping" else ():
        gates = [gate for gate in recipe.gates if gate.path == asserted_path(path)]
        if not any(gate.kind == "required" for gate in gates):
            list_edits.append(change, static, ("fileAssertions", "required"), path)
            change.done.append(f"required {path} in {static.path}")
        present = [needle.value for gate in gates for needle in gate.needles]
        if lacking := [needle for needle in needles if needle not in present]:
            list_edits.append(change, static, ("textAssertions",), {"file": path, "contains": lacking})


def _follow_with_gates(change: Change, before: CheckContext, after: CheckContext) -> None:
    recipe, old, new = after.recipe, _gated(before.recipe).files, _gated(after.recipe).files

    def is_stranded(node: Node) -> bool:
        path = asserted_path((node["file"] or node).string)
        if before.first_to_deliver(path) != 1 or path in new:
            return False
        if change.files.kind(path):  # only what the feature was to put into it
            return path in old and (not node.entries or node["contains"].plain() == old[path])
        return path in old or after.first_to_deliver(path) != 1

    places = [(recipe.spec, ("requiredFiles",)), (recipe.static, ("fileAssertions", "required"))]
    for document, key_path in (*places, (recipe.static, ("textAssertions",))):
        for node in list_edits.remove(change, document, key_path, is_stranded) if document.root else ():
            change.done.append(f"took a gate on {(node['file'] or node).string} out of {document.path}")
    static = list_edits.current(change, recipe.static)
    if recipe.static.root["textAssertions"].items and not static.root["textAssertions"].items:
        change.edit(static, Edit(static.path, "remove", ("textAssertions",)))
    _add_gates(change, change.context().recipe, {path: it for path, it in new.items() if old.get(path) != it})


def _follow_with_recaps(change: Change, before: Recipe, after: Recipe) -> None:
    paths = [prd.path for prd in before.prds]
    for position, prd in enumerate(after.prds):
        if prd.path in paths and not prd.markdown.problem:
            old, new = (
                already_built.lines(before.prds[: paths.index(prd.path)]),
                already_built.lines(after.prds[:position]),
            )
            editor = PrdEditor(change, prd.path)
            editor.revise_section(
                already_built.HEADING, *already_built.without_edited_lines(old, new, set(editor.lines))
            )
            if [block.text for block in editor.section(already_built.HEADING)[1:]] == [already_built.OPENING]:
                heading, opening = editor.section(already_built.HEADING)
                editor.remove(heading.line, opening.last_line)


def _follow_with_chain(change: Change, before: CheckContext) -> None:
    def signs(recipe: Recipe) -> bool:
        return any(each.signer for checklist in recipe.checklists for each in checklist.assertions)

    after = change.context()
    if after.settings.chain_on and not after.settings.deploys and signs(before.recipe) and not signs(after.recipe):
        change.edit_spec("set", ("chainValidation", "enabled"), False)
        change.done.append("turned CHAIN off, since nothing uses the test signer now")
    chain_settings.fund_signer(change, before=before)


def follow(change: Change, before: CheckContext) -> None:
    """After an edit of PRDs and checklists, brings the rest into line with what that edit changed."""
    _follow_with_recaps(change, before.recipe, change.context().recipe)
    after = change.context()
    _follow_with_smoke(change, before, after)
    _follow_with_gates(change, before, after)
    _follow_with_chain(change, before)


def list_mentions(change: Change, mentions: Callable[[str], object], what: str) -> None:
    """Leaves to the user each line of the recipe that still speaks of `what`."""
    recipe = change.context().recipe
    for text in (recipe.spec.text, *(part.file.text for part in recipe.parts)):
        numbers = [str(n) for n, line in enumerate(re.split(r"\r\n?|\n", text.content), 1) if mentions(line)]
        change.left += [f"{text.path}:{number}: this still names {what}" for number in numbers[:_MOST_MENTIONS]]
        if numbers[_MOST_MENTIONS:]:
            change.left.append(f"{text.path}: so do {len(numbers) - _MOST_MENTIONS} more lines")
