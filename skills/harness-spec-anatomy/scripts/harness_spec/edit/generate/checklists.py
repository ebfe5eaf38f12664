"""Write checklists, for `new`, `enable`, `add-increment` and `add-journey`."""

from __future__ import annotations

import re
from itertools import count

from ...recipe.model import Recipe
from ...recipe.repeated_assertions import assertion_copies
from ...rule_api.context import CheckContext
from .evaluation_rules import evaluation_rules
from .markdown_text import one_line, trimmed
from .recipe_files import Data, json_file, page_of

# Keys of our own, which keep what a brief said. To the evaluator they are only text.
REPEAT, SPENDS = "repeatInLaterChecklists", "spendsHbar"
POSITION = "position"  # added to an assertion of a brief: its index among all assertions of that brief


class AssertionNumbers:
    """The id numbers of a brief's assertions, by position. One that has no number gets one that was never used."""

    def __init__(self, known: list[int | None], last: int) -> None:
        self.known, self.last = known, last

    def number_at(self, position: int) -> int:
        number = self.known[position]
        if number is None:
            number = self.known[position] = self.last = self.last + 1
        return number


def is_repeated(assertion: Data) -> bool:
    """Return whether later checklists repeat this assertion, so that they notice a regression."""
    return assertion.get(REPEAT, assertion.get("severity") == "critical") is True


def routes_of(assertions: list[Data]) -> list[str]:
    return list(
        dict.fromkeys(assertion["route"] for assertion in assertions if isinstance(assertion.get("route"), str))
    )


class ChecklistWriter:
    """Writes checklists, in the order of their increments. New ids continue after those in `recipe`."""

    def __init__(self, recipe: Recipe, numbers: AssertionNumbers | None = None) -> None:
        """With `numbers`, ignore the checklists that exist, and take the ids from there."""
        self._numbers, self._letter = numbers, recipe.settings.id_letter
        self._name = recipe.spec.root["name"].string
        self._copies = [] if numbers else assertion_copies(recipe)
        ids = (re.search(r"\d{1,9}$", group[0].assertion.id) for group in self._copies)
        first = 1 + max((int(found[0]) for found in ids if found), default=0)
        self._ids = (f"{recipe.settings.id_letter}{number}" for number in count(first))
        self._repeated: list[Data] = []

    def _assertion(self, journey: Data, claim: Data) -> Data:
        """Return the checklist entry for `claim`, an assertion as the brief gives it."""
        severity = trimmed(claim.get("severity") or "major")
        name = f"{self._letter}{self._numbers.number_at(claim[POSITION])}" if self._numbers else next(self._ids)
        entry: Data = {"id": name, "journey": one_line(journey["title"])}
        if route := page_of(journey, claim):
            entry["route"] = route
        entry["statement"] = trimmed(claim["statement"])
        entry["howToVerify"] = trimmed(claim["verify"]) if isinstance(claim["verify"], str) else claim["verify"]
        entry["severity"] = severity
        if journey.get("wallet") or claim.get("signer"):
            entry["walletRequired"] = True
        if claim.get("signer"):
            entry["executableWithTestSigner"] = True
        if claim.get("spends_hbar"):
            entry[SPENDS] = claim["spends_hbar"]
        repeated_by_default = severity == "critical"
        if claim.get("repeat") not in (None, repeated_by_default):
            entry[REPEAT] = claim["repeat"]
        return entry

    def assertions(self, journeys: list[Data]) -> list[Data]:
        """Return the checklist entries for these journeys of a brief, each with a new id."""
        return [self._assertion(journey, claim) for journey in journeys for claim in journey.get("assertions") or ()]

    def _collect_repeated(self, number: int) -> None:
        """Collect the assertions that increment `number` repeats from existing checklists, in their latest wording."""
        for group in [group for group in self._copies if group[0].increment.number < number]:
            self._copies.remove(group)
            assertion = [copy for copy in group if copy.increment.number < number][-1].assertion.node.plain()
            if is_repeated(assertion) and not any(
                {**assertion, "id": ""} == {**other, "id": ""} for other in self._repeated
            ):
                taken = str(assertion.get("id")).upper() in (str(other.get("id")).upper() for other in self._repeated)
                self._repeated.append({**assertion, "id": next(self._ids)} if taken else assertion)

    def text(self, context: CheckContext, number: int, journeys: list[Data]) -> str:
        """Return the checklist of increment `number`."""
        self._collect_repeated(number)
        assertions = [*self._repeated, *self.assertions(journeys)]
        self._repeated = list(filter(is_repeated, assertions))
        members = {"name": self._name, "routes": routes_of(assertions), "assertions": assertions}
        return json_file({**members, "evaluationRules": evaluation_rules(context)})
