"""`diagnose --fix`: the remedies that are safe. The agent's failure never leads to one, so no gate gives way to it."""

from __future__ import annotations

from ..checker.rule_runner import run_rules
from ..checker.safe_fixes import in_order, is_safe
from ..edit.write.change import Change
from ..parsing.data_edits import Edit
from .causes import Cause


def apply_safe_fixes(change: Change, causes: list[Cause]) -> None:
    for path, text in dict(pair for each in causes for pair in each.restores).items():
        change.put(path, text)
        change.done.append(f"put {path} back as it was when the run started")
    if not any(each.edit or (each.finding and each.finding.fixable) for each in causes):
        return
    check_context = change.context()
    hits = run_rules(check_context).hits
    edits: list[Edit] = []
    for each in causes:
        own = [each.edit] if each.edit else []
        if (finding := each.finding) and finding.fixable:
            same = (one for one in hits if one.rule == finding.rule and one.place in (finding.place, *finding.also))
            own += (edit for one in same for edit in hits[one].edits)
        own = [edit for edit in own if edit.path not in change.pending]
        if own and is_safe(check_context.recipe, edits + own):
            edits += own
            change.done.append(f"fixed {own[0].path}: {each.message}")
    for document in {each.document.path: each.document for each in check_context.recipe.keyed_files}.values():
        change.edit(document, *(edit for edit in in_order(edits) if edit.path == document.path))
