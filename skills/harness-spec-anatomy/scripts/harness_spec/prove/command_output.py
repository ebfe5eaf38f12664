"""Keep a limited part of a command's output, and pick the lines that say why it failed."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..parsing.escaping import clip

MAX_LINE_LENGTH = 200
_END_BYTES = 64 * 1024  # kept of the start, and of the end
_MAX_MIDDLE_LINES = 10
_MAX_LINES = 6
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_ERROR_WORDS = re.compile(r"(?i)error\b|\b(?:fail(?:ed|ure|s)?|fatal|cannot|not found|not ok|denied)\b|[✖✗✘⨯]")
_HARMLESS = re.compile(r"(?i)\b(?:0|no) (?:errors?|fail)|\bfail 0|^\W*(?:npm )?warn|^throw |'error' event")
_NOISE = re.compile(
    r"""
    at\ .*(?::\d+\)?|\))(?:\ \{)?$                        # a line of a stack trace
    | Node\.js\ v\d
    | npm\ (?:error|ERR!|notice)\ ?(?:A\ complete\ log|$)
    | \W+$                                                # punctuation only
    """,
    re.VERBOSE,
)
_SOURCE_PLACE = re.compile(r"\S+\.\w+(?::\d+){0,2}$")


def without_escapes(text: str) -> str:
    return _ESCAPES.sub("", text)


class Transcript:
    """Keeps the start and the end of any amount of output, and the first errors in between."""

    def __init__(self) -> None:
        self._start = b""
        self._middle: list[bytes] = []
        self._before = self._end = b""  # the end, in two parts so that most output is never copied
        self._cut = False

    def receive(self, piece: bytes) -> None:
        if len(self._start) < _END_BYTES:
            self._start += piece
        elif len(self._end) < _END_BYTES:
            self._end += piece
        else:
            self._drop(self._before)
            self._before, self._end = self._end, piece

    def _drop(self, part: bytes) -> None:
        self._cut = self._cut or bool(part)
        if len(self._middle) < _MAX_MIDDLE_LINES and (at := part.find(b"rror")) >= 0:
            start, end = part.rfind(b"\n", 0, at), part.find(b"\n", at)
            if start >= 0 and end >= 0:
                self._middle.append(part[start + 1 : end])

    def text(self) -> str:
        """Return the kept output. The words next to a cut are dropped too, because they may be half a secret."""
        start, end = self._start, self._before + self._end
        if self._cut:
            start, end = b"".join(start.rsplit(None, 1)[:-1]), b"".join(end.split(None, 1)[1:])
            start = b"\n".join([start, *self._middle, b""])
        return (start + end).decode("utf-8", "replace")

    def key_lines(self, scrub: Callable[[str], str]) -> tuple[str, ...]:
        """Return the first error lines and the last lines. A file name on the line before an error is kept too."""
        lines = [line.strip() for line in re.split(r"[\r\n]+", scrub(without_escapes(self.text())))]
        lines = list(dict.fromkeys(line for line in lines if line and not _NOISE.match(line[:500])))
        chosen: list[int] = []
        for index, line in enumerate(lines):
            if len(chosen) < _MAX_LINES - 2 and _ERROR_WORDS.search(line[:500]) and not _HARMLESS.search(line[:500]):
                if index and _SOURCE_PLACE.match(lines[index - 1][:500]):
                    chosen.append(index - 1)
                chosen.append(index)
        last_count = 2 if chosen else 3
        last = range(max(0, len(lines) - last_count), len(lines))
        return tuple(clip(lines[index], MAX_LINE_LENGTH) for index in sorted({*chosen, *last}))
