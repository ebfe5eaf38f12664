"""Routes that must agree across the app, the PRD, the checklist and the smoke file."""

from __future__ import annotations

import re

from ..parsing.escaping import code, format_list
from ..recipe.model import Increment
from ..recipe.routes import Route, RouteSet, routes_of_files
from ..recipe.spec_keys import CHECKLIST, SMOKE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, assertion, prd, smoke, spec

_QUOTED = '["`\u201c\u300c]([^"`\u201d\u300d\n]{1,200})["`\u201d\u300d]'
_ASK = "correct it, or ask for it in the PRD"


@rule("smoke-route-pattern", ERROR, "smoke", bad=smoke("/tips", "/tips/[id]"), good=smoke("/tips"))
def smoke_route_pattern(context: CheckContext) -> Hits:
    """A smoke route is a pattern.

    The browser opens the path as written, brackets and all, and a 404 fails every attempt.
    """
    for node, route in context.recipe.smoke_visits:
        if route.is_pattern:
            yield Hit(
                node,
                f"{code(route.text)} is opened literally, so it will not find its page",
                "visit a real example, or remove it",
            )


def _is_unknown(context: CheckContext, route: Route) -> bool:
    return not context.first_with_route(route) and not context.app_has(route)


def _is_mentioned(context: CheckContext, route: Route) -> bool:
    """Tell whether a PRD has the path in a sentence that seems to be about the mirror node."""
    return any(brief.mentioned_paths.matches(route) for brief in context.recipe.prds)


def _unseen_app(context: CheckContext) -> Skip | None:
    return (
        None if context.project.pages.routes else Skip(context.project.unknown("app") or "no Next.js pages were found")
    )


@rule("smoke-route-unknown", WARNING, "smoke PRD app", bad=smoke("/tips", "/tipz"), good=smoke("/tips", "/"))
def smoke_route_unknown(context: CheckContext) -> Hits:
    """SMOKE visits a route that neither the app nor a PRD has.

    The generator is not shown the smoke file, so the page will answer 404.
    """
    in_checklists = [pair for each in context.recipe.checklists for pair in each.routes]
    for node, route in context.recipe.smoke_visits:
        if route.is_pattern or not _is_unknown(context, route):
            continue
        if unseen := _unseen_app(context):
            yield unseen
            return
        message = f"neither the app nor a PRD has {code(route.text)}, so SMOKE will find a 404"
        for at in (node, *(other for other, same in in_checklists if same.segments == route.segments)):
            yield Hit(at, message, _ASK, guess=_is_mentioned(context, route), cause=route.segments)


def _listing(route: str) -> dict[str, str | None]:
    return spec(EVALUATE_ON) | {CHECKLIST: f'{{"routes": ["{route}"], "assertions": [{assertion()}]}}'}


@rule("checklist-route-unknown", WARNING, "PRD checklist app", bad=_listing("/tipz"), good=_listing("/tips"))
def checklist_route_unknown(context: CheckContext) -> Hits:
    """The checklist names a route that neither the app nor a PRD has.

    The evaluator will look for a page that nobody was asked to build. Under `routes` that is a fact. In an assertion
    alone it is a guess, since a 404 may be what is graded.
    """
    smoked = {route.segments for _, route in context.recipe.smoke_visits}
    for each in context.recipe.checklists:
        declared = {route.segments for _, route in each.listed_routes}
        for node, route in each.routes:
            if not _is_unknown(context, route):
                continue
            if unseen := _unseen_app(context):
                yield unseen
            elif route.segments not in smoked or route.is_pattern:
                message = f"neither the app nor a PRD has {code(route.text)}"
                guess = route.segments not in declared or _is_mentioned(context, route)
                yield Hit(node, message, _ASK, guess=guess, cause=route.segments)


def _needs_a_visit(context: CheckContext, route: Route) -> bool:
    known = (context.recipe.increments[0].prd.routes, context.app_routes)
    is_example = any(routes.has_pattern_for(route) for routes in known)
    return route.is_page and not (route.is_pattern or is_example or context.recipe.smoke_routes.matches(route))


def _maybe_meant_missing(context: CheckContext, increment: Increment) -> set[tuple[str, ...]]:
    """Return the routes that have no page file, and whose every assertion speaks of a 404. SMOKE would fail there."""
    statements: dict[Route, list[str]] = {}
    for claim in increment.checklist.assertions if increment.checklist else ():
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


@rule(
    "route-not-smoked",
    WARNING,
    "smoke PRD checklist?",
    bad=spec(EVALUATE_ON) | {SMOKE: smoke("/")[SMOKE]},
    good=spec(EVALUATE_ON) | {SMOKE: smoke("/", "/tips/")[SMOKE]},
)
def route_not_smoked(context: CheckContext) -> Hits:
    """SMOKE does not visit a page of the first increment.

    A broken page is then found by the paid evaluator, or not at all. It is a fact when both the PRD and the checklist
    name the page, and a guess when only a journey does. Patterns and their examples, API routes and later increments'
    routes need no visit.
    """
    recipe = context.recipe
    deviations = [each for file in recipe.keyed_files if file.document is recipe.smoke for each in file.deviations]
    if not recipe.smoke_visits or any(
        each.key_path[:1] == ("routes",) and each.kind != "unknown" for each in deviations
    ):
        yield Skip("the smoke file's routes are broken")
        return
    for first in recipe.increments[:1]:
        missing = _maybe_meant_missing(context, first)
        graded = [route for _, route in first.checklist.routes] if first.checklist else []
        both = {route.segments: route for route in graded if first.prd.routes.matches(route)}
        in_journeys = {each.page.segments: each.page for each in first.journeys if each.page}
        own = RouteSet(first.prd.own_routes)
        facts = [route for key, route in both.items() if key not in missing]
        guesses = [
            route for key, route in in_journeys.items() if (key not in both or key in missing) and own.matches(route)
        ]
        for routes, guess in ((facts, False), (guesses, True)):
            if unvisited := [route.text for route in routes if _needs_a_visit(context, route)]:
                namer = "a journey names" if guess else "the PRD and the checklist both name"
                message = f"SMOKE does not visit {format_list(unvisited)}, which {namer}"
                yield Hit(recipe.smoke.root["routes"].head, message, "add a `path` for each", guess=guess)


def _hiding(text: str) -> dict[str, str | None]:
    files = smoke("/tips")
    return (
        files
        | {SMOKE: f"{files[SMOKE]}\nforbidden:\n  visibleText: [{text}]"}
        | prd(f'{JOURNEY}\nShow "No errors yet".')
    )


@rule(
    "forbidden-text-asked-for", NOTE, "smoke PRD", bad=_hiding("Error"), good=_hiding("Application error"), guess=True
)
def forbidden_text_asked_for(context: CheckContext) -> Hits:
    """Text that no page may show is part of what the PRD asks to show.

    SMOKE looks for it in any case, inside longer words too, so `NaN` is found in "finance".
    """
    forbidden, shown = context.recipe.smoke.root["forbidden"]["visibleText"].strings[:50], []
    for each in context.recipe.increments if forbidden else ():
        in_journeys = "\n".join(journey.text for journey in each.journeys)
        titles = [block.text for block in each.prd.markdown.blocks[:1] if block.kind == "heading"]
        shown += [(text, True) for text in re.findall(_QUOTED, in_journeys)]
        shown += [
            (text, False) for text in (*re.findall(_QUOTED, each.prd.text), *titles, *re.findall(r"\w+", in_journeys))
        ]
    for node in forbidden:
        banned = node.string.casefold()
        # Outside a journey, the very same words are more likely the PRD's own ban.
        holders = (text for text, whole in shown if banned in text.casefold() and (whole or banned != text.casefold()))
        if banned.strip() and (holder := next(holders, "")):
            message = f"{code(node.string)} is part of {code(holder)} in the PRD, so a correct page may fail SMOKE"
            yield Hit(node, message, "forbid a longer text that only a failure shows")
