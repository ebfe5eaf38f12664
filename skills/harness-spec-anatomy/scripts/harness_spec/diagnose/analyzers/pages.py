"""Explain a route that failed SMOKE. The question is whether the page already failed before the agent began."""

from __future__ import annotations

import posixpath
import re

from ...parsing.escaping import format_code
from ...parsing.nodes import ABSENT, Node
from ...recipe.routes import Route, parse_route, routes_of_files
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at, positive_number
from ..causes import AGENT, APP, PROVE_REMEDY, UNKNOWN, Cause, cause
from ..imports import Imports
from ..run_context import RunContext
from .dev_server import explain_dead_server
from .error_patterns import BROWSER, MACHINE, NETWORK, host_cause
from .file_gates import wrong_type_cause

_REFUSED_REQUEST = r"Failed to load resource: .*(?:status of (?:40[13]|429|50[234])|net::ERR_)"
_FIX_FIRST = "fix the page first, or take the route out of SMOKE"


def _serves(path: str, route: Route) -> bool:
    """Return whether a file serves the route, by Next.js's conventions or by its name."""
    named = bool(route.segments) and f"/{'/'.join(route.segments)}/" in f"/{posixpath.splitext(path)[0]}/"
    return named or any(page.segments == route.segments for page in routes_of_files(path))


class _FailedRoute:
    """One failed check of one route."""

    def __init__(self, context: RunContext, attempt: Attempt, failure: Failure, visit: Node) -> None:
        self.context, self.attempt, self.failure, self.visit = context, attempt, failure, visit
        self.path, self.status = visit["path"].string, positive_number(visit["statusCode"])
        self.route = parse_route(self.path)
        entries = context.recipe.smoke.root["routes"].items
        self.entry = next((entry for entry in entries if entry["path"].value == self.path), ABSENT)
        self.asked_in = context.check_context.first_with_route(self.route)
        self.is_old = context.check_context.app_has(self.route) or not self.asked_in
        self.was_changed = any(_serves(path, self.route) for path in context.changes or ())
        self.once_passed = any(
            failure.key not in other.keys for other in context.run.attempts if other.reached("SMOKE")
        )
        # An error page logs its own status, which is no second fault.
        self.errors = (
            visit["consoleErrors"].strings[:5] if failure.id.endswith(":console") and self.status < 400 else []
        )

    def _blame_recipe(self, message: str, remedy: str, node: Node, *paths: str) -> Cause:
        return self.context.blame_entry(node, message, remedy, self.failure.cite(), unless_changed=paths)

    def _source_of(self, words: str) -> Evidence | None:
        """Return where the app's source held these words before the run, unless the agent wrote them too."""
        history = self.context.history
        before, after = (
            history.places_with(commit, words[:200]) for commit in (self.context.run.base, self.context.head)
        )
        return before[0] if before and {seen.path for seen in after} == {seen.path for seen in before} else None

    def recipe_fault(self) -> Cause | None:
        context, failure, smoke = self.context, self.failure, self.context.recipe.smoke.root
        if findings := context.findings_at([self.entry]):
            return context.from_finding(findings[0], failure.cite())
        if not self.status and re.search(
            r"Timeout \d+ms exceeded",
            " ".join(failure.details for failure in self.attempt.open if self.path in failure.message),
        ):
            message = f"{format_code(self.path)} did not load within SMOKE's limit, which includes compiling it"
            return self._blame_recipe(
                message, "raise `defaults.timeoutMs` in the smoke file", smoke["defaults"] or smoke
            )
        due = 0 < self.asked_in <= self.attempt.increment or context.check_context.app_has(self.route)
        if self.status == 404 and context.has_base and not (due or self.was_changed or self.once_passed):
            which = f"first comes with increment {self.asked_in}" if self.asked_in else "neither the app nor a PRD has"
            remedy = "remove the route, or ask for it in the first PRD"
            return self._blame_recipe(
                f"SMOKE visits {format_code(self.path)}, which {which}", remedy, self.entry, *context.prd_paths
            )
        return None

    def forbidden_text_fault(self) -> Cause | None:
        found = (text.string for text in self.visit["forbiddenTextFound"].strings)
        words = next((text for text in found if self.failure.message.endswith(f'"{text}"')), "")
        if not words:
            return None
        texts = self.context.recipe.smoke.root["forbidden"]["visibleText"]
        remedy = "take it off `forbidden.visibleText`"
        if shaped := wrong_type_cause(self.context, self.failure, "visibleText"):
            return shaped
        if words.casefold() in "\n".join(step.prd.folded for step in self.context.recipe.increments):
            message = (
                f"SMOKE forbids the text {format_code(words)} on {format_code(self.path)}, and a PRD has the same words"
            )
            return cause(
                UNKNOWN, message, f"if the PRD asks for that text, {remedy}", self.failure.cite(), evidence_at(texts)
            )
        if self.context.has_base and self.is_old and not (self.was_changed or self.once_passed):
            return self._blame_recipe(
                f"SMOKE forbids the text {format_code(words)}, which {format_code(self.path)} has always shown",
                remedy,
                texts,
            )
        return None

    def console_error_fault(self) -> Cause | None:
        own = [error for error in self.errors if not re.search(NETWORK.pattern, error.string)]
        if self.errors and not own:
            return host_cause(
                "pages logged console errors", [evidence_at(self.errors[0], self.errors[0].string)], (NETWORK,)
            )
        if own and all(re.match(_REFUSED_REQUEST, error.string) for error in own):
            message = f"a request of {format_code(self.path)} was refused, and the record does not say by which server"
            remedy = "open the page, and see whether the app or an outside service refuses it"
            return cause(UNKNOWN, message, remedy, evidence_at(own[0], own[0].string))
        sources = [] if self.once_passed else [self._source_of(error.string) for error in own]
        if not (sources and sources[0] and all(sources)):
            return None
        remains = self.context.still_has(self.entry) and self.context.unchanged(sources[0].path)
        message = "the app logged this console error before the run"
        return cause(APP, message, _FIX_FIRST, sources[0], evidence_at(own[0], own[0].string), remains=remains)

    def _uses_a_changed_file(self) -> bool:
        """Return whether the page passed in an earlier attempt, and imports a file that the run changed."""
        files = self.context.history.files(self.context.head)
        own = (path for path in files.paths if _serves(path, self.route))
        return self.once_passed and bool(set(Imports(files).reached_from(own)) & set(self.context.changes or ()))

    def old_page_fault(self) -> Cause | None:
        """Return None if the page is the agent's: a PRD asks for it, or the run changed it."""
        context, said = self.context, self.failure.cite(self.failure.details)
        if context.changes is None:
            unknown = cause(
                UNKNOWN, f"{format_code(self.path)} failed SMOKE, and the run's commits are gone", PROVE_REMEDY, said
            )
            return unknown if self.is_old and not self.once_passed else None
        if self.was_changed or not self.is_old or self._uses_a_changed_file():
            return None
        places_with = (
            found for error in self.errors for found in context.history.places_with(context.head, error.string[:200])
        )
        if written := next((seen for seen in places_with if seen.path in context.changes), None):
            return cause(
                AGENT,
                f"the agent's change makes {format_code(self.path)} log a console error",
                "remove the error that it logs",
                written,
                said,
            )
        if context.altered or self.once_passed:
            message = f"{format_code(self.path)} failed SMOKE, and nothing ties that to the files that the run changed"
            return cause(UNKNOWN, message, PROVE_REMEDY, said, *map(Evidence, context.altered[:1]))
        message = (
            f"{format_code(self.path)} failed SMOKE in every attempt, though the run changed no file that the app had"
        )
        return cause(
            APP,
            message,
            _FIX_FIRST,
            said,
            evidence_at(self.entry),
            remains=context.still_has(self.entry) and not context.app_changed_since,
        )


def _explain_whole_stage(context: RunContext, attempt: Attempt, failure: Failure) -> Cause:
    said = failure.cite(failure.details)
    if failure.details.startswith("Dev server"):
        return explain_dead_server(context, attempt, said)
    found = host_cause("SMOKE could not run", [said], (BROWSER, *MACHINE)) or wrong_type_cause(
        context, failure, "routes"
    )
    return found or cause(UNKNOWN, "SMOKE stopped before it had visited its routes", PROVE_REMEDY, said)


def explain_page(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return why a route failed, or None if the agent's work failed it."""
    if failure.id == "playwright:gate":
        return _explain_whole_stage(context, attempt, failure)
    # Routes without a name share one id, so the path in the message tells them apart.
    visit = next(
        (route for route in attempt.smoke["routes"].items if f" {route['path'].string} " in failure.message), None
    )
    if not visit:
        return cause(
            UNKNOWN, f"{format_code(failure.id)} stayed open, and its record is gone", PROVE_REMEDY, failure.cite()
        )
    page = _FailedRoute(context, attempt, failure, visit)
    return page.recipe_fault() or page.forbidden_text_fault() or page.console_error_fault() or page.old_page_fault()
