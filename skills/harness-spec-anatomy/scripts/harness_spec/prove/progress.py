"""Show the running step: one line with a clock on a terminal, and plain lines anywhere else."""

from __future__ import annotations

import contextlib
import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from typing import TextIO

_TICK_SECONDS, _HEARTBEAT_SECONDS = 0.5, 60


def format_seconds(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 100 else f"{seconds:.0f} s"


class Progress:
    """Writes progress lines to a stream. `clean` makes a line safe to show."""

    def __init__(self, stream: TextIO, clean: Callable[[str], str]) -> None:
        self._stream = stream
        self._clean = clean
        self._live = stream.isatty() and os.environ.get("TERM") != "dumb"

    def _write(self, text: str) -> None:
        with contextlib.suppress(OSError):  # a terminal that has hung up must not stop the cleaning up
            print(text, end="", file=self._stream, flush=True)

    def say(self, line: str) -> None:
        self._write(f"{self._clean(line)}\n")

    def _tick(self, title: str, start: float, done: threading.Event) -> None:
        while not done.wait(_TICK_SECONDS if self._live else _HEARTBEAT_SECONDS):
            so_far = f"{time.monotonic() - start:.0f} s"
            if self._live:  # with wrapping off, so that a narrow terminal keeps it on one line
                room = max(10, shutil.get_terminal_size().columns - 10)
                self._write(f"\r\x1b[K\x1b[?7l{title[:room]} ({so_far})\x1b[?7h")
            else:
                self._write(f"{title}: still running after {so_far}\n")

    @contextlib.contextmanager
    def step(self, title: str) -> Iterator[list[str]]:
        """Show a step while it runs. Words added to the yielded list are shown as its outcome."""
        title, start, done = self._clean(title), time.monotonic(), threading.Event()
        self._write(f"{title} ..." + ("" if self._live else "\n"))
        ticker = threading.Thread(target=self._tick, args=(title, start, done), daemon=True)
        ticker.start()
        outcome: list[str] = []
        try:
            yield outcome
        except BaseException:
            outcome.append("stopped")
            raise
        finally:
            done.set()
            ticker.join()
            ending = (
                f"{title}: {self._clean(', '.join(outcome)) or 'done'} in {format_seconds(time.monotonic() - start)}\n"
            )
            self._write(f"\r\x1b[K{ending}" if self._live else ending)
