"""Keeping the smoke file, the gates and later PRDs in step with an edit."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..documents.edits import Edit
from ..documents.nodes import Node
from ..recipe.gates import asserted_path
from ..recipe.model import Increment, Recipe
from ..recipe.routes import Route, RouteSet, parse_route
from ..records import NamedTuple
from ..rulebook.subject import Subject
from . import chain, drafts, lists, recap
from .change import Change
from .prd_edits import PrdEditor
from .prd_text import DELIVERABLES, delivered, kept_pages
from .refusal import Refused, located

_MOST_MENTIONS = 20


def editable(change: Change) -> Subject:
    """The recipe as it stands. Raises Refused where a file that must stay in step cannot be read."""
    subject = change.subject()
    settings = subject.settings
    if any(settings.is_faulty(key) or key in settings.refused_keys for key in ("prd", "eval")):
        raise Refused("`prd` or `eval` is wrong in the recipe file; `harness-spec check` says how")
    if not subject.recipe.increments:
        raise Refused("`prd` names no file; `harness-spec check` says what to write")
    for part in subject.recipe.parts:
        if (problem := part.file.problem) and (problem.kind != "missing" or part.role == "evaluate checklist"):
            raise Refused(located(problem.place, problem.message, problem.remedy))
    return subject


def numbered(recipe: Recipe, number: int) -> Increment:
    if not 1 <= number <= len(recipe.increments):
        raise Refused(f"there is no increment {number}; the recipe has {len(recipe.increments)}, counted from 1")
    return recipe.increments[number - 1]


def visit_also(change: Change, recipe: Recipe, paths: list[str]) -> None:
    if recipe.smoke.root["routes"].type != "list":
        return
    routes = change.files.yaml(recipe.smoke.path).root["routes"].items
    visited = {parse_route(each["path"].string).segments for each in routes}
    for segments, path in drafts.openable(map(parse_route, paths)).items():
        if segments not in visited:
            lists.append(change, recipe.smoke, ("routes",), drafts.visit(path))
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
    for path, needles in (delivered(block.text) for block in recap.under(first.prd, DELIVERABLES)):
        if path and not path.startswith("/"):
            files.setdefault(path, []).extend(needles)
    return _Gated(drafts.openable([*pages_in_use(first), *kept_pages(first.prd)]), files)


def _follow_with_smoke(change: Change, before: Subject, after: Subject) -> None:
    smoke, first = after.recipe.smoke, after.recipe.increments[0]
    old, new = _gated(before.recipe).pages, _gated(after.recipe).pages
    visit_also(change, after.recipe, [path for segments, path in new.items() if segments not in old])
    used = RouteSet(pages_in_use(first))

    def is_stranded(visit: Node) -> bool:
        route = parse_route(visit["path"].string)
        was_asked = before.recipe.increments[0].prd.routes.matches(route)
        gone = route.segments in old or not first.prd.routes.matches(route)
        return was_asked and gone and not used.matches(route) and not after.app_has(route)

    visits = lists.current(change, smoke).root["routes"].items if smoke.root else []
    if visits and all(map(is_stranded, visits)):  # an empty list crashes the run
        visit_also(change, after.recipe, ["/"])
    for visit in lists.remove(change, smoke, ("routes",), is_stranded) if visits else ():
        change.done.append(f"took {visit['path'].string} out of {smoke.path}")


def _add_gates(change: Change, recipe: Recipe, files: dict[str, list[str]]) -> None:
    static = recipe.static
    for path, needles in files.items() if static.root.type == "mapping" else ():
        gates = [gate for gate in recipe.gates if gate.path == asserted_path(path)]
        if not any(gate.kind == "required" for gate in gates):
            lists.append(change, static, ("fileAssertions", "required"), path)
            change.done.append(f"required {path} in {static.path}")
        present = [needle.value for gate in gates for needle in gate.needles]
        if lacking := [needle for needle in needles if needle not in present]:
            lists.append(change, static, ("textAssertions",), {"file": path, "contains": lacking})


def _follow_with_gates(change: Change, before: Subject, after: Subject) -> None:
    recipe, old, new = after.recipe, _gated(before.recipe).files, _gated(after.recipe).files

    def is_stranded(node: Node) -> bool:
        path = asserted_path((node["file"] or node).string)
        if before.first_to_deliver(path) != 1 or path in new:
            return False
        if change.files.kind(path):  # only what the feature was to put into it
            return path in old and (not node.entries or node["contains"].plain() == old[path])
        return path in old or after.first_to_deliver(path) != 1

    places = [(recipe.spec, ("requiredFiles",)), (recipe.static, ("fileAssertions", "required"))]
    for document, trail in (*places, (recipe.static, ("textAssertions",))):
        for node in lists.remove(change, document, trail, is_stranded) if document.root else ():
            change.done.append(f"took a gate on {(node['file'] or node).string} out of {document.path}")
    static = lists.current(change, recipe.static)
    if recipe.static.root["textAssertions"].items and not static.root["textAssertions"].items:
        change.edit(static, Edit(static.path, "remove", ("textAssertions",)))
    _add_gates(change, change.subject().recipe, {path: it for path, it in new.items() if old.get(path) != it})


def _follow_with_recaps(change: Change, before: Recipe, after: Recipe) -> None:
    paths = [prd.path for prd in before.prds]
    for position, prd in enumerate(after.prds):
        if prd.path in paths and not prd.markdown.problem:
            old, new = recap.lines(before.prds[: paths.index(prd.path)]), recap.lines(after.prds[:position])
            editor = PrdEditor(change, prd.path)
            editor.revise_section(recap.HEADING, *recap.without_edited_lines(old, new, set(editor.lines)))
            if [block.text for block in editor.section(recap.HEADING)[1:]] == [recap.OPENING]:
                heading, opening = editor.section(recap.HEADING)
                editor.remove(heading.line, opening.last_line)


def _follow_with_chain(change: Change, before: Subject) -> None:
    def signs(recipe: Recipe) -> bool:
        return any(each.signer for checklist in recipe.checklists for each in checklist.assertions)

    after = change.subject()
    if after.settings.chain_on and not after.settings.deploys and signs(before.recipe) and not signs(after.recipe):
        change.edit_spec("set", ("chainValidation", "enabled"), False)
        change.done.append("turned CHAIN off, since nothing uses the test signer now")
    chain.fund_signer(change, before=before)


def follow(change: Change, before: Subject) -> None:
    """After an edit of PRDs and checklists, brings the rest into line with what that edit changed."""
    _follow_with_recaps(change, before.recipe, change.subject().recipe)
    after = change.subject()
    _follow_with_smoke(change, before, after)
    _follow_with_gates(change, before, after)
    _follow_with_chain(change, before)


def list_mentions(change: Change, mentions: Callable[[str], object], what: str) -> None:
    """Leaves to the user each line of the recipe that still speaks of `what`."""
    recipe = change.subject().recipe
    for text in (recipe.spec.text, *(part.file.text for part in recipe.parts)):
        numbers = [str(n) for n, line in enumerate(re.split(r"\r\n?|\n", text.content), 1) if mentions(line)]
        change.left += [f"{text.path}:{number}: this still names {what}" for number in numbers[:_MOST_MENTIONS]]
        if numbers[_MOST_MENTIONS:]:
            change.left.append(f"{text.path}: so do {len(numbers) - _MOST_MENTIONS} more lines")
