"""SMOKE: its gates, and what each visit means for them."""

from __future__ import annotations

import re
import time
from collections.abc import Iterator

from ..documents.nodes import Node
from ..documents.quoting import outline
from ..recipe.routes import parse_route
from ..rulebook.evidence import FAIL, NOT_RUN, PASS, SMOKE, Outcome, Timing, Trial
from ..rulebook.subject import Subject
from . import server as serving
from .browser import BrowserFailed, Demands, Visit, Visitor
from .runner import Runner
from .values import amount, label

_LONGEST_WAIT_MS = 86_400_000
# What a page's own code logs once a request has failed. It names no host.
_AFTER_A_FAILED_REQUEST = re.compile(r"Failed to fetch|Network ?Error|HTTP request failed")


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text.lower()).strip("-")[:48] or "text"


def _seconds(node: Node, default_ms: int) -> float:
    return min(amount(node, default_ms), _LONGEST_WAIT_MS) / 1000


def _with_servers_words(gates: list[Outcome], server: serving.Server, runner: Runner) -> list[Outcome]:
    """A page that fails on the server seldom says why. They go with the first gate that failed."""
    first = next(gate for gate in gates if gate.result == FAIL)
    told = first._replace(output=server.transcript.telling_lines(runner.scrub))
    if server.tree.status is not None:
        told = told._replace(cause="died", reason="finds the server gone")
    return [told if gate is first else gate for gate in gates]


class Smoke:
    """One smoke file. After a run, `lacks` and `system_browser` are those of the Visitor."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        root = subject.recipe.smoke.root
        self._server, self._defaults = root["server"], root["defaults"]
        self._routes = root["routes"].items
        texts = root["forbidden"]["visibleText"]
        self._demands = Demands(
            _seconds(self._defaults["timeoutMs"], 30_000) or _LONGEST_WAIT_MS / 1000,  # 0 is Playwright's "no limit"
            _seconds(self._defaults["hydrationTimeoutMs"], 60_000),
            amount(self._defaults["minBodyTextLength"], 20),
            list(texts.string) or [text.string for text in texts.strings],
        )
        self._judges_console = self._defaults["failOnConsoleError"].value not in (False, "")
        self.command = self._server["command"].string
        self.ready_seconds = _seconds(self._server["timeoutMs"], 120_000)
        self.runnable = bool(self.command.strip() and self._server["url"].value and self._routes)
        self.lacks = self.system_browser = ""

    def _server_gate(self) -> Outcome:
        at = self._server["command"] or self._subject.recipe.at("validators.playwright")
        return Outcome("playwright:gate", SMOKE, "server", outline(self.command), at.place)

    def _route_gates(self, route: Node) -> dict[str, Outcome]:
        checks = ["navigation", "status", "render", *["console"] * self._judges_console]
        checks += [f"forbidden:{_slug(text)}" for text in self._demands.forbidden]
        start, path = f"playwright:route:{label(route['name'])}", route["path"]
        return {
            check: Outcome(f"{start}:{check}", SMOKE, "route", path.string, (path or route).place) for check in checks
        }

    def not_run(self, reason: str) -> list[Outcome]:
        gates = [self._server_gate(), *(gate for route in self._routes for gate in self._route_gates(route).values())]
        return [gate._replace(reason=reason) for gate in gates] if self._subject.settings.smoke_on else []

    def _is_new(self, path: str, visit: Visit) -> bool:
        """A route that is not built yet answers 404, or, in a single-page app, an empty shell."""
        route, subject = parse_route(path), self._subject
        if not route.segments or route.segments in [
            parse_route(page).segments for page in subject.project.pages.routes
        ]:
            return False
        empty_shell = visit.status == 200 and not visit.rendered and not visit.errors and not self.lacks
        return visit.status == 404 or (empty_shell and not visit.trouble and bool(subject.first_with_route(route)))

    def _failures(self, visit: Visit, runner: Runner) -> Iterator[tuple[str, str, str, tuple[str, ...]]]:
        """Each failed check, with its reason, its cause and its telling lines."""
        if visit.timed_out:
            yield "navigation", f"did not load within {self._demands.load_seconds:g} s", "timeout", ()
        elif visit.trouble:
            yield "navigation", "did not load", "", (runner.quote(visit.trouble),)
        if visit.status and visit.status >= 400:
            yield "status", f"answers {visit.status}", "", ()
        if not visit.rendered:
            yield "render", f"shows {visit.characters} character(s) of the {self._demands.least_text:g} needed", "", ()
        if visit.errors:
            hosts = {host for _, host in visit.errors if host}
            own = [
                text
                for text, host in visit.errors
                if not host and not (hosts and (_AFTER_A_FAILED_REQUEST.search(text) or any(h in text for h in hosts)))
            ]
            texts = dict.fromkeys(own or [text for text, _ in visit.errors])
            lines = tuple(runner.quote(text) for text in list(texts)[:5])
            yield "console", f"logs {len(own or visit.errors)} console error(s)", "" if own else "outside", lines
        for text in visit.forbidden:
            yield f"forbidden:{_slug(text)}", f'shows the forbidden text "{text}"', "text", ()

    def _judge(self, route: Node, visit: Visit, runner: Runner, trial: Trial) -> list[Outcome]:
        path = route["path"].string
        gates = {check: gate._replace(result=PASS) for check, gate in self._route_gates(route).items()}
        awaited = trial.tree == "today" and self._is_new(path, visit)
        for check, reason, cause, output in self._failures(visit, runner):
            if check in gates:
                gates[check] = gates[check]._replace(
                    result=FAIL, reason=reason, cause=cause, output=output, awaited=awaited
                )
        if "console" in gates:
            gates["console"] = gates["console"]._replace(
                hosts=tuple(sorted({host for _, host in visit.errors if host}))
            )
        for check in gates if self.lacks else ():
            if check != "status" and not (check == "navigation" and visit.trouble):
                gates[check] = self._route_gates(route)[check]._replace(reason="there is no browser")
        if visit.status is None:
            gates["status"] = gates["status"]._replace(result=NOT_RUN, reason="the page did not load")
        for check, what, key, seconds, limit, done in (
            ("navigation", "loading", "timeoutMs", visit.load_seconds, self._demands.load_seconds, not visit.trouble),
            (
                "render",
                "rendering",
                "hydrationTimeoutMs",
                visit.render_seconds,
                self._demands.render_seconds,
                visit.rendered,
            ),
        ):
            gates[check] = gates[check]._replace(seconds=seconds)
            at = (self._defaults[key] or self._subject.recipe.smoke.root["routes"].head).place
            trial.timings.extend([Timing(f"{what} {path}", seconds, limit, f"defaults.{key}", at)] if done else [])
        return list(gates.values())

    def _start(self, runner: Runner, trial: Trial) -> tuple[serving.Server, Outcome]:
        start, gate = time.monotonic(), self._server_gate()
        with runner.progress.step(f"{trial.tree}: the server") as shown:
            server = serving.Server(runner, self.command, self._server["url"].string)
            failure = server.await_ready(self.ready_seconds)
            shown.append("fail" if failure else f"ready at {server.origin}")
        gate = gate._replace(result=PASS, seconds=time.monotonic() - start)
        if failure:
            output = server.transcript.telling_lines(runner.scrub)
            return server, gate._replace(result=FAIL, reason=failure.reason, cause=failure.cause, output=output)
        limit_at = (self._server["timeoutMs"] or self._server["command"]).place
        trial.timings.append(
            Timing("the server's `Local:` line", server.local_seconds, serving.LOCAL_SECONDS, "", gate.at)
        )
        trial.timings.append(
            Timing("the first answer from /", server.ready_seconds, self.ready_seconds, "server.timeoutMs", limit_at)
        )
        return server, gate

    def _visit(self, runner: Runner, server: serving.Server, trial: Trial, scratch: str) -> Iterator[list[Outcome]]:
        paths = [route["path"].string for route in self._routes]
        visitor = Visitor(runner, server, self._demands, paths)
        with runner.progress.step(f"{trial.tree}: the browser") as shown:
            visitor.open(scratch)
            shown += ["none found"] if visitor.lacks else []
        self.lacks, self.system_browser = visitor.lacks, visitor.system_browser
        visits = visitor.visits()
        for route, path in zip(self._routes, paths):
            if route["path"].type != "string":
                raise BrowserFailed("a route has no `path`")
            with runner.progress.step(f"{trial.tree}: route {path}") as shown:
                gates = self._judge(route, visit := next(visits), runner, trial)
                shown.append(FAIL if any(gate.result == FAIL for gate in gates) else PASS)
            if (visit.status or 0) >= 500 or (visit.trouble and server.tree.wait(0.5)):
                gates = _with_servers_words(gates, server, runner)
            yield gates

    def run(self, runner: Runner, trial: Trial, scratch: str) -> None:
        server, gate = self._start(runner, trial)
        visited: list[Outcome] = []
        try:
            for gates in self._visit(runner, server, trial, scratch) if gate.result == PASS else ():
                visited += gates
        except BrowserFailed as failure:
            reason = f"started, but SMOKE broke off ({runner.quote(str(failure))})"
            gate = gate._replace(result=FAIL, reason=reason, cause="browser")
        trial.gates.extend([gate, *visited, *self.not_run("`playwright:gate` failed")[1 + len(visited) :]])
