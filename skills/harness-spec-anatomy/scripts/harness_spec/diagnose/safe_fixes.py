"""The edits of `diagnose --fix`. A failure of the agent never leads to one, so no gate is weakened for it."""

from __future__ import annotations

from ..checker.result import Finding
from ..checker.rule_runner import run_rules
from ..checker.safe_fixes import is_safe, sort_edits
from ..edit.write.change import Change
from ..parsing.data_edits import Edit
from ..rule_api.context import CheckContext
from .causes import Cause


def _fixable_finding(cause: Cause) -> Finding | None:
    return cause.finding if cause.finding and cause.finding.fixable else None


def _restore_files(change: Change, causes: list[Cause]) -> None:
    for path, text in dict(pair for cause in causes for pair in cause.restores).items():
        change.put(path, text)
        change.done.append(f"put {path} back as it was when the run started")


def _safe_edits(change: Change, check_context: CheckContext, causes: list[Cause]) -> list[Edit]:
    """Return the recipe edits that remove the causes, and note each in `change`. Restored files get none."""
    hits = run_rules(check_context).hits
    edits: list[Edit] = []
    for cause in causes:
        own = [cause.edit] if cause.edit else []
        if finding := _fixable_finding(cause):
            for key, hit in hits.items():
                if key.rule == finding.rule and key.place in (finding.place, *finding.also):
                    own += hit.edits
        own = [edit for edit in own if edit.path not in change.pending]
        if own and is_safe(check_context.recipe, edits + own):
            edits += own
            change.done.append(f"fixed {own[0].path}: {cause.message}")
    return edits


def apply_safe_fixes(change: Change, causes: list[Cause]) -> None:
    """Add the restored files and the safe recipe edits to `change`."""
    _restore_files(change, causes)
    if not any(cause.edit or _fixable_finding(cause) for cause in causes):
        return
    check_context = change.context()
    edits = _safe_edits(change, check_context, causes)
    documents = {file.document.path: file.document for file in check_context.recipe.validated_files}
    for path, document in documents.items():
        change.edit(document, *(edit for edit in sort_edits(edits) if edit.path == path))
