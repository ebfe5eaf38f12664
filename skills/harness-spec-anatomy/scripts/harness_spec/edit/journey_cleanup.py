"""What goes with journeys that are removed: their assertions and deliverables. What may go is listed."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ..parsing.data_edits import Edit
from ..parsing.escaping import code, format_list
from ..recipe.checklist import Assertion, Checklist
from ..recipe.journey_links import LIKENESS, TITLE, JourneyIndex, Link
from ..recipe.journeys import Journey
from ..recipe.model import Increment, Recipe
from ..recipe.repeated_assertions import copies
from ..recipe.routes import Route, parse_route, routes_in, routes_of_files
from ..rule_api.context import CheckContext
from .generate.prd_text import DELIVERABLES, delivered
from .sync import list_mentions, pages_in_use
from .write import list_edits
from .write.change import Change
from .write.prd_lines import PrdEditor

_ROUTE_AS_WRITTEN = r"The route `[^`]*`(?:, with a link in the (?:menu \(`[^`]*`\)|app's menu or home page))?\.?"


def _take_out(change: Change, checklist: Checklist, gone: list[Assertion]) -> None:
    document, places = checklist.document, {each.node.start for each in gone}
    stays = {route.segments for each in checklist.assertions if each not in gone for _, route in each.visits}
    unvisited = {route.segments for each in gone for _, route in each.visits} - stays
    indexes = [index for index, node in enumerate(document.root["assertions"].items) if node.start in places]
    for index in reversed(indexes):
        change.edit(list_edits.current(change, document), Edit(document.path, "remove", ("assertions", index)))
    list_edits.remove(
        change, document, ("routes",), lambda it: parse_route((it["path"] or it).string).segments in unvisited
    )
    change.done.append(f"took {format_list((each.id for each in gone), 12)} out of {document.path}")


def names_by_number(link: Link, increment: Increment) -> bool:
    """Return whether the assertion's `journey` gives the number of the journey that it is traced to."""
    label = link.assertion.journey
    numbers = [str(journey.number) for journey in JourneyIndex(increment.journeys).resembling(label)]
    return len(numbers) == 1 and re.findall(r"\d+", label)[:1] == numbers


def _is_certain(link: Link, increment: Increment) -> bool:
    """Return whether the assertion names its journey: by title, by number, or by a short title on the same page."""
    if link.how != LIKENESS:
        return link.how == TITLE
    index = JourneyIndex(increment.journeys)
    named = index.resembling(link.assertion.journey)
    return names_by_number(link, increment) or (len(named) == 1 and named[0] in index.on_route(link.assertion))


def remove_assertions(change: Change, recipe: Recipe, increment: Increment, journeys: list[Journey]) -> None:
    """From every checklist that is still in use. One that does not name the journey may be another's, and is listed."""
    in_use = {checklist.path for checklist in change.context().recipe.checklists}
    gone, undecided = set[Assertion](), set[Assertion]()
    for checklist in recipe.checklists:
        for link in recipe.links.get(checklist.path, ()):
            own = [each in journeys and link.increment + 1 == increment.number for each in link.journeys]
            if checklist.path not in in_use or (own and all(own) and _is_certain(link, increment)):
                gone.update([link.assertion] if link.increment + 1 == increment.number else [])
            elif any(own):
                undecided.add(link.assertion)
    gone.update(copy.assertion for group in copies(recipe) if group[0].assertion in gone for copy in group)
    for checklist in (each for each in recipe.checklists if each.path in in_use):
        if gone.intersection(checklist.assertions):
            _take_out(change, checklist, [each for each in checklist.assertions if each in gone])
        staying = [each for each in checklist.assertions if each not in gone]
        for each, now in zip(staying, Checklist(list_edits.current(change, checklist.document)).assertions):
            if each in undecided:
                change.left.append(f"{checklist.path}:{now.node.place.line}: {code(each.id)} may have to go too")


def _unused(routes: list[Route], increments: list[Increment]) -> list[Route]:
    used = [route for each in increments for route in pages_in_use(each)]
    used += [route for each in increments for journey in each.journeys for route in journey.routes]
    return [route for route in routes if route.segments not in {each.segments for each in used}]


def remove_deliverables(change: Change, number: int, journey: Journey) -> None:
    """The journey's route and its page, unless something else of that increment needs them.

    An item to which the user has added words or sub-items stays, and `list_leftovers` lists it.
    """
    increment = change.context().recipe.increments[number - 1]
    unused = {route.segments for route in _unused(journey.routes, [increment])}
    editor = PrdEditor(change, increment.prd.path)
    blocks = editor.section(DELIVERABLES)
    parents = {block for block, after in zip(blocks, blocks[1:]) if after.level >= block.level + (after.kind == "item")}
    for block in reversed(blocks):
        name, _ = delivered(block.text)
        routes = [parse_route(name)] if name.startswith("/") else routes_of_files(name)
        if block.kind != "item" or not routes or routes[0].segments not in unused:
            continue
        says_more = name.startswith("/") and not re.fullmatch(_ROUTE_AS_WRITTEN, block.text)
        if block not in parents and not says_more:
            editor.remove(block.line, block.last_line)
    editor.remove_if_empty(DELIVERABLES)


def list_leftovers(change: Change, before: CheckContext, journeys: list[Journey], paths: Sequence[str] = ()) -> None:
    """Lines that name a title, a route or a file that is gone."""
    increments = change.context().recipe.increments
    titles = {each.title for each in journeys} - {it.title for each in increments for it in each.journeys}
    for name in sorted(filter(None, {*titles, *paths})):
        list_mentions(change, re.compile(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])").search, code(name))
    unused = _unused([route for each in journeys for route in each.routes], increments)
    gone = {route.segments: route.text for route in unused if not before.app_has(route)}

    def names_gone_page(line: str) -> bool:
        return any(route.segments in gone for route in (*routes_in(line), *routes_of_files(line)))

    if gone:
        list_mentions(change, names_gone_page, format_list(gone.values()))
