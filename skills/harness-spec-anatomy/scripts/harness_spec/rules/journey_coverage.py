"""Journeys and the assertions that grade them."""

from __future__ import annotations

from ..parsing.escaping import code, format_list
from ..parsing.nodes import Node, Position
from ..recipe.journey_links import TITLE, Link
from ..recipe.journeys import Journey
from ..recipe.model import Increment
from ..recipe.typo_suggestions import nearest
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip
from ..rule_api.registry import rule
from ..rule_api.sample_builders import EVALUATE_ON, JOURNEY, TWO_PRDS, assertion, checklist, prd, spec

_TRACED = "PRD checklist"
_SOUND = checklist(assertion())
_SECOND_JOURNEY = "2. **Sort tips.** On `/tips` a visitor sorts by amount.\n"
_LATER = {".harness/next.md": "## Journeys\n\n1. **See totals.** On `/totals` a visitor sees the sum.\n"}
_UNTRACED = Skip("no assertion can be traced to a journey", broken=False)


def _graded(context: CheckContext) -> list[tuple[Increment, list[Link]]]:
    return [(each, context.recipe.links[each.checklist.path]) for each in context.recipe.increments if each.checklist]


def _first_graded(context: CheckContext) -> list[tuple[Increment, list[Link]]]:
    """Each checklist once, with the first increment that it grades."""
    return list({id(links): (each, links) for each, links in reversed(_graded(context))}.values())[::-1]


def _by_title(context: CheckContext, increment: Increment) -> bool:
    return bool(increment.checklist and context.recipe.tracings[increment.checklist.path].by_title)


def _traceable(increment: Increment, links: list[Link]) -> bool:
    return bool(increment.journeys) and any(link.journeys for link in links)


def _misspelt(links: list[Link], journeys: list[Journey]) -> dict[str, str]:
    """Journey titles by the names that are a slip for them."""
    names = list(dict.fromkeys(link.assertion.journey for link in links if not link.journeys))[:10]
    guesses = {name: nearest(name, [journey.title for journey in journeys[:200]]) for name in names if name}
    return {name: near.name for name, near in guesses.items() if near}


@rule(
    "journeys-untraced",
    NOTE,
    _TRACED,
    bad=spec(EVALUATE_ON) | prd("Show the latest tips.") | {"app/tips/page.tsx": ""},
    good=spec(EVALUATE_ON) | prd("Show the latest tips on `/tips`."),
    guess=True,
)
def journeys_untraced(context: CheckContext) -> Hits:
    """No assertion of a checklist can be traced to the PRD, by a journey or by a route.

    Coverage is then unknown. A PRD with no journeys is traced by the routes that it names.
    """
    for increment, links in _first_graded(context):
        visits = [route for link in links for _, route in link.assertion.visits]
        if not links or _traceable(increment, links):
            continue
        if increment.journeys:
            titles = format_list(journey.title for journey in increment.journeys)
            message = f"no assertion can be traced to a journey of {increment.prd.path}, so coverage is unknown"
            first = links[0].assertion.node
            yield Hit(first["journey"] or first, message, f"set each `journey` to one of {titles}")
        elif not any(map(context.first_with_route, visits)):
            message = "this PRD has no journeys and no route of the checklist, so coverage is unknown"
            remedy = "list its journeys under `## Journeys`, each with a bold title"
            yield Hit(Position(increment.prd.path), message, remedy, cause="no journeys")


@rule(
    "journey-without-assertion",
    WARNING,
    _TRACED,
    bad=_SOUND | prd(JOURNEY + _SECOND_JOURNEY),
    good=checklist(assertion(), assertion(2, journey="sort-tips")) | prd(JOURNEY + _SECOND_JOURNEY),
)
def journey_without_assertion(context: CheckContext) -> Hits:
    """A journey has no assertion in its increment's checklist.

    The evaluator never sees the PRD, so the run can pass without that journey. This is a fact where most assertions
    carry a journey's exact title. Otherwise they are traced by likeness and by route, and it is a guess. So it is
    under a heading such as "Unsupported use cases", if no assertion names an item of that section.
    """
    for increment, links in _graded(context):
        if not increment.checklist or not _traceable(increment, links):
            yield _UNTRACED
            continue
        covered = {journey.title for link in links for journey in link.journeys}
        covered.update(_misspelt(links, increment.journeys).values())
        by_title, path = _by_title(context, increment), increment.checklist.path
        confirmed_headings = {journey.unclear_heading for journey in increment.journeys if journey.title in covered}
        for journey in increment.journeys:
            if journey.title not in covered:
                certain = by_title and (not journey.unclear_heading or journey.unclear_heading in confirmed_headings)
                ending = "so it is never graded" if certain else "as far as labels and routes show"
                message = f"no assertion in {path} belongs to {code(journey.title)}, {ending}"
                remedy = "add one whose `journey` is that title"
                yield Hit(journey.place, message, remedy, guess=not certain)


@rule(
    "assertion-without-journey",
    WARNING,
    _TRACED,
    bad=checklist(assertion(), assertion(2), assertion(3, journey="Refund a payment")),
    good=checklist(assertion(), assertion(2), assertion(3, journey="1")),
)
def assertion_without_journey(context: CheckContext) -> Hits:
    """An assertion belongs to no journey.

    It may demand something that the generator was never asked for. This is a fact where most assertions carry a
    journey's exact title, and a guess elsewhere or for a check of the whole app.
    """
    for increment, links in _first_graded(context):
        if not _traceable(increment, links):
            yield _UNTRACED
            continue
        slips, by_title = _misspelt(links, increment.journeys), _by_title(context, increment)
        titles = format_list(journey.title for journey in increment.journeys[:6])
        choices = f"set `journey` to one of {titles}, or add the journey to the PRD"
        for link in links:
            each, label = link.assertion, link.assertion.journey
            if by_title and label and len({journey.title for journey in link.journeys}) > 1:
                message = f"{code(label)} fits {format_list(journey.title for journey in link.journeys)} alike"
                yield Hit(each.node["journey"], message, "write the whole title", guess=True, cause=label)
            elif link.journeys or (not label and any(nearest(key, ["journey"]) for key in each.node.entries)):
                continue
            elif label:
                message = f"{code(each.id)} names {code(label)}, which is no journey of the PRD"
                remedy = f"did you mean {code(slips[label])}?" if label in slips else choices
                guess = not by_title or each.is_of_whole_app
                yield Hit(each.node["journey"], message, remedy, guess=guess, cause=label)
            else:
                of_the_app = each.is_of_whole_app or all(context.app_has(route) for _, route in each.visits)
                message = f"{code(each.id)} names no journey, and its route is in none"
                yield Hit(each.node, message, choices, guess=not by_title or of_the_app, cause="no label")


def _comes_later(context: CheckContext, link: Link, increment: Increment) -> tuple[Node, int, bool] | None:
    """What shows it, the increment that it needs, and whether that is a fact."""
    seen = not context.project.unknown("app") and not context.settings.seeded
    for node, route in link.assertion.visits if seen else ():
        if (first := context.first_with_route(route)) > increment.number and not context.app_has(route):
            own_title = link.how == TITLE and link.increment < increment.number
            return node, first, bool(link.assertion.routes) and (bool(context.project.pages.routes) or not own_title)
    if link.increment >= increment.number:
        return link.assertion.node["journey"], link.increment + 1, link.how == TITLE
    return None


@rule(
    "assertion-of-later-increment",
    ERROR,
    _TRACED,
    bad=checklist(assertion(), assertion(2, journey="See totals", route="/totals"))
    | spec(EVALUATE_ON + TWO_PRDS)
    | _LATER,
    good=_SOUND
    | spec(EVALUATE_ON.replace(".harness/eval.json", "[.harness/eval.json, .harness/next.json]") + TWO_PRDS)
    | _LATER
    | {".harness/next.json": f'{{"assertions": [{assertion(2, journey="See totals", route="/totals")}]}}'},
)
def assertion_of_later_increment(context: CheckContext) -> Hits:
    """An assertion grades an increment before the one that delivers it.

    A single `eval` path grades every increment, the first included, and a failing increment ends the run. A list
    pairs with `prd` by position.
    """
    for increment, links in _first_graded(context) if len(context.recipe.increments) > 1 else ():
        early = [(link, *later) for link in links if (later := _comes_later(context, link, increment))]
        if early:
            paired = context.settings.paired
            remedy = "move it to that increment's checklist" if paired else "give each PRD its own checklist"
            remedy = remedy if context.release.lists_checklists else "make each increment a recipe of its own"
            early = [each for each in early if each[3]] or early
            ids = format_list(each[0].assertion.id for each in early)
            message = f"{ids} cannot pass before increment {early[0][2]}, but grades increment {increment.number}"
            yield from (Hit(node, message, remedy, guess=not certain, cause=ids) for _, node, _, certain in early)
        elif unknown := context.project.unknown("app"):
            yield Skip(unknown)


@rule(
    "first-journey-needs-wallet", NOTE, _TRACED, bad=checklist(assertion(walletRequired=True)), good=_SOUND, guess=True
)
def first_journey_needs_wallet(context: CheckContext) -> Hits:
    """Every assertion of the first journey needs a wallet.

    Start with something that a visitor can see without one, so that a wallet fault cannot hide everything else.
    """
    for increment, links in _graded(context)[:1]:
        for journey in increment.journeys[:1]:
            own = [link.assertion for link in links if link.journeys == [journey]]
            if own and all(each.node["walletRequired"].value is True for each in own):
                yield Hit(
                    journey.place,
                    "the first journey can be graded only with a wallet",
                    "start with one that needs none",
                )
