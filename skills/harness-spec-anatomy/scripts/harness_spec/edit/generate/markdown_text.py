"""Put a user's text into Markdown. Every character stays as typed, apart from those that control a terminal."""

from __future__ import annotations

import re

from ...parsing.markdown import read_markdown
from ...parsing.nodes import DocumentError, Text
from ...recipe.prd import Prd

_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"


def trimmed(text: str) -> str:
    """Strip ASCII white space only. `str.strip` would remove no-break spaces too."""
    return text.strip(" \t\r\n")


def _escape_controls(text: str) -> str:
    return re.sub(_CONTROLS, lambda found: ascii(found[0])[1:-1], re.sub(r"\r\n?", "\n", text))


def one_line(text: str) -> str:
    return _escape_controls(trimmed(re.sub(r"[ \t\r\n]+", " ", text)))


def prose(text: str) -> str:
    """Return `text` as one line that starts no block, tag or link.

    Nothing else is escaped, because the generator reads the raw text.
    """
    pieces = re.split(r"((?<![\\`])`[^`]+`(?!`))", one_line(text))
    pieces[::2] = [
        re.sub(r"\\(?=[!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z!/?])|(?<=\])[(:]", r"\\\g<0>", piece) for piece in pieces[::2]
    ]
    line = re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", "".join(pieces))
    return re.sub(r"^(?:[#>|]|[-+*=_](?=[-+*=_ ]|$)|~~~)", r"\\\g<0>", line)


def bold(text: str) -> str:
    return "**" + re.sub(r"\\.|(\*)", lambda found: "\\*" if found[1] else found[0], prose(text)) + "**"


def _longer_backticks(text: str) -> str:
    """Return a run of backticks that is longer than any in `text`."""
    return "`" * (1 + max(map(len, re.findall("`+", text)), default=0))


def code_span(text: str) -> str:
    """Return a code span that holds exactly `text`."""
    ticks = _longer_backticks(text)
    space = " " if len(ticks) > 1 or text[:1] == text[-1:] == " " else ""
    return f"{ticks}{space}{_escape_controls(text)}{space}{ticks}"


def code_block(text: str, language: str) -> str:
    """Return a fenced block that holds exactly `text`."""
    fence, lines = _longer_backticks(f"`` {text}"), _escape_controls(text).strip("\n").rstrip(" \t\n")
    return f"{fence}{language}\n{lines}\n{fence}"


def code_spans_in(line: str) -> list[str]:
    """Return the text of each code span in a line."""
    found = (match[2] for match in re.finditer(r"(?<![`\\])(`+)(?!`)(.+?)(?<!`)\1(?!`)", line))
    return [text[1:-1] if text[0] == text[-1] == " " and text.strip() else text for text in found]


def _leaves_journeys_alone(text: str) -> bool:
    """Return whether the journeys of a PRD are read correctly with `text` above them."""
    try:
        probe = Prd(read_markdown(Text("", f"# T\n\n## Goal\n\n{text}\n\n## Journeys\n\n1. **Probe**\n")))
    except DocumentError:
        return False
    return [journey.title for journey in probe.journeys] == ["Probe"]


def passage(text: str) -> str:
    """Return Markdown as it is, or as a code block if it would hide or add to the journeys that follow it."""
    text = _escape_controls(text).strip("\n").rstrip(" \t\n")
    forms = (text, code_block(text, "markdown"))
    return next(filter(_leaves_journeys_alone, forms), re.sub(r"(?m)^(?=.)", "    ", text))
