"""Keep the operator's variables out of the copy's `.env` files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from ..parsing.env_files import ENV_TEMPLATE_SUFFIXES
from ..parsing.nodes import Node

_ASSIGNMENT = re.compile(
    r"""
    ^ (?P<start> (?:\xef\xbb\xbf)? [ \t\#]* (?:export[ \t]+)? (?P<name>\w+) [ \t]* [=:] [ \t]* )
    (?P<value> "[^"]*" | '[^']*' | `[^`]*` | [^\s\#]* )
    """,
    re.MULTILINE | re.VERBOSE,
)
_MIN_KEY_LENGTH = 16  # longer than an account id, which is public and may be used under other names


def _read(path: str) -> str:
    """Reads a file as Latin-1, so that writing it back keeps every byte."""
    with open(path, encoding="latin-1", newline="") as file:
        return file.read()


class OperatorKey:
    """Knows the operator's variables by name, and the key by its value, which may also stand under another name."""

    def __init__(self, spec: Node) -> None:
        self._named = {node.string.strip() for node in spec["chainValidation"]["operator"].entries.values()}
        self._keys: set[str] = set()
        self._learn(os.environ.items())

    def _has_name(self, name: str) -> bool:
        return name in self._named or name.startswith("HEDERA_OPERATOR_")

    def _learn(self, variables: Iterable[tuple[str, str]]) -> None:
        values = (value.strip("\"'` ").removeprefix("0x") for name, value in variables if self._has_name(name))
        self._keys.update(value for value in values if len(value) >= _MIN_KEY_LENGTH)

    def owns(self, name: str, value: str) -> bool:
        """Return whether a variable is one of the operator's, or holds the operator's key."""
        return self._has_name(name) or any(key in value for key in self._keys)

    def learn_from(self, path: str) -> None:
        """Remembers the key that an `.env` file holds. A template holds only a placeholder."""
        if not path.endswith(ENV_TEMPLATE_SUFFIXES):
            self._learn((found["name"], found["value"]) for found in _ASSIGNMENT.finditer(_read(path)))

    def without_key(self, path: str) -> bytes | None:
        """Returns the `.env` file with the operator's values left empty, or None if it has none."""
        text = cleaned = _read(path)
        if not path.endswith(ENV_TEMPLATE_SUFFIXES):
            cleaned = _ASSIGNMENT.sub(lambda found: found["start"] if self._has_name(found["name"]) else found[0], text)
        for key in self._keys:
            cleaned = cleaned.replace(f"0x{key}", "").replace(key, "")
        return None if cleaned == text else cleaned.encode("latin-1")
