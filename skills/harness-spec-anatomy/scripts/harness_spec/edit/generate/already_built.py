"""Write the "Already built" section. It repeats the earlier PRDs, because the generator sees only one PRD."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ...parsing.markdown import Block
from ...recipe.journeys import sections
from ...recipe.known_ids import ENTITY_ID, KNOWN_DATA
from ...recipe.prd import Prd
from .markdown_text import one_line
from .prd_format import ALREADY_BUILT, APP_SENTENCE, CONTEXT, DELIVERABLES, GOAL, ROUTE_PREFIX

_REPEATED_SECTIONS = (GOAL, CONTEXT, KNOWN_DATA, DELIVERABLES)
_NOT_REPEATED_PREFIXES = (APP_SENTENCE, f"{ROUTE_PREFIX}`")
_MAX_LINES = 300


def blocks_under(prd: Prd, *headings: str) -> list[Block]:
    """Return the blocks of the sections with these headings."""
    wanted = [heading.casefold() for heading in headings]
    return [block for head, body in sections(prd.markdown.blocks) if head.text.casefold() in wanted for block in body]


def _facts(prd: Prd) -> Iterator[str]:
    """Yield the texts of a PRD that later PRDs repeat."""
    journeys = {journey.place.line: journey.text for journey in prd.journeys}
    repeated, left_out = set(blocks_under(prd, *_REPEATED_SECTIONS)), set(blocks_under(prd, ALREADY_BUILT))
    for block in prd.markdown.blocks:
        if block in left_out or block.line in prd.out_of_scope_lines or block.text.startswith(_NOT_REPEATED_PREFIXES):
            continue
        if block.line in journeys:
            yield journeys[block.line]
        elif block.kind in ("paragraph", "item", "row") and (block in repeated or re.search(ENTITY_ID, block.text)):
            yield block.text


def section_lines(earlier: list[Prd]) -> list[str]:
    """Return one list, with an item for each PRD.

    If it gets too long, keep the first PRDs, since the others build on them.
    """
    found: list[str] = []
    for prd in earlier:
        if len(found) < _MAX_LINES:
            facts = dict.fromkeys(map(one_line, _facts(prd)))
            found += [f"- From `{prd.path}`:", *(f"  - {fact}" for fact in list(facts)[:_MAX_LINES])]
    return found


def without_edited_lines(old: list[str], new: list[str], present: set[str]) -> tuple[list[str], list[str]]:
    """Return `old` and `new` without each changed line that the user has reworded or removed in the later PRD.

    Otherwise its new form would be added beside the user's own.
    """
    skipped: set[tuple[int, int]] = set()
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "replace" and end - start == new_end - new_start:
            pairs = zip(range(start, end), range(new_start, new_end))
            skipped.update(pair for pair in pairs if old[pair[0]] not in present)
    old_skipped, new_skipped = {pair[0] for pair in skipped}, {pair[1] for pair in skipped}
    return (
        [line for index, line in enumerate(old) if index not in old_skipped],
        [line for index, line in enumerate(new) if index not in new_skipped],
    )
