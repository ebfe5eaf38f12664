"""`rename-route`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..documents.edits import Edit
from ..documents.nodes import Document, Node, Trail
from ..documents.quoting import code, listed
from ..recipe.gates import asserted_path
from ..recipe.routes import Route, is_app_route, parse_route, routes_of_files
from ..rulebook.subject import Subject
from . import drafts, lists
from .brief_faults import is_route
from .change import Change
from .commented import side_files_named
from .in_step import editable, follow, list_mentions, pages_in_use
from .prd_edits import COMMENT, PrdEditor
from .prd_text import KEPT
from .refusal import Refused
from .route_text import Renaming, variable_parts


def _routes(subject: Subject) -> list[Route]:
    recipe = subject.recipe
    named = [route for prd in recipe.prds for route in prd.route_list]
    return [
        *named,
        *(route for each in recipe.checklists for _, route in each.routes),
        *(r for _, r in recipe.smoke_visits),
    ]


def _own_pages(subject: Subject) -> list[Route]:
    return [journey.page for each in subject.recipe.increments for journey in each.journeys if journey.page]


def _parsed(subject: Subject, old_text: str, new_text: str) -> tuple[Route, Route]:
    for text in (old_text, new_text):
        if not is_route(text) or re.search("[?#]", text) or not is_app_route(parse_route(text)):
            raise Refused(f"{code(text)} is not a route of an app; write a path such as `/tips`, with no query")
    old, new = (parse_route(text.rstrip("/") or "/") for text in (old_text, new_text))
    routes, depth = _routes(subject), len(old.segments)
    if not any(route.segments[: depth or None] == old.segments for route in routes):
        raise Refused(f"the recipe has no route {code(old.text)}; it has {listed((r.text for r in routes), 12)}")
    if variable_parts(old) != variable_parts(new):
        raise Refused("the two routes must have as many variable parts, or examples such as `/tips/1` could not follow")
    pages = {page.segments for page in _own_pages(subject)}
    moving = {page for page in pages if page[: depth or None] == old.segments}
    if {(*new.segments, *page[depth:]) for page in moving} & (pages - moving):
        raise Refused(f"another journey is already on {code(new.text)} or below it; choose another path")
    return old, new


def _strings(node: Node, trail: Trail) -> Iterator[tuple[Trail, Node]]:
    if node.type == "string":
        yield trail, node
    children: list[tuple[str | int, Node]] = [*enumerate(node.items), *node.entries.items()]
    for step, child in children:
        yield from _strings(child, (*trail, step))


def _in_document(change: Change, document: Document, renaming: Renaming, trails: list[Trail]) -> None:
    strings = (pair for trail in trails for pair in _strings(document.root.follow(trail), trail))
    renamed = ((trail, node, renaming.in_text(node.string)) for trail, node in strings)
    if edits := [Edit(document.path, "set", trail, text) for trail, node, text in renamed if text != node.string]:
        change.edit(lists.current(change, document), *edits)


def _is_existing_page(change: Change, path: str) -> bool:
    return bool(routes_of_files(path) and change.files.kind(asserted_path(path)))


def _in_prd(change: Change, path: str, renaming: Renaming, app_has_it: bool) -> None:
    """A comment is the user's own. A page that the app has must still work, and its file keeps its name."""
    text = PrdEditor(change, path).prd.markdown.text
    pages = [name for name in re.findall(r"`([^`\n]+)`", text.content) if _is_existing_page(change, name)]
    spared = [COMMENT, *([rf"^- {KEPT}.*"] if app_has_it else []), *(re.escape(f"`{name}`") for name in pages)]
    pieces = re.split(f"({'|'.join(spared)})", text.content, flags=re.M)
    pieces[::2] = map(renaming.in_text, pieces[::2])
    if "".join(pieces) != text.content:
        change.put(path, text.bom + "".join(pieces))


def _in_smoke(change: Change, subject: Subject, renaming: Renaming) -> None:
    """A visit to a page that the app has stays. `follow` adds the new one."""
    smoke, visited = subject.recipe.smoke, {route.segments for _, route in subject.recipe.smoke_visits}
    for index, visit in enumerate(smoke.root["routes"].items):
        old = visit["path"].string
        new = renaming.in_text(old)
        if not subject.app_has(parse_route(old)) and parse_route(new).segments not in visited:
            keys = ["path", *(["name"] if visit["name"].string in (old, drafts.visit(old)["name"]) else [])]
            edits = [Edit(smoke.path, "set", ("routes", index, key), drafts.visit(new)[key]) for key in keys]
            change.edit(lists.current(change, smoke), *edits)


def _in_gates(change: Change, subject: Subject, renaming: Renaming) -> None:
    """A gate on a page that exists is about that file, wherever the feature goes."""

    def free(document: Document, trail: Trail) -> list[Trail]:
        paths = [(node["file"] or node).string for node in document.root.follow(trail).items]
        return [(*trail, index) for index, path in enumerate(paths) if not _is_existing_page(change, path)]

    spec, static = subject.recipe.spec, subject.recipe.static
    _in_document(change, spec, renaming, [("description",), *free(spec, ("requiredFiles",))])
    gates = [*free(static, ("fileAssertions", "required")), *free(static, ("textAssertions",))]
    _in_document(change, static, renaming, gates)


def rename_route(change: Change, old_text: str, new_text: str) -> None:
    with side_files_named(change):
        before = editable(change)
        old, new = _parsed(before, old_text, new_text)
        existing = [parse_route(route) for route in before.project.pages.routes]
        used = {route.segments for each in before.recipe.increments for route in pages_in_use(each)}
        app_has_it = not old.segments or any(page.segments[: len(old.segments)] == old.segments for page in existing)
        staying = [page for page in existing if page.segments not in used]
        renaming = Renaming(old, new, [*existing, *_own_pages(before)], staying)
        untouched = dict(change.pending)
        for prd in before.recipe.prds:
            _in_prd(change, prd.path, renaming, app_has_it)
        for checklist in before.recipe.checklists:
            _in_document(change, checklist.document, renaming, [()])
        _in_smoke(change, before, renaming)
        _in_gates(change, before, renaming)
        if changed := [path for path, text in change.pending.items() if untouched.get(path) != text]:
            change.done.append(f"renamed {code(old.text)} to {code(new.text)} in {listed(changed, 12)}")
        follow(change, before)
        if app_has_it:
            change.left.append(
                f"the app's own {code(old.text)} is as it was; if that page is to move, say so in the PRD"
            )
        if old.segments != new.segments[: len(old.segments) or None]:
            kept = f"- {KEPT}"
            list_mentions(change, lambda line: renaming.may_be_in(line) and not line.startswith(kept), code(old.text))
