"""A file that is generated from a brief, and how `update` treats it."""

from __future__ import annotations

import posixpath
from enum import Enum
from typing import NamedTuple


class Policy(Enum):
    MERGE = "merge"  # hand edits are merged with the changes of the brief
    REFRESH = "refresh"  # it is replaced; if it was edited by hand, a copy is kept
    WRITE_ONCE = "write-once"  # it is written only if it is missing


class GeneratedFile(NamedTuple):
    """A file with a `role` is known by that role and its `increment`, so it can be renamed. Others go by their path."""

    path: str
    text: str
    policy: Policy = Policy.MERGE
    role: str = ""
    increment: int | None = None  # counted from 0
    unused: bool = False  # its stage is off, and it was left in the project

    @property
    def identity(self) -> tuple[str, int | None]:
        return (self.role, self.increment) if self.role else (self.path, None)


def format_paths(paths: list[str]) -> str:
    """Name one file, or say how many there are and in which folder."""
    return paths[0] if len(paths) == 1 else f"{len(paths)} files in {posixpath.commonpath(paths)}/"
