"""The claims of a 3.x spec: the bullets that a judge with a browser is to check."""

from __future__ import annotations

import re

from ..parsing.markdown import Block
from .journeys import sections
from .prd import Prd

NOTES, STATES, OUT_OF_SCOPE = "Notes for the builder", "States", "Out of scope"
_NO_CLAIMS = rf"(?i)^(?:{NOTES}|{STATES}|context|background|notes?|known data|deliverables|checks|hedera services)\b"


def claims_of(spec: Prd) -> list[Block]:
    aside = {b.line for head, body in sections(spec.markdown.blocks) if re.search(_NO_CLAIMS, head.text) for b in body}
    return [b for b in spec.markdown.blocks if b.kind == "item" and b.line not in aside and b.line not in spec.excluded]
