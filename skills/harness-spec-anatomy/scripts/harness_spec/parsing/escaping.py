"""Users' text on its way into our output: it stays text, on one line, and gives away no secret.

All escaping is here. It is for terminals, logs and Markdown that we print, and never for a file that we write.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from .redaction import HIDDEN, outline, redact, redacted

__all__ = ["HIDDEN", "outline", "redact", "redacted"]

# Controls, line breaks, what reorders a line and what cannot be seen. Joiners and odd spaces are ordinary spelling.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"


def printable(text: str) -> str:
    """Line breaks, terminal escapes and direction overrides, shown as their escape sequences."""
    return text if text.isprintable() else re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def no_runner_command(line: str) -> str:
    """A GitHub runner obeys `::` at the start of a line, and `##[` anywhere in it."""
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", line).replace("##[", "##\\[")


def inert(line: str) -> str:
    """One line that neither a terminal nor a GitHub runner takes for a command."""
    return no_runner_command(printable(line))


def safe_line(text: str) -> str:
    return inert(redact(text))


def annotation(text: str, in_property: bool = False) -> str:
    """For a GitHub workflow command."""
    text = inert(text).replace("%", "%25")
    return text.replace(":", "%3A").replace(",", "%2C") if in_property else text


def markdown(text: str) -> str:
    """For a line or a table's cell. Code spans stay; all else that could be markup, a link or a mention is escaped."""
    pieces = re.split(r"(`[^`|]+`)", printable(redact(text)).replace("##[", "## ["))
    for index in range(0, len(pieces), 2):
        escaped = re.sub(r"[\\`*_\[\]|~#$!]", r"\\\g<0>", pieces[index])
        pieces[index] = re.sub(r"[<>@]|&(?=[#\\\w])|:(?=//)|^:", lambda m: f"&#{ord(m[0])};", escaped)
    return re.sub("(?<=`)(?=`)", " ", "".join(pieces))


def mermaid(text: str) -> str:
    """For a label in quotes."""
    return re.sub(r"[^\w ./-]", lambda m: f"#{ord(m[0])};", printable(clip(text, 60)))


def clip(text: str, most: int = 100) -> str:
    text = redact(text[: most * 20])  # before cutting, or the front of a secret would get through
    return text if len(text) <= most else text[: most - 3] + "..."


def code(text: object) -> str:
    return f"`{clip(str(text))}`"


def format_list(words: Iterable[object], most: int = 5) -> str:
    unique = list(dict.fromkeys(words))
    more = f" and {len(unique) - most} more" if len(unique) > most else ""
    return ", ".join(map(code, unique[:most])) + more
