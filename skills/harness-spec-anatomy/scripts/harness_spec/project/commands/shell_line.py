"""Splits a shell line into simple commands. Only commands joined by `&&` are fully understood."""

from __future__ import annotations

import io
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...parsing import limits
from .hidden_failures import Item, commands_with_lost_failure

_SYNTAX = re.compile(r"[ \t\r]+|#.*|(?P<redirection>\d?[<>]+&?|&>+)|(?P<operator>&&|\|\||[;&|()\n])")
_VARIABLE = re.compile(r"\\.|\$\{?(\w+)\b(?!:?[-=+][^{}]*\})")  # not one that is given a fallback
_SINGLE_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|\\.)|'[^']*'""")
_MAX_ITEMS = 200
_BRANCHES = ("if", "while", "until", "for", "case", "!")
_KEYWORDS = (*_BRANCHES, "then", "else", "elif", "do", "fi", "done", "esac", "{", "}")

_Token = tuple[Literal["word", "variable", "operator", "redirection"], str]


class ShellCommand(NamedTuple):
    words: tuple[str, ...]  # without redirections
    reads: tuple[str, ...]  # the variables that the shell fills in
    folder: str  # where the line's `cd`s have led
    then: str  # the operator after it
    optional: bool  # it may not run, or its failure may be caught
    silenced: bool  # its standard output goes to a file
    failure_lost: bool = False  # the line can succeed although this step failed


class Line(NamedTuple):
    steps: list[ShellCommand]
    understood: bool


def _tokens(text: str) -> Iterator[_Token]:
    """Yield each token with its kind.

    shlex reads only the words, because it cannot tell a quoted `";"` from the operator `;`.
    """
    stream, position = io.StringIO(f"{text}\n", newline=""), 0
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r\n;&|()<>", True, ""
    while position < len(text):
        if syntax := _SYNTAX.match(text, position):
            position = syntax.end()
            if syntax["redirection"]:
                yield "redirection", syntax[0]
            elif syntax["operator"]:
                yield "operator", syntax[0]
        else:
            stream.seek(position)
            yield "word", lexer.get_token() or ""
            start, position = position, stream.tell() - 1
            names = _VARIABLE.findall(_SINGLE_QUOTED.sub(r"\1", text[start:position]))
            for name in filter(None, names):
                yield "variable", name
    yield "operator", "\n"


def _commands_and_operators(tokens: list[_Token]) -> list[Item]:
    """Group the words into simple commands, and drop redirections and empty lines."""
    items: list[Item] = []
    words: list[str] = []
    unread = iter(tokens)
    for kind, token in unread:
        if kind == "redirection":
            next(unread, None)
        elif kind == "word":
            words.append(token)
        elif kind == "operator" and words:
            items += [tuple(words), token]
            words = []
        elif kind == "operator" and (token != "\n" or items[-1:] == [")"]):
            items.append(token)
    return items


def _with_lost_failures(steps: list[ShellCommand], text: str, tokens: list[_Token]) -> list[ShellCommand]:
    """Mark the steps whose failure is lost. A line that branches, or that reads an exit status, is left as it is."""
    items = _commands_and_operators(tokens)
    branches = any(item[0] in _KEYWORDS for item in items)
    if branches or len(items) > _MAX_ITEMS or re.search(r"`|\$[?(]|PIPESTATUS", text):
        return steps
    lost = commands_with_lost_failure(items)
    return [step._replace(failure_lost=step.words in lost) for step in steps]


class _LineReader:
    """Builds the simple commands of a line from its tokens."""

    def __init__(self, tokens: list[_Token]) -> None:
        self.steps: list[ShellCommand] = []
        self.operators: list[str] = []
        self.has_keywords = False
        self._optional = ("operator", "||") in tokens
        self._folders = ["."]  # the current folder of the shell, then that of each open subshell
        self._start_command()
        unread = iter(tokens)
        for kind, token in unread:
            if kind == "redirection":
                self._silenced |= token.lstrip("1&") in (">", ">>")
                next(unread, None)  # its target
            elif kind == "variable":
                self._reads.append(token)
            elif kind == "word":
                self._add_word(token)
            else:
                self._end_command(token)

    def _start_command(self) -> None:
        self._words: list[str] = []
        self._reads: list[str] = []
        self._silenced: bool = False

    def _add_word(self, word: str) -> None:
        if self._words or word not in _KEYWORDS:
            self._words.append(word)
        else:
            self.has_keywords = True
            self._optional |= word in _BRANCHES

    def _end_command(self, operator: str) -> None:
        words, folder = self._words, self._folders[-1]
        if words and words[0] in ("cd", "pushd", "popd"):
            target = words[-1] if len(words) > 1 and words[-1] != "-" else "$OLDPWD"
            self._folders[-1] = posixpath.normpath(posixpath.join(folder, target))
        elif words:
            self.steps.append(
                ShellCommand(tuple(words), tuple(self._reads), folder, operator, self._optional, self._silenced)
            )
        if words or operator != "\n":
            self.operators.append(operator)
        if operator == "(":
            self._folders.append(self._folders[-1])
        elif operator == ")" and len(self._folders) > 1:
            self._folders.pop()
        self._start_command()


def read_line(text: str) -> Line:
    """Split a shell line into simple commands. A line that cannot be read at all gives no steps."""
    try:
        tokens = list(_tokens(text.replace("\\\n", ""))) if len(text) <= limits.MAX_COMMAND_LENGTH else []
    except ValueError:
        tokens = []
    if not tokens or ("redirection", "<<") in tokens:
        return Line([], understood=False)
    reader = _LineReader(tokens)
    *between, last = reader.operators or ["\n"]
    is_plain_chain = set(between) <= {"&&"} and last in (";", "\n")
    understood = is_plain_chain and not reader.has_keywords and "`" not in text
    return Line(_with_lost_failures(reader.steps, text, tokens), understood)
