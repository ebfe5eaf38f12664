"""Remove the assertions and deliverables of a removed journey, and list what the user may want to remove too."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...parsing.data_edits import Edit
from ...parsing.escaping import format_code, format_list
from ...recipe.checklist import Assertion, Checklist
from ...recipe.journey_links import LIKENESS, TITLE, JourneyIndex, JourneyLink
from ...recipe.journeys import Journey
from ...recipe.model import Increment, Recipe
from ...recipe.repeated_assertions import assertion_copies
from ...recipe.routes import Route, parse_route, routes_in, routes_of_files
from ...rule_api.context import CheckContext
from ..generate.prd_format import DELIVERABLES
from ..generate.prd_text import parse_deliverable
from ..write import list_edits
from ..write.change import Change
from ..write.prd_lines import PrdEditor
from .journey_layout import is_nested_in
from .preconditions import context_with_disabled_files
from .sync import list_mentions, pages_in_use

_GENERATED_ROUTE_ITEM = r"The route `[^`]*`(?:, with a link in the (?:menu \(`[^`]*`\)|app's menu or home page))?\.?"


def _remove_from_checklist(change: Change, checklist: Checklist, gone: list[Assertion]) -> None:
    """Remove these assertions, and the entries of `routes` that only they visit."""
    document, starts = checklist.document, {assertion.node.start for assertion in gone}
    still_visited = {
        route.segments for assertion in checklist.assertions if assertion not in gone for _, route in assertion.visits
    }
    unvisited = {route.segments for assertion in gone for _, route in assertion.visits} - still_visited
    indexes = [index for index, node in enumerate(document.root["assertions"].items) if node.start in starts]
    for index in reversed(indexes):
        change.edit(list_edits.current(change, document), Edit(document.path, "remove", ("assertions", index)))
    list_edits.remove(
        change, document, ("routes",), lambda node: parse_route((node["path"] or node).string).segments in unvisited
    )
    change.done.append(f"removed {format_list((assertion.id for assertion in gone), 12)} from {document.path}")


def names_by_number(link: JourneyLink, increment: Increment) -> bool:
    """Return whether the assertion's `journey` gives the number of the journey that it is traced to."""
    label = link.assertion.journey
    numbers = [str(journey.number) for journey in JourneyIndex(increment.journeys).with_similar_title(label)]
    return len(numbers) == 1 and re.findall(r"\d+", label)[:1] == numbers


def _names_its_journey(link: JourneyLink, increment: Increment) -> bool:
    """Return whether the assertion names its journey: by title, by number, or by a short title on the same page."""
    if link.how != LIKENESS:
        return link.how == TITLE
    index = JourneyIndex(increment.journeys)
    named = index.with_similar_title(link.assertion.journey)
    return names_by_number(link, increment) or (len(named) == 1 and named[0] in index.on_route(link.assertion))


def _classify_assertions(
    recipe: Recipe, increment: Increment, journeys: list[Journey], in_use: set[str]
) -> tuple[set[Assertion], set[Assertion]]:
    """Return the assertions that certainly belong to these journeys, with their copies, and those that only may."""
    certain, doubtful = set[Assertion](), set[Assertion]()
    for checklist in recipe.checklists:
        for link in recipe.links.get(checklist.path, ()):
            if link.increment + 1 != increment.number:
                continue
            removed = [journey in journeys for journey in link.journeys]
            if checklist.path not in in_use or (removed and all(removed) and _names_its_journey(link, increment)):
                certain.add(link.assertion)
            elif any(removed):
                doubtful.add(link.assertion)
    for group in assertion_copies(recipe):
        if group[0].assertion in certain:
            certain.update(copy.assertion for copy in group)
    return certain, doubtful


def remove_assertions(change: Change, recipe: Recipe, increment: Increment, journeys: list[Journey]) -> None:
    """Remove the assertions of these journeys from every checklist that is still in use.

    An assertion that does not name its journey may belong to another one, so it is kept and listed.
    """
    in_use = {checklist.path for checklist in change.context().recipe.checklists}
    certain, doubtful = _classify_assertions(recipe, increment, journeys, in_use)
    for checklist in recipe.checklists:
        if checklist.path not in in_use:
            continue
        if removed := [assertion for assertion in checklist.assertions if assertion in certain]:
            _remove_from_checklist(change, checklist, removed)
        staying = [assertion for assertion in checklist.assertions if assertion not in certain]
        for old, now in zip(staying, Checklist(list_edits.current(change, checklist.document)).assertions):
            if old in doubtful:
                change.left.append(
                    f"{checklist.path}:{now.node.place.line}: "
                    f"{format_code(old.id)} may belong to a removed journey; if so, remove it"
                )


def _unused_routes(routes: list[Route], increments: list[Increment]) -> list[Route]:
    """Return the routes that no journey or assertion of these increments uses."""
    used = [route for increment in increments for route in pages_in_use(increment)]
    used += [route for increment in increments for journey in increment.journeys for route in journey.routes]
    return [route for route in routes if route.segments not in {used_route.segments for used_route in used}]


def remove_deliverables(change: Change, number: int, journey: Journey) -> None:
    """Remove the journey's route and page file from Deliverables, unless the increment still needs them.

    An item to which the user has added words or sub-items stays, and `list_leftovers` lists it.
    """
    increment = change.context().recipe.increments[number - 1]
    unused = {route.segments for route in _unused_routes(journey.routes, [increment])}
    editor = PrdEditor(change, increment.prd.path)
    blocks = editor.section(DELIVERABLES)
    parents = {block for block, after in zip(blocks, blocks[1:]) if is_nested_in(after, block)}
    for block in reversed(blocks):
        name, _ = parse_deliverable(block.text)
        routes = [parse_route(name)] if name.startswith("/") else routes_of_files(name)
        if block.kind != "item" or not routes or routes[0].segments not in unused:
            continue
        says_more = name.startswith("/") and not re.fullmatch(_GENERATED_ROUTE_ITEM, block.text)
        if block not in parents and not says_more:
            editor.remove(block.line, block.last_line)
    editor.remove_if_empty(DELIVERABLES)


def list_leftovers(change: Change, before: CheckContext, journeys: list[Journey], paths: Sequence[str] = ()) -> None:
    """List the lines that still name a removed title, route or file."""
    increments = context_with_disabled_files(change).recipe.increments
    titles = {journey.title for journey in journeys} - {
        journey.title for increment in increments for journey in increment.journeys
    }
    for name in sorted(filter(None, {*titles, *paths})):
        list_mentions(
            change, re.compile(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])").search, format_code(name)
        )
    unused = _unused_routes([route for journey in journeys for route in journey.routes], increments)
    gone = {route.segments: route.text for route in unused if not before.app_has(route)}

    def names_gone_page(line: str) -> bool:
        return any(route.segments in gone for route in (*routes_in(line), *routes_of_files(line)))

    if gone:
        list_mentions(change, names_gone_page, format_list(gone.values()))
