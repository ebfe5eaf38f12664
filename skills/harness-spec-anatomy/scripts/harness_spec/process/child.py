"""Start a program in the background, without a shell and with a time limit."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from typing import IO, NamedTuple

_MAX_OUTPUT_BYTES = 16 * 1024 * 1024


class ProcessResult(NamedTuple):
    code: int | None  # None when it ran out of time
    out: str
    err: str


def host_environment(root: str) -> dict[str, str]:
    """Return our variables with no project folder on PATH. A cloned project could put its own `git` there."""
    inside = os.path.join(os.path.realpath(root), "")
    folders = [folder for folder in os.environ.get("PATH", "").split(os.pathsep) if os.path.isabs(folder)]
    kept = [folder for folder in folders if not os.path.join(os.path.realpath(folder), "").startswith(inside)]
    return {**os.environ, "PATH": os.pathsep.join(kept) or os.devnull}


class Child:
    """A running program. Raises OSError if it cannot be started. `env` replaces `host_environment`."""

    def __init__(
        self,
        argv: list[str],
        cwd: str,
        seconds: float,
        stdin: str = "",
        on_line: Callable[[str], None] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self._deadline = time.monotonic() + seconds
        pipe = subprocess.PIPE
        environment = host_environment(cwd) if env is None else env
        self._process = subprocess.Popen(
            argv, cwd=cwd, env=environment, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True
        )
        self._out: list[str] = []
        self._err: list[str] = []
        self._threads = [
            threading.Thread(target=_write, args=(self._process.stdin, stdin), daemon=True),
            threading.Thread(target=_read, args=(self._process.stdout, self._out, on_line), daemon=True),
            threading.Thread(target=_read, args=(self._process.stderr, self._err, None), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def finish(self) -> ProcessResult:
        """Wait for the program and return its result. It is killed at the time limit."""
        code = None
        try:
            self._threads[1].join(max(0.0, self._deadline - time.monotonic()))  # wakes sooner than wait() polls
            code = self._process.wait(max(0.0, self._deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            pass
        finally:
            if code is None or self._threads[1].is_alive():
                self._kill()
        for thread in self._threads:
            thread.join(1)
        return ProcessResult(code, "".join(self._out), "".join(self._err))

    def _kill(self) -> None:
        with contextlib.suppress(OSError):
            if hasattr(os, "killpg"):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.kill()
        self._process.wait()


def _write(stream: IO[bytes], text: str) -> None:
    with contextlib.suppress(OSError), stream:
        stream.write(text.encode("utf-8", "surrogateescape"))


def _read(stream: IO[bytes], lines: list[str], on_line: Callable[[str], None] | None) -> None:
    left = _MAX_OUTPUT_BYTES
    with stream:
        while left > 0 and (line := stream.readline(left)):
            left -= len(line)
            lines.append(line.decode("utf-8", "replace"))
            if on_line:
                on_line(lines[-1])


def which(program: str, folder: str | None = None) -> str | None:
    """Return the absolute path of a program in `folder`, or on PATH if no folder is given."""
    import shutil  # slow to import, and a check without `doctor` never gets here

    found = shutil.which(program, path=folder) if "\0" not in program and program.isascii() else None
    return found and os.path.abspath(found)
