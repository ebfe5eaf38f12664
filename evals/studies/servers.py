"""Servers that outlive the command that starts them. Each has a keeper, which ends it on SIGTERM or when time is up."""

from __future__ import annotations

import os
import re
import shlex
import signal
import sys
import time
from pathlib import Path

from .. import REPO, process

_SILENCE = 60  # the seconds for which a server may print no address


class Server:
    """Its output is in NAME.log, and its keeper's process id in NAME.pid."""

    def __init__(self, folder: Path, name: str) -> None:
        self.log, self._pid = folder / f"{name}.log", folder / f"{name}.pid"

    @property
    def running(self) -> bool:
        """A process id may have been given out again, so the keeper is also known by its arguments."""
        if not self._pid.exists():
            return False
        listing = ["ps", "-ww", "-o", "args=", "-p", self._pid.read_text()]
        return str(self.log) in process.run(listing, "", REPO, _SILENCE).out

    @property
    def address(self) -> str:
        printed = self.log.read_text(encoding="utf-8", errors="replace") if self.log.exists() else ""
        found = re.search(r"(?i)Local:\s*(https?://(?:localhost|127\.0\.0\.1):\d+)\D", printed)
        return found[1] if found else ""

    def start(self, command: str, cwd: Path, minutes: float) -> str:
        """Its address, or "" if it printed none on loopback."""
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.log.write_text("")
        words = [sys.executable, "-m", __name__, str(self.log), str(cwd), str(minutes * 60), command]
        keeper = process.start_detached(words, REPO)
        self._pid.write_text(str(keeper.pid))
        deadline = time.monotonic() + _SILENCE
        while not self.address and keeper.poll() is None and time.monotonic() < deadline:
            time.sleep(0.05)
        if not self.address:
            self.stop()
        return self.address

    def stop(self) -> bool:
        """Whether it was running."""
        if not self.running:
            return False
        os.kill(int(self._pid.read_text()), signal.SIGTERM)
        deadline = time.monotonic() + _SILENCE
        while self.running and time.monotonic() < deadline:
            time.sleep(0.05)
        return True


def _keep(log: str, cwd: str, seconds: str, command: str) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    process.run(["sh", "-c", f"exec >{shlex.quote(log)} 2>&1\n{command}"], "", Path(cwd), float(seconds))


if __name__ == "__main__":
    _keep(*sys.argv[1:])
