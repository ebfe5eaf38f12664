"""Running every rule over one subject."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from ..parsing.escaping import redact
from ..rule_api.context import CheckContext
from ..rule_api.hits import NOTE, Hit, Skip
from ..rule_api.registry import Rule
from ..rule_api.required_inputs import Need, missing_input
from ..rules import RULES
from .result import Finding, Skipped

_MOST_HITS = 5000  # from one rule


class RuleOutput(NamedTuple):
    hits: dict[Finding, Hit]  # each finding, with the hit that it was made from
    skipped: list[Skipped]
    unseen: list[str]  # why the result is partial


def finding_of(rule: Rule, hit: Hit) -> Finding:
    guess = hit.guess or rule.guess
    severity = NOTE if guess else hit.severity or rule.severity
    finding = Finding(rule.id, severity, *hit.place, redact(hit.message), redact(hit.remedy))
    return finding.having(guess=guess, traits=rule.traits | hit.traits)


def _reason(skip: Skip) -> str:
    """Only that of a broken input names something of the user's."""
    return redact(skip.reason) if skip.broken else skip.reason


def run_rules(context: CheckContext, rules: Iterable[Rule] = RULES.values()) -> RuleOutput:
    hits: dict[Finding, Hit] = {}
    skips: list[tuple[str, Skip]] = []
    lacking: dict[Need, Skip | None] = {}
    for rule in (each for each in rules if each.applies_to(context.release)):
        blocked = False
        for need in rule.needs:
            if need not in lacking:
                lacking[need] = missing_input(context, need.name, need.optional)
            if skip := lacking[need]:
                skips.append((rule.id, skip))
                blocked = blocked or not need.optional or not context.recipe.usable
        for hit in () if blocked else islice(rule.check(context), _MOST_HITS):
            if isinstance(hit, Skip):
                skips.append((rule.id, hit))
            else:
                hits[finding_of(rule, hit)] = hit
    first = dict(reversed(skips))
    skipped = [Skipped(name, _reason(first[name]), first[name].broken) for name in dict(skips)]
    return RuleOutput(hits, skipped, list(dict.fromkeys(_reason(skip) for _, skip in skips if skip.partial)))
