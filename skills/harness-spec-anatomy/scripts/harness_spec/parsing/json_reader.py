"""Strict JSON, as `JSON.parse` reads it, with offsets."""

from __future__ import annotations

import json
import re

from . import limits
from .nodes import Document, DocumentError, Node, Text, number, over_limit

_SPACE = re.compile(r"[ \t\r\n]*")
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_WORDS = {"true": True, "false": False, "null": None}
_DECODER = json.JSONDecoder()


class _Parser:
    def __init__(self, text: Text) -> None:
        self.text = text
        self.content = text.content
        self.at = 0
        self.values = 0
        self.document = Document(text)
        self.document.is_json = True

    def parse(self) -> Document:
        if not self._peek():
            raise self._syntax("the file is empty", "write a JSON object")
        self.document.root = self._value(0)
        if self._peek():
            raise self._unexpected("the end of the file")
        return self.document

    def _peek(self) -> str:
        space = _SPACE.match(self.content, self.at)
        self.at = space.end() if space else self.at
        return self.content[self.at : self.at + 1]

    def _syntax(self, problem: str, remedy: str) -> DocumentError:
        return DocumentError("syntax", self.text.place(self.at), f"not strict JSON: {problem}", remedy)

    def _unexpected(self, wanted: str) -> DocumentError:
        found = self._peek()
        if found in ("/", "#"):
            return self._syntax("it has a comment", "remove the comment")
        if found == "`":
            return self._syntax("it has a Markdown code fence", "remove the fence")
        if found and found in "'\u201c\u201d\u2018":
            return self._syntax("a string is in single or typographic quotes", 'use plain double quotes (")')
        if found.isspace():
            return self._syntax("it has a full-width or no-break space", "use ordinary spaces")
        return self._syntax(f"expected {wanted}", "correct the syntax here")

    def _value(self, depth: int) -> Node:
        first, start = self._peek(), self.at
        self.values += 1
        if self.values > limits.MAX_VALUES:
            raise over_limit(self.text.place(start), f"the file holds more than {limits.MAX_VALUES:,} values")
        if first == '"':
            try:
                string, self.at = _DECODER.raw_decode(self.content, start)
            except json.JSONDecodeError as error:
                self.at = error.pos
                remedy = "close the string on its line, and write a backslash as two"
                raise self._syntax("a string is left open or has a bad escape", remedy) from None
            return Node(string, self.text, start, self.at, '"')
        if first in ("{", "["):
            if depth >= limits.MAX_DEPTH:
                raise over_limit(self.text.place(start), f"values are nested more than {limits.MAX_DEPTH} deep")
            return self._collection(Node({} if first == "{" else [], self.text, start, style="flow"), depth + 1)
        literal = _LITERAL.match(self.content, start)
        if not literal:
            raise self._unexpected("a value")
        word, self.at = literal.group(), literal.end()
        return Node(_WORDS[word] if word in _WORDS else number(float(word)), self.text, start, self.at)

    def _collection(self, node: Node, depth: int) -> Node:
        closer = "}" if isinstance(node.value, dict) else "]"
        self.at += 1
        while self._peek() != closer:
            if node.value:
                if self._peek() != ",":
                    raise self._unexpected(f"`,` or `{closer}`")
                comma = self.at
                self.at += 1
                if self._peek() == closer:
                    self.at = comma
                    raise self._syntax("it has a trailing comma", "remove the comma")
            if closer == "]":
                node.value.append(self._value(depth))
            else:
                self._member(node.value, depth)
        self.at = node.end = self.at + 1
        return node

    def _member(self, mapping: dict[str, Node], depth: int) -> None:
        if self._peek() != '"':
            raise self._unexpected("a key in double quotes")
        key = self._value(depth)
        if self._peek() != ":":
            raise self._unexpected("`:`")
        self.at += 1
        if key.value in mapping:
            self.document.overridden.append(mapping[key.value].head)
        mapping[key.value] = self._value(depth)
        mapping[key.value].key = key


def read_json(text: Text) -> Document:
    """A byte order mark is left in `text.bom` for the caller to judge, so the rest can still be checked."""
    return _Parser(text).parse()
