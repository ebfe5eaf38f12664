"""Write a PRD from one increment of a brief. The generator sees no other PRD, so this one also gives the context."""

from __future__ import annotations

import re
from functools import cached_property

from ...project.source_facts import contributor_guide, menu_file
from ...recipe.known_ids import KNOWN_DATA
from ...recipe.prd import Prd
from ...recipe.routes import Route, RouteSet, parse_route
from ...rule_api.context import CheckContext
from . import already_built
from .acceptance_text import CHECK_LINES, INTERFACE_HEADING, interface_lines, name_lines
from .brief import STATES
from .chain_text import CHAIN_HEADING, chain_lines
from .evaluation_rules import connects_burner_wallet
from .markdown_text import bold, code_span, code_spans_in, passage, prose
from .prd_format import (
    ALREADY_BUILT,
    ALREADY_BUILT_INTRO,
    APP_SENTENCE,
    CHECKS,
    CONTEXT,
    DELIVERABLES,
    EXAMPLE_PREFIX,
    GOAL,
    KEPT_PAGES_PREFIX,
    NEEDLES_PREFIX,
    ROUTE_PREFIX,
)
from .recipe_files import Data

_NO_CONSOLE_ERROR = (
    " It logs no console error while it loads. The browser itself logs each failed request as an error, so on load a"
    " page requests only what is known to exist."
)


def journey_summary(journey: Data) -> str:
    """Return the text that follows a journey's title: its route, its need for a wallet, and its outcome."""
    example = f"{EXAMPLE_PREFIX}`{journey['example']}`" if journey.get("example") else ""
    wallet = "with a wallet" if journey.get("wallet") else "no wallet needed"
    return f"(`{journey['route']}`{example}; {wallet}): {prose(journey['outcome'])}"


def state_lines(journey: Data) -> list[str]:
    """Return the bullets under a journey: its states, then the names that its tests use."""
    states = journey.get("states") or {}
    lines = [f"- {words}: {prose(states[name])}" for name, words in STATES.items() if states.get(name)]
    return [*lines, *name_lines(journey)]


def journey_item(marker: str, journey: Data) -> list[str]:
    """Return a journey as the lines of a list item. `marker` starts the item, such as "2. "."""
    states = [" " * len(marker) + line for line in state_lines(journey)]
    return [f"{marker}{bold(journey['title'])} {journey_summary(journey)}", *states]


def file_lines(owner: Data) -> list[str]:
    """Return a Deliverables item for each file that an increment or a journey asks for."""
    needles = owner.get("contains") or {}
    return [
        f"- `{path}`" + (NEEDLES_PREFIX + " and ".join(map(code_span, needles[path])) if needles.get(path) else "")
        for path in dict.fromkeys([*(owner.get("files") or ()), *needles])
    ]


def parse_deliverable(item: str) -> tuple[str, list[str]]:
    """Return the file or route of a Deliverables item that we wrote, with its needles.

    For other items the name is "".
    """
    found = re.fullmatch(rf"{ROUTE_PREFIX}`(/[^`]*)`.*|`([^`/][^`]*)`(?:{NEEDLES_PREFIX}(.*))?", item)
    return (found[1] or found[2], code_spans_in(found[3] or "")) if found else ("", [])


def kept_pages(prd: Prd) -> list[Route]:
    """Return the pages that the PRD's Checks section says must keep working."""
    lines = (
        block.text for block in already_built.blocks_under(prd, CHECKS) if block.text.startswith(KEPT_PAGES_PREFIX)
    )
    return [parse_route(path) for line in lines for path in code_spans_in(line)]


def _bullets(texts: list[str] | None, *otherwise: str) -> list[str]:
    return [f"- {prose(text)}" for text in texts or ()] or list(otherwise)


class PrdWriter:
    """Writes PRDs for a recipe whose gates and stages are in `context`."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._project = context.project

    @cached_property
    def _menu(self) -> str:
        path = menu_file(self._project, self._project.app)
        return f"the menu (`{path}`)" if path else "the app's menu or home page"

    def route_lines(self, journeys: list[Data], earlier: list[Prd]) -> list[str]:
        """Return a Deliverables item for each route.

        A new page needs a link in the menu, unless it is below another of the recipe's pages.
        """
        routes = [parse_route(text) for text in dict.fromkeys(journey["route"] for journey in journeys)]
        before = RouteSet(route for prd in earlier for route in prd.route_list)
        pages = {
            route.segments
            for route in (*routes, *(earlier_route for prd in earlier for earlier_route in prd.route_list))
        }
        lines = []
        for route in routes:
            below = any(route.segments[:length] in pages for length in range(1, len(route.segments)))
            is_new = not self._context.app_has(route) and not before.matches(route)
            linked = is_new and route.is_page and not route.is_pattern and not below
            lines.append(f"- {ROUTE_PREFIX}`{route.text}`" + (f", with a link in {self._menu}" if linked else ""))
        return lines

    def _app_paragraph(self) -> str:
        """Return the paragraph about the app that follows the goal."""
        sentences = [f"{APP_SENTENCE} Keep what it already does."]
        if path := contributor_guide(self._project):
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

    def _file_checks(self) -> list[str]:
        """Return a bullet for the static validator's required files, JSON values and forbidden files."""
        gates, lines = self._context.recipe.gates, []
        required = [gate.path for gate in gates if gate.kind == "required" and self._context.kind(gate.path)]
        if required:
            lines.append(f"- These files stay: {', '.join(map(code_span, dict.fromkeys(required)))}.")
        for gate in gates:
            if gate.kind == "json" and gate.entry["equals"].string:
                key, value = code_span(gate.entry["path"].string), code_span(gate.entry["equals"].string)
                lines.append(f"- In `{gate.path}`, {key} is {value}.")
        if forbidden := dict.fromkeys(gate.path for gate in gates if gate.kind == "forbidden"):
            names = ", ".join(map(code_span, forbidden))
            lines.append(f"- These files do not exist: {names}. Give each new setting a default in the code.")
        return lines

    def _checks(self, keep: list[str]) -> list[str]:
        """Return the Checks section, which tells the generator what the gates demand."""
        context, recipe = self._context, self._context.recipe
        lines = []
        validators = [command.node.string for command in recipe.commands if command.role == "validator"]
        if commands := [code_span(line) for line in validators if line not in [suite.command for suite in CHECK_LINES]]:
            lines.append(f"- These commands succeed, in this order: {', '.join(commands)}.")
        lines += [CHECK_LINES[suite] for suite in recipe.acceptance.gates]
        existing = [route.text for _, route in recipe.smoke_visits if context.app_has(route)]
        if kept := dict.fromkeys([*existing, *keep]):
            lines.append(f"- {KEPT_PAGES_PREFIX}{', '.join(map(code_span, kept))}.")
        if context.settings.smoke_on:
            strict = recipe.smoke.root["defaults"]["failOnConsoleError"].value is not False
            lines.append(f"- Every page opens without a wallet and shows text.{_NO_CONSOLE_ERROR if strict else ''}")
        return [*lines, *self._file_checks(), "- No file holds a private key.", "- Nothing in `.harness/` is changed."]

    def text(self, increment: Data, earlier: list[Prd]) -> str:
        """Return the whole PRD of an increment. `earlier` are the PRDs before it."""
        journeys, built = increment["journeys"], already_built.section_lines(earlier)
        sections = {
            GOAL: [passage(increment["goal"]), "", self._app_paragraph()],
            CONTEXT: [passage(increment["context"])] if increment.get("context") else [],
            ALREADY_BUILT: [ALREADY_BUILT_INTRO, "", *built] if built else [],
            "Journeys": [
                line for number, journey in enumerate(journeys, 1) for line in journey_item(f"{number}. ", journey)
            ],
            INTERFACE_HEADING: interface_lines(increment),
            KNOWN_DATA: _bullets(increment.get("given")),
            "Hedera services": _bullets(increment.get("services"), "None beyond what the journeys need."),
            CHAIN_HEADING: chain_lines(self._context),
            "Non-goals": _bullets(increment.get("non_goals"), "Anything that the journeys do not ask for."),
            DELIVERABLES: [*file_lines(increment), *self.route_lines(journeys, earlier)],
            CHECKS: self._checks(increment.get("keep") or []),
        }
        parts = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
        return "\n\n".join([f"# {prose(increment['title'])}", *parts]) + "\n"
