"""Which proposed fixes are safe. Each is tried on the parsed files, so `fixable` is a promise."""

from __future__ import annotations

from collections.abc import Iterable

from ..documents.edits import Edit
from ..project.doctor import Doctor
from ..recipe.model import Recipe
from ..rules.registry import NOTE
from ..rules.subject import Subject
from .engine import run_rules
from .gather import start_judge
from .result import Finding

_MOST_TRIED_ALONE = 12
_LARGE = 200_000  # characters of recipe, past which only all the fixes together are tried


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Deepest first, so that no edit moves what another one names."""
    return sorted(set(edits), key=lambda edit: (-len(edit.trail), edit.path, str(edit.trail)))


def _after(subject: Subject, edits: Iterable[Edit]) -> Subject:
    files = subject.recipe.files.preview(in_order(edits))
    recipe = Recipe(files, subject.recipe.spec.path, subject.settings.schema)
    same = [each.source for each in recipe.patterns] == [each.source for each in subject.recipe.patterns]
    judge = subject.judge if same else start_judge(recipe)
    return Subject(recipe, subject.project, subject.versions, Doctor(files.root, None), judge, subject.windows)


def _paid_for(subject: Subject) -> set[str]:
    settings = subject.settings
    on = {"evaluator": settings.validator_on, "evaluate": settings.evaluate_on, "chain": settings.chain_on}
    return {name for name, state in on.items() if state}


def _gates(subject: Subject) -> set[object]:
    recipe = subject.recipe
    gates = {(gate.kind, gate.path) for gate in recipe.gates}
    return {*gates, *(each.source for each in recipe.patterns), recipe.static.path, recipe.command_validator.path}


def _is_switch(edit: Edit) -> bool:
    return "enabled" in (*edit.trail[-1:], edit.value) and len(edit.trail) == 2


class Vetting:
    """`safe` holds the edits to make. `foreseen` holds what a corrected switch will bring to light."""

    def __init__(self, subject: Subject, findings: list[Finding], proposed: set[Edit]) -> None:
        self._subject = subject
        self._known = {(each.rule, each.path, each.line) for each in findings}
        self.safe: set[Edit] = set()
        self.foreseen: list[Finding] = []
        # `enabled: no` is always corrected, as it costs money. What follows from it is told beforehand, as notes.
        switches = {edit for edit in proposed if _is_switch(edit)}
        if switches and (revealed := self._added(switches)) is not None:
            self.safe = switches
            self._known |= {(each.rule, each.path, each.line) for each in revealed}
            prefix = "once `enabled` is corrected: "
            self.foreseen = [each._replace(severity=NOTE, message=prefix + each.message) for each in revealed]
        rest = proposed - switches
        if rest and self._added(self.safe | rest) == []:
            self.safe |= rest
        elif len(rest) > 1 and sum(len(s.document.text.content) for s in subject.recipe.shaped) < _LARGE:
            for edit in in_order(rest)[:_MOST_TRIED_ALONE]:
                if self._added(self.safe | {edit}) == []:
                    self.safe.add(edit)

    def _added(self, edits: set[Edit]) -> list[Finding] | None:
        """The new findings after `edits`, or None where they turn a paid stage on or weaken a gate."""
        before, after = self._subject, _after(self._subject, edits)
        if _paid_for(after) - _paid_for(before) or _gates(before) - _gates(after):
            return None
        found = run_rules(after).findings
        return [f for f in found if f.severity != NOTE and (f.rule, f.path, f.line) not in self._known]
