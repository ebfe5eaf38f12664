"""A user's text on its way into Markdown. Every character stays as typed, apart from those that control a terminal."""

from __future__ import annotations

import re

from ...parsing.markdown import read_markdown
from ...parsing.nodes import DocumentError, Text
from ...recipe.prd import Prd

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"


def trimmed(text: str) -> str:
    """`str.strip` would take no-break spaces too."""
    return text.strip(" \t\r\n")


def _typed(text: str) -> str:
    return re.sub(_CONTROLS, lambda found: ascii(found[0])[1:-1], re.sub(r"\r\n?", "\n", text))


def one_line(text: str) -> str:
    return _typed(trimmed(re.sub(r"[ \t\r\n]+", " ", text)))


def prose(text: str) -> str:
    """One line that opens no block, tag or link. The rest is left alone, since the generator reads it raw."""
    pieces = re.split(r"((?<![\\`])`[^`]+`(?!`))", one_line(text))
    pieces[::2] = [
        re.sub(r"\\(?=[!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z!/?])|(?<=\])[(:]", r"\\\g<0>", p) for p in pieces[::2]
    ]
    line = re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", "".join(pieces))
    return re.sub(r"^(?:[#>|]|[-+*=_](?=[-+*=_ ]|$)|~~~)", r"\\\g<0>", line)


def bold(text: str) -> str:
    return "**" + re.sub(r"\\.|(\*)", lambda found: "\\*" if found[1] else found[0], prose(text)) + "**"


def _more_ticks(text: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))


def span(text: str) -> str:
    """A code span that holds exactly `text`."""
    ticks = _more_ticks(text)
    space = " " if len(ticks) > 1 or text[:1] == text[-1:] == " " else ""
    return f"{ticks}{space}{_typed(text)}{space}{ticks}"


def spans_in(line: str) -> list[str]:
    """The reverse of `span`, for each one in a line."""
    found = (match[2] for match in re.finditer(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)", line))
    return [text[1:-1] if text[0] == text[-1] == " " and text.strip() else text for text in found]


def _leaves_journeys_alone(text: str) -> bool:
    try:
        probe = Prd(read_markdown(Text("", f"# T\n\n## Goal\n\n{text}\n\n## Journeys\n\n1. **Probe**\n")))
    except DocumentError:
        return False
    return [journey.title for journey in probe.journeys] == ["Probe"]


def passage(text: str) -> str:
    """Markdown as it is. Where it would swallow or add to the journeys that follow it, it becomes a code block."""
    text = _typed(text).strip("\n").rstrip(" \t\n")
    fence = _more_ticks(f"`` {text}")
    forms = (text, f"{fence}markdown\n{text}\n{fence}")
    return next(filter(_leaves_journeys_alone, forms), re.sub(r"(?m)^(?=.)", "    ", text))
