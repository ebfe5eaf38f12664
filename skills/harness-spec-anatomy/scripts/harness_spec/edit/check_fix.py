"""`check --fix`: apply the edits that the check has found to be safe."""

from __future__ import annotations

from ..checker.build_context import build_context
from ..checker.check import run_checks
from ..parsing.data_edits import Edit
from ..parsing.nodes import Document
from .generate.chain_settings import prepare_project
from .write import list_edits
from .write.change import Change
from .write.editor import edits_to_reach

_MAX_ROUNDS = 8  # a check reports and verifies a limited number of fixes at a time


def _apply_edits(change: Change, document: Document, edits: list[Edit]) -> None:
    """Apply a document's edits. A list is changed entry by entry, so that it keeps its layout."""
    change.edit(document, *(edit for edit in edits if not isinstance(edit.value, list)))
    for edit in edits:
        if isinstance(edit.value, list):
            node = list_edits.current(change, document).root.follow(edit.key_path)
            for step in edits_to_reach(edit.path, node, edit.key_path, edit.value):
                change.edit(list_edits.current(change, document), step)


def apply_safe_fixes(change: Change, schema: int | None = None) -> None:
    """Check and fix the recipe, again and again until no safe fix is left."""
    location = change.location
    for _ in range(_MAX_ROUNDS):
        context = build_context(location, schema=schema, files=change.files)
        result, edits = run_checks(location, context)
        if not edits:
            break
        documents = {file.document.path: file.document for file in context.recipe.validated_files}
        for path, document in documents.items():
            _apply_edits(change, document, [edit for edit in edits if edit.path == path])
        if any(edit.action == "ignore-signer" for edit in edits):
            prepare_project(change, just_turned_on=False)
        for finding in result.findings:
            if finding.fixable:
                change.done.append(f"fixed {finding.path}:{finding.line} [{finding.rule}]")
