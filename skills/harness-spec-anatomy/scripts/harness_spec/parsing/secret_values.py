"""The secret values that this process knows, and how to find them in a text.

`project/secret_sources.py` collects the values when a command starts. `redact` hides them in all output.
"""

from __future__ import annotations

import base64
import html
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus

HIDDEN = "[hidden]"

_MIN_PIECE = 8  # a shorter piece of a secret cannot be told from other text
_LONG_PIECE = 20  # a piece of this length is no coincidence
_ELLIPSES = ("...", "…")
# A word starts after a character that is no letter or digit, after an escape such as `\n`, or after a colour code.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=\dm))"

_spellings: set[str] = set()
# For each piece of `_MIN_PIECE` characters: its first position in each spelling.
_pieces: dict[str, dict[str, int]] = {}


def remember_secret(value: str) -> None:
    """Hide `value` in all later output, also where it is escaped, encoded or cut short."""
    for spelling in _spellings_of(value) - _spellings:
        _spellings.add(spelling)
        for position in range(len(spelling) - _MIN_PIECE + 1):
            piece = spelling[position : position + _MIN_PIECE]
            if len(set(piece)) > 2:  # a run of zeros is in many addresses too
                _pieces.setdefault(piece, {}).setdefault(spelling, position)


def forget_secrets() -> None:
    _spellings.clear()
    _pieces.clear()


def _spellings_of(value: str) -> set[str]:
    """Return the ways in which programs commonly print `value`."""
    data = value.encode("utf-8", "replace")
    in_json = json.dumps(value, ensure_ascii=False)[1:-1]
    found = {
        value,
        in_json,
        json.dumps(in_json, ensure_ascii=False)[1:-1],
        json.dumps(value)[1:-1],
        value.replace("\\", "\\\\").replace("'", "\\'"),  # a JavaScript or Python string
        value.replace("'", "''"),  # YAML
        value.replace("'", "'\\''"),  # a shell's quotes
        value.replace("'", "'\"'\"'"),
        re.sub(r"[^\w@%+=:,./-]", r"\\\g<0>", value),  # a shell's backslashes
        html.escape(value),
        quote(data, safe=""),
        quote(data, safe="!'()*"),  # encodeURIComponent
        quote_plus(data),
        base64.b64encode(data).decode().rstrip("="),
    }
    if hexadecimal := re.fullmatch(r"(?i)(?:0x)?([0-9a-f]{16,})", value):
        for digits in (hexadecimal[1].lower(), hexadecimal[1].upper()):
            found |= {digits, f"0x{digits}"}
    return found - {""}


def looks_random(text: str) -> bool:
    """Return whether `text` changes between letters and digits, or to a capital, more often than words do."""
    changes = len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])", text))
    return changes >= max(3, len(text) // 5)


def _whole_values(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each whole secret. A short one, a word or a number counts only if it stands alone."""
    for spelling in tuple(_spellings):
        if spelling in text:
            pattern = re.escape(spelling)
            if len(spelling) < _MIN_PIECE or spelling.isalpha() or spelling.isdigit():
                pattern = f"{_WORD_START}{pattern}(?![A-Za-z0-9])"
            yield from (match.span() for match in re.finditer(pattern, text))


def _is_clipped_secret(text: str, start: int, end: int, spelling: str) -> bool:
    """Return whether `text[start:end]`, a piece of `spelling`, came from the secret and is not just the same words."""
    piece = text[start:end]
    if len(set(piece)) < 4:  # such as the zeros in an address
        return False
    if len(piece) >= _LONG_PIECE or looks_random(piece):
        return True
    if spelling.startswith(piece) and text.startswith(_ELLIPSES, end):
        return True
    if spelling.endswith(piece) and text.endswith(_ELLIPSES, 0, start):
        return True
    return len(piece) >= len(spelling) * 3 / 4 and not re.fullmatch(r"[a-z ._-]+|\d+", piece)


def _common_length(first: str, second: str) -> int:
    """Return the length of the start that both texts share."""
    differences = (index for index, (one, other) in enumerate(zip(first, second)) if one != other)
    return next(differences, min(len(first), len(second)))


def _clipped_values(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each piece of a secret."""
    start = 0
    while start <= len(text) - _MIN_PIECE:
        next_start = start + 1
        if sources := _pieces.get(text[start : start + _MIN_PIECE]):
            for spelling, position in tuple(sources.items()):
                end = start + _common_length(text[start : start + len(spelling)], spelling[position:])
                if _is_clipped_secret(text, start, end, spelling):
                    yield start, end
                    next_start = max(next_start, end - _MIN_PIECE + 1)
        start = next_start


def hide_known_secrets(text: str) -> str:
    """Replace each remembered secret in `text` with `[hidden]`."""
    if not _spellings:
        return text
    parts: list[str] = []
    done = 0
    for start, end in sorted([*_whole_values(text), *_clipped_values(text)]):
        if start > done or not parts:
            parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join(parts) + text[done:]
