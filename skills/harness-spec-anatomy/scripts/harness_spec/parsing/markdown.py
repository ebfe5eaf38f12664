"""Reads Markdown as a flat list of blocks. Inline markup is not parsed, because that would damage routes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Literal, NamedTuple

from . import limits
from .nodes import DocumentError, Position, Text, limit_error

if TYPE_CHECKING:
    from markdown_it.token import Token

# An "item" is the first paragraph of a list item. A "header" and a "row" belong to a table.
BlockKind = Literal["heading", "item", "paragraph", "header", "row", "code"]

_HIDDEN_PART = r"""(?mx)
      \A---\n (?=\w+:) (?s:.*?) \n---$      # front matter
    | ^[ ]{0,3} <!-- (?s:.*?) (?:-->|\Z)    # a comment
"""
_LIST_AND_QUOTE_MARKERS = r"(?m)^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t])))+"


class Block(NamedTuple):
    kind: BlockKind
    text: str
    line: int
    last_line: int  # for fenced code, the closing fence; for an item, the end of its first paragraph
    level: int = 0  # a heading's rank; otherwise how many lists hold the block
    number: int | None = None  # of an item in a numbered list


class Markdown:
    """One Markdown file. If it could not be read, `problem` says why and there are no blocks."""

    def __init__(self, text: Text, blocks: list[Block], problem: DocumentError | None = None) -> None:
        self.text = text
        self.path = text.path
        self.blocks = blocks
        self.problem = problem


def table_cells(row: Block) -> list[str]:
    """Return the text of each cell in a table row."""
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.text.strip().strip("|"))]


def _without_hidden_parts(content: str) -> str:
    """Replace front matter and comments with empty lines. Front matter would otherwise be read as a heading."""
    content = content.replace("\r\n", "\n").replace("\r", "\n")
    return re.sub(_HIDDEN_PART, lambda match: "\n" * match.group().count("\n"), content)


def _is_table_separator(line: str) -> bool:
    return "|" in line and "-" in line and not line.strip("|:- \t")


def _table_blocks(paragraph: str, first_line: int) -> list[Block]:
    """Return a block for each line of a paragraph that holds a table, or nothing if it holds none.

    The library's table rule is not used, because it pads a sparse table into hundreds of thousands of tokens.
    """
    lines = paragraph.split("\n")
    separator = next((index for index in range(1, len(lines)) if _is_table_separator(lines[index])), None)
    if separator is None:
        return []
    blocks = []
    for index, text in enumerate(lines):
        line = first_line + index
        if index < separator - 1:
            blocks.append(Block("paragraph", text, line, line))
        elif index == separator - 1:
            blocks.append(Block("header", text, line, line))
        elif index > separator:
            blocks.append(Block("row", text, line, line))
    return blocks


class _BlockBuilder:
    """Turns the tokens of markdown-it into blocks."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.blocks: list[Block] = []
        self.item_numbers: list[int | None] = []  # of the current item in each open list; None in a bullet list
        self.at_item_start = False
        self.heading_rank = 0  # 0 outside a heading
        self.heading_last_line = 0

    def add(self, token: Token) -> None:
        line, last_line = (token.map[0] + 1, token.map[1]) if token.map else (0, 0)
        if token.type in ("bullet_list_open", "ordered_list_open"):
            self._open_list(token, line)
        elif token.type in ("bullet_list_close", "ordered_list_close"):
            self.item_numbers.pop()
        elif token.type in ("list_item_open", "list_item_close"):
            self.at_item_start = token.type == "list_item_open"
            if self.at_item_start and self.item_numbers[-1] is not None:
                self.item_numbers[-1] += 1
        elif token.type == "heading_open":
            self.heading_rank, self.heading_last_line = int(token.tag[1]), last_line
        elif token.type in ("fence", "code_block"):
            first_line = line + 1 if token.type == "fence" else line
            self.blocks.append(Block("code", token.content, first_line, last_line, len(self.item_numbers)))
        elif token.type == "inline":
            self.blocks += self._text_blocks(token.content, line, last_line)
            self.heading_rank, self.at_item_start = 0, False

    def _open_list(self, token: Token, line: int) -> None:
        is_numbered = token.type == "ordered_list_open"
        self.item_numbers.append(int(token.attrs.get("start", 1)) - 1 if is_numbered else None)
        if len(self.item_numbers) > limits.MAX_DEPTH:
            raise limit_error(Position(self.path, line), f"lists are nested more than {limits.MAX_DEPTH} deep")

    def _text_blocks(self, text: str, line: int, last_line: int) -> list[Block]:
        depth = len(self.item_numbers)
        if self.at_item_start:
            return [Block("item", text, line, last_line, depth, self.item_numbers[-1])]
        if self.heading_rank:
            return [Block("heading", text, line, self.heading_last_line, self.heading_rank)]
        return _table_blocks(text, line) or [Block("paragraph", text, line, last_line, depth)]


def read_markdown(text: Text) -> Markdown:
    """Parse Markdown. Raise `DocumentError` if it is too long or too deeply nested."""
    content = _without_hidden_parts(text.content)
    if content.count("\n") > limits.MAX_LINES:
        position = Position(text.path, limits.MAX_LINES + 1)
        raise limit_error(position, f"the file has more than {limits.MAX_LINES:,} lines")
    _check_nesting(text.path, content)

    from markdown_it import MarkdownIt  # slow to import, and many commands read no Markdown

    # With its default `maxNesting`, the library silently drops the rest of a deeply nested document.
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * limits.MAX_DEPTH + 4})
    builder = _BlockBuilder(text.path)
    for token in parser.disable(["inline", "reference"]).parse(content):
        builder.add(token)
    return Markdown(text, builder.blocks)


def _check_nesting(path: str, content: str) -> None:
    """Refuse a file with too many list and quote markers. Each opens a block, which makes the parser slow."""
    total = 0
    for markers in re.finditer(_LIST_AND_QUOTE_MARKERS, content):
        depth = len(re.findall(r"[-+*>.)]", markers.group()))
        total += depth
        if depth > limits.MAX_DEPTH or total > limits.MAX_LINES:
            place = Position(path, content.count("\n", 0, markers.start()) + 1)
            if depth > limits.MAX_DEPTH:
                raise limit_error(place, f"lists and quotes are nested more than {limits.MAX_DEPTH} deep")
            raise limit_error(place, f"the file has more than {limits.MAX_LINES:,} list and quote markers")
