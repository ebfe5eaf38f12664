"""Positions in a document's text: lines, columns, dashes and comments."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from ....parsing.nodes import Comment, Document, Node
from .render_values import Indents


class Splice(NamedTuple):
    """A replacement of the text from `start` to `end`."""

    start: int
    end: int
    text: str = ""


class Layout:
    """Answers questions about the lines and indentation of one document. Offsets count characters."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.content = document.text.content
        self.newline = document.text.newline

    @cached_property
    def without_comments(self) -> str:
        """Return the text with spaces in place of its comments, for searching commas and dashes."""
        blanks = [Splice(start, start + len(text), " " * len(text)) for start, text in self.document.comments]
        return spliced(self.content, blanks)

    @cached_property
    def indents(self) -> Indents:
        """Return the indentation that the file uses."""
        found: dict[str, int] = {}
        for node in self.document.root.walk():
            if node.style == "block" and node.key and not node.shared:
                found.setdefault(node.type, self.column(node.start) - self.column(node.key.start))
        mapping = min(max(found.get("mapping", 2), 2), 8)
        return Indents(mapping, min(max(found.get("list", mapping), 0), 8))

    @cached_property
    def like_json(self) -> bool:
        """Return whether this is JSON, or a YAML file that is written as JSON."""
        root = self.document.root
        quoted = root.style == "flow" and all(child.key_or_self.style == '"' for child in root.entries.values())
        return self.document.is_json or quoted

    def line_start(self, offset: int) -> int:
        return self.content.rfind("\n", 0, offset) + 1

    def line_end(self, offset: int) -> int:
        """Return the offset of this line's line break."""
        end = self.content.find("\n", offset)
        return len(self.content) if end < 0 else end - (self.content[end - 1 : end] == "\r")

    def next_line(self, offset: int) -> int:
        return self.content.find("\n", offset) + 1 or len(self.content)

    def column(self, offset: int) -> int:
        return offset - self.line_start(offset)

    def margin(self, offset: int) -> str:
        """Return the white space at the start of this line."""
        before = self.content[self.line_start(offset) : offset]
        return before[: len(before) - len(before.lstrip(" \t"))]

    def opens_line(self, offset: int) -> bool:
        """Return whether only white space comes before `offset` on its line."""
        return len(self.margin(offset)) == self.column(offset)

    def entry_start(self, parent: Node, child: Node) -> int:
        """Return the offset of the key, or of the dash of a block list's item."""
        if child.key or parent.style != "block":
            return child.key_or_self.start
        return self.without_comments.rfind("-", 0, child.start)

    def value_start(self, node: Node) -> int:
        """Return the offset of the value after its anchor, if it has one. An edit keeps the anchor."""
        anchor = re.match(r"&\S+[ \t]+", node.source)
        return node.start + (anchor.end() if anchor else 0)

    def comments(self, start: int, end: int) -> list[Comment]:
        return [comment for comment in self.document.comments if start <= comment.start < end]

    def lines(self, lines: list[str], indent: str) -> str:
        return "".join(f"{indent}{line}{self.newline}" for line in lines)

    def above(self, offset: int, comments: list[Comment]) -> Splice:
        """Return a splice that puts these comments above the line at `offset`."""
        start = self.line_start(offset)
        return Splice(start, start, self.lines([comment.text for comment in comments], self.margin(offset)))


def spliced(content: str, splices: list[Splice]) -> str:
    """Return `content` with the splices applied. Raise ValueError if two of them overlap."""
    pieces, position = [], 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        if start < position:
            raise ValueError("the splices overlap")
        pieces += [content[position:start], text]
        position = end
    return "".join([*pieces, content[position:]])
