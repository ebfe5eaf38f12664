"""The error for an edit that is refused."""

from __future__ import annotations

from ...parsing.nodes import Position


class EditError(Exception):
    """The edit is refused, and nothing was written. Each reason is one line."""

    def __init__(self, *reasons: str) -> None:
        super().__init__(*reasons)
        self.reasons = list(dict.fromkeys(reasons))


def located_message(place: Position, message: str, remedy: str) -> str:
    return f"{place.path}:{place.line}:{place.column}: {message}; {remedy}"
