"""Building checklists. `new`, `enable`, `add-increment` and `add-journey` all do it here."""

from __future__ import annotations

import re
from itertools import count

from ...recipe.model import Recipe
from ...recipe.repeated_assertions import copies
from ...rule_api.context import CheckContext
from .evaluation_rules import evaluation_rules
from .markdown_text import one_line, trimmed
from .recipe_files import Data, json_file, page_of

# Keys of our own, which keep what a brief said. To the evaluator they are only text.
REPEAT, SPENDS = "repeatInLaterChecklists", "spendsHbar"


def is_repeated(assertion: Data) -> bool:
    """By later checklists, so that a regression is seen."""
    return assertion.get(REPEAT, assertion.get("severity") == "critical") is True


def routes_of(assertions: list[Data]) -> list[str]:
    return list(dict.fromkeys(each["route"] for each in assertions if isinstance(each.get("route"), str)))


class ChecklistWriter:
    """Ids go on from those of `recipe`. Checklists are asked for in the order of their increments."""

    def __init__(self, recipe: Recipe, fresh: bool = False) -> None:
        """`fresh` starts over, whatever lies at the checklists' paths."""
        self._name = recipe.spec.root["name"].string
        self._copies = [] if fresh else copies(recipe)
        ids = (re.search(r"\d{1,9}$", group[0].assertion.id) for group in self._copies)
        first = 1 + max((int(found[0]) for found in ids if found), default=0)
        self._ids = (f"{recipe.settings.id_letter}{number}" for number in count(first))
        self._repeated: list[Data] = []

    def _assertion(self, journey: Data, each: Data) -> Data:
        severity = trimmed(each.get("severity") or "major")
        return {
            "id": next(self._ids),
            "journey": one_line(journey["title"]),
            **({"route": page_of(journey, each)} if page_of(journey, each) else {}),
            "statement": trimmed(each["statement"]),
            "howToVerify": trimmed(each["verify"]) if isinstance(each["verify"], str) else each["verify"],
            "severity": severity,
            **({"walletRequired": True} if journey.get("wallet") or each.get("signer") else {}),
            **({"executableWithTestSigner": True} if each.get("signer") else {}),
            **({SPENDS: each["spends_hbar"]} if each.get("spends_hbar") else {}),
            **({REPEAT: each["repeat"]} if each.get("repeat") in (severity != "critical",) else {}),
        }

    def assertions(self, journeys: list[Data]) -> list[Data]:
        return [self._assertion(journey, each) for journey in journeys for each in journey.get("assertions") or ()]

    def _take_up(self, number: int) -> None:
        """What the recipe's own checklists hand on to increment `number`, each in its latest wording."""
        for group in [group for group in self._copies if group[0].increment.number < number]:
            self._copies.remove(group)
            each = [copy for copy in group if copy.increment.number < number][-1].assertion.node.plain()
            if is_repeated(each) and not any({**each, "id": ""} == {**it, "id": ""} for it in self._repeated):
                taken = str(each.get("id")).upper() in (str(it.get("id")).upper() for it in self._repeated)
                self._repeated.append({**each, "id": next(self._ids)} if taken else each)

    def text(self, context: CheckContext, number: int, journeys: list[Data]) -> str:
        """Return the checklist of increment `number`."""
        self._take_up(number)
        assertions = [*self._repeated, *self.assertions(journeys)]
        self._repeated = list(filter(is_repeated, assertions))
        members = {"name": self._name, "routes": routes_of(assertions), "assertions": assertions}
        return json_file({**members, "evaluationRules": evaluation_rules(context)})
