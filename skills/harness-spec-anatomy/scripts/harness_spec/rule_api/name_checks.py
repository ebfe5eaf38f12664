"""What a name or a path looks like."""

from __future__ import annotations

import re

from ..parsing.escaping import redact


def is_variable_name(text: str) -> bool:
    looks_random = len(text) > 30 and "_" not in text
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text)) and redact(text) == text and not looks_random


def is_glob(path: str) -> bool:
    """Brackets are not counted: they are ordinary in Next.js."""
    return bool(re.search(r"[*?]|\{[^/]*,[^/]*\}|^~/|^\$\{?[A-Z_]+\}?/", path[:1000]))
