"""`check --fix`: making the edits that the check has vetted."""

from __future__ import annotations

from ..checker.build_context import build_context
from ..checker.check import run_checks
from ..parsing.files import Files
from .generate.chain_settings import prepare_project
from .write.change import Change
from .write.editor import steps_to

_ROUNDS = 8  # a check reports and vets only so many faults at a time


def fix(change: Change, schema: int | None = None) -> None:
    location = change.location
    for _ in range(_ROUNDS):
        context = build_context(location, schema=schema, files=change.files)
        result, edits = run_checks(location, context)
        if not edits:
            break
        for document in {each.document.path: each.document for each in context.recipe.keyed_files}.values():
            own = [edit for edit in edits if edit.path == document.path]
            whole = [edit for edit in own if isinstance(edit.value, list)]  # made entry by entry, to keep the layout
            change.edit(document, *(edit for edit in own if edit not in whole))
            read = Files.json if document.is_json else Files.yaml
            for path, _, key_path, value in whole:
                for step in steps_to(path, read(change.files, path).root.follow(key_path), key_path, value):
                    change.edit(read(change.files, path), step)
        if any(edit.action == "ignore-signer" for edit in edits):
            prepare_project(change, just_turned_on=False)
        change.done += [f"fixed {each.path}:{each.line} [{each.rule}]" for each in result.findings if each.fixable]
