"""Finds the journeys in a PRD. They may be list items, sub-headings, paragraphs or table rows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.markdown import Block, Markdown, table_cells
from ..parsing.nodes import Position
from .prd_headings import is_journeys_heading, mentions_journeys
from .routes import Route, routes_in

_WIDE_NUMBER = "^[\uff10-\uff19]+[\uff0e\u3001\uff1a]?"
_NUMBER_LABEL = r"""(?ix)
    ^ (?: (?:user[ ])? (?:journey|flow|story|scenario) | ジャーニー | J )?
    [ ]? \#? (\d{1,6})
    (?: [.):] | [ ][-\u2013\u2014] | $ | [ ](?=\D) ) [ ]*
"""
_BOLD_START = r"(?s)(\*\*|__)((?:\\.|[^\\])+?)\1(.*)"
_TITLE_END = r"""(?x)
      [:.](?:\s|$) | [\uff1a\u3002]     # a colon or a full stop
    | [ ][-\u2013\u2014][ ]             # a dash
    | [ ]?[(\uff08]`?/                  # a route in brackets
"""
_JOURNEY_PARAGRAPH_START = r"\*\*|__|[\d\uff10-\uff19]+[\uff0e\u3001]|(?i:journey) \d"
_NAMED_JOURNEY = r"(?i)(?:user )?(?:journey|ジャーニー) ?(?:#?\d|[:\uff1a] ?\S)"


class Journey(NamedTuple):
    title: str
    number: int
    place: Position
    routes: list[Route]
    text: str
    unclear_heading: int = 0  # the line of its heading, if that only mentions journeys

    @property
    def page(self) -> Route | None:
        """Return the first page that the journey names."""
        return next((route for route in self.routes if route.is_page), None)


def normalized_words(text: str) -> tuple[str, ...]:
    """Return the words of a text without case, accents, markup or punctuation, so that a title equals its slug."""
    text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
    return tuple(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", text.casefold())))


class _Draft:
    """The text of one possible journey. `lead` is the text that starts with its title."""

    def __init__(self, block: Block, lead: str) -> None:
        self.block, self.lead, self.parts = block, lead, [block.text]
        self.unclear_heading = 0

    def journey(self, path: str, default_number: int) -> Journey:
        number, title = self._number_and_title()
        title = re.sub(r"\\([^\w\s])", r"\1", " ".join(title.split())).rstrip(".:\u3002\uff1a")
        text = "\n".join(self.parts)
        number = number or self.block.number or default_number
        return Journey(title, number, Position(path, self.block.line), routes_in(text), text, self.unclear_heading)

    def _number_and_title(self) -> tuple[int | None, str]:
        """Return the number in the lead, and the title: its bold start, or else its first phrase."""
        without_checkbox = re.sub(r"^\[[ xX]\] +", "", self.lead[:2000].strip())
        number, lead = _split_number(without_checkbox)
        if bold := re.match(_BOLD_START, lead):
            title = bold[2]
            if number is None and not self.block.number:
                number, title = _split_number(title)
            if title:
                return number, title
            lead = bold[3].lstrip(" :-\u2013\u2014")
        return number, re.split(_TITLE_END, " ".join(lead.split()))[0]


def _split_number(lead: str) -> tuple[int | None, str]:
    """Split "Journey 2:" or "2." from the start of a title. Return the number, if any, and the rest."""
    lead = re.sub(_WIDE_NUMBER, lambda match: unicodedata.normalize("NFKC", match[0]) + " ", lead)
    label = re.match(_NUMBER_LABEL, lead.translate(str.maketrans("\uff1a\uff0e\u3001", ":::")))
    if label and not re.fullmatch(r"\d+ +", label[0]):
        return int(label[1]), lead[label.end() :]
    return None, re.sub(r"(?i)^(?:user )?(?:journey|ジャーニー) ?[:\uff1a] *", "", lead)


def sections(blocks: list[Block]) -> Iterator[tuple[Block, list[Block]]]:
    """Yield each heading with its blocks, up to the next heading of the same or a higher rank."""
    for start, block in enumerate(blocks):
        if block.kind == "heading":
            end = start + 1
            while end < len(blocks) and not (blocks[end].kind == "heading" and blocks[end].level <= block.level):
                end += 1
            yield block, blocks[start + 1 : end]


def _is_inside_item(block: Block) -> bool:
    """Return whether a block is nested in an item of a top-level list."""
    if block.kind == "heading":
        return False
    return block.level >= (2 if block.kind == "item" else 1)


def _drafts(body: list[Block], leads: dict[int, str], *, nested_only: bool = False) -> list[_Draft]:
    """Return a draft for each lead, with the blocks that follow it. `leads` maps an index in `body` to its text.

    With `nested_only`, a draft ends at the first block that is not inside its list item.
    """
    drafts: list[_Draft] = []
    inside = False
    for index, block in enumerate(body):
        if index in leads:
            drafts.append(_Draft(block, leads[index]))
            inside = True
        elif nested_only and not _is_inside_item(block):
            inside = False
        elif inside and block.kind != "code":
            drafts[-1].parts.append(block.text)
    return drafts


def _title_cell(header: list[str], row: list[str]) -> str:
    """Return the cell of a table row that holds the journey's title. A number or a route is not a title."""
    title_columns = [
        column for column, name in enumerate(header) if mentions_journeys(name) or name.casefold() in ("title", "name")
    ]
    choices = [row[column] for column in title_columns if column < len(row)] + row
    return next((cell for cell in choices if not re.fullmatch(r"\W*[A-Z]?\d*\W*|`?/\S*", cell)), row[0])


def _top_level_items(body: list[Block]) -> dict[int, Block]:
    """Return the top-level list items by their index in `body`. If some are numbered, return only those."""
    items = {index: block for index, block in enumerate(body) if block.kind == "item" and block.level == 1}
    numbered = {index: block for index, block in items.items() if block.number is not None}
    return numbered or items


def _heading_leads(body: list[Block]) -> dict[int, str]:
    """Return the sub-headings of the highest rank, by their index in `body`."""
    headings = {index: block for index, block in enumerate(body) if block.kind == "heading"}
    rank = min((block.level for block in headings.values()), default=0)
    leads = {index: block.text for index, block in headings.items() if block.level == rank}
    if any(re.match(_NAMED_JOURNEY, text) for text in leads.values()):  # "Notes" beside "Journey 1" is no journey
        return {index: text for index, text in leads.items() if mentions_journeys(text) or _split_number(text)[0]}
    return leads


def _paragraph_leads(body: list[Block]) -> dict[int, str]:
    """Return the paragraphs that start with bold text or a number, by their index in `body`."""
    return {
        index: block.text
        for index, block in enumerate(body)
        if block.kind == "paragraph" and not block.level and re.match(_JOURNEY_PARAGRAPH_START, block.text)
    }


def _table_drafts(body: list[Block]) -> list[_Draft]:
    header: list[str] = []
    drafts = []
    for block in body:
        if block.kind == "header":
            header = table_cells(block)
        elif block.kind == "row":
            drafts.append(_Draft(block, _title_cell(header, table_cells(block))))
    return drafts


def _layouts(body: list[Block]) -> Iterator[list[_Draft]]:
    """Yield each way in which a section can be read as journeys, the most likely first."""
    items = _top_level_items(body)
    has_bold_items = any(map(_starts_bold, items.values()))
    from_list = _drafts(body, {index: block.text for index, block in items.items()}, nested_only=True)
    headings = _heading_leads(body)
    if headings and items and (min(items) < min(headings) or _is_one_bold_sequence(list(items.values()))):
        yield from_list  # the headings group the journeys, or follow them
    yield _drafts(body, headings)
    paragraphs = _paragraph_leads(body)
    if paragraphs and not has_bold_items and (not items or min(paragraphs) < min(items)):
        yield _drafts(body, paragraphs)
    from_table = _table_drafts(body)
    if from_table and from_list and from_table[0].block.line < from_list[0].block.line and not has_bold_items:
        yield from_table
    yield from_list
    yield from_table


def _starts_bold(block: Block) -> bool:
    return block.text.startswith(("**", "__"))


def _is_one_bold_sequence(items: list[Block]) -> bool:
    """Return whether the items all have bold titles, and are numbered 1, 2, 3 without starting again."""
    numbers = [item.number for item in items]
    return len(items) > 1 and all(map(_starts_bold, items)) and numbers == list(range(1, len(items) + 1))


def _finished_journeys(path: str, drafts: list[_Draft]) -> list[Journey]:
    return [draft.journey(path, position) for position, draft in enumerate(drafts, 1)]


def find_journeys(prd: Markdown, excluded: set[int]) -> list[Journey]:
    """Return the journeys under the headings that mention journeys. `excluded` holds the out-of-scope lines."""
    drafts: list[_Draft] = []
    last_used_line = 0
    found = [
        (heading, body)
        for heading, body in sections(prd.blocks)
        if mentions_journeys(heading.text) and heading.line not in excluded
    ]
    for heading, body in found:
        is_title = (
            heading is prd.blocks[0]
            and heading.level == 1
            and (len(normalized_words(heading.text)) > 2 or len(found) > 1)
        )
        if heading.line <= last_used_line or is_title:
            continue
        if re.match(_NAMED_JOURNEY, heading.text):
            drafts += _drafts([heading, *body], {0: heading.text})
        else:
            listed: list[_Draft] = next(filter(None, _layouts(body)), [])
            for draft in listed:
                draft.unclear_heading = 0 if is_journeys_heading(heading.text) else heading.line
            drafts += listed
        last_used_line = body[-1].line if body else heading.line
    return _finished_journeys(prd.path, drafts)


def candidate_journeys(prd: Markdown, excluded: set[int]) -> Iterator[tuple[list[Journey], bool]]:
    """Yield every list, table and series of sub-headings that could be the journeys.

    Use this if the PRD's heading is in words that we do not know. Each group comes with a flag that is true for the
    document's own main sections, because only some of those can be journeys.
    """
    for heading, body in reversed(list(sections(prd.blocks))):
        if heading.line not in excluded:
            for drafts in filter(None, _layouts(body)):
                yield _finished_journeys(prd.path, drafts), heading.level == 1 and drafts[0].block.kind == "heading"
