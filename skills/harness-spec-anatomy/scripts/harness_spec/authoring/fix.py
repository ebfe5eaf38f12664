"""`check --fix`: making the edits that the check has vetted."""

from __future__ import annotations

from ..checking.check import examine
from ..checking.gather import gather
from ..documents.files import Files
from .chain import prepare_project
from .change import Change
from .editor import steps_to

_ROUNDS = 8  # a check reports and vets only so many faults at a time


def fix(change: Change, schema: int | None = None) -> None:
    location = change.location
    for _ in range(_ROUNDS):
        subject = gather(location, schema=schema, files=change.files)
        result, edits = examine(location, subject)
        if not edits:
            break
        for document in {each.document.path: each.document for each in subject.recipe.keyed_files}.values():
            own = [edit for edit in edits if edit.path == document.path]
            whole = [edit for edit in own if isinstance(edit.value, list)]  # made entry by entry, to keep the layout
            change.edit(document, *(edit for edit in own if edit not in whole))
            read = Files.json if document.is_json else Files.yaml
            for path, _, trail, value in whole:
                for step in steps_to(path, read(change.files, path).root.follow(trail), trail, value):
                    change.edit(read(change.files, path), step)
        if any(edit.action == "ignore-signer" for edit in edits):
            prepare_project(change, just_turned_on=False)
        change.done += [f"fixed {each.path}:{each.line} [{each.rule}]" for each in result.findings if each.fixable]
