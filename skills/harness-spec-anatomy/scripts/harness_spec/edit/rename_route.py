"""`rename-route`: change a page's path in the PRDs, checklists, smoke file and gates."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from ..parsing.data_edits import Edit
from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Document, KeyPath
from ..recipe.model import Recipe
from ..recipe.prd import Prd
from ..recipe.routes import Route, is_app_route, parse_route
from ..rule_api.context import CheckContext
from .brief_edits import routes as brief_routes
from .brief_edits.apply import open_brief, update_from_brief
from .generate import already_built, recipe_files
from .generate.brief_errors import is_route
from .generate.prd_format import KEPT_PAGES_PREFIX
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.page_mentions import PageMentions, is_existing_page, strings_under
from .shared_steps.preconditions import context_with_disabled_files
from .shared_steps.route_replacement import RouteRenamer, count_variable_parts, with_mentions_renamed
from .shared_steps.sync import list_mentions, pages_in_use, sync_other_files
from .write import list_edits
from .write.change import Change
from .write.errors import EditError
from .write.prd_lines import PrdEditor


def _all_routes(context: CheckContext) -> list[Route]:
    """Return every route that the PRDs, the checklists and the smoke file name."""
    recipe = context.recipe
    named = [route for prd in recipe.prds for route in prd.route_list]
    return [
        *named,
        *(route for checklist in recipe.checklists for _, route in checklist.routes),
        *(route for _, route in recipe.smoke_visits),
    ]


def _journey_pages(context: CheckContext) -> list[Route]:
    return [journey.page for increment in context.recipe.increments for journey in increment.journeys if journey.page]


def _moves_with(segments: tuple[str, ...], old: Route) -> bool:
    """Return whether a route is `old` or is below it. Nothing moves with the home page."""
    if not old.segments:
        return not segments
    return segments[: len(old.segments)] == old.segments


def _parse_routes(context: CheckContext, old_text: str, new_text: str) -> tuple[Route, Route]:
    """Return the old and the new route. Raise EditError if the recipe cannot move from one to the other."""
    for text in (old_text, new_text):
        if not is_route(text) or re.search("[?#]", text) or not is_app_route(parse_route(text)):
            raise EditError(
                f"{format_code(text)} is not a route of an app; write a path such as `/tips`, with no query"
            )
    old, new = (parse_route(text.rstrip("/") or "/") for text in (old_text, new_text))
    routes = _all_routes(context)
    if not any(_moves_with(route.segments, old) for route in routes):
        raise EditError(
            f"the recipe has no route {format_code(old.text)}; "
            f"it has {format_list((route.text for route in routes), 12)}"
        )
    if count_variable_parts(old) != count_variable_parts(new):
        raise EditError(
            "the two routes must have the same number of variable parts, so that `/tips/1` and the like can be renamed"
        )
    pages = {page.segments for page in _journey_pages(context)}
    moving = {page for page in pages if _moves_with(page, old)}
    if {(*new.segments, *page[len(old.segments) :]) for page in moving} & (pages - moving):
        raise EditError(f"another journey is already on {format_code(new.text)} or below it; choose another path")
    return old, new


def _rename_in_document(
    change: Change, document: Document, rename: Callable[[str], str], key_paths: list[KeyPath]
) -> None:
    """Apply `rename` to every string at or below these key paths."""
    strings = (pair for key_path in key_paths for pair in strings_under(document.root.follow(key_path), key_path))
    renamed = ((key_path, node, rename(node.string)) for key_path, node in strings)
    if edits := [Edit(document.path, "set", key_path, text) for key_path, node, text in renamed if text != node.string]:
        change.edit(list_edits.current(change, document), *edits)


def _rename_in_checklist(change: Change, document: Document, finder: PageMentions) -> None:
    """Rename the fields that hold routes, and the steps that open the page."""
    assertions = [("assertions", index) for index in range(len(document.root["assertions"].items))]
    routes = enumerate(document.root["routes"].items)
    listed_routes: list[KeyPath] = [
        ("routes", index, "path") if node.entries else ("routes", index) for index, node in routes
    ]
    fields: list[KeyPath] = [*(listed_routes or [("routes",)]), *((*at, "route") for at in assertions)]
    _rename_in_document(change, document, finder.renaming.in_text, fields)
    _rename_in_document(change, document, finder.renamed_step, [(*at, "howToVerify") for at in assertions])


def _rename_in_prd(change: Change, recipe: Recipe, prd: Prd, finder: PageMentions, app_has_it: bool) -> None:
    """Rename the route in a PRD, apart from "Already built", which is updated afterwards.

    A page that the app has must still work, and its file keeps its name.
    """
    text = PrdEditor(change, prd.path).prd.markdown.text
    pages = [name for name in re.findall(r"`([^`\n]+)`", text.content) if is_existing_page(change, name)]
    repeated = already_built.section_lines(recipe.prds[: recipe.prds.index(prd)])
    spared = [re.escape(f"`{name}`") for name in pages] + [rf"^{re.escape(line)}\r?$" for line in repeated]
    if app_has_it:
        spared.append(rf"^- {KEPT_PAGES_PREFIX}.*")
    journeys = next(increment.journeys for increment in recipe.increments if increment.prd.path == prd.path)
    if mentions := finder.in_prd(prd, journeys, spared):
        change.put(prd.path, text.bom + with_mentions_renamed(text.content, mentions))


def _rename_in_smoke(change: Change, context: CheckContext, renaming: RouteRenamer) -> None:
    """Rename the smoke file's visits. A visit to a page that the app has stays, and the new one is added afterwards."""
    smoke, visited = context.recipe.smoke, {route.segments for _, route in context.recipe.smoke_visits}
    for index, visit in enumerate(smoke.root["routes"].items):
        old = visit["path"].string
        new = renaming.in_text(old)
        if not context.app_has(parse_route(old)) and parse_route(new).segments not in visited:
            keys = ["path", *(["name"] if visit["name"].string in (old, recipe_files.smoke_visit(old)["name"]) else [])]
            edits = [
                Edit(smoke.path, "set", ("routes", index, key), recipe_files.smoke_visit(new)[key]) for key in keys
            ]
            change.edit(list_edits.current(change, smoke), *edits)


def _rename_in_gates(change: Change, context: CheckContext, renaming: RouteRenamer) -> None:
    """Rename the files that gates name. A gate on a page that exists is about that file, and a needle is code."""

    def file_names(document: Document, key_path: KeyPath) -> Iterator[KeyPath]:
        for index, node in enumerate(document.root.follow(key_path).items):
            if not is_existing_page(change, (node["file"] or node).string):
                yield (*key_path, index, "file") if node.entries else (*key_path, index)

    spec, static = context.recipe.spec, context.recipe.static
    _rename_in_document(change, spec, renaming.in_text, [*file_names(spec, ("requiredFiles",))])
    gates = [*file_names(static, ("fileAssertions", "required")), *file_names(static, ("textAssertions",))]
    _rename_in_document(change, static, renaming.in_text, gates)


def _page_mentions(context: CheckContext, old: Route, new: Route) -> PageMentions:
    """Return the finder for this renaming. A page of the app that the recipe does not use stays where it is."""
    existing = [parse_route(route) for route in context.project.pages.routes]
    used = {route.segments for increment in context.recipe.increments for route in pages_in_use(increment)}
    staying = [page for page in existing if page.segments not in used]
    return PageMentions(RouteRenamer(old, new, [*existing, *_journey_pages(context)], staying), context.recipe)


def _rename_in_place(change: Change, finder: PageMentions, app_has_it: bool) -> None:
    with including_disabled_files(change):
        before = change.context()
        for prd in before.recipe.prds:
            _rename_in_prd(change, before.recipe, prd, finder, app_has_it)
        for checklist in before.recipe.checklists:
            _rename_in_checklist(change, checklist.document, finder)
        _rename_in_smoke(change, before, finder.renaming)
        _rename_in_gates(change, before, finder.renaming)
        sync_other_files(change, before)


def rename_route(change: Change, old_text: str, new_text: str) -> None:
    """Rename a route wherever it certainly means the app's page, and list the other mentions."""
    brief = open_brief(change)
    before, files_before = context_with_disabled_files(change), change.files
    old, new = _parse_routes(before, old_text, new_text)
    finder = _page_mentions(before, old, new)
    app_has_it = not old.segments or any(
        _moves_with(parse_route(page).segments, old) for page in before.project.pages.routes
    )
    if brief:
        in_place = edited_copy(change, lambda copy: _rename_in_place(copy, finder, app_has_it))
        brief_routes.rename_route(brief, finder, app_has_it)
        update_from_brief(brief, in_place, same_order=True)
    else:
        _rename_in_place(change, finder, app_has_it)
    paths = [
        *([brief.path] if brief else []),
        before.recipe.spec.path,
        *(part.file.path for part in before.recipe.parts),
    ]
    if changed := [path for path in paths if change.files.content(path) != files_before.content(path)]:
        change.done.insert(
            0, f"renamed {format_code(old.text)} to {format_code(new.text)} in {format_list(changed, 12)}"
        )
    if app_has_it:
        change.left.append(
            f"the app's own {format_code(old.text)} was not changed; if that page should move too, say so in the PRD"
        )
    kept = f"- {KEPT_PAGES_PREFIX}"
    list_mentions(
        change, lambda line: finder.renaming.may_be_in(line) and not line.startswith(kept), format_code(old.text)
    )
