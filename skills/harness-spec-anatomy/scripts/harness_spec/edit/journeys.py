"""`add-journey` and `remove-journey`."""

from __future__ import annotations

from ..parsing.data_edits import Edit
from ..parsing.escaping import code, format_list
from ..parsing.nodes import Document
from ..recipe.journey_links import LIKENESS, JourneyIndex
from ..recipe.journeys import Journey
from ..recipe.model import Increment, Recipe
from ..recipe.routes import parse_route
from ..rule_api.context import CheckContext
from ..rule_api.hits import Hit
from .commented_keys import side_files_named
from .generate import already_built
from .generate.assert_gates import with_page_files
from .generate.brief import ADDED_JOURNEY_SHAPE
from .generate.brief_errors import caused_faults, file_faults, journey_faults, refuse_any, shape_faults
from .generate.brief_pages import with_pages_in_app
from .generate.checklists import ChecklistWriter, is_repeated, routes_of
from .generate.prd_text import DELIVERABLES, PrdWriter, delivered, file_lines
from .generate.recipe_files import Data
from .increments import one_checklist_only
from .journey_cleanup import list_leftovers, names_by_number, remove_assertions, remove_deliverables
from .journey_layout import append_journey, blocks_of, cut_journey
from .sync import editable, follow, numbered
from .write import list_edits
from .write.change import Change
from .write.errors import EditError
from .write.prd_lines import PrdEditor


def _add_deliverables(change: Change, before: CheckContext, increment: Increment, journey: Data) -> None:
    recipe, blocks = before.recipe, already_built.under(increment.prd, DELIVERABLES)
    lines = [line for line in file_lines(journey) if line[2:] not in (block.text for block in blocks)]
    if journey["route"] not in (delivered(block.text)[0] for block in blocks):
        lines += PrdWriter(before).route_lines([journey], [each.prd for each in recipe.increments[: increment.number]])
    if lines:
        PrdEditor(change, increment.prd.path).extend_section(DELIVERABLES, lines)


def _add_assertions(change: Change, recipe: Recipe, increment: Increment, journey: Data) -> None:
    new = ChecklistWriter(recipe).assertions([journey])
    for checklist in dict.fromkeys(
        filter(None, (each.checklist for each in recipe.increments[increment.number - 1 :]))
    ):
        document, added = checklist.document, new if checklist is increment.checklist else [*filter(is_repeated, new)]
        for each in added:
            list_edits.append(change, document, ("assertions",), each)
        routes = document.root["routes"]
        known = {parse_route(node.string).segments for node in routes.strings}
        for route in routes_of(added) if routes.type == "list" and routes.items == routes.strings else ():
            if parse_route(route).segments not in known:
                list_edits.append(change, document, ("routes",), route)
        if added:
            change.done.append(f"added {format_list(each['id'] for each in added)} to {checklist.path}")


def _add(change: Change, brief: Document, number: int | None, graded: bool) -> None:
    before = editable(change)
    recipe, settings = before.recipe, before.settings
    increment = numbered(recipe, len(recipe.increments) if number is None else number)
    refuse_any(shape_faults(brief, ADDED_JOURNEY_SHAPE))
    refuse_any([*journey_faults(brief.root, graded, settings.chain_on), *file_faults(brief.root)])
    journey, title = brief.root.plain(), brief.root["title"]
    if JourneyIndex(increment.journeys).titled(title.string):
        refuse_any([Hit(title, f"{increment.prd.path} has a journey with this title", "choose another")])
    earlier = recipe.increments[: increment.number - 1]
    if increment.checklist and any(each.checklist is increment.checklist for each in earlier):
        if not before.release.lists_checklists:
            raise one_checklist_only(before, "add the journey with `--increment 1`")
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
    change.done.append(f"added {code(title.string)} to {increment.prd.path}")
    if increment.checklist:
        _add_assertions(change, recipe, increment, journey)
    elif journey.get("assertions"):
        change.left.append("the brief's assertions were not written, as the recipe names no checklist")
    follow(change, before)


def add_journey(change: Change, brief: Document, number: int | None) -> None:
    """To the last increment, unless `number` names another."""
    graded = bool(change.context().settings.checklists)
    with side_files_named(change):
        _add(change, brief, number, graded)
    refuse_any(caused_faults(change, brief))


def _find(recipe: Recipe, title: str, number: int | None) -> tuple[Increment, Journey]:
    """By its whole title, since a wrong guess would remove the user's words."""
    increments = recipe.increments if number is None else [numbered(recipe, number)]
    found = [(each, journey) for each in increments for journey in JourneyIndex(each.journeys).titled(title)]
    if not found:
        titles = format_list((journey.title for each in increments for journey in each.journeys), 12)
        raise EditError(
            f"no journey has the title {code(title)}; " + (f"there are {titles}" if titles else "none was found")
        )
    if len(found) > 1:
        places = format_list(f"{journey.place.path}:{journey.place.line}" for _, journey in found)
        raise EditError(f"several journeys have that title ({places}); choose with --increment, or rename one")
    return found[0]


def _name_by_title(change: Change, recipe: Recipe, increment: Increment, gone: Journey) -> None:
    """An assertion that gives its journey's number would point at another once the numbers move."""
    later = increment.journeys[increment.journeys.index(gone) + 1 :]
    for checklist in recipe.checklists:
        for link in recipe.links.get(checklist.path, ()):
            by_number = link.how == LIKENESS and names_by_number(link, increment)
            if by_number and len(link.journeys) == 1 and link.journeys[0] in later:
                key_path = (
                    "assertions",
                    checklist.document.root["assertions"].items.index(link.assertion.node),
                    "journey",
                )
                edit = Edit(checklist.path, "set", key_path, link.journeys[0].title)
                change.edit(list_edits.current(change, checklist.document), edit)


def _is_all_there_is(increment: Increment) -> bool:
    """A PRD that is not laid out by journeys may ask for much beside its only one."""
    (first, *others), prd = increment.journeys, increment.prd
    rest = set(prd.markdown.blocks) - {
        *already_built.under(prd, DELIVERABLES),
        *blocks_of(prd, increment.journeys, first),
    }
    texts = [block.text for block in rest if block.kind != "heading"]
    return not others and (not texts or any(text.startswith(already_built.SETTING) for text in texts))


def _line_now(number: int, old: list[str], new: list[str]) -> int:
    """Return where a line of `old` is in `new`, which lacks some other lines."""
    same = [index for index, line in enumerate(new, 1) if line == old[number - 1]]
    return min(same, key=lambda index: abs(index - number), default=number)


def remove_journey(change: Change, title: str, number: int | None) -> None:
    with side_files_named(change):
        before = editable(change)
        increment, journey = _find(before.recipe, title, number)
        if _is_all_there_is(increment):
            remedy = (
                f"run `remove-increment {increment.number}`" if before.recipe.increments[1:] else "add another first"
            )
            raise EditError(f"this is the only journey of {increment.prd.path}; {remedy}")
        editor = PrdEditor(change, increment.prd.path)
        doubtful = cut_journey(editor, increment.journeys, journey)
        lines = editor.lines
        change.done.append(f"removed {code(journey.title)} from {increment.prd.path}")
        _name_by_title(change, before.recipe, increment, journey)
        remove_assertions(change, before.recipe, increment, [journey])
        remove_deliverables(change, increment.number, journey)
        follow(change, before)
        if doubtful:
            task = f"this text came after {code(journey.title)} and was kept; remove it if it was only for that journey"
            editor.leave(_line_now(doubtful, lines, editor.lines), task)
        list_leftovers(change, before, [journey])
