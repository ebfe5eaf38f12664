"""What a command printed: a bounded part of it, and the few lines that tell why it failed."""

from __future__ import annotations

import re
from collections.abc import Callable

from ..parsing.escaping import clip

LONGEST_LINE = 200
_END_BYTES = 64 * 1024  # kept of the start, and of the end
_MOST_FROM_MIDDLE = 10
_MOST_LINES = 6
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
_TELLING = re.compile(r"(?i)error\b|\b(?:fail(?:ed|ure|s)?|fatal|cannot|not found|not ok|denied)\b|[✖✗✘⨯]")
_HARMLESS = re.compile(r"(?i)\b(?:0|no) (?:errors?|fail)|\bfail 0|^\W*(?:npm )?warn|^throw |'error' event")
_NOISE = re.compile(r"at .*(?::\d+\)?|\))(?: \{)?$|Node\.js v\d|npm (?:error|ERR!|notice) ?(?:A complete log|$)|\W+$")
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

    def hear(self, piece: bytes) -> None:
        if len(self._start) < _END_BYTES:
            self._start += piece
        elif len(self._end) < _END_BYTES:
            self._end += piece
        else:
            self._drop(self._before)
            self._before, self._end = self._end, piece

    def _drop(self, part: bytes) -> None:
        self._cut = self._cut or bool(part)
        if len(self._middle) < _MOST_FROM_MIDDLE and (at := part.find(b"rror")) >= 0:
            start, end = part.rfind(b"\n", 0, at), part.find(b"\n", at)
            self._middle += [part[start + 1 : end]] if start >= 0 and end >= 0 else []

    def text(self) -> str:
        """Where output was dropped, the words on both sides of the cut go too: either may be half a secret."""
        start, end = self._start, self._before + self._end
        if self._cut:
            start, end = b"".join(start.rsplit(None, 1)[:-1]), b"".join(end.split(None, 1)[1:])
            start = b"\n".join([start, *self._middle, b""])
        return (start + end).decode("utf-8", "replace")

    def telling_lines(self, scrub: Callable[[str], str]) -> tuple[str, ...]:
        """The first lines that report an error, each after its file if that has a line of its own, then the last."""
        lines = [line.strip() for line in re.split(r"[\r\n]+", scrub(without_escapes(self.text())))]
        lines = list(dict.fromkeys(line for line in lines if line and not _NOISE.match(line[:500])))
        chosen: list[int] = []
        for index, line in enumerate(lines):
            if len(chosen) < _MOST_LINES - 2 and _TELLING.search(line[:500]) and not _HARMLESS.search(line[:500]):
                chosen += [index - 1, index] if index and _SOURCE_PLACE.match(lines[index - 1][:500]) else [index]
        last = range(len(lines))[-2 if chosen else -3 :]
        return tuple(clip(lines[index], LONGEST_LINE) for index in sorted({*chosen, *last}))
