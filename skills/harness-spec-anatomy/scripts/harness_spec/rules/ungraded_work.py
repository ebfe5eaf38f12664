"""What a PRD asks for, and no gate or assertion would miss."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import format_list
from ..parsing.nodes import Position
from ..recipe.model import Increment
from ..recipe.routes import Route, RouteSet, routes_of_files
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import ALWAYS_ASKED_FOR, nothing_fails_today, ungated_deliverables
from ..rule_api.hits import NOTE, Hit, Hits
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, TWO_PRDS, prd, required, spec

_PAGE = required("app/tips/page.tsx") | prd(f"{JOURNEY}\nAdd `app/tips/page.tsx`.")
_TEST_COMMAND = r"`((?:yarn|npm|pnpm) [^`\n]{0,100}?(?<= )((?:[\w-]+:)*tests?(?::[\w-]+)*)(?: [^`\n]{0,100})?)`"


def _is_unguarded(context: CheckContext) -> bool:
    """Whether nothing that can be read would stop an agent that changes nothing."""
    recipe, settings = context.recipe, context.settings
    asked_to_grade = settings.validator_on or settings.checklists or settings.deploys
    unreadable = any(each.deviations for each in recipe.keyed_files) or not recipe.static.root.entries
    new_route = any(not context.app_has(route) for _, route in recipe.smoke_visits)
    awaited = any(found.missing for command, found in context.commands if command.role == "validator")
    return nothing_fails_today(context) and not (asked_to_grade or unreadable or new_route or awaited)


@rule("nothing-fails-today", NOTE, "static commands smoke? app", bad=required("README.md"), good=_PAGE, guess=True)
def nothing_fails(context: CheckContext) -> Hits:
    """Every gate holds before the feature is built, and no evaluator grades it.

    An agent that changes nothing may then pass. A validator command may still fail today, which `prove` settles.
    """
    if _is_unguarded(context):
        message = "no gate fails today, so an agent that changes nothing may pass unless a command fails it"
        yield Hit(context.recipe.static.root, message, "require a file or a needle that the feature delivers")


def _ungraded_routes(context: CheckContext, increment: Increment) -> list[Route]:
    """With a checklist, only an assertion grades a route. Without one, a visit or a gate on its file does."""
    recipe = context.recipe
    if increment.checklist:
        graded = [route for each in recipe.checklists for a in each.assertions for _, route in a.visits]
        for journey in increment.journeys:  # another rule speaks of a journey that has no assertion
            graded += journey.routes
    else:
        graded = [route for gate in recipe.gates if gate.kind != "forbidden" for route in routes_of_files(gate.path)]
        graded += [route for _, route in recipe.smoke_visits]
        if recipe.smoke_visits:  # and another of a journey's page that SMOKE does not visit
            graded += [journey.page for journey in increment.journeys if journey.page]
    seen, own = RouteSet(graded), increment.prd.own_routes
    new = (route for route in own if context.first_with_route(route) == increment.number and not context.app_has(route))
    return [route for route in new if not seen.matches(route)]


def _unrun_tests(context: CheckContext, increment: Increment) -> Iterator[str]:
    validators = [found for command, found in context.commands if command.role == "validator"]
    lines = " ".join(command.node.string for command, _ in context.commands if command.role == "validator")
    lines += " ".join(
        f" {context.project.root.scripts.get(name, '')}" for found in validators for name in found.scripts
    )
    yield from (line for line, script in re.findall(_TEST_COMMAND, increment.prd.text) if script not in lines.split())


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

    The run can pass without it. A later increment's files cannot be gated, and are not counted.
    """
    if _is_unguarded(context):  # then that is the one finding
        return
    seen_app = not context.project.unknown("app")
    for increment in context.recipe.increments:
        if increment.number > 1 and not increment.checklist:
            continue
        routes = [route.text for route in _ungraded_routes(context, increment)] if seen_app else []
        files = ungated_deliverables(context, increment) if increment.number == 1 else []
        files = [path for path in files if context.project.lacks(path) and path not in ALWAYS_ASKED_FOR]
        files = [path for path in files if not routes_of_files(path)]
        for promised, remedy in (
            (routes, "add an assertion that visits it, or gate its file"),
            (files, "require it in the static validator"),
            (list(_unrun_tests(context, increment)), "add it to the command validator"),
        ):
            if promised:
                message = f"the PRD promises {format_list(promised)}, which nothing grades"
                yield Hit(increment.prd.place_of(promised[0]), message, remedy, cause=(increment.number, remedy))


_NEXT = spec(TWO_PRDS) | {".harness/next.md": "Show totals on `/tips`."}


@rule("increment-ungraded", NOTE, "PRD checklist?", bad=_NEXT | _PAGE, good=_PAGE, guess=True)
def increment_ungraded(context: CheckContext) -> Hits:
    """No gate or assertion touches a later increment.

    Every gate already holds when the first increment has passed, and so does a checklist that brings nothing new. The
    later one is paid for, and passes whatever the agent does.
    """
    if len(context.recipe.increments) < 2:
        return
    seen: set[str] = set()
    wanted = [route for each in context.recipe.checklists for a in each.assertions for _, route in a.routes]
    wanted += [route for _, route in context.recipe.smoke_visits]
    too_early = {context.first_with_route(route) for route in wanted if not context.app_has(route)}
    too_early |= {context.first_to_deliver(gate.path) for gate in context.recipe.gates if not context.kind(gate.path)}
    for each in context.recipe.increments:
        assertions = each.checklist.assertions if each.checklist else []
        statements = {assertion.node["statement"].string for assertion in assertions}
        repeated = any(earlier.prd is each.prd for earlier in context.recipe.increments[: each.number - 1])
        if each.number > 1 and statements <= seen and not repeated and each.number not in too_early:
            message = f"nothing new grades increment {each.number}, so it passes whatever the agent does"
            own = "give it a checklist of its own, or " if assertions and context.release.lists_checklists else ""
            yield Hit(Position(each.prd.path), message, f"{own}make it a recipe of its own, with its own gates")
        seen |= statements
