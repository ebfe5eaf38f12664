"""`check --fix`: making the edits that the check has vetted."""

from __future__ import annotations

from ..checking.check import examine
from ..checking.gather import gather
from .change import Change

_ROUNDS = 8  # a check reports and vets only so many faults at a time


def fix(change: Change, schema: int | None = None) -> None:
    location = change.location
    for _ in range(_ROUNDS):
        subject = gather(location, schema=schema, files=change.files)
        result, edits = examine(location, subject)
        if not edits:
            break
        for document in {each.document.path: each.document for each in subject.recipe.keyed_files}.values():
            change.edit(document, *(edit for edit in edits if edit.path == document.path))
        change.done += [f"fixed {each.path}:{each.line} [{each.rule}]" for each in result.findings if each.fixable]
