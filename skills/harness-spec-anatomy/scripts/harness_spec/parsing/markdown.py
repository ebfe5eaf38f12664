"""Markdown as a flat run of blocks. Inline markup stays raw, because parsing it mangles routes."""

from __future__ import annotations

import re
from typing import NamedTuple

from . import limits
from .nodes import DocumentError, Position, Text, over_limit


class Block(NamedTuple):
    kind: str  # "heading", "item" (its first paragraph), "paragraph", "header" or "row" (of a table), "code"
    text: str
    line: int
    last_line: int  # a fence's is that of its closing mark; an item's is that of its first paragraph
    level: int = 0  # a heading's rank; otherwise how many lists hold the block
    number: int | None = None  # of an item in a numbered list


class Markdown:
    def __init__(self, text: Text, blocks: list[Block], problem: DocumentError | None = None) -> None:
        self.text = text
        self.path = text.path
        self.blocks = blocks
        self.problem = problem


def cells(row: Block) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.text.strip().strip("|"))]


def _without_hidden_parts(content: str) -> str:
    """Front matter would parse as a heading, and what is commented out is not structure. Line numbers stay."""
    hidden = r"\A---\n(?=\w+:)(?s:.*?)\n---$|^ {0,3}<!--(?s:.*?)(?:-->|\Z)"
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    if not content.startswith("---") and "<!--" not in content:
        return content
    return re.sub(hidden, lambda m: "\n" * m.group().count("\n"), content, flags=re.M)


def _table(paragraph: str, line: int) -> list[Block]:
    """Rows are split here: the library's table rule pads sparse tables into hundreds of thousands of tokens."""
    lines = paragraph.split("\n")
    rule = next((i for i, row in enumerate(lines) if i and "|" in row and "-" in row and not row.strip("|:- \t")), 0)
    if not rule:
        return []
    kinds = ["paragraph"] * (rule - 1) + ["header", ""] + ["row"] * len(lines)
    return [Block(kind, row, line + i, line + i) for i, (kind, row) in enumerate(zip(kinds, lines)) if kind]


def read_markdown(text: Text) -> Markdown:
    content = _without_hidden_parts(text.content)
    if content.count("\n") > limits.MAX_LINES:
        raise over_limit(
            Position(text.path, limits.MAX_LINES + 1), f"the file has more than {limits.MAX_LINES:,} lines"
        )
    _check_nesting(text.path, content)

    from markdown_it import MarkdownIt  # the slowest import we have

    # At its default `maxNesting` the library drops the rest of a document without a word.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * limits.MAX_DEPTH + 4})
    blocks: list[Block] = []
    counters: list[int | None] = []
    heading, heading_ends, item_opens = 0, 0, False
    for token in parser.disable(["inline", "reference"]).parse(content):
        line, last = (token.map[0] + 1, token.map[1]) if token.map else (0, 0)
        if token.type in ("bullet_list_open", "ordered_list_open"):
            counters.append(int(token.attrs.get("start", 1)) - 1 if token.type[0] == "o" else None)
            if len(counters) > limits.MAX_DEPTH:
                raise over_limit(Position(text.path, line), f"lists are nested more than {limits.MAX_DEPTH} deep")
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            counters.pop()
        elif token.type in ("list_item_open", "list_item_close"):
            item_opens = token.nesting == 1
            if item_opens and counters[-1] is not None:
                counters[-1] += 1
        elif token.type == "heading_open":
            heading, heading_ends = int(token.tag[1]), last
        elif token.type in ("fence", "code_block"):
            blocks.append(Block("code", token.content, line + (token.type == "fence"), last, len(counters)))
        elif token.type == "inline":
            if item_opens:
                blocks.append(Block("item", token.content, line, last, len(counters), counters[-1]))
            elif heading:
                blocks.append(Block("heading", token.content, line, heading_ends, heading))
            else:
                blocks.extend(
                    _table(token.content, line) or [Block("paragraph", token.content, line, last, len(counters))]
                )
            heading, item_opens = 0, False
    return Markdown(text, blocks)


def _check_nesting(path: str, content: str) -> None:
    """Refuse, before parsing, the markers that make the parser slow: each one opens a block."""
    total = 0
    for markers in re.finditer(r"(?m)^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t])))+", content):
        depth = len(re.findall(r"[-+*>.)]", markers.group()))
        total += depth
        if depth > limits.MAX_DEPTH or total > limits.MAX_LINES:
            place = Position(path, content.count("\n", 0, markers.start()) + 1)
            raise over_limit(place, f"lists and quotes go {limits.MAX_DEPTH} deep or number {limits.MAX_LINES:,}")
