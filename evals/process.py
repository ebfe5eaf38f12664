"""Runs a program with a time limit that also ends everything it started."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Finished(NamedTuple):
    code: int | None  # None after a timeout
    out: str
    err: str


def _signal(group: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def _end_tree(root: int) -> None:
    """Claude Code gives each shell its own process group. Each group is frozen as it is found, so that none escapes."""
    groups: set[int] = set()
    fresh = {root}
    try:
        while fresh:
            groups |= fresh
            for group in fresh:
                _signal(group, signal.SIGSTOP)
            listing = subprocess.check_output(["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], text=True)
            table = [tuple(map(int, line.split())) for line in listing.splitlines()]
            members = {pid for pid, _, group in table if group in groups}
            fresh = {group for _, parent, group in table if parent in members} - groups
    finally:
        for group in groups:
            _signal(group, signal.SIGKILL)


def run(command: list[str], stdin: str, cwd: Path, seconds: float) -> Finished:
    # Files, not pipes: a straggler that holds a pipe open would keep us waiting.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        child = subprocess.Popen(command, cwd=cwd, stdin=given, stdout=out, stderr=err, start_new_session=True)
        try:
            code = child.wait(seconds)
        except subprocess.TimeoutExpired:
            code = None
        finally:
            if child.returncode is None:  # also on Ctrl-C, which does not reach another session
                _end_tree(child.pid)
                child.wait()
        out.seek(0)
        err.seek(0)
        return Finished(code, out.read().decode(errors="replace"), err.read().decode(errors="replace"))
