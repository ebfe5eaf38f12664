"""`remove-journey`: remove a journey from a PRD, and its assertions from the checklists."""

from __future__ import annotations

from ..parsing.data_edits import Edit
from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import KeyPath
from ..recipe.journey_links import LIKENESS, JourneyIndex
from ..recipe.journeys import Journey
from ..recipe.model import Increment, Recipe
from .brief_edits import journeys as brief_journeys
from .brief_edits import stages as brief_stages
from .brief_edits.apply import generated_increments, open_brief, update_from_brief
from .brief_edits.editor import BriefEditor
from .generate import already_built, prd_format
from .generate.prd_format import DELIVERABLES
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.journey_cleanup import list_leftovers, names_by_number, remove_assertions, remove_deliverables
from .shared_steps.journey_layout import cut_journey, journey_blocks
from .shared_steps.preconditions import context_with_disabled_files, editable_context, increment_by_number
from .shared_steps.sync import sync_other_files
from .update.command import update
from .update.options import Options
from .write import list_edits
from .write.change import Change
from .write.errors import EditError
from .write.prd_lines import PrdEditor


def _find_journey(recipe: Recipe, title: str, number: int | None) -> tuple[Increment, Journey]:
    """Return the journey with exactly this title.

    We do not guess, because a wrong guess would remove the user's text.
    """
    increments = recipe.increments if number is None else [increment_by_number(recipe, number)]
    found = [
        (increment, journey)
        for increment in increments
        for journey in JourneyIndex(increment.journeys).with_title(title)
    ]
    if not found:
        titles = format_list((journey.title for increment in increments for journey in increment.journeys), 12)
        raise EditError(
            f"no journey has the title {format_code(title)}; " + (f"there are {titles}" if titles else "none was found")
        )
    if len(found) > 1:
        places = format_list(f"{journey.place.path}:{journey.place.line}" for _, journey in found)
        raise EditError(f"several journeys have that title ({places}); choose with --increment, or rename one")
    return found[0]


def _replace_numbers_with_titles(change: Change, recipe: Recipe, increment: Increment, removed: Journey) -> None:
    """Make assertions name the later journeys by title, because the numbers of those journeys are about to change."""
    later = increment.journeys[increment.journeys.index(removed) + 1 :]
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


def _has_only_one_journey(increment: Increment) -> bool:
    """Return whether the PRD asks for one journey and nothing else.

    A hand-written PRD may ask for more in its prose.
    """
    (first, *others), prd = increment.journeys, increment.prd
    rest = set(prd.markdown.blocks) - {
        *already_built.blocks_under(prd, DELIVERABLES),
        *journey_blocks(prd, increment.journeys, first),
    }
    texts = [block.text for block in rest if block.kind != "heading"]
    return not others and (not texts or any(text.startswith(prd_format.APP_SENTENCE) for text in texts))


def _line_after_removals(number: int, old: list[str], new: list[str]) -> int:
    """Return where a line of `old` is in `new`, which lacks some other lines."""
    same = [index for index, line in enumerate(new, 1) if line == old[number - 1]]
    return min(same, key=lambda index: abs(index - number), default=number)


def _remove_in_place(change: Change, title: str, number: int | None) -> None:
    with including_disabled_files(change):
        before = editable_context(change)
        increment, journey = _find_journey(before.recipe, title, number)
        if _has_only_one_journey(increment):
            remedy = (
                f"run `harness-spec remove-increment {increment.number}`"
                if before.recipe.increments[1:]
                else "add another journey first"
            )
            raise EditError(f"this is the only journey of {increment.prd.path}; {remedy}")
        editor = PrdEditor(change, increment.prd.path)
        doubtful = cut_journey(editor, increment.journeys, journey)
        lines = editor.lines
        change.done.append(f"removed {format_code(journey.title)} from {increment.prd.path}")
        _replace_numbers_with_titles(change, before.recipe, increment, journey)
        remove_assertions(change, before.recipe, increment, [journey])
        remove_deliverables(change, increment.number, journey)
        sync_other_files(change, before)
        if doubtful:
            task = (
                f"this text came after {format_code(journey.title)} and was kept; "
                "remove it if it was only for that journey"
            )
            editor.leave(_line_after_removals(doubtful, lines, editor.lines), task)


def _find_in_brief(brief: BriefEditor, title: str, number: int | None) -> KeyPath | None:
    """Return the key path of the brief's journey with this title, if its increment has other journeys too."""
    all_indexes = list(range(len(brief.written["increments"].items)))
    found = brief_journeys.find_journeys(
        brief, title, all_indexes if number is None else generated_increments(brief, number)
    )
    return found[0] if len(found) == 1 and brief.written.follow(found[0][:-1]).items[1:] else None


def _list_retitled_journeys(brief: BriefEditor, before: Recipe, removed: Journey) -> None:
    """List the brief's journeys on the removed journey's page that no PRD has. The user may have changed the title."""
    in_prds = JourneyIndex([journey for increment in before.increments for journey in increment.journeys])
    for _, journey in brief.journeys():
        title = journey["title"]
        if removed.page and journey["route"].string == removed.page.text and not in_prds.with_title(title.string):
            brief.change.left.append(
                f"{brief.path}:{title.place.line}: if {format_code(title.string)} is the same journey, remove it too"
            )


def _remove_with_brief(brief: BriefEditor, title: str, number: int | None) -> None:
    change, key_path = brief.change, _find_in_brief(brief, title, number)
    in_place = edited_copy(change, lambda copy: _remove_in_place(copy, title, number))
    if key_path:
        brief_journeys.remove_journey(brief, key_path)
        brief_stages.disable_unused_chain(brief, in_place)
    update_from_brief(brief, in_place)


def remove_journey(change: Change, title: str, number: int | None) -> None:
    """Remove a journey with its assertions and deliverables, and update the other files."""
    brief = open_brief(change)
    before = context_with_disabled_files(change)
    in_prd = any(JourneyIndex(increment.journeys).with_title(title) for increment in before.recipe.increments)
    if brief and not in_prd and (key_path := _find_in_brief(brief, title, number)):
        brief_journeys.remove_journey(brief, key_path)  # the user has removed or reworded it in the PRD
        update(change, Options(keep_unused=True))
        return
    _, journey = _find_journey(before.recipe, title, number)
    if brief:
        _remove_with_brief(brief, title, number)
        _list_retitled_journeys(brief, before.recipe, journey)
    else:
        _remove_in_place(change, title, number)
    list_leftovers(change, before, [journey])
