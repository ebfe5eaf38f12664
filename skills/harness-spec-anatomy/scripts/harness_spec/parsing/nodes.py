"""Parsed values that remember where they were written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Union

KeyPath = tuple[Union[str, int], ...]

# What JavaScript's trim() strips. Python's strip() lacks U+FEFF and adds U+001C to U+001F.
_JS_SPACE = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


def trim(text: str) -> str:
    return text.strip(_JS_SPACE)


def number(value: float) -> float:
    """JavaScript has one number type, so 3.0 is 3."""
    return int(value) if value.is_integer() and abs(value) < 1e21 else value


def format_key_path(key_path: KeyPath) -> str:
    return ".".join(map(str, key_path))


class Position(NamedTuple):
    path: str
    line: int = 1
    column: int = 1


class Text:
    """A file's characters, less any byte order mark."""

    def __init__(self, path: str, raw: str) -> None:
        self.path = path
        self.bom = "\ufeff" if raw.startswith("\ufeff") else ""
        self.content = raw[len(self.bom) :]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.content))]

    @cached_property
    def newline(self) -> str:
        return "\r\n" if self.content.count("\r\n") * 2 > self.content.count("\n") else "\n"

    def place(self, offset: int) -> Position:
        line = bisect_right(self._line_starts, offset)
        return Position(self.path, line, offset - self._line_starts[line - 1] + 1)


class DocumentError(Exception):
    """Why a file gave no document. `kind` is "missing", "unreadable" or "syntax"."""

    def __init__(self, kind: str, place: Position, message: str, remedy: str) -> None:
        super().__init__(message)
        self.kind, self.place, self.message, self.remedy = kind, place, message, remedy


def over_limit(place: Position, what: str) -> DocumentError:
    return DocumentError("unreadable", place, f"{what}, which is past the limit", "make the file smaller or simpler")


class Node:
    """A scalar, a list of nodes or a mapping of names to nodes.

    Looking up what is not there gives ABSENT, the only false node, so lookups chain on any input.
    """

    __slots__ = ("end", "key", "shared", "start", "style", "text", "value")

    def __init__(self, value: Any, text: Text, start: int = 0, end: int = 0, style: str = "") -> None:
        self.value = value
        self.text = text
        self.start = start
        self.end = end
        self.style = style  # a scalar's quote or block indicator; "flow" or "block"; "alias"
        self.key: Node | None = None
        self.shared = False  # carries an anchor, or is an alias

    def __bool__(self) -> bool:
        return self is not ABSENT

    def __getitem__(self, step: str | int) -> Node:
        found: Node = ABSENT
        if isinstance(self.value, dict):
            found = self.value.get(step, ABSENT)
        elif isinstance(self.value, list) and isinstance(step, int) and 0 <= step < len(self.value):
            found = self.value[step]
        return found

    def follow(self, key_path: KeyPath) -> Node:
        node = self
        for step in key_path:
            node = node[step]
        return node

    def holding(self, value: Any) -> Node:
        """A node at the same place with another value."""
        twin = Node(value, self.text, self.start, self.end, self.style)
        twin.key, twin.shared = self.key, self.shared
        return twin

    @property
    def type(self) -> str:
        return _TYPES[type(self.value)]

    @property
    def place(self) -> Position:
        return self.text.place(self.start)

    @property
    def head(self) -> Node:
        """The key that introduces this value, or the value itself where it has none."""
        return self.key or self

    @property
    def source(self) -> str:
        return self.text.content[self.start : self.end]

    @property
    def string(self) -> str:
        """The text of a string, and "" for anything else."""
        return self.value if isinstance(self.value, str) else ""

    @property
    def items(self) -> list[Node]:
        return self.value if isinstance(self.value, list) else []

    @property
    def entries(self) -> dict[str, Node]:
        return self.value if isinstance(self.value, dict) else {}

    @property
    def strings(self) -> list[Node]:
        return [item for item in self.items if isinstance(item.value, str)]

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.items or list(node.entries.values())))

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {name: child.plain() for name, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value


_TYPES = {
    str: "string",
    bool: "boolean",
    int: "number",
    float: "number",
    list: "list",
    dict: "mapping",
    type(None): "null",
}
ABSENT = Node(None, Text("", ""))


class Comment(NamedTuple):
    start: int
    text: str


class Document:
    """One YAML or JSON file. When `problem` is set, `root` is ABSENT."""

    def __init__(self, text: Text, root: Node = ABSENT, problem: DocumentError | None = None) -> None:
        self.text = text
        self.path = text.path
        self.root = root
        self.problem = problem
        self.is_json = False
        self.overridden: list[Node] = []  # JSON keys that a later duplicate replaces
        self.scalars: list[tuple[int, int]] = []  # spans in which `#` opens no comment

    @cached_property
    def comments(self) -> list[Comment]:
        if self.is_json or self.problem:
            return []
        content, comment = self.text.content, re.compile(r"#[^\r\n]*")
        found: list[Comment] = []
        position = 0
        for start, end in [*self.scalars, (len(content), len(content))]:
            found.extend(Comment(m.start(), m.group().rstrip()) for m in comment.finditer(content, position, start))
            position = end
        return found
