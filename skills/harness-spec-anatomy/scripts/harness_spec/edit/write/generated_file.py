"""A file that is generated from a brief, and how `update` treats it."""

from __future__ import annotations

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
