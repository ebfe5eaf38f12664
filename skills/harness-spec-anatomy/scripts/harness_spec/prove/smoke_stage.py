"""Run SMOKE: start the server, then visit each route."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import command_outline
from ..parsing.nodes import Node
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import FAIL, PASS, SMOKE, GateOutcome, Timing, Trial
from .browser import BrowserFailed, BrowserState, RouteRequirements, RouteVisitor, Visit
from .command_runner import CommandRunner
from .javascript_values import to_number
from .route_gates import is_route_not_built, judge_visit, route_gates
from .server import AddressRules, Server, await_server

LOCAL_SECONDS = 30.0  # fixed in the harness
_LOCAL, _LOCAL_FORM = re.compile(r"Local:\s*(https?://[^\s-]+)", re.I), "`Local: http://...` line"
_MAX_WAIT_MS = 86_400_000


def _seconds(node: Node, default_ms: int) -> float:
    return min(to_number(node, default_ms), _MAX_WAIT_MS) / 1000


def _requirements(root: Node) -> RouteRequirements:
    defaults, texts = root["defaults"], root["forbidden"]["visibleText"]
    return RouteRequirements(
        load_seconds=_seconds(defaults["timeoutMs"], 30_000) or _MAX_WAIT_MS / 1000,  # 0 means no limit
        render_seconds=_seconds(defaults["hydrationTimeoutMs"], 60_000),
        min_characters=to_number(defaults["minBodyTextLength"], 20),
        fail_on_console_error=defaults["failOnConsoleError"].value not in (False, ""),
        forbidden=list(texts.string) or [text.string for text in texts.strings],
    )


def _add_server_output(gates: list[GateOutcome], server: Server, runner: CommandRunner) -> list[GateOutcome]:
    """Add the server's output to the first failed gate. A page that fails on the server seldom says why."""
    if server.tree.status is not None:
        gates = [
            gate._replace(cause="died", reason="finds the server gone") if gate.result == FAIL else gate
            for gate in gates
        ]
    first = next(gate for gate in gates if gate.result == FAIL)
    return [
        gate._replace(output=server.transcript.key_lines(runner.scrub)) if gate is first else gate for gate in gates
    ]


class SmokeStage:
    """Runs one smoke file."""

    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._root = context.recipe.smoke.root
        self._server, self._routes = self._root["server"], self._root["routes"].items
        self._requirements = _requirements(self._root)
        self.command = self._server["command"].string
        self.runnable = bool(self.command.strip() and self._server["url"].value and self._routes)
        self.paths = [route["path"].string for route in self._routes]

    def _server_gate(self) -> GateOutcome:
        at = self._server["command"] or self._context.recipe.nearest_node("validators.playwright")
        return GateOutcome("playwright:gate", SMOKE, "server", command_outline(self.command), at.place)

    def not_run(self, reason: str) -> list[GateOutcome]:
        if not self._context.settings.smoke_on:
            return []
        gates = [self._server_gate()]
        for route in self._routes:
            gates.extend(route_gates(route, self._requirements).values())
        return [gate._replace(reason=reason) for gate in gates]

    def _timings(self, path: str, visit: Visit) -> Iterator[Timing]:
        def timing(what: str, seconds: float, limit: float, key: str) -> Timing:
            at = self._root["defaults"][key] or self._root["routes"].key_or_self
            return Timing(f"{what} {path}", seconds, limit, f"defaults.{key}", at.place)

        if not visit.trouble:
            yield timing("loading", visit.load_seconds, self._requirements.load_seconds, "timeoutMs")
        if visit.rendered:
            yield timing("rendering", visit.render_seconds, self._requirements.render_seconds, "hydrationTimeoutMs")

    def find_browser(self, runner: CommandRunner, scratch: str) -> BrowserState:
        """Start the browser and stop it again, to see which one SMOKE would get."""
        with runner.progress.step("looking for the browser"):
            browser = RouteVisitor(runner, self._requirements, [], self._context.release).open(scratch, None)
            runner.end_since(0)
        return browser

    def _visit_routes(
        self, runner: CommandRunner, server: Server, visitor: RouteVisitor, trial: Trial, expects_failures: bool
    ) -> Iterator[GateOutcome]:
        visits = visitor.visits()
        for route, path in zip(self._routes, self.paths):
            if route["path"].type != "string":
                raise BrowserFailed("a route has no `path`")
            with runner.progress.step(f"{trial.title}: route {path}") as shown:
                visit = next(visits)
                gates = judge_visit(route, visit, self._requirements, runner.quote)
                shown.append(FAIL if any(gate.result == FAIL for gate in gates) else PASS)
            trial.timings.extend(self._timings(path, visit))
            if (visit.status or 0) >= 500 or (visit.trouble and server.tree.wait(0.5)):
                gates = _add_server_output(gates, server, runner)
            unbuilt = expects_failures and is_route_not_built(self._context, path, visit)
            yield from (gate._replace(awaits_feature=unbuilt and gate.result == FAIL) for gate in gates)

    def run(self, runner: CommandRunner, trial: Trial, scratch: str, expects_failures: bool) -> BrowserState | None:
        """Add SMOKE's gates to the trial. Return the browser's state, or None if the server did not start."""
        rules = AddressRules(_LOCAL, _LOCAL_FORM, LOCAL_SECONDS)
        server = Server(runner, self.command, self._server["url"].string, rules)
        limit, at = self._server["timeoutMs"], self._server["timeoutMs"] or self._server["command"]
        gate = await_server(server, runner, trial, self._server_gate(), _seconds(limit, 120_000), at.place)
        visited: list[GateOutcome] = []
        browser = None
        if gate.result == PASS:
            visitor = RouteVisitor(runner, self._requirements, self.paths, self._context.release)
            with runner.progress.step(f"{trial.title}: the browser") as shown:
                browser = visitor.open(scratch, server)
                shown.append("none found" if browser.lacks else "started")
            try:
                for outcome in self._visit_routes(runner, server, visitor, trial, expects_failures):
                    visited.append(outcome)
            except BrowserFailed as failure:
                reason = f"started, but SMOKE stopped early ({runner.quote(str(failure))})"
                gate = gate._replace(result=FAIL, reason=reason, cause="browser")
        trial.gates.extend([gate, *visited, *self.not_run("`playwright:gate` failed")[1 + len(visited) :]])
        return browser
