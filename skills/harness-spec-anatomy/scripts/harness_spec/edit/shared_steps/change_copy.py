"""Try an edit on a copy of a change."""

from __future__ import annotations

from collections.abc import Callable

from ..write.change import Change


def edited_copy(change: Change, edit: Callable[[Change], object]) -> Change:
    """Return a copy of the change to which `edit` was applied. The change itself stays as it is."""
    copy = Change(change.location)
    for path, text in change.pending.items():
        copy.put(path, text)
    edit(copy)
    return copy
