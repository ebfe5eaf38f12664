"""Start programs. Every process of the evals is started here, in a session of its own."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harness_spec.process.child import ProcessResult

from . import Refused

_TOOL_SECONDS = 900  # enough to copy an installed app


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


def run(
    command: list[str], stdin: str, cwd: Path, seconds: float, env: Mapping[str, str] | None = None
) -> ProcessResult:
    """Run a program. At the time limit, end it and everything that it started."""
    # Files, not pipes: a leftover process that holds a pipe open would keep us waiting.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin.encode())
        given.seek(0)
        child = subprocess.Popen(command, cwd=cwd, env=env, stdin=given, stdout=out, stderr=err, start_new_session=True)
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
        return ProcessResult(code, out.read().decode(errors="replace"), err.read().decode(errors="replace"))


def output_of(command: list[str], cwd: Path, stdin: str = "", env: Mapping[str, str] | None = None) -> str:
    """Run a tool and return what it printed. Raises Refused if it fails."""
    done = run(command, stdin, cwd, _TOOL_SECONDS, env)
    if done.code != 0:
        raise Refused(f"`{command[0]}` failed in {cwd}: {done.err.strip()}")
    return done.out.strip()


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    """Run git without the user's settings, hooks and signing."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
    settings = ["-c", "user.name=evals", "-c", "user.email=evals@example.invalid"]
    return output_of(["git", *settings, *arguments], folder, stdin, env)


def start_detached(command: list[str], cwd: Path) -> subprocess.Popen[bytes]:
    """Start a program that goes on after this one has ended."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, cwd=cwd, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
