"""Read the terminal's text. Only it holds a crash's message and the dev server's output."""

from __future__ import annotations

import re
from collections import deque
from typing import IO

from .record_files import Evidence, short_lines

MAX_LINES = 5000
_NOISE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|^\ufeff?(?:\[?[\d:.TZ-]{8,30}\]? )?")  # colours, and a logger's time
_OPENING = re.compile(r"\[hedera-harness\] (?:Run|Extend) (?:started|continued)\b")
_ERROR = re.compile(r"(?:\w*Error\b[^:]{0,40}|FATAL ERROR): ")
_SERVER = re.compile(r"\[hedera-harness:\w+:server(?::stderr)?\] ")


class Console:
    """The lines of one run's last cycle. With no file it is empty."""

    def __init__(self) -> None:
        self.lines: list[Evidence] = []
        self.foreign = False  # it shows runs, and none is this one
        self.names_run = False  # it shows the start of this run

    @classmethod
    def read(cls, file: IO[bytes], path: str, run: str) -> Console:
        kept: deque[tuple[int, bytes]] = deque(maxlen=MAX_LINES)
        console, found, ours = cls(), False, True
        for number, line in enumerate(short_lines(file, 2000), 1):
            if b"[hedera-harness] " in line and _OPENING.search(text := line.decode("utf-8", "replace")):
                ours = run in text
                found = found or ours
                console.foreign, console.names_run = not found, found
                if ours:
                    kept.clear()
            if ours:
                kept.append((number, line))
        if not console.foreign:
            console.lines = [
                Evidence(path, n, _NOISE.sub("", line.decode("utf-8", "replace")).rstrip()) for n, line in kept
            ]
        return console

    @property
    def crash(self) -> list[Evidence]:
        """Return the first uncaught error and the lines after it. A later error is from another command."""
        start = next((index for index, line in enumerate(self.lines) if _ERROR.match(line.quote)), len(self.lines))
        return self.lines[start : start + 60]

    @property
    def server(self) -> list[Evidence]:
        """Return what the dev server printed in the last attempt."""
        found: list[Evidence] = []
        for line in self.lines:
            if prefix := _SERVER.match(line.quote):
                found.append(line._replace(quote=line.quote[prefix.end() :]))
            elif re.match(r"\[hedera-harness\] .*(?:GENERATE|(?:Generator|Repair|cycle \d+) attempt)", line.quote):
                found = []
        return found
