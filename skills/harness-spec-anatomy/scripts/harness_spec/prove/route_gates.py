"""List the gates of one SMOKE route, and decide them from a visit."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ..parsing.nodes import Node
from ..recipe.routes import parse_route
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import FAIL, PASS, SMOKE, FailureCause, GateOutcome
from .browser import RouteRequirements, Visit
from .javascript_values import to_text

# What a page's own code logs once a request has failed. It names no host.
_AFTER_A_FAILED_REQUEST = re.compile(r"Failed to fetch|Network ?Error|HTTP request failed")


class _Failure(NamedTuple):
    check: str
    reason: str
    cause: FailureCause = ""
    output: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()


def _forbidden_text_check(text: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:48]
    return f"forbidden:{slug or 'text'}"


def route_gates(route: Node, requirements: RouteRequirements) -> dict[str, GateOutcome]:
    """Return a route's gates, not yet run, keyed by the last part of their ids."""
    checks = ["navigation", "status", "render"]
    if requirements.fail_on_console_error:
        checks.append("console")
    checks.extend(map(_forbidden_text_check, requirements.forbidden))
    start, path = f"playwright:route:{to_text(route['name'])}", route["path"]
    return {
        check: GateOutcome(f"{start}:{check}", SMOKE, "route", path.string, (path or route).place) for check in checks
    }


def is_route_not_built(context: CheckContext, path: str, visit: Visit) -> bool:
    """Return whether a route does not exist yet: it answers 404, or an empty page in a single-page app."""
    route = parse_route(path)
    if any(parse_route(page).segments == route.segments for page in ("/", *context.project.pages.routes)):
        return False
    empty_shell = visit.status == 200 and visit.rendered is False and not visit.errors and not visit.trouble
    return visit.status == 404 or (empty_shell and bool(context.first_with_route(route)))


def _console_failure(visit: Visit) -> _Failure:
    hosts = tuple(sorted({host for _, host in visit.errors if host}))

    def is_outside(text: str) -> bool:
        return bool(hosts and _AFTER_A_FAILED_REQUEST.search(text)) or any(host in text for host in hosts)

    own = [text for text, host in visit.errors if not host and not is_outside(text)]
    shown = own or [text for text, _ in visit.errors]
    reason = f"logs {len(shown)} console error(s)"
    return _Failure("console", reason, "" if own else "outside", tuple(dict.fromkeys(shown))[:5], hosts)


def _failures(visit: Visit, requirements: RouteRequirements) -> Iterator[_Failure]:
    if visit.timed_out:
        yield _Failure("navigation", f"did not load within {requirements.load_seconds:g} s", "timeout")
    elif visit.trouble:
        yield _Failure("navigation", "did not load", output=(visit.trouble,))
    if visit.status and visit.status >= 400:
        yield _Failure("status", f"answers {visit.status}")
    if visit.rendered is False:
        yield _Failure("render", f"shows {visit.characters} character(s) of the {requirements.min_characters:g} needed")
    if visit.errors and requirements.fail_on_console_error:
        yield _console_failure(visit)
    elif visit.icon_status and requirements.fail_on_console_error:
        yield _Failure("console", f"logs a console error, as `/favicon.ico` answers {visit.icon_status}", "icon")
    for text in visit.forbidden:
        yield _Failure(_forbidden_text_check(text), f'shows the forbidden text "{text}"')


def judge_visit(
    route: Node, visit: Visit, requirements: RouteRequirements, quote: Callable[[str], str]
) -> list[GateOutcome]:
    """Return a route's gates with their results. `quote` makes a line of output safe to show."""
    gates = route_gates(route, requirements)
    seconds = {"navigation": visit.load_seconds, "render": visit.render_seconds}
    for check, gate in gates.items():
        if check == "status":
            why_not_run = "the page did not load" if visit.status is None else ""
        else:
            why_not_run = "there is no browser" if visit.rendered is None else ""
        gates[check] = gate._replace(
            result=gate.result if why_not_run else PASS, reason=why_not_run, seconds=seconds.get(check, 0)
        )
    for check, reason, cause, output, hosts in _failures(visit, requirements):
        lines = tuple(map(quote, output))
        gates[check] = gates[check]._replace(result=FAIL, reason=reason, cause=cause, output=lines, hosts=hosts)
    return list(gates.values())
