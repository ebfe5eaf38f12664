"""Tells what kind of name or path a text is."""

from __future__ import annotations

import re

from ..parsing.escaping import redact

_GLOB = re.compile(
    r"""
    [*?]                    # a wildcard
    | \{[^/]*,[^/]*\}       # {a,b}
    | ^~/                   # the home folder
    | ^\$\{?[A-Z_]+\}?/     # a variable
    """,
    re.VERBOSE,
)
_MAX_PATH_LENGTH = 1000


def is_variable_name(text: str) -> bool:
    """Tell whether the text is the name of an environment variable, and does not look like a secret."""
    looks_random = len(text) > 30 and "_" not in text
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", text)) and redact(text) == text and not looks_random


def is_glob(path: str) -> bool:
    """Tell whether only a shell would expand this path. Square brackets do not count: Next.js paths have them."""
    return bool(_GLOB.search(path[:_MAX_PATH_LENGTH]))
