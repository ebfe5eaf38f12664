"""A shell line as its simple commands. What cannot be read gives none, and so no finding."""

from __future__ import annotations

import posixpath
import re
import shlex
from typing import NamedTuple

from ..documents import limits

_OPENERS = ("if", "while", "until", "for", "case")
_WRAPPERS = ("env", "cross-env", "corepack", "exec", "time", "nice", "command")


class Step(NamedTuple):
    words: tuple[str, ...]  # without variable settings, wrappers and redirections
    optional: bool  # it may not run, or its failure may be caught
    bounded: bool  # in the background, piped or under `timeout`, so the line can end without it
    silenced: bool  # its standard output goes to a file


def _tokens(line: str) -> list[str]:
    lexer = shlex.shlex(
        re.sub(r"(?m)^\s*#.*", "", line.replace("\\\n", " ")), posix=True, punctuation_chars=";&|()<>\n"
    )
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        return list(lexer)
    except ValueError:
        return []


def _program(words: list[str]) -> tuple[tuple[str, ...], bool]:
    bounded = False
    while words:
        if re.match(r"[A-Za-z_]\w*=", words[0]) or words[0] in _WRAPPERS:
            if words[:1] == ["corepack"] and not re.match("yarn|npm|pnpm", "".join(words[1:2])):
                break
            words = words[1:]
        elif words[0] == "timeout":
            duration = next((i for i, word in enumerate(words) if word[:1].isdigit()), 0)
            words, bounded = words[duration + 1 :], True
        elif words[0] == "dotenv" and "--" in words:
            words = words[words.index("--") + 1 :]
        elif words[0] == "node" and re.match(r"yarn-[\d.]+\.c?js$", posixpath.basename("".join(words[1:2]))):
            words = ["yarn", *words[2:]]
        else:
            words = [re.sub(r"^(?:\S*node_modules/\.bin/)|(?<=\w)@[^/]*$", "", words[0]), *words[1:]]
            break
    return tuple(words), bounded


def steps_of(line: str) -> list[Step]:
    if len(line) > limits.MAX_COMMAND_LENGTH or "<<" in line:
        return []
    steps: list[Step] = []
    words: list[str] = []
    depth, chain_start, fallback, silenced, comment = 0, 0, False, False, False
    feeds = False  # only its pipe could end the last step
    tokens = iter([*_tokens(line), "\n"])
    for token in tokens:
        comment = (comment or token.startswith("#")) and "\n" not in token
        if comment:
            continue
        if not token or token.strip(";&|()<>\n"):
            if words or token not in (*_OPENERS, "then", "else", "elif", "do", "fi", "done", "esac", "{", "}", "!"):
                words.append(token)
            else:
                depth += (token in _OPENERS) - (token in ("fi", "done", "esac"))
        elif "<" in token or ">" in token:
            stream = words.pop() if words[-1:] in (["1"], ["2"]) else "1"
            silenced = silenced or (token in (">", ">>", "&>") and stream == "1")
            next(tokens, "")
        else:
            program, bounded = _program(words)
            operator = token.strip("()\n")
            if program:
                if feeds and program[0] in ("tee", "cat") and operator not in ("&", "|"):  # these read for ever
                    steps[-1] = steps[-1]._replace(bounded=False)
                feeds = operator == "|" and not bounded and token == operator
                optional = depth > 0 or fallback or operator == "|"
                steps.append(Step(program, optional, bounded or operator in ("&", "|"), silenced))
            if operator == "||":
                steps[chain_start:] = [step._replace(optional=True) for step in steps[chain_start:]]
            if ")" in token:
                steps.append(Step((")",), True, True, False))
            if "(" in token:
                steps.append(Step(("(",), True, True, False))
            ends_chain = operator not in ("&&", "||", "|") and bool(token.strip("()"))
            fallback = (fallback or operator == "||") and not ends_chain
            chain_start = len(steps) if ends_chain else chain_start
            words, silenced = [], False
    return steps
