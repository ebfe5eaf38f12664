"""Reads strict JSON as `JSON.parse` does, and records the position of every value."""

from __future__ import annotations

import json
import re

from . import limits
from .nodes import Document, DocumentError, Node, Text, js_number, limit_error

_SPACE = re.compile(r"[ \t\r\n]*")
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_KEYWORDS = {"true": True, "false": False, "null": None}
_DECODER = json.JSONDecoder()


class _Parser:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.content = text.content
        self.offset = 0
        self.value_count = 0
        self.document = Document(text)
        self.document.is_json = True

    def parse(self) -> Document:
        if not self._peek():
            raise self._syntax_error("the file is empty", "write a JSON object")
        self.document.root = self._read_value(0)
        if self._peek():
            raise self._unexpected("the end of the file")
        return self.document

    def _peek(self) -> str:
        """Skip white space, and return the next character without consuming it. Return "" at the end."""
        space = _SPACE.match(self.content, self.offset)
        self.offset = space.end() if space else self.offset
        return self.content[self.offset : self.offset + 1]

    def _syntax_error(self, problem: str, remedy: str) -> DocumentError:
        return DocumentError("syntax", self.text.place(self.offset), f"not strict JSON: {problem}", remedy)

    def _unexpected(self, wanted: str) -> DocumentError:
        """Return the error for the next character, which is not the `wanted` one."""
        found = self._peek()
        if found in ("/", "#"):
            return self._syntax_error("it has a comment", "remove the comment")
        if found == "`":
            return self._syntax_error("it has a Markdown code fence", "remove the fence")
        if found and found in "'\u201c\u201d\u2018":
            return self._syntax_error("a string is in single or typographic quotes", 'use plain double quotes (")')
        if found.isspace():
            return self._syntax_error("it has a full-width or no-break space", "use ordinary spaces")
        return self._syntax_error(f"expected {wanted}", "correct the syntax here")

    def _read_value(self, depth: int) -> Node:
        first, start = self._peek(), self.offset
        self.value_count += 1
        if self.value_count > limits.MAX_VALUES:
            raise limit_error(self.text.place(start), f"the file has more than {limits.MAX_VALUES:,} values")
        if first == '"':
            try:
                string, self.offset = _DECODER.raw_decode(self.content, start)
            except json.JSONDecodeError as error:
                self.offset = error.pos
                remedy = "close the string on the same line, and write each backslash twice"
                raise self._syntax_error("a string is not closed, or has an invalid escape", remedy) from None
            return Node(string, self.text, start, self.offset, '"')
        if first in ("{", "["):
            if depth >= limits.MAX_DEPTH:
                raise limit_error(self.text.place(start), f"values are nested more than {limits.MAX_DEPTH} deep")
            return self._read_collection(Node({} if first == "{" else [], self.text, start, style="flow"), depth + 1)
        literal = _LITERAL.match(self.content, start)
        if not literal:
            raise self._unexpected("a value")
        word, self.offset = literal.group(), literal.end()
        return Node(_KEYWORDS[word] if word in _KEYWORDS else js_number(float(word)), self.text, start, self.offset)

    def _read_collection(self, node: Node, depth: int) -> Node:
        closing_bracket = "}" if isinstance(node.value, dict) else "]"
        self.offset += 1
        while self._peek() != closing_bracket:
            if node.value:
                if self._peek() != ",":
                    raise self._unexpected(f"`,` or `{closing_bracket}`")
                comma = self.offset
                self.offset += 1
                if self._peek() == closing_bracket:
                    self.offset = comma
                    raise self._syntax_error("it has a trailing comma", "remove the comma")
            if closing_bracket == "]":
                node.value.append(self._read_value(depth))
            else:
                self._read_member(node.value, depth)
        self.offset = node.end = self.offset + 1
        return node

    def _read_member(self, mapping: dict[str, Node], depth: int) -> None:
        if self._peek() != '"':
            raise self._unexpected("a key in double quotes")
        key = self._read_value(depth)
        if self._peek() != ":":
            raise self._unexpected("`:`")
        self.offset += 1
        if key.value in mapping:
            self.document.overridden.append(mapping[key.value].key_or_self)
        mapping[key.value] = self._read_value(depth)
        mapping[key.value].key = key


def read_json(text: Text) -> Document:
    """Parse JSON, or raise `DocumentError`.

    A byte order mark is not an error here. It stays in `text.bom` for the caller to report, so that the rest of the
    file can still be checked.
    """
    return _Parser(text).parse()
