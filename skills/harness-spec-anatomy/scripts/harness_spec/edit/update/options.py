"""The choices that a caller of `update` has."""

from __future__ import annotations

from typing import NamedTuple

from .conflicts import Side


class Options(NamedTuple):
    same_order: bool = False  # the brief was only reworded, so increments and assertions are paired by position
    prefer: Side | None = None  # the side that wins a conflict; with None, a conflict is refused
    keep_unused: bool = False  # keep the files of a stage that goes off, even if nobody edited them
    refuse_findings: bool = True  # refuse a new text of the brief that would cause an error or a warning
