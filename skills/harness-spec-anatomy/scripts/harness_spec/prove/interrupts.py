"""Let Ctrl-C, SIGTERM and SIGHUP stop the work, but not the cleanup after it."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator


class Stopped(KeyboardInterrupt):
    """A signal stopped the proof."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


@contextlib.contextmanager
def cleanup_stack() -> Iterator[contextlib.ExitStack]:
    """Yield a stack for cleanup steps. The first signal raises Stopped, but no signal interrupts the cleanup."""
    received: list[int] = []
    working = True

    def receive(number: int, _: object) -> None:
        received.append(number)
        if working and len(received) == 1:
            raise Stopped(number)

    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            ignored = signal.getsignal(number) is signal.SIG_IGN  # as under `nohup`
            if not ignored and threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, number, signal.signal(number, receive))
        try:
            yield stack
        finally:
            working = False
    if received:
        raise Stopped(received[0])
