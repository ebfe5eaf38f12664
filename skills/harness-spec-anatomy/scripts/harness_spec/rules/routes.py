"""Rules that check that the app, the PRD, the checklist and the smoke file agree on routes."""

from __future__ import annotations

import re

from ..parsing.escaping import format_code, format_list
from ..recipe.model import Increment, Recipe
from ..recipe.routes import Route, RouteSet, routes_of_files
from ..recipe.spec_keys import CHECKLIST, SMOKE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, assertion, prd, smoke, spec

_QUOTED = '["`\u201c\u300c]([^"`\u201d\u300d\n]{1,200})["`\u201d\u300d]'
_MAX_FORBIDDEN_TEXTS = 50
_UNKNOWN_ROUTE_REMEDY = "correct the route, or ask for that page in the PRD"


@rule("smoke-route-pattern", ERROR, "smoke", bad=smoke("/tips", "/tips/[id]"), good=smoke("/tips"))
def smoke_route_pattern(context: CheckContext) -> Hits:
    """A smoke route is a pattern, such as `/tips/[id]`.

    The browser opens the path exactly as written, with the brackets. It gets a 404, which fails every attempt.
    """
    for node, route in context.recipe.smoke_visits:
        if route.is_pattern:
            yield Hit(
                node,
                f"{format_code(route.text)} is opened literally, so it will not find its page",
                "write the path of a real page, or remove the route",
            )


def _is_unknown(context: CheckContext, route: Route) -> bool:
    return not context.first_with_route(route) and not context.app_has(route)


def _is_mentioned(context: CheckContext, route: Route) -> bool:
    """Tell whether a PRD has the path in a sentence that seems to be about the mirror node."""
    return any(prd_file.mentioned_paths.matches(route) for prd_file in context.recipe.prds)


def _skip_if_pages_unknown(context: CheckContext) -> Skip | None:
    """Return the reason why the app's pages are unknown, or None if they are known."""
    if context.project.pages.routes:
        return None
    return Skip(context.project.why_unknown("app") or "no Next.js pages were found")


@rule("smoke-route-unknown", WARNING, "smoke PRD app", bad=smoke("/tips", "/tipz"), good=smoke("/tips", "/"))
def smoke_route_unknown(context: CheckContext) -> Hits:
    """SMOKE visits a route that neither the app nor a PRD has.

    The generator does not see the smoke file, so it will not build the page. SMOKE then gets a 404.
    """
    in_checklists = [pair for checklist in context.recipe.checklists for pair in checklist.routes]
    for node, route in context.recipe.smoke_visits:
        if route.is_pattern or not _is_unknown(context, route):
            continue
        if skip := _skip_if_pages_unknown(context):
            yield skip
            return
        message = f"neither the app nor a PRD has {format_code(route.text)}, so SMOKE will find a 404"
        for at in (node, *(other for other, same in in_checklists if same.segments == route.segments)):
            yield Hit(at, message, _UNKNOWN_ROUTE_REMEDY, guess=_is_mentioned(context, route), cause=route.segments)


def _sample_listing(route: str) -> dict[str, str | None]:
    return spec(EVALUATE_ON) | {CHECKLIST: f'{{"routes": ["{route}"], "assertions": [{assertion()}]}}'}


@rule(
    "checklist-route-unknown", WARNING, "PRD checklist app", bad=_sample_listing("/tipz"), good=_sample_listing("/tips")
)
def checklist_route_unknown(context: CheckContext) -> Hits:
    """The checklist names a route that neither the app nor a PRD has.

    The evaluator will look for a page that the generator was not asked to build. This is a fact if the route is listed
    under `routes`. If only an assertion names it, this is a guess, because the assertion may expect a 404.
    """
    smoked = {route.segments for _, route in context.recipe.smoke_visits}
    for checklist in context.recipe.checklists:
        declared = {route.segments for _, route in checklist.listed_routes}
        for node, route in checklist.routes:
            if not _is_unknown(context, route):
                continue
            if skip := _skip_if_pages_unknown(context):
                yield skip
            elif route.segments not in smoked or route.is_pattern:
                message = f"neither the app nor a PRD has {format_code(route.text)}"
                guess = route.segments not in declared or _is_mentioned(context, route)
                yield Hit(node, message, _UNKNOWN_ROUTE_REMEDY, guess=guess, cause=route.segments)


def _needs_a_visit(context: CheckContext, route: Route) -> bool:
    """Tell whether this is a page that SMOKE should visit and does not."""
    known = (context.recipe.increments[0].prd.routes, context.app_routes)
    is_example = any(routes.has_pattern_for(route) for routes in known)
    return route.is_page and not (route.is_pattern or is_example or context.recipe.smoke_routes.matches(route))


def _routes_expected_to_404(context: CheckContext, increment: Increment) -> set[tuple[str, ...]]:
    """Return the routes that have no page file, and whose every assertion speaks of a 404. SMOKE would fail there."""
    statements: dict[Route, list[str]] = {}
    assertions = increment.checklist.assertions if increment.checklist else []
    for claim in assertions:
        for _, route in claim.routes:
            statements.setdefault(route, []).append(claim.node["statement"].string)
    page_files = [increment.prd.text, *(gate.path for gate in context.recipe.gates if gate.kind != "forbidden")]
    delivered = RouteSet(routes_of_files("\n".join(page_files)))
    return {
        route.segments
        for route, texts in statements.items()
        if all(re.search(r"\b404\b", text) for text in texts)
        and not (delivered.matches(route) or context.app_has(route))
    }


def _smoke_routes_are_broken(recipe: Recipe) -> bool:
    for document, _, violations in recipe.validated_files:
        for violation in violations:
            if document is recipe.smoke and violation.key_path[:1] == ("routes",) and violation.kind != "unknown":
                return True
    return not recipe.smoke_visits


def _pages_to_smoke(context: CheckContext, increment: Increment) -> tuple[list[Route], list[Route]]:
    """Return the pages that both the PRD and the checklist name, and then those that only a journey names."""
    maybe_404 = _routes_expected_to_404(context, increment)
    graded = [route for _, route in increment.checklist.routes] if increment.checklist else []
    in_both = {
        route.segments: route
        for route in graded
        if increment.prd.routes.matches(route) and route.segments not in maybe_404
    }
    in_journeys = {journey.page.segments: journey.page for journey in increment.journeys if journey.page}
    own_routes = RouteSet(increment.prd.own_routes)
    only_in_journeys = [
        route for route in in_journeys.values() if route.segments not in in_both and own_routes.matches(route)
    ]
    return list(in_both.values()), only_in_journeys


@rule(
    "route-not-smoked",
    WARNING,
    "smoke PRD checklist?",
    bad=spec(EVALUATE_ON) | {SMOKE: smoke("/")[SMOKE]},
    good=spec(EVALUATE_ON) | {SMOKE: smoke("/", "/tips/")[SMOKE]},
)
def route_not_smoked(context: CheckContext) -> Hits:
    """SMOKE does not visit a page of the first increment.

    If that page is broken, only the paid evaluator can find out. This is a fact if both the PRD and the checklist name
    the page, and a guess if only a journey does. SMOKE need not visit patterns and their examples, API routes, or the
    routes of later increments.
    """
    recipe = context.recipe
    if _smoke_routes_are_broken(recipe):
        yield Skip("the smoke file's routes are broken")
        return
    if not recipe.increments:
        return
    in_both, only_in_journeys = _pages_to_smoke(context, recipe.increments[0])
    for routes, guess in ((in_both, False), (only_in_journeys, True)):
        if unvisited := [route.text for route in routes if _needs_a_visit(context, route)]:
            named_by = "a journey names" if guess else "the PRD and the checklist both name"
            message = f"SMOKE does not visit {format_list(unvisited)}, which {named_by}"
            yield Hit(
                recipe.smoke.root["routes"].key_or_self,
                message,
                "add a `path` under `routes` for each page",
                guess=guess,
            )


def _sample_forbidding(text: str) -> dict[str, str | None]:
    files = smoke("/tips")
    return (
        files
        | {SMOKE: f"{files[SMOKE]}\nforbidden:\n  visibleText: [{text}]"}
        | prd(f'{JOURNEY}\nShow "No errors yet".')
    )


def _texts_to_show(increment: Increment) -> list[tuple[str, bool]]:
    """Return the texts of a PRD that a page may show, each with whether a journey quotes it."""
    journeys = "\n".join(journey.text for journey in increment.journeys)
    titles = [block.text for block in increment.prd.markdown.blocks[:1] if block.kind == "heading"]
    others = [*re.findall(_QUOTED, increment.prd.text), *titles, *re.findall(r"\w+", journeys)]
    return [(text, True) for text in re.findall(_QUOTED, journeys)] + [(text, False) for text in others]


@rule(
    "forbidden-text-asked-for",
    NOTE,
    "smoke PRD",
    bad=_sample_forbidding("Error"),
    good=_sample_forbidding("Application error"),
    guess=True,
)
def forbidden_text_asked_for(context: CheckContext) -> Hits:
    """The smoke file forbids a text that the PRD seems to ask a page to show.

    SMOKE ignores letter case and also searches inside words. For example, it finds `NaN` in "finance".
    """
    forbidden = context.recipe.smoke.root["forbidden"]["visibleText"].strings[:_MAX_FORBIDDEN_TEXTS]
    if not forbidden:
        return
    shown = [pair for increment in context.recipe.increments for pair in _texts_to_show(increment)]
    for node in forbidden:
        banned = node.string.casefold()
        if not banned.strip():
            continue
        for text, quoted_in_journey in shown:
            # Outside a journey, exactly the same words more likely mean that the PRD forbids them too.
            if banned in text.casefold() and (quoted_in_journey or banned != text.casefold()):
                message = (
                    f"{format_code(node.string)} is part of {format_code(text)} in the PRD, "
                    "so a correct page may fail SMOKE"
                )
                yield Hit(node, message, "forbid a longer text that only a failure shows")
                break
