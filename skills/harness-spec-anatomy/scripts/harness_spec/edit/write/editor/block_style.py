"""Edit YAML's block style. Each edit yields several candidate lists of splices, the neatest first."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from ....parsing.nodes import Comment, Node
from .render_values import block_lines, inline_text
from .text_layout import Layout, Splice

Candidates = Iterator[list[Splice]]
_BLANK = re.compile(r"[ \t]*\r?\n")


def _children(parent: Node) -> list[Node]:
    return parent.items or list(parent.entries.values())


def _end_with_comments(layout: Layout, offset: int, column: int) -> int:
    """Return where an entry ends. Comments after it that are indented further are part of it."""
    deeper = re.compile(rf"(?:(?:\r?\n[ \t]*)*\r?\n {{{column + 1},}}#[^\r\n]*)*")
    found = deeper.match(layout.content, layout.line_end(offset))
    return found.end() if found else offset


def _start_with_comments(layout: Layout, offset: int) -> int:
    """Return where an entry starts.

    Comments directly above it are part of it, apart from a `yaml-language-server` line.
    """
    start = layout.line_start(offset)
    while start and re.match(r" *#(?! *yaml-language-server)", layout.content[layout.line_start(start - 1) : start]):
        start = layout.line_start(start - 1)
    return start


def add(layout: Layout, parent: Node, step: str | int, value: Any, quote: str, before: int | None) -> Candidates:
    """Add an entry at the end, or before the entry with index `before`."""
    starts = [layout.entry_start(parent, child) for child in _children(parent)]
    column = layout.column(starts[0])
    lines = block_lines([value] if isinstance(step, int) else {step: value}, layout.indents, quote)
    text = layout.lines(lines, " " * column)
    if before is None:
        end = _end_with_comments(layout, parent.end, column)
        rest = layout.content[layout.next_line(end) :]
        spaced = parent is layout.document.root and len(lines) > 1 and (not rest or _BLANK.match(rest))
        spaced = spaced and re.search(r"\n\r?\n\S", layout.content)
        yield [Splice(end, end, layout.newline * (2 if spaced else 1) + text.removesuffix(layout.newline))]
    # A block scalar that ends the mapping would take in the line break, so the new key goes before it.
    start = starts[-1 if before is None else before]
    for place in (_start_with_comments(layout, start), layout.line_start(start)):
        yield [Splice(place, place, text)]


def remove(layout: Layout, parent: Node, node: Node, dropped: list[Comment]) -> Candidates:
    """Remove an entry. Its comments stay, apart from those in `dropped`."""
    start, children = layout.entry_start(parent, node), _children(parent)
    if len(children) == 1:
        yield from replace(layout, parent, type(parent.value)(), "", dropped)
    elif layout.opens_line(start):
        begin, end = layout.line_start(start), layout.next_line(node.end)
        kept = [comment.text for comment in layout.comments(begin, end) if comment not in dropped]
        text = layout.lines(kept, layout.margin(start))
        above = layout.line_start(begin - 1) if begin else begin
        blank_follows = end == len(layout.content) or _BLANK.match(layout.content, end)
        neat_begin = above if not kept and blank_follows and _BLANK.fullmatch(layout.content, above, begin) else begin
        if not layout.content[:end].endswith("\n"):  # the file has no final line break, and gets none
            neat_begin, text = (
                (neat_begin, text.removesuffix(layout.newline)) if kept else (layout.line_end(neat_begin - 1), "")
            )
        yield [Splice(neat_begin, end, text)]
        yield [Splice(begin, end, layout.lines(kept, layout.margin(start)))]
    else:  # the first entry after a dash: the next one moves up to take its place
        following = layout.entry_start(parent, children[children.index(node) + 1])
        kept_comments = [comment for comment in layout.comments(start, following) if comment not in dropped]
        yield [layout.above(start, kept_comments), Splice(start, following)]


def replace(layout: Layout, node: Node, value: Any, quote: str, dropped: list[Comment]) -> Candidates:
    """Replace a value whose parent is in block style."""
    nested = bool(value) and isinstance(value, (dict, list)) and not (node.style == "flow" and node.value)
    if not nested and node.style not in ("block", "|", ">") and "\n" not in node.source:
        space = "" if node.source else " "
        yield [Splice(layout.value_start(node), node.end, space + inline_text(value, quote))]
        return
    start = (
        layout.without_comments.find(":", node.key.end) + 1
        if node.key
        else layout.without_comments.rfind("-", 0, node.start) + 1
    )
    column, end = layout.column(node.key.start if node.key else start - 1), layout.line_end(node.end)
    comments = [comment for comment in layout.comments(start, end) if comment not in dropped]
    line_comment = ""
    if node.key and comments and comments[0].start < layout.line_end(start):
        line_comment = " " + comments.pop(0).text
    if not nested:
        text = f" {inline_text(value, quote)}{line_comment}"
    else:
        first, *rest = block_lines({"key": value} if node.key else [value], layout.indents, quote)
        text = (line_comment if node.key else first[1:]) + "".join(
            f"{layout.newline}{' ' * column}{line}" for line in rest
        )
    yield [layout.above(start - 1, comments), Splice(start, end, text)]


def unwrap(layout: Layout, node: Node) -> Candidates:
    """Remove a key, and move its only entry left into its place."""
    (child,) = node.entries.values()
    key = node.key_or_self
    shift = layout.column(child.key_or_self.start) - layout.column(key.start)
    begin, end = layout.next_line(key.start), _end_with_comments(layout, node.end, layout.column(key.start))
    body = re.sub(rf"(?m)^ {{1,{max(shift, 1)}}}", "", layout.content[begin:end])
    yield [layout.above(key.start, layout.comments(key.start, begin)), Splice(layout.line_start(key.start), end, body)]
