"""A shell line as its simple commands. Only commands joined by `&&` are fully understood."""

from __future__ import annotations

import io
import posixpath
import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from ...parsing import limits
from .hidden_failures import Item, commands_with_lost_failure

_SYNTAX = re.compile(r"[ \t\r]+|#.*|(?P<redirection>\d?[<>]+&?|&>+)|(?P<operator>&&|\|\||[;&|()\n])")
_VARIABLE = re.compile(r"\\.|\$\{?(\w+)\b(?!:?[-=+][^{}]*\})")  # not one that is given a fallback
_SINGLE_QUOTED = re.compile(r"""("(?:\\.|[^"\\])*"|\\.)|'[^']*'""")
_MAX_ITEMS = 200
_BRANCHES = ("if", "while", "until", "for", "case", "!")
_KEYWORDS = (*_BRANCHES, "then", "else", "elif", "do", "fi", "done", "esac", "{", "}")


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


def _tokens(text: str) -> Iterator[tuple[str, str]]:
    """Each with its kind. shlex reads the words, but cannot tell `";"` from `;`, so it is not shown the operators."""
    stream, at = io.StringIO(f"{text}\n", newline=""), 0
    lexer = shlex.shlex(stream, posix=True)
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r\n;&|()<>", True, ""
    while at < len(text):
        if syntax := _SYNTAX.match(text, at):
            at = syntax.end()
            if syntax.lastgroup:
                yield syntax.lastgroup, syntax[0]
        else:
            stream.seek(at)
            yield "word", lexer.get_token() or ""
            start, at = at, stream.tell() - 1
            names = _VARIABLE.findall(_SINGLE_QUOTED.sub(r"\1", text[start:at]))
            yield from (("variable", name) for name in names if name)
    yield "operator", "\n"


def _with_lost_failures(steps: list[ShellCommand], text: str, tokens: list[tuple[str, str]]) -> list[ShellCommand]:
    """Mark the steps whose failure is lost. A line that branches, or that reads an exit status, is left as it is."""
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
    branches = any(item[0] in _KEYWORDS for item in items)
    if branches or len(items) > _MAX_ITEMS or re.search(r"`|\$[?(]|PIPESTATUS", text):
        return steps
    lost = commands_with_lost_failure(items)
    return [step._replace(failure_lost=step.words in lost) for step in steps]


def read_line(text: str) -> Line:
    """What cannot be read at all has no steps."""
    try:
        tokens = list(_tokens(text.replace("\\\n", ""))) if len(text) <= limits.MAX_COMMAND_LENGTH else []
    except ValueError:
        tokens = []
    if not tokens or ("redirection", "<<") in tokens:
        return Line([], False)
    steps: list[ShellCommand] = []
    words: list[str] = []
    reads: list[str] = []
    folders, joints = ["."], []
    understood, optional, silenced = "`" not in text, ("operator", "||") in tokens, False
    unread = iter(tokens)
    for kind, token in unread:
        if kind == "redirection":
            silenced |= token.lstrip("1&") in (">", ">>")
            next(unread, None)
        elif kind == "variable":
            reads.append(token)
        elif kind == "word" and (words or token not in _KEYWORDS):
            words.append(token)
        elif kind == "word":
            understood, optional = False, optional or token in _BRANCHES
        else:
            if words[:1] in (["cd"], ["pushd"], ["popd"]):
                target = words[-1] if words[1:] and words[-1] != "-" else "$OLDPWD"
                folders[-1] = posixpath.normpath(posixpath.join(folders[-1], target))
            elif words:
                steps.append(ShellCommand(tuple(words), tuple(reads), folders[-1], token, optional, silenced))
            joints += [token] if words or token != "\n" else []
            folders = [*folders, folders[-1]] if token == "(" else folders[:-1] or folders if token == ")" else folders
            words, reads, silenced = [], [], False
    last = joints.pop() if joints else "\n"
    return Line(_with_lost_failures(steps, text, tokens), understood and last in ";\n" and set(joints) <= {"&&"})
