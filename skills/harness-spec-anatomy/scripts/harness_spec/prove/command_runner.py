"""Run a recipe's commands in one folder. As in a run, their background processes live until they are ended."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..parsing.escaping import clip
from ..parsing.files import Files
from ..process.process_tree import ProcessTree
from .command_output import MAX_LINE_LENGTH, Transcript
from .progress import Progress


class CommandResult(NamedTuple):
    status: int | None
    seconds: float
    timed_out: bool
    transcript: Transcript


def shell(line: str) -> list[str]:
    """Return the arguments with which Node.js starts a command line. It uses UTF-8 in every locale."""
    return ["/bin/sh", "-c", os.fsdecode(line.encode("utf-8", "replace"))]


class CommandRunner:
    """Starts commands in `root`. `scrub` removes secrets and the copy's path from their output."""

    def __init__(
        self, root: str, env: Mapping[str, str], scrub: Callable[[str], str], progress: Progress, scratch: str
    ) -> None:
        self.scratch = scratch  # the proof's temporary folder
        self.root = root
        self.env = dict(env)
        self.scrub = scrub
        self.progress = progress
        self._trees: list[ProcessTree] = []

    def quote(self, text: str) -> str:
        """Return the first line of some output, safe to show."""
        return clip(self.scrub(text).strip().partition("\n")[0], MAX_LINE_LENGTH)

    def has(self, path: str) -> bool:
        return bool(Files(self.root).kind(path))

    def start(
        self, argv: list[str], listener: Callable[[bytes], None] | None = None, **variables: str
    ) -> tuple[ProcessTree, Transcript]:
        transcript = Transcript()

        def receive(piece: bytes) -> None:
            transcript.receive(piece)
            if listener:
                listener(piece)

        self._trees.append(ProcessTree(argv, self.root, {**self.env, **variables}, receive))
        return self._trees[-1], transcript

    def run(self, line: str, seconds: float, **variables: str) -> CommandResult:
        start = time.monotonic()
        tree, transcript = self.start(shell(line), None, **variables)
        in_time = tree.wait(seconds)
        spent = time.monotonic() - start
        if not in_time:
            tree.end()
        return CommandResult(tree.status, spent, not in_time, transcript)

    def last_command_ends_within(self, seconds: float) -> bool:
        """Return whether all processes of the last command end in time, those in the background too."""
        return self._trees[-1].wait_until_gone(seconds)

    def is_idle(self) -> bool:
        """Return whether every process that was started has ended. One that is just exiting gets a moment."""
        return all(tree.wait_until_gone(0.05) for tree in self._trees)

    def end_since(self, count: int = 0) -> None:
        """End everything that was started after the first `count` commands."""
        for tree in self._trees[count:]:
            tree.end()

    @property
    def started(self) -> int:
        return len(self._trees)
