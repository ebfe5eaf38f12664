"""Edit text inside brackets: YAML's flow style, and JSON. Each edit yields candidate lists of splices."""

from __future__ import annotations

import re
from typing import Any

from ....parsing.nodes import Comment, Node
from .block_style import Candidates
from .render_values import inline_text, json_text
from .text_layout import Layout, Splice

_COMMA = re.compile(r"\s*,")


def value_text(layout: Layout, value: Any, quote: str = "") -> str:
    """Return `value` as JSON or as flow YAML, whichever the file uses."""
    return json_text(value) if layout.like_json else inline_text(value, quote, in_flow=True)


def _kept_comments_text(layout: Layout, offset: int, comments: list[Comment]) -> str:
    """Return the text for comments that stay when the text around them is removed."""
    indent = layout.newline + " " * layout.column(offset)
    return "".join(f" {comment.text}{indent}" for comment in comments)


def add(layout: Layout, parent: Node, step: str | int, value: Any, quote: str, before: int | None) -> Candidates:
    """Add an entry at the end, or before the entry with index `before`."""
    entry = value_text(layout, value, quote)
    entry = entry if isinstance(step, int) else f"{value_text(layout, step, quote)}: {entry}"
    children = parent.items or list(parent.entries.values())
    if not children:
        opening = layout.value_start(parent) + 1
        yield [Splice(opening, opening, entry)]
        return
    neighbour = children[-1 if before is None else before]
    start = neighbour.key_or_self.start
    gap = layout.newline + layout.margin(start) if layout.opens_line(start) else " "
    line_end = layout.line_end(neighbour.end)
    rest = layout.without_comments[neighbour.end : line_end].strip()
    if before is not None:
        yield [Splice(start, start, f"{entry},{gap}")]
    elif gap != " " and rest in ("", ","):  # a comment at the end of the line stays with its own entry
        yield [
            Splice(neighbour.end, neighbour.end, "" if rest else ","),
            Splice(line_end, line_end, gap + entry + rest),
        ]
    yield [Splice(neighbour.end, neighbour.end, f",{gap}{entry}")]


def remove(layout: Layout, parent: Node, node: Node, dropped: list[Comment]) -> Candidates:
    """Remove an entry and its comma. Its comments stay, apart from those in `dropped`."""
    children = parent.items or list(parent.entries.values())
    index, start = children.index(node), node.key_or_self.start
    own_comma = _COMMA.match(layout.without_comments, node.end)
    earlier_comma = _COMMA.match(layout.without_comments, children[index - 1].end) if index else None
    end = own_comma.end() if own_comma else node.end

    def kept(begin: int, until: int) -> list[Comment]:
        return [comment for comment in layout.comments(begin, until) if comment not in dropped]

    if layout.opens_line(start) and not layout.without_comments[end : layout.line_end(end)].strip():
        lines = layout.lines([comment.text for comment in kept(start, layout.line_end(end))], layout.margin(start))
        comma = [Splice(earlier_comma.end() - 1, earlier_comma.end())] if earlier_comma and not own_comma else []
        yield [*comma, Splice(layout.line_start(start), layout.next_line(end), lines)]
        return
    if index + 1 < len(children):
        begin, end = start, children[index + 1].key_or_self.start
    elif index:
        begin, end = children[index - 1].end, node.end
    else:
        begin = start
    yield [Splice(begin, end, _kept_comments_text(layout, start, kept(begin, end)))]


def replace(layout: Layout, node: Node, value: Any, quote: str, dropped: list[Comment]) -> Candidates:
    """Replace a value. A JSON string that used Unicode escapes gets them again."""
    escaped = layout.document.is_json and "\\u" in node.source and node.source.isascii()
    text = json_text(value, escaped) if escaped else value_text(layout, value, quote)
    comments = [comment for comment in layout.comments(node.start, node.end) if comment not in dropped]
    space = "" if node.source else " "
    yield [Splice(layout.value_start(node), node.end, _kept_comments_text(layout, node.start, comments) + space + text)]
