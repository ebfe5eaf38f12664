"""Splices inside brackets: YAML's flow style, and JSON."""

from __future__ import annotations

import re
from typing import Any

from ....parsing.nodes import Comment, Node
from .block_style import Ways
from .render_values import inline, json_text
from .text_layout import Layout, Splice

_COMMA = re.compile(r"\s*,")


def written(layout: Layout, value: Any, quote: str = "") -> str:
    return json_text(value) if layout.like_json else inline(value, quote, in_flow=True)


def _in_place(layout: Layout, offset: int, comments: list[Comment]) -> str:
    """Comments that stay where the text around them is cut out."""
    indent = layout.newline + " " * layout.column(offset)
    return "".join(f" {comment.text}{indent}" for comment in comments)


def add(layout: Layout, parent: Node, step: str | int, value: Any, quote: str, before: int | None) -> Ways:
    entry = written(layout, value, quote)
    entry = entry if isinstance(step, int) else f"{written(layout, step, quote)}: {entry}"
    children = parent.items or list(parent.entries.values())
    if not children:
        opening = layout.value_start(parent) + 1
        yield [Splice(opening, opening, entry)]
        return
    beside = children[-1 if before is None else before]
    start = beside.head.start
    gap = layout.newline + layout.margin(start) if layout.opens_line(start) else " "
    line_end = layout.line_end(beside.end)
    rest = layout.bare[beside.end : line_end].strip()
    if before is not None:
        yield [Splice(start, start, f"{entry},{gap}")]
    elif gap != " " and rest in ("", ","):  # a comment at the end of the line stays with its own entry
        yield [Splice(beside.end, beside.end, "" if rest else ","), Splice(line_end, line_end, gap + entry + rest)]
    yield [Splice(beside.end, beside.end, f",{gap}{entry}")]


def remove(layout: Layout, parent: Node, node: Node, dropped: list[Comment]) -> Ways:
    children = parent.items or list(parent.entries.values())
    index, start = children.index(node), node.head.start
    own_comma = _COMMA.match(layout.bare, node.end)
    earlier_comma = _COMMA.match(layout.bare, children[index - 1].end) if index else None
    end = own_comma.end() if own_comma else node.end

    def kept(begin: int, until: int) -> list[Comment]:
        return [comment for comment in layout.comments(begin, until) if comment not in dropped]

    if layout.opens_line(start) and not layout.bare[end : layout.line_end(end)].strip():
        lines = layout.lines([comment.text for comment in kept(start, layout.line_end(end))], layout.margin(start))
        comma = [Splice(earlier_comma.end() - 1, earlier_comma.end())] if earlier_comma and not own_comma else []
        yield [*comma, Splice(layout.line_start(start), layout.next_line(end), lines)]
        return
    if index + 1 < len(children):
        begin, end = start, children[index + 1].head.start
    elif index:
        begin, end = children[index - 1].end, node.end
    else:
        begin = start
    yield [Splice(begin, end, _in_place(layout, start, kept(begin, end)))]


def replace(layout: Layout, node: Node, value: Any, quote: str, dropped: list[Comment]) -> Ways:
    escaped = layout.document.is_json and "\\u" in node.source and node.source.isascii()
    text = json_text(value, escaped) if escaped else written(layout, value, quote)
    comments = [comment for comment in layout.comments(node.start, node.end) if comment not in dropped]
    space = "" if node.source else " "
    yield [Splice(layout.value_start(node), node.end, _in_place(layout, node.start, comments) + space + text)]
