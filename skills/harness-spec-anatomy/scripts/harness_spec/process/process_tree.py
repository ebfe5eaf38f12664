"""Run a long command so that it can be ended together with every process that it starts."""

from __future__ import annotations

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping

_SUPERVISOR = os.path.join(os.path.dirname(os.path.abspath(__file__)), "supervisor.py")


class ProcessTree:
    """A running command. Another thread passes each piece of its stdout and stderr to `receive`."""

    def __init__(self, argv: list[str], cwd: str, env: Mapping[str, str], receive: Callable[[bytes], None]) -> None:
        self.pid = 0
        self.status: int | None = None  # of the command itself; minus a signal's number
        self._exited = threading.Event()
        self._output_closed = threading.Event()
        report, report_writer = os.pipe()
        try:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", _SUPERVISOR, str(report_writer), *argv],
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                pass_fds=[report_writer],
                start_new_session=True,
            )
        except BaseException:
            os.close(report)
            raise
        finally:
            os.close(report_writer)
        threading.Thread(target=self._read_report, args=(report,), daemon=True).start()
        threading.Thread(target=self._read_output, args=(receive,), daemon=True).start()

    def _read_report(self, report: int) -> None:
        with open(report, "rb") as lines:
            self.pid = int(lines.readline() or 0)
            self.status = int(lines.readline() or -9)
        self._exited.set()

    def _read_output(self, receive: Callable[[bytes], None]) -> None:
        assert self._supervisor.stdout
        with self._supervisor.stdout as output:
            while piece := output.read(1 << 16):
                receive(piece)
        self._output_closed.set()

    def wait(self, seconds: float) -> bool:
        """Return whether the command exited and its output closed in time. The harness waits for both too."""
        deadline = time.monotonic() + seconds
        return self._exited.wait(seconds) and self._output_closed.wait(max(0.0, deadline - time.monotonic()))

    @property
    def gone(self) -> bool:
        """Return whether all its processes have ended, those in the background too."""
        return self._supervisor.poll() is not None

    def wait_until_gone(self, seconds: float) -> bool:
        """Return whether all its processes have ended in time."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._supervisor.wait(seconds)
        return self.gone

    def end(self) -> None:
        """Send SIGTERM to all its processes, and SIGKILL to any that still run after a moment."""
        assert self._supervisor.stdin
        self._supervisor.stdin.close()
        self._supervisor.wait()
        self.wait(1)
