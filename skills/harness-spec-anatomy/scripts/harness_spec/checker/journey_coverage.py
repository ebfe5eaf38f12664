"""Which assertions and smoke visits cover each journey of a PRD."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..recipe.journey_links import ROUTE
from ..recipe.model import Increment
from ..recipe.routes import Route, RouteSet
from ..rule_api.context import CheckContext

MAX_ROUTES = 200

SmokeState = Literal["visited", "not visited", "not gated", "pattern", "off", "unknown", ""]


class Coverage(NamedTuple):
    increment: int
    journey: str
    route: str
    smoke: SmokeState  # "" if the journey has no route
    assertions: list[str]
    ties: dict[str, str] | None  # by id: "title", "likeness" or "route". None if the checklist cannot be read


def _smoke_state(context: CheckContext, increment: Increment, route: Route | None) -> SmokeState:
    if not context.settings.smoke_on:
        return "off"
    if context.recipe.smoke.problem:
        return "unknown"
    if not route:
        return ""
    if context.recipe.smoke_routes.matches(route):
        return "visited"
    if increment.number > 1:
        return "not gated"
    return "pattern" if route.is_pattern else "not visited"


def coverage(context: CheckContext, increment: Increment) -> list[Coverage]:
    """Return one row for each journey of the increment. If its PRD has no journeys, return one for each route."""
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
        for route in increment.prd.own_routes[:MAX_ROUTES]:
            rows.append((route.text, route, {name: ROUTE for name, routes in visits if routes.matches(route)}))
    known = not (checklist and checklist.document.problem)
    return [
        Coverage(
            increment.number,
            title,
            route.text if route else "",
            _smoke_state(context, increment, route),
            list(tied),
            tied if known else None,
        )
        for title, route, tied in rows
    ]
