"""Running every rule over one subject."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from ..documents.edits import Edit
from ..documents.nodes import Place
from ..documents.quoting import redact
from ..rules import RULES
from ..rules.registry import Hit, Rule, Skip
from ..rules.subject import Subject
from .result import Finding, Skipped

_MOST_HITS = 5000  # from one rule
_WAITING = ("loading", "version", "secrets")  # these ask doctor or node, so they go last


class Pass(NamedTuple):
    findings: dict[Finding, Edit | None]  # each with the edit that its rule proposes
    skipped: list[Skipped]


def finding_of(rule: Rule, hit: Hit) -> Finding:
    place = hit.at if isinstance(hit.at, Place) else hit.at.place
    return Finding(rule.id, hit.severity or rule.severity, *place, redact(hit.message), redact(hit.remedy))


def run_rules(subject: Subject) -> Pass:
    findings: dict[Finding, Edit | None] = {}
    skipped: dict[str, Skipped] = {}
    lacking: dict[str, Skip | None] = {}
    for rule in sorted(RULES.values(), key=lambda rule: rule.check.__module__.endswith(_WAITING)):
        blocked = False
        for need in rule.needs:
            if need not in lacking:
                lacking[need] = subject.lacks(need)
            if skip := lacking[need]:
                skipped.setdefault(rule.id, Skipped(rule.id, redact(skip.reason), skip.broken))
                blocked = blocked or not need.endswith("?") or not subject.recipe.spec.root.entries
        for hit in () if blocked else islice(rule.check(subject), _MOST_HITS):
            if isinstance(hit, Skip):
                skipped.setdefault(rule.id, Skipped(rule.id, redact(hit.reason), hit.broken))
            else:
                findings[finding_of(rule, hit)] = hit.fix
    return Pass(findings, [skipped[name] for name in RULES if name in skipped])
