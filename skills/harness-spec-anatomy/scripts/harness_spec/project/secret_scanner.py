"""Runs the secret scan in `node`. The patterns are JavaScript, which Python's `re` reads differently."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from ..process.child import Child

PATTERN_SECONDS = 2  # for one pattern on about 2 MB of text
_COMPILE_SECONDS, _SCAN_SECONDS = 10, 300


class ScanResult(NamedTuple):
    """What `node` found. A pattern is named by its index."""

    scans: bool  # the project's files too
    trouble: str  # why node gave no full answer, or ""
    invalid: dict[int, str]
    everything: set[int]  # patterns that match any file
    slow: dict[int, str]  # with the file on which it ran out of time
    matches: list[tuple[int, str, int]]  # pattern, path, line
    files: int
    unread: list[str]


class SecretScanner:
    """Compiles the patterns in the background, and with `scan` also searches the project's files."""

    def __init__(
        self,
        root: str,
        patterns: list[tuple[str, list[str]]],
        scan: bool = False,
        progress: Callable[[int], None] | None = None,
        as_written: bool = False,
        harness_folders: bool = False,
    ) -> None:
        """Start `node`. With `as_written` it scans even for a pattern that matches any file, as the harness does."""
        self._scans = scan
        self._progress = progress
        self._child: Child | None = None
        self._trouble = ""
        if not patterns:
            return
        job = {
            "patterns": [{"source": source, "allowed": allowed} for source, allowed in patterns],
            "scan": scan,
            "harnessFolders": harness_folders,
            "asWritten": as_written,
            "milliseconds": PATTERN_SECONDS * 1000,
        }
        argv = ["node", os.path.join(os.path.dirname(os.path.abspath(__file__)), "patterns.js")]
        try:
            self._child = Child(
                argv, root, _SCAN_SECONDS if scan else _COMPILE_SECONDS, json.dumps(job), self._report_progress
            )
        except OSError:
            self._trouble = "`node` was not found"

    def _report_progress(self, line: str) -> None:
        if self._progress and line.startswith('{"files"'):
            self._progress(json.loads(line)["files"])

    def result(self) -> ScanResult:
        """Wait for `node`, and return what it found."""
        lines = self._child.finish().out.split("\n") if self._child else []
        messages = [json.loads(line) for line in lines if line.startswith('{"') and line.endswith("}")]
        unfinished = self._child and messages[-1:] != [{"done": True}]
        return ScanResult(
            scans=self._scans,
            trouble="`node` did not finish" if unfinished else self._trouble,
            invalid={message["index"]: message["invalid"] for message in messages if "invalid" in message},
            everything={message["index"] for message in messages if "everything" in message},
            slow={message["index"]: message["slow"] for message in messages if "slow" in message},
            matches=[(message["index"], message["path"], message["line"]) for message in messages if "line" in message],
            files=max((message.get("files", 0) for message in messages), default=0),
            unread=[message["unread"] for message in messages if "unread" in message],
        )
