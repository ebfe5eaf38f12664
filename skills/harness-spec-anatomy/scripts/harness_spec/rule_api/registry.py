"""The `@rule` decorator, which registers a function with its id, severity, traits and samples."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple, Optional

from ..releases.known_releases import Release
from .context import CheckContext
from .hits import Hits, Trait
from .required_inputs import RequiredInput, parse_needs

Sample = Mapping[str, Optional[str]]  # files by path, applied to a valid project; None removes one
Check = Callable[[CheckContext], Hits]


class Rule(NamedTuple):
    """A registered rule. The docstring of `check` is its manual page."""

    id: str
    severity: str
    needs: tuple[RequiredInput, ...]
    check: Check
    bad: Sample
    good: Sample
    traits: Trait
    guess: bool  # whether every hit of this rule is a guess

    def applies_to(self, release: Release) -> bool:
        """Tell whether the rule reads the files of this harness release."""
        if self.traits & Trait.ANY_HARNESS:
            return True
        if self.traits & Trait.SUCCESSOR_ONLY:
            return not release.has_recipes
        return release.has_recipes

    @property
    def paragraphs(self) -> list[str]:
        """Return the paragraphs of the manual page: the summary, then the reason."""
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
    """Register a function as the rule `name`.

    `needs` names the inputs without which the rule is skipped (see `parse_needs`). `bad` is a sample that the rule
    reports, and `good` is a similar one that it accepts.
    """

    def register(check: Check) -> Rule:
        RULES[name] = Rule(name, severity, parse_needs(needs), check, bad, good, traits, guess)
        return RULES[name]

    return register
