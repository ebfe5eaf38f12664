"""Running the rules on one recipe."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ..parsing.escaping import redact
from ..rule_api.context import CheckContext
from ..rule_api.hits import NOTE, Hit, Skip
from ..rule_api.registry import Rule
from ..rule_api.required_inputs import RequiredInput, missing_input
from ..rules import RULES
from .result import Finding, Skipped

MAX_HITS_PER_RULE = 5000


class RuleOutput(NamedTuple):
    hits: dict[Finding, Hit]  # each finding, with the hit that it was made from
    skipped: list[Skipped]
    unseen: list[str]  # why the result is partial


def finding_from_hit(rule: Rule, hit: Hit) -> Finding:
    """Turn a hit into a finding, with secrets hidden. A guess is always a note."""
    guess = hit.guess or rule.guess
    severity = NOTE if guess else hit.severity or rule.severity
    finding = Finding(rule.id, severity, *hit.place, redact(hit.message), redact(hit.remedy))
    return finding.having(guess=guess, traits=rule.traits | hit.traits)


def _reason(skip: Skip) -> str:
    """Return the reason for a skip. Only the reason for a broken input can hold the user's text."""
    return redact(skip.reason) if skip.broken else skip.reason


def _first_skip_of_each_rule(skips: list[tuple[str, Skip]]) -> list[Skipped]:
    first: dict[str, Skip] = {}
    for rule_id, skip in skips:
        first.setdefault(rule_id, skip)
    return [Skipped(rule_id, _reason(skip), skip.broken) for rule_id, skip in first.items()]


def run_rules(context: CheckContext, rules: Iterable[Rule] = RULES.values()) -> RuleOutput:
    """Run each rule that applies to this harness release. A rule whose input is missing is reported as skipped."""
    hits: dict[Finding, Hit] = {}
    skips: list[tuple[str, Skip]] = []
    missing: dict[RequiredInput, Skip | None] = {}
    for rule in rules:
        if not rule.applies_to(context.release):
            continue
        blocked = False
        for need in rule.needs:
            if need not in missing:
                missing[need] = missing_input(context, need.name, need.optional)
            if skip := missing[need]:
                skips.append((rule.id, skip))
                blocked = blocked or not need.optional or not context.recipe.usable
        if blocked:
            continue
        for hit in islice(rule.check(context), MAX_HITS_PER_RULE):
            if isinstance(hit, Skip):
                skips.append((rule.id, hit))
            else:
                hits[finding_from_hit(rule, hit)] = hit
    return RuleOutput(
        hits, _first_skip_of_each_rule(skips), list(dict.fromkeys(_reason(skip) for _, skip in skips if skip.partial))
    )
