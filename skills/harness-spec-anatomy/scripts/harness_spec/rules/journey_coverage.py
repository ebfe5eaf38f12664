"""Rules that check that each journey has an assertion, and each assertion has a journey."""

from __future__ import annotations

from typing import NamedTuple

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Node, Position
from ..recipe.journey_links import TITLE, JourneyLink
from ..recipe.journeys import Journey
from ..recipe.model import Increment
from ..recipe.typo_suggestions import closest_name
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, TWO_PRDS, assertion, checklist, prd, spec

_NEEDS = "PRD checklist"
_VALID = checklist(assertion())
_SECOND_JOURNEY = "2. **Sort tips.** On `/tips` a visitor sorts by amount.\n"
_SECOND_PRD = {".harness/next.md": "## Journeys\n\n1. **See totals.** On `/totals` a visitor sees the sum.\n"}
_UNTRACED = Skip("no assertion can be traced to a journey", broken=False)
_MAX_TYPO_LABELS = 10
_MAX_TYPO_TITLES = 200


class _EarlyAssertion(NamedTuple):
    """An assertion that grades an increment before the one that delivers its feature."""

    id: str
    evidence: Node  # the route or the `journey` label that shows it
    needed_increment: int
    certain: bool


def _graded_increments(context: CheckContext) -> list[tuple[Increment, list[JourneyLink]]]:
    """Return each increment that has a checklist, with the links from its assertions to journeys."""
    recipe = context.recipe
    return [
        (increment, recipe.links[increment.checklist.path]) for increment in recipe.increments if increment.checklist
    ]


def _first_use_of_each_checklist(context: CheckContext) -> list[tuple[Increment, list[JourneyLink]]]:
    """Return the links of each checklist once, with the first increment that the checklist grades."""
    first: dict[str, tuple[Increment, list[JourneyLink]]] = {}
    for increment in context.recipe.increments:
        if increment.checklist:
            path = increment.checklist.path
            first.setdefault(path, (increment, context.recipe.links[path]))
    return list(first.values())


def _uses_exact_titles(context: CheckContext, increment: Increment) -> bool:
    """Tell whether most assertions of the increment's checklist carry the exact title of a journey."""
    return bool(increment.checklist and context.recipe.tracings[increment.checklist.path].by_title)


def _is_traceable(increment: Increment, links: list[JourneyLink]) -> bool:
    """Tell whether the PRD has journeys and at least one assertion is linked to a journey."""
    return bool(increment.journeys) and any(link.journeys for link in links)


def _titles_by_misspelt_label(links: list[JourneyLink], journeys: list[Journey]) -> dict[str, str]:
    """Return the journey title that each misspelt `journey` label probably means."""
    names = list(dict.fromkeys(link.assertion.journey for link in links if not link.journeys))[:_MAX_TYPO_LABELS]
    guesses = {
        name: closest_name(name, [journey.title for journey in journeys[:_MAX_TYPO_TITLES]]) for name in names if name
    }
    return {name: near.name for name, near in guesses.items() if near}


@rule(
    "journeys-untraced",
    NOTE,
    _NEEDS,
    bad=spec(EVALUATE_ON) | prd("Show the latest tips.") | {"app/tips/page.tsx": ""},
    good=spec(EVALUATE_ON) | prd("Show the latest tips on `/tips`."),
    guess=True,
)
def journeys_untraced(context: CheckContext) -> Hits:
    """No assertion of a checklist matches a journey or a route of the PRD.

    `check` then cannot tell whether the checklist covers the PRD. If a PRD has no journeys, `check` compares the routes
    that it names.
    """
    for increment, links in _first_use_of_each_checklist(context):
        visits = [route for link in links for _, route in link.assertion.visits]
        if not links or _is_traceable(increment, links):
            continue
        if increment.journeys:
            titles = format_list(journey.title for journey in increment.journeys)
            message = f"no assertion can be traced to a journey of {increment.prd.path}, so coverage is unknown"
            first = links[0].assertion.node
            yield Hit(first["journey"] or first, message, f"set each `journey` to one of {titles}")
        elif not any(map(context.first_with_route, visits)):
            message = "this PRD lists no journeys and names none of the checklist's routes, so coverage is unknown"
            remedy = "list its journeys under `## Journeys`, each with a bold title"
            yield Hit(Position(increment.prd.path), message, remedy, cause="no journeys")


@rule(
    "journey-without-assertion",
    WARNING,
    _NEEDS,
    bad=_VALID | prd(JOURNEY + _SECOND_JOURNEY),
    good=checklist(assertion(), assertion(2, journey="sort-tips")) | prd(JOURNEY + _SECOND_JOURNEY),
)
def journey_without_assertion(context: CheckContext) -> Hits:
    """A journey has no assertion in its increment's checklist.

    The evaluator never sees the PRD, so the run can pass without that journey. This is a fact if most assertions have
    the exact title of a journey. Otherwise `check` matches them by similar wording and by route, and reports a guess.
    It is also a guess under a heading such as "Unsupported use cases", if no assertion names an item of that section.
    """
    for increment, links in _graded_increments(context):
        if not increment.checklist or not _is_traceable(increment, links):
            yield _UNTRACED
            continue
        covered = {journey.title for link in links for journey in link.journeys}
        covered.update(_titles_by_misspelt_label(links, increment.journeys).values())
        by_title, path = _uses_exact_titles(context, increment), increment.checklist.path
        confirmed_headings = {journey.unclear_heading for journey in increment.journeys if journey.title in covered}
        for journey in increment.journeys:
            if journey.title not in covered:
                certain = by_title and (not journey.unclear_heading or journey.unclear_heading in confirmed_headings)
                ending = "so it is never graded" if certain else "judging by labels and routes"
                message = f"no assertion in {path} belongs to {format_code(journey.title)}, {ending}"
                remedy = "add an assertion whose `journey` is that title"
                yield Hit(journey.place, message, remedy, guess=not certain)


def _unlinked_assertion_hit(
    context: CheckContext, increment: Increment, link: JourneyLink, meant_titles: dict[str, str]
) -> Hit | None:
    """Return the hit for an assertion that is linked to no journey."""
    node, label = link.assertion.node, link.assertion.journey
    titles = format_list(journey.title for journey in increment.journeys[:6])
    remedy = f"set `journey` to one of {titles}, or add the journey to the PRD"
    guess = not _uses_exact_titles(context, increment) or link.assertion.covers_whole_app
    if label:
        message = f"{format_code(link.assertion.id)} names {format_code(label)}, which is not a journey of the PRD"
        if label in meant_titles:
            remedy = f"did you mean {format_code(meant_titles[label])}?"
        return Hit(node["journey"], message, remedy, guess=guess, cause=label)
    if any(closest_name(key, ["journey"]) for key in node.entries):
        return None  # Another rule reports the misspelt key.
    visits_only_existing_pages = all(context.app_has(route) for _, route in link.assertion.visits)
    message = f"{format_code(link.assertion.id)} names no journey, and no journey has its route"
    return Hit(node, message, remedy, guess=guess or visits_only_existing_pages, cause="no label")


@rule(
    "assertion-without-journey",
    WARNING,
    _NEEDS,
    bad=checklist(assertion(), assertion(2), assertion(3, journey="Refund a payment")),
    good=checklist(assertion(), assertion(2), assertion(3, journey="1")),
)
def assertion_without_journey(context: CheckContext) -> Hits:
    """An assertion belongs to no journey.

    It may require something that the PRD never asked the generator to build. This is a fact if most assertions have the
    exact title of a journey. Otherwise, or if the assertion is about the whole app, it is a guess.
    """
    for increment, links in _first_use_of_each_checklist(context):
        if not _is_traceable(increment, links):
            yield _UNTRACED
            continue
        meant_titles = _titles_by_misspelt_label(links, increment.journeys)
        for link in links:
            label = link.assertion.journey
            titles = [journey.title for journey in link.journeys]
            if label and len(set(titles)) > 1 and _uses_exact_titles(context, increment):
                message = f"{format_code(label)} could mean any of {format_list(titles)}"
                yield Hit(link.assertion.node["journey"], message, "write the whole title", guess=True, cause=label)
            elif not titles and (hit := _unlinked_assertion_hit(context, increment, link, meant_titles)):
                yield hit


def _as_early_assertion(context: CheckContext, link: JourneyLink, increment: Increment) -> _EarlyAssertion | None:
    """Return the evidence that this assertion needs a later increment, or None if it does not."""
    name = link.assertion.id
    if not context.project.why_unknown("app") and not context.settings.runs_in_clone:
        for node, route in link.assertion.visits:
            needed = context.first_with_route(route)
            if needed > increment.number and not context.app_has(route):
                names_delivered_journey = link.how == TITLE and link.increment < increment.number
                app_is_known = bool(context.project.pages.routes)
                certain = bool(link.assertion.routes) and (app_is_known or not names_delivered_journey)
                return _EarlyAssertion(name, node, needed, certain)
    if link.increment >= increment.number:  # `link.increment` counts from 0, and `number` from 1.
        return _EarlyAssertion(name, link.assertion.node["journey"], link.increment + 1, certain=link.how == TITLE)
    return None


def _remedy_for_early_assertion(context: CheckContext) -> str:
    if not context.release.lists_checklists:
        return "make each increment a recipe of its own"
    if context.settings.has_checklist_per_prd:
        return "move it to that increment's checklist"
    return "give each PRD its own checklist"


@rule(
    "assertion-of-later-increment",
    ERROR,
    _NEEDS,
    bad=checklist(assertion(), assertion(2, journey="See totals", route="/totals"))
    | spec(EVALUATE_ON + TWO_PRDS)
    | _SECOND_PRD,
    good=_VALID
    | spec(EVALUATE_ON.replace(".harness/eval.json", "[.harness/eval.json, .harness/next.json]") + TWO_PRDS)
    | _SECOND_PRD
    | {".harness/next.json": f'{{"assertions": [{assertion(2, journey="See totals", route="/totals")}]}}'},
)
def assertion_of_later_increment(context: CheckContext) -> Hits:
    """An assertion grades an increment, but only a later increment builds what it checks.

    The earlier increment fails, and that ends the run. A single `eval` path grades every increment, including the
    first. If `eval` is a list, each checklist grades the PRD at the same position in `prd`.
    """
    if len(context.recipe.increments) < 2:
        return
    remedy = _remedy_for_early_assertion(context)
    for increment, links in _first_use_of_each_checklist(context):
        found = [early for link in links if (early := _as_early_assertion(context, link, increment))]
        if found:
            reported = [early for early in found if early.certain] or found
            ids = format_list(early.id for early in reported)
            needed = reported[0].needed_increment
            message = f"{ids} cannot pass before increment {needed}, but grades increment {increment.number}"
            for early in reported:
                yield Hit(early.evidence, message, remedy, guess=not early.certain, cause=ids)
        elif unknown := context.project.why_unknown("app"):
            yield Skip(unknown)


@rule(
    "first-journey-needs-wallet", NOTE, _NEEDS, bad=checklist(assertion(walletRequired=True)), good=_VALID, guess=True
)
def first_journey_needs_wallet(context: CheckContext) -> Hits:
    """Every assertion of the first journey needs a wallet.

    Start with something that a visitor can see without a wallet. Then a wallet problem cannot hide whether the rest
    works.
    """
    graded = _graded_increments(context)
    if not graded:
        return
    increment, links = graded[0]
    if not increment.journeys:
        return
    journey = increment.journeys[0]
    nodes = [link.assertion.node for link in links if link.journeys == [journey]]
    if nodes and all(node["walletRequired"].value is True for node in nodes):
        yield Hit(
            journey.place,
            "the first journey can be graded only with a wallet",
            "start with a journey that needs no wallet",
        )
