"""A PRD from one increment of a brief. The generator is handed no other, so it also says what surrounds the work."""

from __future__ import annotations

import re
from functools import cached_property

from ...project.source_facts import guide, menu_file
from ...recipe.prd import Prd
from ...recipe.routes import Route, RouteSet, parse_route
from ...rule_api.context import CheckContext
from . import already_built
from .brief import STATES
from .chain_text import CHAIN_HEADING, chain_lines
from .evaluation_rules import connects_burner_wallet
from .markdown_text import bold, passage, prose, span, spans_in
from .recipe_files import Data

DELIVERABLES, CHECKS = "Deliverables", "Checks"
_ROUTE, _CONTAINS, KEPT = "The route ", ", with the exact text ", "These pages keep working: "
_NO_CONSOLE_ERROR = (
    " It logs no console error while it loads. The browser itself logs each failed request as an error, so on load a"
    " page requests only what is known to exist."
)


def journey_lead(journey: Data) -> str:
    """What follows the title."""
    example = f", such as `{journey['example']}`" if journey.get("example") else ""
    wallet = "with a wallet" if journey.get("wallet") else "no wallet needed"
    return f"(`{journey['route']}`{example}; {wallet}): {prose(journey['outcome'])}"


def state_lines(journey: Data) -> list[str]:
    states = journey.get("states") or {}
    return [f"- {words}: {prose(states[name])}" for name, words in STATES.items() if states.get(name)]


def journey_item(marker: str, journey: Data) -> list[str]:
    """`marker` opens the list's item, such as "2. "."""
    states = [" " * len(marker) + line for line in state_lines(journey)]
    return [f"{marker}{bold(journey['title'])} {journey_lead(journey)}", *states]


def file_lines(owner: Data) -> list[str]:
    needles = owner.get("contains") or {}
    return [
        f"- `{path}`" + (_CONTAINS + " and ".join(map(span, needles[path])) if needles.get(path) else "")
        for path in dict.fromkeys([*(owner.get("files") or ()), *needles])
    ]


def delivered(item: str) -> tuple[str, list[str]]:
    """The file or route of a deliverable in the form that is written here, with its needles. Else ""."""
    found = re.fullmatch(rf"{_ROUTE}`(/[^`]*)`.*|`([^`/][^`]*)`(?:{_CONTAINS}(.*))?", item)
    return (found[1] or found[2], spans_in(found[3] or "")) if found else ("", [])


def kept_pages(prd: Prd) -> list[Route]:
    lines = (block.text for block in already_built.under(prd, CHECKS) if block.text.startswith(KEPT))
    return [parse_route(path) for line in lines for path in spans_in(line)]


def _bullets(texts: list[str] | None, *otherwise: str) -> list[str]:
    return [f"- {prose(text)}" for text in texts or ()] or list(otherwise)


class PrdWriter:
    """`subject` has the recipe's gates and stages."""

    def __init__(self, context: CheckContext) -> None:
        self._subject = context
        self._project = context.project

    @cached_property
    def _menu(self) -> str:
        path = menu_file(self._project, self._project.app)
        return f"the menu (`{path}`)" if path else "the app's menu or home page"

    def route_lines(self, journeys: list[Data], earlier: list[Prd]) -> list[str]:
        """A new page needs a link in the menu, unless it lies below another of the recipe's pages."""
        routes = [parse_route(text) for text in dict.fromkeys(journey["route"] for journey in journeys)]
        before = RouteSet(route for prd in earlier for route in prd.route_list)
        pages = {route.segments for route in (*routes, *(r for prd in earlier for r in prd.route_list))}
        lines = []
        for route in routes:
            below = any(route.segments[:length] in pages for length in range(1, len(route.segments)))
            is_new = not self._subject.app_has(route) and not before.matches(route)
            linked = is_new and route.is_page and not route.is_pattern and not below
            lines.append(f"- {_ROUTE}`{route.text}`" + (f", with a link in {self._menu}" if linked else ""))
        return lines

    def _setting(self) -> str:
        sentences = [f"{already_built.SETTING} Keep what it already does."]
        if path := guide(self._project):
            sentences.append(f"Follow the conventions in `{path}`.")
        if (manager := self._project.manager) != "yarn":
            sentences.append(
                f"The project uses {manager}: use it for every command, even where you are told to use Yarn."
            )
        if connects_burner_wallet(self._project):
            sentences.append(
                "The app may connect its burner wallet by itself on each page load. Leave that as it is: a visitor "
                "without a wallet is one who has disconnected it."
            )
        return " ".join(sentences)

    def _checks(self, keep: list[str]) -> list[str]:
        context, recipe = self._subject, self._subject.recipe
        lines = []
        if commands := [span(each.node.string) for each in recipe.commands if each.role == "validator"]:
            lines.append(f"- These commands succeed, in this order: {', '.join(commands)}.")
        existing = [route.text for _, route in recipe.smoke_visits if context.app_has(route)]
        if kept := dict.fromkeys([*existing, *keep]):
            lines.append(f"- {KEPT}{', '.join(map(span, kept))}.")
        if context.settings.smoke_on:
            strict = recipe.smoke.root["defaults"]["failOnConsoleError"].value is not False
            lines.append(f"- Every page opens without a wallet and shows text.{_NO_CONSOLE_ERROR if strict else ''}")
        if present := dict.fromkeys(g.path for g in recipe.gates if g.kind == "required" and context.kind(g.path)):
            lines.append(f"- These files stay: {', '.join(map(span, present))}.")
        for gate in (gate for gate in recipe.gates if gate.kind == "json" and gate.entry["equals"].string):
            key, value = (span(gate.entry[name].string) for name in ("path", "equals"))
            lines.append(f"- In `{gate.path}`, {key} is {value}.")
        if forbidden := dict.fromkeys(gate.path for gate in recipe.gates if gate.kind == "forbidden"):
            names = ", ".join(map(span, forbidden))
            lines.append(f"- These files do not exist: {names}. Give each new setting a default in the code.")
        return [*lines, "- No file holds a private key.", "- Nothing in `.harness/` is changed."]

    def text(self, increment: Data, earlier: list[Prd]) -> str:
        journeys, built = increment["journeys"], already_built.lines(earlier)
        sections = {
            "Goal": [passage(increment["goal"]), "", self._setting()],
            "Context": [passage(increment["context"])] if increment.get("context") else [],
            already_built.HEADING: [already_built.OPENING, "", *built] if built else [],
            "Journeys": [line for n, each in enumerate(journeys, 1) for line in journey_item(f"{n}. ", each)],
            "Known data": _bullets(increment.get("given")),
            "Hedera services": _bullets(increment.get("services"), "None beyond what the journeys need."),
            CHAIN_HEADING: chain_lines(self._subject),
            "Non-goals": _bullets(increment.get("non_goals"), "Anything that the journeys do not ask for."),
            DELIVERABLES: [*file_lines(increment), *self.route_lines(journeys, earlier)],
            CHECKS: self._checks(increment.get("keep") or []),
        }
        parts = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
        return "\n\n".join([f"# {prose(increment['title'])}", *parts]) + "\n"
