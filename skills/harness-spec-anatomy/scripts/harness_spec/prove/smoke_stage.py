"""SMOKE: the server, then each route."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import outline
from ..parsing.nodes import Node
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import FAIL, PASS, SMOKE, GateOutcome, Timing, Trial
from .browser import BrowserFailed, Demands, Visit, Visitor
from .command_runner import Runner
from .javascript_values import amount
from .route_gates import is_unbuilt, judge_visit, route_gates
from .server import Manners, Server, await_server

LOCAL_SECONDS = 30.0  # fixed in the harness
_LOCAL, _LOCAL_FORM = re.compile(r"Local:\s*(https?://[^\s-]+)", re.I), "`Local: http://...` line"
_LONGEST_WAIT_MS = 86_400_000


def _seconds(node: Node, default_ms: int) -> float:
    return min(amount(node, default_ms), _LONGEST_WAIT_MS) / 1000


def _demands(root: Node) -> Demands:
    defaults, texts = root["defaults"], root["forbidden"]["visibleText"]
    return Demands(
        load_seconds=_seconds(defaults["timeoutMs"], 30_000) or _LONGEST_WAIT_MS / 1000,  # 0 means no limit
        render_seconds=_seconds(defaults["hydrationTimeoutMs"], 60_000),
        least_text=amount(defaults["minBodyTextLength"], 20),
        quiet=defaults["failOnConsoleError"].value not in (False, ""),
        forbidden=list(texts.string) or [text.string for text in texts.strings],
    )


def _with_servers_words(gates: list[GateOutcome], server: Server, runner: Runner) -> list[GateOutcome]:
    """A page that fails on the server seldom says why. They go with the first gate that failed."""
    if server.tree.status is not None:
        gates = [g._replace(cause="died", reason="finds the server gone") if g.result == FAIL else g for g in gates]
    first = next(gate for gate in gates if gate.result == FAIL)
    return [g._replace(output=server.transcript.telling_lines(runner.scrub)) if g is first else g for g in gates]


class Smoke:
    """One smoke file. After a run, `lacks`, `harness_lacks` and `system_browser` are those of the Visitor."""

    def __init__(self, context: CheckContext) -> None:
        self._subject = context
        self._root = context.recipe.smoke.root
        self._server, self._routes = self._root["server"], self._root["routes"].items
        self._demands = _demands(self._root)
        self.command = self._server["command"].string
        self.runnable = bool(self.command.strip() and self._server["url"].value and self._routes)
        self.lacks = self.system_browser = ""
        self.harness_lacks: list[str] = []

    def _server_gate(self) -> GateOutcome:
        at = self._server["command"] or self._subject.recipe.at("validators.playwright")
        return GateOutcome("playwright:gate", SMOKE, "server", outline(self.command), at.place)

    def not_run(self, reason: str) -> list[GateOutcome]:
        gates = [
            self._server_gate(),
            *(g for route in self._routes for g in route_gates(route, self._demands).values()),
        ]
        return [gate._replace(reason=reason) for gate in gates] if self._subject.settings.smoke_on else []

    def _timings(self, path: str, visit: Visit) -> Iterator[Timing]:
        def timing(what: str, seconds: float, limit: float, key: str) -> Timing:
            at = self._root["defaults"][key] or self._root["routes"].head
            return Timing(f"{what} {path}", seconds, limit, f"defaults.{key}", at.place)

        if not visit.trouble:
            yield timing("loading", visit.load_seconds, self._demands.load_seconds, "timeoutMs")
        if visit.rendered:
            yield timing("rendering", visit.render_seconds, self._demands.render_seconds, "hydrationTimeoutMs")

    def _visit(self, runner: Runner, server: Server, trial: Trial, scratch: str) -> Iterator[GateOutcome]:
        paths = [route["path"].string for route in self._routes]
        visitor = Visitor(runner, server, self._demands, paths, self._subject.release)
        with runner.progress.step(f"{trial.tree}: the browser") as shown:
            visitor.open(scratch)
            shown.append("none found" if visitor.lacks else "started")
        self.lacks, self.system_browser = visitor.lacks, visitor.system_browser
        self.harness_lacks = visitor.harness_lacks
        visits = visitor.visits()
        for route, path in zip(self._routes, paths):
            if route["path"].type != "string":
                raise BrowserFailed("a route has no `path`")
            with runner.progress.step(f"{trial.tree}: route {path}") as shown:
                visit = next(visits)
                gates = judge_visit(route, visit, self._demands, runner.quote)
                shown.append(FAIL if any(gate.result == FAIL for gate in gates) else PASS)
            trial.timings.extend(self._timings(path, visit))
            if (visit.status or 0) >= 500 or (visit.trouble and server.tree.wait(0.5)):
                gates = _with_servers_words(gates, server, runner)
            unbuilt = trial.tree == "today" and is_unbuilt(self._subject, path, visit)
            yield from (gate._replace(awaited=unbuilt and gate.result == FAIL) for gate in gates)

    def run(self, runner: Runner, trial: Trial, scratch: str) -> None:
        server = Server(runner, self.command, self._server["url"].string, Manners(_LOCAL, _LOCAL_FORM, LOCAL_SECONDS))
        limit, at = self._server["timeoutMs"], self._server["timeoutMs"] or self._server["command"]
        gate = await_server(server, runner, trial, self._server_gate(), _seconds(limit, 120_000), at.place)
        visited: list[GateOutcome] = []
        try:
            for outcome in self._visit(runner, server, trial, scratch) if gate.result == PASS else ():
                visited.append(outcome)
        except BrowserFailed as failure:
            reason = f"started, but SMOKE broke off ({runner.quote(str(failure))})"
            gate = gate._replace(result=FAIL, reason=reason, cause="browser")
        trial.gates.extend([gate, *visited, *self.not_run("`playwright:gate` failed")[1 + len(visited) :]])
