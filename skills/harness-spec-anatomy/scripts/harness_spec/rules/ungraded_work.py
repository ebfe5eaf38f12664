"""Rules about work that a PRD asks for, but that no gate or assertion checks."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import format_list
from ..parsing.nodes import Position
from ..recipe.checklist import Assertion
from ..recipe.model import Increment
from ..recipe.routes import Route, RouteSet, routes_of_files
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import ALWAYS_ASKED_FOR, nothing_fails_today, ungated_deliverables
from ..rule_api.hits import NOTE, Hit, Hits
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, TWO_PRDS, prd, required, spec

_GATED_PAGE = required("app/tips/page.tsx") | prd(f"{JOURNEY}\nAdd `app/tips/page.tsx`.")
_TEST_COMMAND = re.compile(
    r"""
    `(                                              # the whole command, in backticks
        (?:yarn|npm|pnpm)[ ] [^`\n]{0,100}? (?<=[ ])
        ( (?:[\w-]+:)* tests? (?::[\w-]+)* )        # the script: test, next:test, test:unit
        (?:[ ][^`\n]{0,100})?                       # its arguments
    )`
    """,
    re.VERBOSE,
)


def _passes_without_changes(context: CheckContext) -> bool:
    """Tell whether, as far as the files show, an agent that changes nothing would pass."""
    recipe, settings = context.recipe, context.settings
    asked_to_grade = settings.validator_on or settings.checklists or settings.deploys or recipe.acceptance.on
    unreadable = any(file.violations for file in recipe.validated_files) or not recipe.static.root.entries
    new_route = any(not context.app_has(route) for _, route in recipe.smoke_visits)
    awaits_a_script_or_file = any(found.missing for command, found in context.commands if command.role == "validator")
    return nothing_fails_today(context) and not (asked_to_grade or unreadable or new_route or awaits_a_script_or_file)


@rule(
    "nothing-fails-today", NOTE, "static commands smoke? app", bad=required("README.md"), good=_GATED_PAGE, guess=True
)
def nothing_fails(context: CheckContext) -> Hits:
    """Every gate passes before the feature is built, and no evaluator grades the feature.

    An agent that changes nothing may then pass. A validator command may still fail today: run `harness-spec prove` to
    find out.
    """
    if _passes_without_changes(context):
        message = "no gate fails today, so an agent that changes nothing may pass unless a command fails it"
        yield Hit(context.recipe.static.root, message, "require a file or a needle that the feature delivers")


def _all_assertions(context: CheckContext) -> list[Assertion]:
    return [assertion for checklist in context.recipe.checklists for assertion in checklist.assertions]


def _graded_routes(context: CheckContext, increment: Increment) -> list[Route]:
    """Return the routes that something grades in this increment.

    An acceptance test that names a route grades it. So does an assertion, or, if there is no checklist, a SMOKE visit
    or a gate on the page's file.
    """
    recipe = context.recipe
    if increment.checklist:
        graded = [route for assertion in _all_assertions(context) for _, route in assertion.visits]
        for journey in increment.journeys:  # another rule reports a journey that has no assertion
            graded += journey.routes
    else:
        graded = [route for gate in recipe.gates if gate.kind != "forbidden" for route in routes_of_files(gate.path)]
        graded += [route for _, route in recipe.smoke_visits]
        if recipe.smoke_visits:  # another rule reports a journey's page that SMOKE does not visit
            graded += [journey.page for journey in increment.journeys if journey.page]
    if any(test.increment == increment.number for test in recipe.acceptance.tests):
        graded += [route for journey in increment.journeys for route in journey.routes]  # a test may reach it by a link
    return [*graded, *recipe.acceptance.routes]


def _ungraded_routes(context: CheckContext, increment: Increment) -> list[Route]:
    """Return the increment's new routes that nothing grades."""
    seen, own = RouteSet(_graded_routes(context, increment)), increment.prd.own_routes
    new = (route for route in own if context.first_with_route(route) == increment.number and not context.app_has(route))
    return [route for route in new if not seen.matches(route)]


def _unrun_tests(context: CheckContext, increment: Increment) -> Iterator[str]:
    """Yield the test commands that the PRD names and no validator command runs."""
    validators = [found for command, found in context.commands if command.role == "validator"]
    lines = " ".join(command.node.string for command, _ in context.commands if command.role == "validator")
    lines += " ".join(
        f" {context.project.root.scripts.get(name, '')}" for found in validators for name in found.scripts
    )
    yield from (line for line, script in _TEST_COMMAND.findall(increment.prd.text) if script not in lines.split())


def _ungraded_files(context: CheckContext, increment: Increment) -> list[str]:
    """Return the first increment's new files that no gate checks. Pages are left out: they count as routes."""
    if increment.number > 1:
        return []
    return [
        path
        for path in ungated_deliverables(context, increment)
        if context.project.lacks(path) and path not in ALWAYS_ASKED_FOR and not routes_of_files(path)
    ]


@rule(
    "promise-ungraded",
    NOTE,
    "PRD static commands smoke? checklist? app",
    bad=spec(EVALUATE_ON) | prd(f"{JOURNEY}\n## Also\n\n`GET /api/export` gives a CSV file."),
    good=spec(EVALUATE_ON) | prd(f"{JOURNEY}\n## Also\n\nThe wallet's own `GET /orders` has the data."),
    guess=True,
)
def promise_ungraded(context: CheckContext) -> Hits:
    """A PRD promises a route, a file or a test command that nothing grades.

    The run can pass without it. Files of later increments are not reported, because a gate on them would fail the first
    increment.
    """
    if _passes_without_changes(context):  # `nothing-fails-today` reports this
        return
    seen_app = not context.project.why_unknown("app")
    for increment in context.recipe.increments:
        if increment.number > 1 and not increment.checklist:
            continue
        routes = [route.text for route in _ungraded_routes(context, increment)] if seen_app else []
        files = _ungraded_files(context, increment)
        for promised, remedy in (
            (routes, "add an assertion that visits it, or require its file in the static validator"),
            (files, "require it in the static validator"),
            (list(_unrun_tests(context, increment)), "add it to the command validator"),
        ):
            if promised:
                message = f"the PRD promises {format_list(promised)}, which nothing grades"
                yield Hit(increment.prd.position_of(promised[0]), message, remedy, cause=(increment.number, remedy))


_TWO_INCREMENTS = spec(TWO_PRDS) | {".harness/next.md": "Show totals on `/tips`."}


def _increments_with_own_checks(context: CheckContext) -> set[int]:
    """Return the numbers of the increments that have acceptance tests, or deliver what a gate or assertion needs."""
    routes = [route for assertion in _all_assertions(context) for _, route in assertion.routes]
    routes += [route for _, route in context.recipe.smoke_visits]
    numbers = {context.first_with_route(route) for route in routes if not context.app_has(route)}
    numbers |= {test.increment for test in context.recipe.acceptance.tests}
    return numbers | {
        context.first_to_deliver(gate.path) for gate in context.recipe.gates if not context.kind(gate.path)
    }


@rule("increment-ungraded", NOTE, "PRD checklist?", bad=_TWO_INCREMENTS | _GATED_PAGE, good=_GATED_PAGE, guess=True)
def increment_ungraded(context: CheckContext) -> Hits:
    """No gate, acceptance test or assertion checks a later increment.

    When the first increment has passed, every gate already passes. So does a checklist with no new assertion. You pay
    for the later increment, and it passes whatever the agent does.
    """
    if len(context.recipe.increments) < 2:
        return
    seen: set[str] = set()
    checked = _increments_with_own_checks(context)
    for increment in context.recipe.increments:
        assertions = increment.checklist.assertions if increment.checklist else []
        statements = {assertion.node["statement"].string for assertion in assertions}
        repeated = any(earlier.prd is increment.prd for earlier in context.recipe.increments[: increment.number - 1])
        if increment.number > 1 and statements <= seen and not repeated and increment.number not in checked:
            message = f"nothing new grades increment {increment.number}, so it passes whatever the agent does"
            own = "give it a checklist of its own, or " if assertions and context.release.lists_checklists else ""
            yield Hit(Position(increment.prd.path), message, f"{own}move it to a separate recipe with its own gates")
        seen |= statements
