"""Finds the claims of a 3.x spec: the list items that a judge checks in a browser."""

from __future__ import annotations

import re

from ..parsing.markdown import Block
from .journeys import sections
from .prd import Prd

NOTES, STATES, OUT_OF_SCOPE = "Notes for the builder", "States", "Out of scope"
_HEADING_WITHOUT_CLAIMS = (
    rf"(?i)^(?:{NOTES}|{STATES}|context|background|notes?|known data|deliverables|checks|hedera services)\b"
)


def claims_of(spec: Prd) -> list[Block]:
    """Return the list items of a spec, except those under headings such as "Notes" or "Out of scope"."""
    skipped_lines = set(spec.out_of_scope_lines)
    for heading, body in sections(spec.markdown.blocks):
        if re.search(_HEADING_WITHOUT_CLAIMS, heading.text):
            skipped_lines.update(block.line for block in body)
    return [block for block in spec.markdown.blocks if block.kind == "item" and block.line not in skipped_lines]
