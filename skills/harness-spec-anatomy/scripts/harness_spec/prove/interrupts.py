"""Ctrl-C, SIGTERM and SIGHUP stop the work, and never the cleaning up after it."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator


class Stopped(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.number = number


@contextlib.contextmanager
def cleaning_up() -> Iterator[contextlib.ExitStack]:
    """The first signal raises Stopped. Once the stack that this gives is unwinding, signals wait for it."""
    heard: list[int] = []
    working = True

    def hear(number: int, _: object) -> None:
        heard.append(number)
        if working and len(heard) == 1:
            raise Stopped(number)

    with contextlib.ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            ignored = signal.getsignal(number) is signal.SIG_IGN  # as under `nohup`
            if not ignored and threading.current_thread() is threading.main_thread():
                stack.callback(signal.signal, number, signal.signal(number, hear))
        try:
            yield stack
        finally:
            working = False
    if heard:
        raise Stopped(heard[0])
