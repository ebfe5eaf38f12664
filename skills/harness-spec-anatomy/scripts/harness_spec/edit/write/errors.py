"""How a request is turned down."""

from __future__ import annotations

from ...parsing.nodes import Position


class EditError(Exception):
    """Nothing was written. Each reason is one line."""

    def __init__(self, *reasons: str) -> None:
        super().__init__(*reasons)
        self.reasons = list(dict.fromkeys(reasons))


def located_message(place: Position, message: str, remedy: str) -> str:
    return f"{place.path}:{place.line}:{place.column}: {message}; {remedy}"
