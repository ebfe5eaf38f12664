"""Finding the journeys in a PRD, however it is laid out."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.markdown import Block, Markdown, cells
from ..parsing.nodes import Position
from .prd_headings import is_journeys_heading, mentions_journeys
from .routes import Route, routes_in

_WIDE_NUMBER = "^[\uff10-\uff19]+[\uff0e\u3001\uff1a]?"
_LABEL = (
    r"(?i)^(?:(?:user )?(?:journey|flow|story|scenario)|ジャーニー|J)? ?#?(\d{1,6})"
    r"(?:[.):]| [-\u2013\u2014]|$| (?=\D)) *"
)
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
        """The first page that it names."""
        return next((route for route in self.routes if route.is_page), None)


def words(text: str) -> tuple[str, ...]:
    """Text without case, accents, markup or punctuation, so that a title equals its slug."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
    return tuple(re.findall(r"[^\W_]+", re.sub("['\u2019]", "", text.casefold())))


class _Draft:
    def __init__(self, block: Block, lead: str) -> None:
        self.block, self.lead, self.parts = block, lead, [block.text]
        self.unclear_heading = 0

    def journey(self, path: str, position: int) -> Journey:
        lead = self.lead[:2000].strip()
        lead = re.sub(r"^\[[ xX]\] +", "", lead)
        number, lead = _unlabelled(lead)
        bold = re.match(r"(\*\*|__)((?:\\.|[^\\])+?)\1(.*)", lead, re.S)
        if bold:
            inner, title = _unlabelled(bold[2]) if number is None and not self.block.number else (None, bold[2])
            number, lead = number or inner, title or bold[3].lstrip(" :-\u2013\u2014")
        if not bold or not title:
            lead = re.split(r"[:.](?:\s|$)|[\uff1a\u3002]| [-\u2013\u2014] | ?[(\uff08]`?/", " ".join(lead.split()))[0]
        title = re.sub(r"\\([^\w\s])", r"\1", " ".join(lead.split())).rstrip(".:\u3002\uff1a")
        text = "\n".join(self.parts)
        number = number or self.block.number or position
        return Journey(title, number, Position(path, self.block.line), routes_in(text), text, self.unclear_heading)


def _unlabelled(lead: str) -> tuple[int | None, str]:
    """Take "Journey 2:" or "2." off the front of a title."""
    if not lead.isascii():
        lead = re.sub(_WIDE_NUMBER, lambda m: unicodedata.normalize("NFKC", m[0]) + " ", lead)
    label = re.match(_LABEL, lead.translate(str.maketrans("\uff1a\uff0e\u3001", ":::")))
    if label and not re.fullmatch(r"\d+ +", label[0]):
        return int(label[1]), lead[label.end() :]
    return None, re.sub(r"(?i)^(?:user )?(?:journey|ジャーニー) ?[:\uff1a] *", "", lead)


def sections(blocks: list[Block]) -> Iterator[tuple[Block, list[Block]]]:
    """Each heading, with everything up to the next one of its rank or above."""
    for start, block in enumerate(blocks):
        if block.kind == "heading":
            end = start + 1
            while end < len(blocks) and not (blocks[end].kind == "heading" and blocks[end].level <= block.level):
                end += 1
            yield block, blocks[start + 1 : end]


def _grouped(body: list[Block], leads: dict[int, str], nested_only: bool = False) -> list[_Draft]:
    """One draft for each lead, by index into `body`, holding the blocks that follow it."""
    drafts: list[_Draft] = []
    inside = False
    for index, block in enumerate(body):
        if index in leads:
            drafts.append(_Draft(block, leads[index]))
            inside = True
        elif nested_only and (block.kind == "heading" or block.level < 1 + (block.kind == "item")):
            inside = False
        elif inside and block.kind != "code":
            drafts[-1].parts.append(block.text)
    return drafts


def _title_cell(header: list[str], row: list[str]) -> str:
    named = [i for i, name in enumerate(header) if mentions_journeys(name) or name.casefold() in ("title", "name")]
    choices = [row[i] for i in named if i < len(row)] + row
    return next((cell for cell in choices if not re.fullmatch(r"\W*[A-Z]?\d*\W*|`?/\S*", cell)), row[0])


def _layouts(body: list[Block]) -> Iterator[list[_Draft]]:
    """The ways in which a section can be read as journeys, likeliest first."""
    items = {i: b for i, b in enumerate(body) if b.kind == "item" and b.level == 1}
    items = {i: b for i, b in items.items() if b.number is not None} or items
    bold_items = {i: b for i, b in items.items() if b.text.startswith(("**", "__"))}
    listed = _grouped(body, {i: b.text for i, b in items.items()}, nested_only=True)
    rank = min((b.level for b in body if b.kind == "heading"), default=0)
    headings = {i: b.text for i, b in enumerate(body) if b.kind == "heading" and b.level == rank}
    if any(re.match(_NAMED_JOURNEY, text) for text in headings.values()):  # then "Notes" beside them is not one
        headings = {i: text for i, text in headings.items() if mentions_journeys(text) or _unlabelled(text)[0]}
    if headings and items and (min(items) < min(headings) or _numbered_across(items, bold_items)):
        yield listed  # the headings group the journeys, or follow them
    yield _grouped(body, headings)
    lead = r"\*\*|__|[\d\uff10-\uff19]+[\uff0e\u3001]|(?i:journey) \d"
    paragraphs = {
        i: b.text for i, b in enumerate(body) if b.kind == "paragraph" and not b.level and re.match(lead, b.text)
    }
    if paragraphs and not bold_items and (not items or min(paragraphs) < min(items)):
        yield _grouped(body, paragraphs)
    header: list[str] = []
    rows = []
    for block in body:
        if block.kind == "header":
            header = cells(block)
        elif block.kind == "row":
            rows.append(_Draft(block, _title_cell(header, cells(block))))
    if rows and listed and rows[0].block.line < listed[0].block.line and not bold_items:
        yield rows
    yield listed
    yield rows


def _numbered_across(items: dict[int, Block], bold_items: dict[int, Block]) -> bool:
    numbers = [item.number for item in items.values()]
    return len(bold_items) == len(items) > 1 and numbers == list(range(1, len(numbers) + 1))


def _journeys(path: str, drafts: list[_Draft]) -> list[Journey]:
    return [draft.journey(path, position) for position, draft in enumerate(drafts, 1)]


def find_journeys(prd: Markdown, excluded: set[int]) -> list[Journey]:
    """The journeys under headings that say so. `excluded` holds the lines of what is out of scope."""
    drafts: list[_Draft] = []
    taken_to = 0
    found = [(h, body) for h, body in sections(prd.blocks) if mentions_journeys(h.text) and h.line not in excluded]
    for heading, body in found:
        is_title = heading is prd.blocks[0] and heading.level == 1 and (len(words(heading.text)) > 2 or len(found) > 1)
        if heading.line <= taken_to or is_title:
            continue
        if re.match(_NAMED_JOURNEY, heading.text):
            drafts += _grouped([heading, *body], {0: heading.text})
        else:
            listed: list[_Draft] = next(filter(None, _layouts(body)), [])
            for draft in listed:
                draft.unclear_heading = 0 if is_journeys_heading(heading.text) else heading.line
            drafts += listed
        taken_to = body[-1].line if body else heading.line
    return _journeys(prd.path, drafts)


def candidate_journeys(prd: Markdown, excluded: set[int]) -> Iterator[tuple[list[Journey], bool]]:
    """Every list, table and run of sub-headings: for a heading in words that we do not know.

    With each comes whether it is the document's own outline, of which only some sections can be journeys.
    """
    for heading, body in reversed(list(sections(prd.blocks))):
        if heading.line not in excluded:
            for drafts in filter(None, _layouts(body)):
                yield _journeys(prd.path, drafts), heading.level == 1 and drafts[0].block.kind == "heading"
