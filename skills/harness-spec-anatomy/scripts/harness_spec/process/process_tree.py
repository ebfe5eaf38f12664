"""A long command and all that it starts, which can be ended as a whole. Its output is handed on, never stored."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping

_KEEPER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "supervisor.py")


class ProcessTree:
    """`hear` gets both output streams, in the pieces in which they arrive, on another thread."""

    def __init__(self, argv: list[str], cwd: str, env: Mapping[str, str], hear: Callable[[bytes], None]) -> None:
        self.pid = 0
        self.status: int | None = None  # of the command itself; minus a signal's number
        self._exited = threading.Event()
        self._silent = threading.Event()
        report, theirs = os.pipe()
        try:
            self._keeper = subprocess.Popen(
                [sys.executable, "-I", "-S", _KEEPER, str(theirs), *argv],
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                bufsize=0,
                pass_fds=[theirs],
                start_new_session=True,
            )
        except BaseException:
            os.close(report)
            raise
        finally:
            os.close(theirs)
        threading.Thread(target=self._follow, args=(report,), daemon=True).start()
        threading.Thread(target=self._listen, args=(hear,), daemon=True).start()

    def _follow(self, report: int) -> None:
        with open(report, "rb") as lines:
            self.pid = int(lines.readline() or 0)
            self.status = int(lines.readline() or -9)
        self._exited.set()

    def _listen(self, hear: Callable[[bytes], None]) -> None:
        assert self._keeper.stdout
        with self._keeper.stdout as output:
            while piece := output.read(1 << 16):
                hear(piece)
        self._silent.set()

    def wait(self, seconds: float) -> bool:
        """Whether the command has exited and its output has closed. Node.js waits for both, and so the harness does."""
        deadline = time.monotonic() + seconds
        return self._exited.wait(seconds) and self._silent.wait(max(0.0, deadline - time.monotonic()))

    @property
    def gone(self) -> bool:
        """Nothing of it runs any more, not even in the background."""
        return self._keeper.poll() is not None

    def end(self) -> None:
        """SIGTERM, then SIGKILL for whatever is left after a moment."""
        assert self._keeper.stdin
        self._keeper.stdin.close()
        self._keeper.wait()
        self.wait(1)
