"""Writing to standard output and standard error."""

from __future__ import annotations

import contextlib
import io
import json
import os
import sys
import time
from collections.abc import Iterable

from ..parsing.escaping import redact_json, safe_line
from ..parsing.secret_values import hide_known_secrets

EXIT_REFUSED = 2


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def use_colour() -> bool:
    """Return whether standard output should be in colour."""
    return (
        bool(sys.stdout) and sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


def _without_known_secrets(line: str) -> str:
    """Hide a known secret that reached the output without `redact`. JSON stays valid."""
    hidden = hide_known_secrets(line)
    if hidden != line and line.startswith("{"):
        with contextlib.suppress(ValueError):
            return json.dumps(redact_json(json.loads(line)))
    return hidden


def show(lines: Iterable[str]) -> None:
    """Print lines to standard output, with known secrets hidden.

    A reader that closes the pipe early, as `head` does, changes neither the work nor the exit status.
    """
    try:
        print("".join(f"{_without_known_secrets(line)}\n" for line in lines), end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
        if not isinstance(error, BrokenPipeError):
            raise OSError(error.errno, error.strerror, "standard output") from None


def refuse(*reasons: str) -> int:
    """Print each reason to standard error, and return the exit status of a refused request."""
    if sys.stderr:
        with contextlib.suppress(OSError):
            for reason in reasons:
                print(f"harness-spec: {safe_line(reason)}", file=sys.stderr)
    return EXIT_REFUSED


class Progress:
    """Shows how many files were scanned. It appears only on a terminal, and only after half a second."""

    def __init__(self) -> None:
        self._show_after = time.monotonic() + 0.5
        self._shown = False

    def __call__(self, files: int) -> None:
        if time.monotonic() > self._show_after and sys.stderr.isatty():
            self._shown = True
            print(f"\rscanning for secrets: {files:,} files", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
