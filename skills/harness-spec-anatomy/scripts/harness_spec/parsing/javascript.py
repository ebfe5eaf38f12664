"""Splits JavaScript into tokens and finds its calls. That is enough to read a test, and it is not a full parser."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple, cast

from .nodes import Position, Text

# A "template" has a `${...}` part. One without such a part is a "string".
TokenKind = Literal["string", "template", "regex", "word", "sign"]

_TOKEN = re.compile(
    r"""
      (?P<comment>  //[^\r\n]* | /\*[\s\S]*?(?:\*/|\Z) )
    | (?P<string>   "(?:\\[\s\S]|[^"\\\r\n])*"? | '(?:\\[\s\S]|[^'\\\r\n])*'? | `(?:\\[\s\S]|[^`\\$]|\$(?!\{))*` )
    | (?P<template> `(?:\\[\s\S]|[^`\\])*`? )
    | (?P<word>     [\w$]+ )
    | (?P<sign>     \S )
    """,
    re.VERBOSE,
)
_REGEX = re.compile(r"/(?:\\.|\[(?:\\.|[^\]\\\r\n]){0,100}\]|[^/\[\\\r\n]){1,300}/[a-z]*")
_SIGNS_BEFORE_A_REGEX = frozenset("(,=:[!&|?{;>")  # after any other token, `/` divides
_ESCAPE = re.compile(r"\\(?:u\{(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|([\s\S]))")
_CONTROL_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


def _unescape(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else _CONTROL_ESCAPES.get(escape[4], escape[4])


class Token(NamedTuple):
    kind: TokenKind
    source: str
    offset: int

    @property
    def string(self) -> str:
        """Return the value of a string, or "" for any other token."""
        if self.kind != "string":
            return ""
        units = _ESCAPE.sub(_unescape, self.source[1:-1])
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped surrogate pairs


NO_TOKEN = Token("sign", "", 0)


class Call(NamedTuple):
    """A call such as `page.goto("/")`. The numbers are indexes into the script's tokens."""

    name: str
    start: int  # of the name
    end: int  # of the closing bracket
    arguments: list[range]


def _tokens(content: str) -> Iterator[Token]:
    position, previous = 0, ";"
    while found := _TOKEN.search(content, position):
        kind = found.lastgroup
        if found[0] == "/" and previous in _SIGNS_BEFORE_A_REGEX and (regex := _REGEX.match(content, found.start())):
            kind, found = "regex", regex
        position = found.end()
        if kind != "comment":
            previous = found[0]
            yield Token(cast(TokenKind, kind), found[0], found.start())


class Script:
    """One JavaScript file."""

    def __init__(self, text: Text) -> None:
        self.text = text

    @cached_property
    def tokens(self) -> list[Token]:
        """Return the tokens, without comments."""
        return list(_tokens(self.text.content))

    def at(self, index: int) -> Token:
        """Return the token at `index`, or NO_TOKEN if there is none."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else NO_TOKEN

    def source(self, start: int, count: int) -> str:
        """Return `count` tokens from `start`, with no space between them."""
        return "".join(self.at(index).source for index in range(start, start + count))

    def place(self, token: Token) -> Position:
        return self.text.place(token.offset)

    @cached_property
    def calls(self) -> list[Call]:
        """Return every call of a named function or method, in the order of the file."""
        found = []
        open_brackets: list[list[int]] = []  # for each, its own index and those of its commas
        for index, token in enumerate(self.tokens):
            if token.source in ("(", "[", "{"):
                open_brackets.append([index])
            elif token.source == "," and open_brackets:
                open_brackets[-1].append(index)
            elif token.source in (")", "]", "}") and open_brackets:
                bounds = [*open_brackets.pop(), index]
                name = self.at(bounds[0] - 1)
                if token.source == ")" and name.kind == "word":
                    arguments = [range(start + 1, end) for start, end in zip(bounds, bounds[1:]) if end > start + 1]
                    found.append(Call(name.source, bounds[0] - 1, index, arguments))
        return sorted(found, key=lambda call: call.start)

    def receiver(self, call: Call) -> str:
        """Return the token before the dot of a method call, such as "page" or ")". For a function, return ""."""
        return self.at(call.start - 2).source if self.at(call.start - 1).source == "." else ""

    @cached_property
    def _constants(self) -> dict[str, Token]:
        """Return the value of each name that is declared once, as in `const LABEL = "Topic id";`."""
        values: dict[str, Token] = {}
        for index, token in enumerate(self.tokens):
            if token.source == "const" and self.at(index + 2).source == "=":
                name, following = self.at(index + 1).source, self.at(index + 4)
                is_whole_value = following.source == ";" or following.kind == "word"
                values[name] = self.at(index + 3) if is_whole_value and name not in values else NO_TOKEN
        return values

    def literal(self, span: range) -> Token:
        """Return the string or regular expression that these tokens stand for, or else NO_TOKEN."""
        token = self.at(span.start) if len(span) == 1 else NO_TOKEN
        token = self._constants.get(token.source, token)
        return token if token.kind in ("string", "regex") else NO_TOKEN

    def argument(self, call: Call, position: int) -> Token:
        """Return an argument that is a literal, or else NO_TOKEN."""
        return self.literal(call.arguments[position]) if position < len(call.arguments) else NO_TOKEN

    def option(self, call: Call, key: str) -> range:
        """Return the one token that is the value of `key` in a call's last argument. If there is none, it is empty."""
        for index in call.arguments[-1] if call.arguments else ():
            token = self.at(index)
            is_key = key in (token.source, token.string) and self.at(index + 1).source == ":"
            if is_key and self.at(index + 3).source in (",", "}"):
                return range(index + 2, index + 3)
        return range(0)
