"""A place that both a hand edit and the brief changed, and how it is shown."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

from ..write.errors import EditError

_MAX_CONFLICTS, _MAX_LINES = 20, 12


class Side(Enum):
    EDITS = "edits"
    BRIEF = "brief"


class Conflict(NamedTuple):
    path: str
    line: int
    edited: list[str]  # the lines that the file has; none if the user removed them
    generated: list[str]  # the lines that the brief gives

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}"


class Merged(NamedTuple):
    text: str
    conflicts: list[Conflict]


class ConflictError(EditError):
    """The update is refused because of conflicts in the files at `paths`."""

    def __init__(self, paths: list[str], *reasons: str) -> None:
        super().__init__(*reasons)
        self.paths = paths


def _version_lines(label: str, lines: list[str]) -> list[str]:
    shown = [line for line in lines if line.strip()] or ["(removed)"]
    if len(shown) > _MAX_LINES:
        shown[_MAX_LINES:] = [f"({len(shown) - _MAX_LINES} more lines)"]
    return [f"{label} {line}" for line in shown]


def conflict_error(conflicts: list[Conflict]) -> ConflictError:
    """Return the error that shows both versions of each conflict, and the ways out."""
    lines = []
    for conflict in conflicts[:_MAX_CONFLICTS]:
        lines.append(f"{conflict.place}: a hand edit and the brief both changed this place")
        lines += _version_lines(f"{conflict.place}:   your edit:", conflict.edited)
        lines += _version_lines(f"{conflict.place}:   the brief:", conflict.generated)
    if len(conflicts) > _MAX_CONFLICTS:
        lines.append(f"there are {len(conflicts) - _MAX_CONFLICTS} more conflicts")
    return ConflictError(
        list(dict.fromkeys(conflict.path for conflict in conflicts)),
        *lines,
        "make the file and the brief say the same there, and run `harness-spec update` again",
        "or choose one side for every conflict: `harness-spec update --prefer brief` (a copy of your file is kept) "
        "or `harness-spec update --prefer edits`",
    )
