"""What must agree across PRD, checklist and smoke file: journeys and routes."""

from __future__ import annotations

from ..documents.nodes import Node, Place
from ..documents.quoting import code, listed
from ..recipe.journeys import Journey
from ..recipe.model import Increment
from ..recipe.routes import Route
from ..recipe.spelling import nearest
from ..recipe.tracing import Link
from ..rulebook.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip
from ..rulebook.registry import rule
from ..rulebook.samples import EVALUATE_ON, JOURNEY, TWO_PRDS, assertion, checklist, prd, smoke, spec
from ..rulebook.subject import Subject

_TRACED = "PRD checklist"
_SOUND = checklist(assertion())
_SECOND_JOURNEY = "2. **Sort tips.** On `/tips` a visitor sorts by amount.\n"
_LATER = {".harness/next.md": "## Journeys\n\n1. **See totals.** On `/totals` a visitor sees the sum.\n"}
_UNTRACED = Skip("no assertion can be traced to a journey", broken=False)


def _graded(subject: Subject) -> list[tuple[Increment, list[Link]]]:
    return [(each, subject.recipe.links[each.checklist.path]) for each in subject.recipe.increments if each.checklist]


def _first_graded(subject: Subject) -> list[tuple[Increment, list[Link]]]:
    """Each checklist once, with the first increment that it grades."""
    return list({id(links): (each, links) for each, links in reversed(_graded(subject))}.values())[::-1]


def _traceable(links: list[Link]) -> bool:
    """Routes alone can confirm a journey, but are too loose to say that one has no assertion."""
    return any(link.journeys and link.assertion.journey for link in links) or all(link.journeys for link in links)


def _misspelt(links: list[Link], journeys: list[Journey]) -> dict[str, str]:
    """Journey titles by the names that are a slip for them."""
    names = list(dict.fromkeys(link.assertion.journey for link in links if not link.journeys))[:10]
    guesses = {name: nearest(name, [journey.title for journey in journeys[:200]]) for name in names if name}
    return {name: near.name for name, near in guesses.items() if near}


@rule(
    "journeys-untraced",
    NOTE,
    _TRACED,
    bad=spec(EVALUATE_ON) | prd("Show the latest tips on `/tips`."),
    good=spec(EVALUATE_ON) | prd(JOURNEY),
)
def journeys_untraced(subject: Subject) -> Hits:
    """No assertion of a checklist can be traced to a journey.

    The PRD has no list, table or sub-headings of journeys, or the assertions name none of them, so coverage is
    unknown. It is a warning when both sides have names and none match.
    """
    said = False
    for increment, links in _first_graded(subject):
        if not links or said or (increment.journeys and _traceable(links)):
            continue
        names = [link.assertion for link in links if link.assertion.journey]
        if not increment.journeys:
            said = True
            message = "no journeys were found in this PRD, so its assertions cannot be traced to any"
            yield Hit(Place(increment.prd.path), message, "list them under `## Journeys`, each with a bold title")
        else:
            titles = listed(journey.title for journey in increment.journeys)
            at = names[0].node["journey"] if names else links[0].assertion.node
            message = f"no assertion names a journey of {increment.prd.path}, so coverage cannot be traced"
            yield Hit(at, message, f"set each `journey` to one of {titles}", WARNING if names else NOTE)


@rule(
    "journey-without-assertion",
    WARNING,
    _TRACED,
    bad=_SOUND | prd(JOURNEY + _SECOND_JOURNEY),
    good=checklist(assertion(), assertion(2, journey="sort-tips")) | prd(JOURNEY + _SECOND_JOURNEY),
)
def journey_without_assertion(subject: Subject) -> Hits:
    """A journey has no assertion in its increment's checklist.

    The evaluator never sees the PRD, so the run can pass without that journey. An assertion's `journey` may be the
    title, its slug, its number or an unambiguous shortening.
    """
    for increment, links in _graded(subject):
        if not links or not increment.journeys or not _traceable(links):
            yield _UNTRACED
            continue
        covered = {journey.title for link in links for journey in link.journeys}
        covered.update(_misspelt(links, increment.journeys).values())
        for journey in increment.journeys:
            if journey.title not in covered and increment.checklist:
                path = increment.checklist.path
                message = f"no assertion in {path} belongs to {code(journey.title)}, so it is never graded"
                yield Hit(journey.place, message, "add one whose `journey` is that title")


@rule(
    "assertion-without-journey",
    WARNING,
    _TRACED,
    bad=checklist(assertion(), assertion(2, journey="Refund a payment")),
    good=checklist(assertion(), assertion(2, journey="1")),
)
def assertion_without_journey(subject: Subject) -> Hits:
    """An assertion belongs to no journey.

    It may demand something that the generator was never asked for. One that has no `journey` is traced by its route.
    """
    for increment, links in _first_graded(subject):
        if not increment.journeys or not _traceable(links):
            yield _UNTRACED
            continue
        slips = _misspelt(links, increment.journeys)
        choices = (
            f"set `journey` to one of {listed(j.title for j in increment.journeys[:6])}, or add the journey to the PRD"
        )
        for each, journeys, _, _ in links:
            if each.journey and len({journey.title for journey in journeys}) > 1:
                message = f"{code(each.journey)} fits {listed(journey.title for journey in journeys)} alike"
                yield Hit(each.node["journey"], message, "write the whole title")
            elif each.journey and not journeys:
                remedy = f"did you mean {code(slips[each.journey])}?" if each.journey in slips else choices
                yield Hit(
                    each.node["journey"],
                    f"{code(each.id)} names {code(each.journey)}, which is no journey of the PRD",
                    remedy,
                )
            elif not journeys and not any(nearest(key, ["journey"]) for key in each.node.entries):
                yield Hit(each.node, f"{code(each.id)} names no journey, and its route is in none", choices)


def _comes_later(subject: Subject, link: Link, increment: Increment) -> tuple[Node, int] | None:
    if link.increment >= increment.number:
        return link.assertion.node["journey"], link.increment + 1
    for node, route in link.assertion.visits if not subject.project.unknown("app") else ():
        if (first := subject.first_with_route(route)) > increment.number and not subject.app_has(route):
            return node, first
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
def assertion_of_later_increment(subject: Subject) -> Hits:
    """An assertion grades an increment before the one that delivers it.

    A single `eval` path grades every increment, the first included, and a failing increment ends the run. A list
    pairs with `prd` by position.
    """
    for increment, links in _first_graded(subject) if len(subject.recipe.increments) > 1 else ():
        early = [(link, *later) for link in links if (later := _comes_later(subject, link, increment))]
        if early:
            remedy = (
                "move it to that increment's checklist"
                if subject.settings.paired
                else "give each PRD its own checklist"
            )
            ids = listed(link.assertion.id for link, _, _ in early)
            yield Hit(
                early[0][1],
                f"{ids} cannot pass before increment {early[0][2]}, but grades increment {increment.number}",
                remedy,
            )
        elif unknown := subject.project.unknown("app"):
            yield Skip(unknown)


@rule("first-journey-needs-wallet", NOTE, _TRACED, bad=checklist(assertion(walletRequired=True)), good=_SOUND)
def first_journey_needs_wallet(subject: Subject) -> Hits:
    """Every assertion of the first journey needs a wallet.

    Start with something that a visitor can see without one, so that a wallet fault cannot hide everything else.
    """
    for increment, links in _graded(subject)[:1]:
        for journey in increment.journeys[:1]:
            own = [link.assertion for link in links if link.journeys == [journey]]
            if own and all(each.node["walletRequired"].value is True for each in own):
                yield Hit(
                    journey.place,
                    "the first journey can be graded only with a wallet",
                    "start with one that needs none",
                )


@rule("smoke-route-pattern", ERROR, "smoke", bad=smoke("/tips", "/tips/[id]"), good=smoke("/tips"))
def smoke_route_pattern(subject: Subject) -> Hits:
    """A smoke route is a pattern.

    The browser opens the path as written, brackets and all, and a 404 fails every attempt.
    """
    for node, route in subject.recipe.smoke_visits:
        if route.is_pattern:
            yield Hit(
                node,
                f"{code(route.text)} is opened literally, so it will not find its page",
                "visit a real example, or remove it",
            )


def _is_unknown(subject: Subject, route: Route) -> bool:
    return not subject.first_with_route(route) and not subject.app_has(route)


@rule("smoke-route-unknown", WARNING, "smoke PRD", bad=smoke("/tips", "/tipz"), good=smoke("/tips", "/"))
def smoke_route_unknown(subject: Subject) -> Hits:
    """SMOKE visits a route that neither the app nor a PRD has.

    The generator is not shown the smoke file, so the page will answer 404.
    """
    unknown = [
        (node, route)
        for node, route in subject.recipe.smoke_visits
        if not route.is_pattern and _is_unknown(subject, route)
    ]
    if unknown and not subject.project.pages.routes:
        yield Skip(subject.project.unknown("app") or "no Next.js pages were found")
        return
    for node, route in unknown:
        yield Hit(
            node,
            f"neither the app nor a PRD has {code(route.text)}, so SMOKE will find a 404",
            "correct it, or ask for it in the PRD",
        )


@rule("checklist-route-unknown", WARNING, _TRACED, bad=checklist(assertion(route="/tipz")), good=_SOUND)
def checklist_route_unknown(subject: Subject) -> Hits:
    """The checklist names a route that neither the app nor a PRD has.

    The evaluator will look for a page that nobody was asked to build.
    """
    for each in subject.recipe.checklists:
        seen = set()
        for node, route in each.routes:
            if route.segments in seen or not _is_unknown(subject, route):
                continue
            seen.add(route.segments)
            if subject.project.unknown("app") or (
                not subject.project.pages.routes and subject.recipe.smoke_routes.matches(route)
            ):
                yield Skip(subject.project.unknown("app") or "no Next.js pages were found")
            else:
                yield Hit(
                    node, f"neither the app nor a PRD has {code(route.text)}", "correct it, or ask for it in the PRD"
                )


@rule("route-not-smoked", WARNING, "smoke PRD checklist?", bad=smoke("/"), good=smoke("/", "/tips/"))
def route_not_smoked(subject: Subject) -> Hits:
    """SMOKE does not visit a page of the first increment.

    A broken page is then found by the paid evaluator, or not at all. Patterns and their examples, API routes and
    later increments' routes need no visit.
    """
    recipe = subject.recipe
    if not recipe.smoke_visits or any(
        d.trail[:1] == ("routes",) and d.kind != "unknown"
        for s in recipe.keyed_files
        if s.document is recipe.smoke
        for d in s.deviations
    ):
        yield Skip("the smoke file's routes are broken")
        return
    for first in recipe.increments[:1]:
        wanted = [journey.page for journey in first.journeys if journey.page]
        for _, route in first.checklist.routes if first.checklist else ():
            delivered = first.prd.routes.matches(route) or subject.app_routes.matches(route)
            if (
                delivered
                and not first.prd.routes.has_pattern_for(route)
                and not subject.app_routes.has_pattern_for(route)
            ):
                wanted.append(route)
        pages = [route for route in wanted if route.is_page and not route.is_pattern]
        unvisited = {route.segments: route.text for route in pages if not recipe.smoke_routes.matches(route)}
        if unvisited:
            message = f"SMOKE does not visit {listed(unvisited.values())}, which the PRD or the checklist relies on"
            yield Hit(recipe.smoke.root["routes"].head, message, "add a `path` for each")
