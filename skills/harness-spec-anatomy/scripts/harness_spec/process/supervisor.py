"""Runs one command and outlives everything that it starts. A program of its own: `supervisor.py REPORT_FD ARGV...`.

It writes the command's process id to REPORT_FD, then its exit status, a line each. When standard input closes, it ends
every process below it. That also happens when its parent is killed outright.
"""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

_GRACE_SECONDS = 2  # between SIGTERM and SIGKILL
_PR_SET_CHILD_SUBREAPER = 36


def _adopt_orphans() -> None:
    """On Linux, become the parent of every process below us whose own parent has exited."""
    with contextlib.suppress(ImportError, AttributeError, OSError):
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _processes() -> list[tuple[int, int, int]]:
    """Return the id, parent and group of every process."""
    if not os.path.exists("/proc/self/stat"):
        listing = subprocess.run(["/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="], capture_output=True)
        return [(int(a), int(b), int(c)) for a, b, c in map(bytes.split, listing.stdout.splitlines())]
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{name}/stat", "rb") as file:
            _, parent, group = file.read().rpartition(b")")[2].split()[:3]
            found.append((int(name), int(parent), int(group)))
    return found


def _signal_all(group: int, number: int) -> bool:
    """Signal every process below us, and return whether there was one.

    Parents go first. Otherwise a shell whose child has died would run its next command.
    """
    processes, ours = _processes(), [os.getpid()]
    for parent in ours:
        ours += [pid for pid, own_parent, _ in processes if own_parent == parent]
    ours += [pid for pid, _, own_group in processes if own_group == group and pid not in ours]
    reached = False
    for pid in ours[1:]:
        with contextlib.suppress(OSError):
            os.kill(pid, number)
            reached = True
    return reached


def _reap(command: int, report: int) -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            if pid == command:
                with contextlib.suppress(OSError):
                    os.write(report, b"%d\n" % os.waitstatus_to_exitcode(status))
    # On Linux, no child means that nothing is left. On macOS orphans leave us, but they stay in the command's group.
    with contextlib.suppress(OSError):
        while True:
            os.killpg(command, 0)
            time.sleep(0.1)
    os._exit(0)


def main(report: int, argv: list[str]) -> None:
    _adopt_orphans()
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)  # our parent gets these too, and then closes our input
    try:
        command = subprocess.Popen(argv, stdin=subprocess.DEVNULL, start_new_session=True)
    except OSError as error:
        print(f"{argv[0]}: {error.strerror}")
        os.write(report, b"0\n127\n")
        return
    with contextlib.suppress(OSError):
        os.write(report, b"%d\n" % command.pid)
    for stream in (1, 2):  # the output must end when the command's own processes close it
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    reaper = threading.Thread(target=_reap, args=(command.pid, report), daemon=True)
    reaper.start()

    sys.stdin.buffer.read()
    deadline = time.monotonic() + _GRACE_SECONDS
    left = _signal_all(command.pid, signal.SIGTERM)
    while left and time.monotonic() < deadline + _GRACE_SECONDS:
        time.sleep(0.05)
        left = _signal_all(command.pid, 0 if time.monotonic() < deadline else signal.SIGKILL)
    reaper.join(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
