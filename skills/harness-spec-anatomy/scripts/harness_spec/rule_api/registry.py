"""What a rule is: one small function with its id, severity, traits, explanation and samples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, Optional

from ..releases.known_releases import Release
from .context import CheckContext
from .hits import Hits, Trait
from .required_inputs import Need, parse_needs

Sample = Mapping[str, Optional[str]]  # files by path, laid over a sound project; None removes one
Check = Callable[[CheckContext], Hits]


class Rule(NamedTuple):
    id: str
    severity: str
    needs: tuple[Need, ...]
    check: Check
    bad: Sample
    good: Sample
    traits: Trait
    guess: bool  # every hit of it is one

    def applies_to(self, release: Release) -> bool:
        return bool(self.traits & Trait.ANY_HARNESS) or release.has_recipes != bool(self.traits & Trait.SUCCESSOR_ONLY)

    @property
    def paragraphs(self) -> list[str]:
        """The summary, then the reason."""
        return [" ".join(paragraph.split()) for paragraph in (self.check.__doc__ or self.id).split("\n\n")]


RULES: dict[str, Rule] = {}


def rule(
    name: str,
    severity: str,
    needs: str = "spec",
    *,
    bad: Sample,
    good: Sample,
    traits: Trait = Trait.NONE,
    guess: bool = False,
) -> Callable[[Check], Rule]:
    """`needs` names the inputs without which the rule is skipped, as `parse_needs` reads them."""

    def register(check: Check) -> Rule:
        RULES[name] = Rule(name, severity, parse_needs(needs), check, bad, good, traits, guess)
        return RULES[name]

    return register
