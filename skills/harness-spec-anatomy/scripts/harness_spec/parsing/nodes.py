"""Parsed values that remember where they were written."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, NamedTuple, Union

KeyPath = tuple[Union[str, int], ...]
NodeType = Literal["string", "boolean", "number", "list", "mapping", "null"]
# How a value is written: a scalar's quote or block indicator ("" for none), a collection's layout, or as an alias.
NodeStyle = Literal["", "'", '"', "|", ">", "flow", "block", "alias"]
DocumentErrorKind = Literal["missing", "unreadable", "syntax"]

# What JavaScript's trim() strips. Python's strip() lacks U+FEFF and adds U+001C to U+001F.
_JS_SPACE = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))


def js_trim(text: str) -> str:
    """Strip white space from both ends, as JavaScript's `trim()` does."""
    return text.strip(_JS_SPACE)


def js_number(value: float) -> float:
    """Return a whole number as an int. JavaScript has one number type, so it prints 3.0 as 3."""
    return int(value) if value.is_integer() and abs(value) < 1e21 else value


def format_key_path(key_path: KeyPath) -> str:
    return ".".join(map(str, key_path))


class Position(NamedTuple):
    path: str
    line: int = 1
    column: int = 1


class Text:
    """The characters of a file. A byte order mark is kept in `bom`, and is not part of `content`."""

    def __init__(self, path: str, raw: str) -> None:
        self.path = path
        self.bom = "\ufeff" if raw.startswith("\ufeff") else ""
        self.content = raw[len(self.bom) :]

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.content))]

    @cached_property
    def newline(self) -> str:
        """Return the line ending that most lines use."""
        return "\r\n" if self.content.count("\r\n") * 2 > self.content.count("\n") else "\n"

    def place(self, offset: int) -> Position:
        """Return the line and column of an offset into `content`."""
        line = bisect_right(self._line_starts, offset)
        return Position(self.path, line, offset - self._line_starts[line - 1] + 1)


class DocumentError(Exception):
    """A file could not be read or parsed."""

    def __init__(self, kind: DocumentErrorKind, place: Position, message: str, remedy: str) -> None:
        super().__init__(message)
        self.kind, self.place, self.message, self.remedy = kind, place, message, remedy


def limit_error(place: Position, what: str) -> DocumentError:
    """Return the error for input that is over one of our limits."""
    return DocumentError(
        "unreadable", place, f"{what}, which is over the limit of harness-spec", "make the file smaller or simpler"
    )


class Node:
    """A scalar, a list of nodes or a mapping of names to nodes.

    Looking up a missing key gives ABSENT, the only false node. So `node["a"]["b"]` is safe on any input.
    """

    __slots__ = ("end", "key", "shared", "start", "style", "text", "value")

    def __init__(self, value: Any, text: Text, start: int = 0, end: int = 0, style: NodeStyle = "") -> None:
        self.value = value
        self.text = text
        self.start = start
        self.end = end
        self.style = style
        self.key: Node | None = None
        self.shared = False  # carries an anchor, or is an alias

    # A node is not iterable: use `items` or `entries`. Python would otherwise iterate by calling `__getitem__` with
    # 0, 1, 2 and so on, which never ends, because a missing index gives ABSENT.
    __iter__ = None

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
        """Return the node at `key_path` below this one, or ABSENT."""
        node = self
        for step in key_path:
            node = node[step]
        return node

    def with_value(self, value: Any) -> Node:
        """Return a node at the same position with another value."""
        copy = Node(value, self.text, self.start, self.end, self.style)
        copy.key, copy.shared = self.key, self.shared
        return copy

    @property
    def type(self) -> NodeType:
        return _TYPES[type(self.value)]

    @property
    def place(self) -> Position:
        return self.text.place(self.start)

    @property
    def key_or_self(self) -> Node:
        """Return the key of this value, or the value itself if it has no key."""
        return self.key or self

    @property
    def source(self) -> str:
        """Return the value as it is written in the file."""
        return self.text.content[self.start : self.end]

    @property
    def string(self) -> str:
        """Return the text of a string, or "" for any other type."""
        return self.value if isinstance(self.value, str) else ""

    @property
    def items(self) -> list[Node]:
        """Return the items of a list, or nothing for any other type."""
        return self.value if isinstance(self.value, list) else []

    @property
    def entries(self) -> dict[str, Node]:
        """Return the entries of a mapping, or nothing for any other type."""
        return self.value if isinstance(self.value, dict) else {}

    @property
    def strings(self) -> list[Node]:
        """Return the items of a list that are strings."""
        return [item for item in self.items if isinstance(item.value, str)]

    def walk(self) -> Iterator[Node]:
        """Yield this node and every node below it, in the order of the file."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.items or list(node.entries.values())))

    def plain(self) -> Any:
        """Return the value as ordinary Python data, without nodes."""
        if isinstance(self.value, dict):
            return {name: child.plain() for name, child in self.value.items()}
        if isinstance(self.value, list):
            return [child.plain() for child in self.value]
        return self.value


_TYPES: dict[type, NodeType] = {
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
        """Return the comments of a YAML file. They are searched for in the gaps between its scalars."""
        if self.is_json or self.problem:
            return []
        content, pattern = self.text.content, re.compile(r"#[^\r\n]*")
        comments: list[Comment] = []
        gap_start = 0
        for start, end in [*self.scalars, (len(content), len(content))]:
            for match in pattern.finditer(content, gap_start, start):
                comments.append(Comment(match.start(), match.group().rstrip()))
            gap_start = end
        return comments
