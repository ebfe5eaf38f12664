"""Which assertions and smoke visits stand behind each journey of a PRD, or each route where it has no journeys."""

from __future__ import annotations

from typing import NamedTuple

from ..recipe.journey_links import ROUTE
from ..recipe.model import Increment
from ..recipe.routes import Route, RouteSet
from ..rule_api.context import CheckContext

_MOST_ROUTES = 200


class Coverage(NamedTuple):
    increment: int
    journey: str
    route: str
    smoke: str  # "visited", "not visited", "not gated", "pattern", "off", "unknown" or ""
    assertions: list[str]
    ties: dict[str, str] | None  # by id: "title", "likeness" or "route". None where the checklist cannot be read


def _smoke(context: CheckContext, increment: Increment, route: Route | None) -> str:
    if not context.settings.smoke_on:
        return "off"
    if context.recipe.smoke.problem:
        return "unknown"
    if not route:
        return ""
    if context.recipe.smoke_routes.matches(route):
        return "visited"
    return "not gated" if increment.number > 1 else "pattern" if route.is_pattern else "not visited"


def coverage(context: CheckContext, increment: Increment) -> list[Coverage]:
    checklist = increment.checklist
    links = context.recipe.links[checklist.path] if checklist else []
    rows: list[tuple[str, Route | None, dict[str, str]]] = []
    if increment.journeys:
        ties: dict[str, dict[str, str]] = {}
        for link in links:
            for journey in link.journeys:
                ties.setdefault(journey.title, {})[link.assertion.id] = link.how
        rows = [(journey.title, journey.page, ties.get(journey.title, {})) for journey in increment.journeys]
    else:
        visits = [(link.assertion.id, RouteSet(route for _, route in link.assertion.visits)) for link in links]
        for route in increment.prd.own_routes[:_MOST_ROUTES]:
            rows.append((route.text, route, {name: ROUTE for name, routes in visits if routes.matches(route)}))
    known = not (checklist and checklist.document.problem)
    return [
        Coverage(
            increment.number,
            title,
            route.text if route else "",
            _smoke(context, increment, route),
            list(tied),
            tied if known else None,
        )
        for title, route, tied in rows
    ]
