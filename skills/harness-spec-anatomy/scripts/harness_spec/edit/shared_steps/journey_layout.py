"""Find, add and remove a journey's lines in a PRD. Journeys can be a list, sub-headings, paragraphs or a table."""

from __future__ import annotations

import re

from ...parsing.markdown import Block, table_cells
from ...recipe.journeys import Journey
from ...recipe.prd import Prd
from ..generate.brief import STATES
from ..generate.markdown_text import bold, prose
from ..generate.prd_text import journey_item, journey_summary, state_lines
from ..generate.recipe_files import Data
from ..write.prd_lines import PrdEditor

_LIST_MARKER = r"( {0,3})(?:(\d{1,9})([.)])|([-+*]))( +)"
_HORIZONTAL_RULE = r" {0,3}([-*_])(?: *\1){2,} *"


def is_nested_in(block: Block, item: Block) -> bool:
    """Return whether `block`, which comes after the list item, is deep enough to be part of it."""
    return block.level > item.level if block.kind == "item" else block.level >= item.level


def journey_blocks(prd: Prd, journeys: list[Journey], journey: Journey) -> list[Block]:
    """Return the journey's first block and the blocks that belong under it."""
    starts = {other.place.line for other in journeys}
    lead, *rest = [block for block in prd.markdown.blocks if block.line >= journey.place.line]
    found = [lead]
    for block in rest:
        if block.kind == "heading":
            inside = lead.kind == "heading" and block.level > lead.level
        elif lead.kind == "item":
            inside = is_nested_in(block, lead)
        else:
            inside = lead.kind != "row"
        if not inside or block.line in starts:
            break
        found.append(block)
    return found


def _certain_blocks(editor: PrdEditor, journeys: list[Journey], blocks: list[Block]) -> list[Block]:
    """Return the first of a journey's `blocks`: those that the layout ties to this journey and to no other.

    A list item holds its own text, and so does a heading up to the next journey. Nothing marks where a paragraph's
    journey ends, or where the text for all journeys starts after the last heading.
    """
    lead, lines = blocks[0], editor.lines
    following = next((block.line for block in editor.prd.markdown.blocks if block.line > blocks[-1].line), None)
    is_last = following not in {journey.place.line for journey in journeys}
    if lead.kind in ("item", "row") or (lead.kind == "heading" and not is_last):
        return blocks
    certain = [lead]
    for block in blocks[1:]:
        previous = certain[-1]
        after_rule = any(re.fullmatch(_HORIZONTAL_RULE, line) for line in lines[previous.last_line : block.line - 1])
        if after_rule or not _continues(previous, block, closed=not is_last or lead.kind == "heading"):
            break
        certain.append(block)
    if lead.kind == "heading":  # the closing text can only come after its last sub-heading
        inner = [index for index, block in enumerate(blocks) if block.kind == "heading"][-1]
        return blocks[: max(len(certain), inner + 2)]
    return certain


def _continues(previous: Block, block: Block, closed: bool) -> bool:
    """Return whether `block` goes on from `previous`. If the journey is `closed`, any list after its text does."""
    if previous.kind == "heading" or previous.text.endswith((":", "\uff1a")) or block.line == previous.last_line + 1:
        return True
    if block.kind == "paragraph" and not block.level:
        return False
    return closed or previous.level > 0 or block.text.startswith(tuple(f"{words}: " for words in STATES.values()))


def _certain_end(editor: PrdEditor, journeys: list[Journey], blocks: list[Block]) -> int:
    """Return the last line that is certainly this journey's. In a paragraph, a line in bold may start another."""
    lead, lines = blocks[0], editor.lines
    if lead.kind == "paragraph":
        for number in range(lead.line + 1, lead.last_line + 1):
            if lines[number - 1].startswith(("**", "__")):
                return number - 1
    return _last_line(editor, _certain_blocks(editor, journeys, blocks))


def _doubtful_line(editor: PrdEditor, journeys: list[Journey], blocks: list[Block]) -> int | None:
    """Return the line where text starts that may be this journey's, or may be for all journeys."""
    lines, numbers = editor.lines, range(_certain_end(editor, journeys, blocks) + 1, _last_line(editor, blocks) + 1)
    return next((n for n in numbers if lines[n - 1].strip() and not re.fullmatch(_HORIZONTAL_RULE, lines[n - 1])), None)


def _table_row(last_row: Block, last: Journey, journey: Data) -> str:
    """Return a table row for `journey`. Each column gets the same kind of content as in the last row."""
    above = table_cells(last_row)
    row = ["" for _ in above]
    title = next((i for i, cell in enumerate(above) if last.title in cell), 0)
    free_columns = [i for i in range(len(above)) if i != title]
    for column in list(free_columns):
        if number := re.fullmatch(r"(\D{0,2})(\d{1,6})", above[column]):
            row[column] = f"{number[1]}{int(number[2]) + 1}"
        elif re.fullmatch(r"`?/\S*", above[column]):
            row[column] = f"`{journey['route']}`"
        free_columns = [i for i in free_columns if not row[i]]
    row[title] = (
        bold(journey["title"]) if above[title].startswith("**") or not free_columns else prose(journey["title"])
    )
    description = " ".join([journey_summary(journey), *(line[2:] for line in state_lines(journey))])
    row[max(free_columns, key=lambda i: len(above[i]), default=title)] += f" {description}"
    return "| " + " | ".join(cell.strip().replace("|", "\\|") for cell in row) + " |"


def _next_label(text: str) -> str:
    """Return the label after the one that starts `text`: "Journey 3: " after "Journey 2: ".

    Return "" if it has none.
    """
    label = re.match(r"(\D{0,15}?)(\d{1,6})([.):\uff1a\uff0e\u3001] *| [-\u2013\u2014] )", text)
    return f"{label[1]}{int(label[2]) + 1}{label[3]}" if label else ""


def append_journey(editor: PrdEditor, journeys: list[Journey], journey: Data) -> None:
    """Add a journey after the last one, in the same layout."""
    if not journeys:
        editor.extend_section("Journeys", journey_item("1. ", journey))
        return
    last = journeys[-1]
    blocks = journey_blocks(editor.prd, journeys, last)
    lead, title = blocks[0], prose(journey["title"])
    body = [journey_summary(journey)]
    if states := state_lines(journey):
        body += ["", *states]
    if lead.kind == "row":
        lines = [_table_row(lead, last, journey)]
    elif lead.kind == "heading":
        named = re.match(r"(?i)(?:user )?(?:journey|ジャーニー) ?[:\uff1a] *", lead.text)
        lines = ["", f"{'#' * lead.level} {_next_label(lead.text) or (named[0] if named else '')}{title}", "", *body]
    elif lead.kind == "item" and (marker := re.match(_LIST_MARKER, editor.lines[lead.line - 1])):
        bullet = marker[4] or f"{(lead.number or 0) + 1}{marker[3]}"
        has_blank_lines = len(journeys) > 1 and not editor.lines[lead.line - 2].strip()
        lines = journey_item(f"{marker[1]}{bullet}{marker[5]}", journey)
        if has_blank_lines:
            lines.insert(0, "")
    else:
        lines = ["", f"{bold(journey['title'])} {body[0]}", *body[1:]]
    if doubtful := _doubtful_line(editor, journeys, blocks):
        editor.leave(doubtful, "if this text is for all journeys, move it below the new one")
    editor.insert(_last_line(editor, blocks), lines)


def _last_line(editor: PrdEditor, blocks: list[Block]) -> int:
    """Return the last line of `blocks` that is not blank. An indented code block includes blank lines at its end."""
    lines, last = editor.lines, blocks[-1].last_line
    while not lines[last - 1].strip():
        last -= 1
    return last


def _renumber(editor: PrdEditor, journeys: list[Journey], first_number: int) -> None:
    """Lower the list number of each journey by one, for as long as the numbers count up without a gap."""
    lines = editor.lines
    for number, journey in enumerate(journeys, first_number):
        line = lines[journey.place.line - 1]
        marker = re.match(_LIST_MARKER, line)
        if not marker or marker[2] != str(number + 1):
            break
        editor.replace(journey.place.line, journey.place.line, [line.replace(marker[2], str(number), 1)])


def cut_journey(editor: PrdEditor, journeys: list[Journey], journey: Journey) -> int | None:
    """Remove the lines that are certainly the journey's. The items after it in a numbered list move up by one.

    Return the line at which text now starts that may have been the journey's too.
    """
    blocks = journey_blocks(editor.prd, journeys, journey)
    lines = editor.lines
    if blocks[0].number is not None:
        _renumber(editor, journeys[journeys.index(journey) + 1 :], blocks[0].number)
    doubtful = _doubtful_line(editor, journeys, blocks)
    editor.remove(blocks[0].line, _certain_end(editor, journeys, blocks))
    if len(journeys) == 1:
        above = [block for block in editor.prd.markdown.blocks if block.line < blocks[0].line][-1:]
        for heading in (block for block in above if block.kind == "heading" and block.level > 1):
            editor.remove_if_empty(heading.text)
    return doubtful - (len(lines) - len(editor.lines)) if doubtful else None
