"""SMOKE's routes. The question is whether the page was already like that before the agent began."""

from __future__ import annotations

import posixpath
import re

from ...parsing.escaping import code
from ...parsing.nodes import ABSENT, Node
from ...recipe.routes import Route, parse_route, routes_of_files
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.records import Evidence, amount, at
from ..causes import AGENT, APP, PROVE, UNKNOWN, Cause, cause
from ..imports import Imports
from ..run_context import RunContext
from .error_patterns import BROWSER, MACHINE, NETWORK, host_cause
from .gates import misshapen
from .server import dead_server

_REFUSED_REQUEST = r"Failed to load resource: .*(?:status of (?:40[13]|429|50[234])|net::ERR_)"
_MEND_FIRST = "mend the page first, or take the route out of SMOKE"


def _serves(path: str, route: Route) -> bool:
    """Whether a file is the route's own, by Next.js's conventions or by being named after it."""
    named = bool(route.segments) and f"/{'/'.join(route.segments)}/" in f"/{posixpath.splitext(path)[0]}/"
    return named or any(page.segments == route.segments for page in routes_of_files(path))


class _Page:
    """One failed check of one route."""

    def __init__(self, context: RunContext, attempt: Attempt, failure: Failure, visit: Node) -> None:
        self.context, self.attempt, self.failure, self.visit = context, attempt, failure, visit
        self.path, self.status = visit["path"].string, amount(visit["statusCode"])
        self.route = parse_route(self.path)
        entries = context.recipe.smoke.root["routes"].items
        self.entry = next((each for each in entries if each["path"].value == self.path), ABSENT)
        self.asked_in = context.check_context.first_with_route(self.route)
        self.is_old = context.check_context.app_has(self.route) or not self.asked_in
        self.was_changed = any(_serves(path, self.route) for path in context.changes or ())
        self.once_passed = any(failure.key not in each.keys for each in context.run.attempts if each.reached("SMOKE"))
        # An error page logs its own status, which is no second fault.
        self.errors = (
            visit["consoleErrors"].strings[:5] if failure.id.endswith(":console") and self.status < 400 else []
        )

    def _recipes(self, message: str, remedy: str, node: Node, *paths: str) -> Cause:
        return self.context.of_entry(node, message, remedy, self.failure.cite(), unless_changed=paths)

    def _source_of(self, words: str) -> Evidence | None:
        """Where the app's own source held these words before the run, unless the agent wrote them too."""
        history = self.context.history
        before, after = (history.holders(commit, words[:200]) for commit in (self.context.run.base, self.context.head))
        return before[0] if before and {each.path for each in after} == {each.path for each in before} else None

    def of_the_recipe(self) -> Cause | None:
        context, failure, smoke = self.context, self.failure, self.context.recipe.smoke.root
        if findings := context.findings_at([self.entry]):
            return context.from_finding(findings[0], failure.cite())
        if not self.status and re.search(
            r"Timeout \d+ms exceeded", " ".join(each.details for each in self.attempt.open if self.path in each.message)
        ):
            message = f"{code(self.path)} did not load within SMOKE's limit, which includes compiling it"
            return self._recipes(message, "raise `defaults.timeoutMs` in the smoke file", smoke["defaults"] or smoke)
        due = 0 < self.asked_in <= self.attempt.increment or context.check_context.app_has(self.route)
        if self.status == 404 and context.has_base and not (due or self.was_changed or self.once_passed):
            which = f"first comes with increment {self.asked_in}" if self.asked_in else "neither the app nor a PRD has"
            remedy = "remove the route, or ask for it in the first PRD"
            return self._recipes(
                f"SMOKE visits {code(self.path)}, which {which}", remedy, self.entry, *context.prd_paths
            )
        return None

    def of_forbidden_text(self) -> Cause | None:
        found = (each.string for each in self.visit["forbiddenTextFound"].strings)
        words = next((each for each in found if self.failure.message.endswith(f'"{each}"')), "")
        if not words:
            return None
        texts = self.context.recipe.smoke.root["forbidden"]["visibleText"]
        remedy = "take it off `forbidden.visibleText`"
        if shaped := misshapen(self.context, self.failure, "visibleText"):
            return shaped
        if words.casefold() in "\n".join(step.prd.folded for step in self.context.recipe.increments):
            message = f"SMOKE forbids the text {code(words)} on {code(self.path)}, and a PRD has the same words"
            return cause(UNKNOWN, message, f"if the PRD asks for that text, {remedy}", self.failure.cite(), at(texts))
        if self.context.has_base and self.is_old and not (self.was_changed or self.once_passed):
            return self._recipes(
                f"SMOKE forbids the text {code(words)}, which {code(self.path)} has always shown", remedy, texts
            )
        return None

    def of_console_errors(self) -> Cause | None:
        own = [each for each in self.errors if not re.search(NETWORK.pattern, each.string)]
        if self.errors and not own:
            return host_cause("pages logged console errors", [at(self.errors[0], self.errors[0].string)], (NETWORK,))
        if own and all(re.match(_REFUSED_REQUEST, error.string) for error in own):
            message = f"a request of {code(self.path)} was refused, and the record does not say by which server"
            remedy = "open the page, and see whether the app or an outside service refuses it"
            return cause(UNKNOWN, message, remedy, at(own[0], own[0].string))
        sources = [] if self.once_passed else [self._source_of(each.string) for each in own]
        if not (sources and sources[0] and all(sources)):
            return None
        remains = self.context.kept(self.entry) and self.context.unchanged(sources[0].path)
        message = "the app logged this console error before the run"
        return cause(APP, message, _MEND_FIRST, sources[0], at(own[0], own[0].string), remains=remains)

    def _uses_a_changed_file(self) -> bool:
        """Return whether the page passed in an earlier attempt, and imports a file that the run changed."""
        files = self.context.history.files(self.context.head)
        own = (path for path in files.paths if _serves(path, self.route))
        return self.once_passed and bool(set(Imports(files).reached_from(own)) & set(self.context.changes or ()))

    def of_an_old_page(self) -> Cause | None:
        """Return None if the page is the agent's: a PRD asks for it, or the run changed it."""
        context, said = self.context, self.failure.cite(self.failure.details)
        if context.changes is None:
            unknown = cause(UNKNOWN, f"{code(self.path)} failed SMOKE, and the run's commits are gone", PROVE, said)
            return unknown if self.is_old and not self.once_passed else None
        if self.was_changed or not self.is_old or self._uses_a_changed_file():
            return None
        holders = (found for each in self.errors for found in context.history.holders(context.head, each.string[:200]))
        if written := next((each for each in holders if each.path in context.changes), None):
            return cause(
                AGENT,
                f"the agent's change makes {code(self.path)} log a console error",
                "remove the error that it logs",
                written,
                said,
            )
        if context.altered or self.once_passed:
            message = f"{code(self.path)} failed SMOKE, and nothing ties that to the files that the run changed"
            return cause(UNKNOWN, message, PROVE, said, *map(Evidence, context.altered[:1]))
        message = f"{code(self.path)} failed SMOKE in every attempt, though the run changed no file that the app had"
        return cause(
            APP,
            message,
            _MEND_FIRST,
            said,
            at(self.entry),
            remains=context.kept(self.entry) and not context.app_has_moved,
        )


def _whole_gate(context: RunContext, attempt: Attempt, failure: Failure) -> Cause:
    said = failure.cite(failure.details)
    if failure.details.startswith("Dev server"):
        return dead_server(context, attempt, said)
    found = host_cause("SMOKE could not run", [said], (BROWSER, *MACHINE)) or misshapen(context, failure, "routes")
    return found or cause(UNKNOWN, "SMOKE broke off before it had visited its routes", PROVE, said)


def failed_page(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """None where it is the agent's work that failed."""
    if failure.id == "playwright:gate":
        return _whole_gate(context, attempt, failure)
    # Routes without a name share one id, so the path in the message tells them apart.
    visit = next(
        (each for each in attempt.smoke["routes"].items if f" {each['path'].string} " in failure.message), None
    )
    if not visit:
        return cause(UNKNOWN, f"{code(failure.id)} stayed open, and its record is gone", PROVE, failure.cite())
    page = _Page(context, attempt, failure, visit)
    return page.of_the_recipe() or page.of_forbidden_text() or page.of_console_errors() or page.of_an_old_page()
