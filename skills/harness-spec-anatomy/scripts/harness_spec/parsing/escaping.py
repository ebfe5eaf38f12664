"""Escapes users' text for our output, so that it stays plain text on one line and shows no secret.

Use this for terminals, logs and Markdown that we print. Never use it for a file that we write.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from .redaction import HIDDEN, command_outline, redact, redact_json

__all__ = ["HIDDEN", "command_outline", "redact", "redact_json"]

# Control characters, line breaks, direction overrides and invisible characters. Joiners and wide spaces are allowed.
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"


def escape_unprintable(text: str) -> str:
    """Replace line breaks, terminal escapes and direction overrides with their escape sequences."""
    return re.sub(_UNPRINTABLE, lambda found: ascii(found[0])[1:-1], text)


def escape_runner_commands(line: str) -> str:
    """Escape what a GitHub runner reads as a command: `::` at the start of a line, and `##[` anywhere."""
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", line).replace("##[", "##\\[")


def escape_line(line: str) -> str:
    """Return the text as one line that neither a terminal nor a GitHub runner reads as a command."""
    return escape_runner_commands(escape_unprintable(line))


def safe_line(text: str) -> str:
    """Return the text as one printable line, with its secrets hidden."""
    return escape_line(redact(text))


def escape_annotation(text: str, in_property: bool = False) -> str:
    """Escape text for the message of a GitHub workflow command, or for one of its properties."""
    text = escape_line(text).replace("%", "%25")
    return text.replace(":", "%3A").replace(",", "%2C") if in_property else text


def escape_markdown(text: str) -> str:
    """Escape text for a Markdown line or table cell. Code spans stay. Other markup, links and mentions are escaped."""
    pieces = re.split(r"(`[^`|]+`)", escape_unprintable(redact(text)).replace("##[", "## ["))
    for index in range(0, len(pieces), 2):
        escaped = re.sub(r"[\\`*_\[\]|~#$!]", r"\\\g<0>", pieces[index])
        pieces[index] = re.sub(r"[<>@]|&(?=[#\\\w])|:(?=//)|^:", lambda match: f"&#{ord(match[0])};", escaped)
    return re.sub("(?<=`)(?=`)", " ", "".join(pieces))


def escape_mermaid(text: str) -> str:
    """Shorten and escape text for a quoted label in a Mermaid diagram."""
    return re.sub(r"[^\w ./-]", lambda match: f"#{ord(match[0])};", escape_unprintable(clip(text, 60)))


def clip(text: str, limit: int = 100) -> str:
    """Hide the secrets in `text`, and shorten it to `limit` characters."""
    text = redact(text[: limit * 20])  # hide first, or the start of a cut secret would be shown
    return text if len(text) <= limit else text[: limit - 3] + "..."


def format_code(text: object) -> str:
    """Return the text in backticks, shortened and with its secrets hidden."""
    return f"`{clip(str(text))}`"


def format_list(words: Iterable[object], limit: int = 5) -> str:
    """Return the first `limit` different words in backticks, and say how many more there are."""
    unique = list(dict.fromkeys(words))
    more = f" and {len(unique) - limit} more" if len(unique) > limit else ""
    return ", ".join(map(format_code, unique[:limit])) + more
