"""Starting another program: without a shell, with a time limit, while we get on with other work."""

from __future__ import annotations

import contextlib
import os
import time
from collections.abc import Callable, Mapping
from typing import IO, NamedTuple

_MOST_OUTPUT = 16 * 1024 * 1024


class ProcessResult(NamedTuple):
    code: int | None  # None when it ran out of time
    out: str
    err: str


def host_environment(root: str) -> dict[str, str]:
    """Ours, with no folder of the project on PATH: a stranger's clone could put its own `git` or `node` there."""
    inside = os.path.join(os.path.realpath(root), "")
    folders = [folder for folder in os.environ.get("PATH", "").split(os.pathsep) if os.path.isabs(folder)]
    kept = [each for each in folders if not os.path.join(os.path.realpath(each), "").startswith(inside)]
    return {**os.environ, "PATH": os.pathsep.join(kept) or os.devnull}


class Child:
    """Raises OSError when the program cannot be started. `env` replaces `host_environment`."""

    def __init__(
        self,
        argv: list[str],
        cwd: str,
        seconds: float,
        stdin: str = "",
        on_line: Callable[[str], None] | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        import subprocess  # most checks start nothing, and should not pay for these imports
        import threading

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
        import subprocess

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
                os.killpg(self._process.pid, 9)
            self._process.kill()
        self._process.wait()


def _write(stream: IO[bytes], text: str) -> None:
    with contextlib.suppress(OSError), stream:
        stream.write(text.encode("utf-8", "surrogateescape"))


def _read(stream: IO[bytes], lines: list[str], on_line: Callable[[str], None] | None) -> None:
    left = _MOST_OUTPUT
    with stream:
        while left > 0 and (line := stream.readline(left)):
            left -= len(line)
            lines.append(line.decode("utf-8", "replace"))
            if on_line:
                on_line(lines[-1])


def which(program: str, folder: str | None = None) -> str | None:
    import shutil

    found = shutil.which(program, path=folder) if "\0" not in program and program.isascii() else None
    return found and os.path.abspath(found)
