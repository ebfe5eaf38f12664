"""Secret patterns are JavaScript, which Python's `re` misjudges, so `node` compiles them and runs the scan."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from ..process.child import Child

PATTERN_SECONDS = 2  # for one pattern on about 2 MB of text
_COMPILE_SECONDS, _SCAN_SECONDS = 10, 300


class ScanResult(NamedTuple):
    """Keyed by the pattern's index."""

    scans: bool  # the project's files too
    trouble: str  # why node gave no full answer, or ""
    invalid: dict[int, str]
    everything: set[int]  # patterns that match any file
    slow: dict[int, str]  # with the file on which it ran out of time
    matches: list[tuple[int, str, int]]  # pattern, path, line
    files: int
    unread: list[str]


class SecretScanner:
    """Starts at once, and is waited for only when `judgement` is called."""

    def __init__(
        self,
        root: str,
        patterns: list[tuple[str, list[str]]],
        scan: bool = False,
        progress: Callable[[int], None] | None = None,
        as_written: bool = False,
    ) -> None:
        """`as_written` scans even for a pattern that matches any file, as the harness does."""
        self._scans = scan
        self._progress = progress
        self._child: Child | None = None
        self._trouble = ""
        if not patterns:
            return
        job = {
            "patterns": [{"source": source, "allowed": allowed} for source, allowed in patterns],
            "scan": scan,
            "asWritten": as_written,
            "milliseconds": PATTERN_SECONDS * 1000,
        }
        argv = ["node", os.path.join(os.path.dirname(os.path.abspath(__file__)), "patterns.js")]
        try:
            self._child = Child(argv, root, _SCAN_SECONDS if scan else _COMPILE_SECONDS, json.dumps(job), self._heard)
        except OSError:
            self._trouble = "`node` was not found"

    def _heard(self, line: str) -> None:
        if self._progress and line.startswith('{"files"'):
            self._progress(json.loads(line)["files"])

    def judgement(self) -> ScanResult:
        lines = self._child.finish().out.split("\n") if self._child else []
        said = [json.loads(line) for line in lines if line.startswith('{"') and line.endswith("}")]
        unfinished = self._child and said[-1:] != [{"done": True}]
        return ScanResult(
            scans=self._scans,
            trouble="`node` did not finish" if unfinished else self._trouble,
            invalid={m["index"]: m["invalid"] for m in said if "invalid" in m},
            everything={m["index"] for m in said if "everything" in m},
            slow={m["index"]: m["slow"] for m in said if "slow" in m},
            matches=[(m["index"], m["path"], m["line"]) for m in said if "line" in m],
            files=max((m.get("files", 0) for m in said), default=0),
            unread=[m["unread"] for m in said if "unread" in m],
        )
