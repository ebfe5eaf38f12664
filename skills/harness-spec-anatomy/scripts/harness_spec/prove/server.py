"""Start the app's server as the harness does: read the address from its output, then wait for `/`."""

from __future__ import annotations

import http.client
import re
import socket
import time
import urllib.error
import urllib.parse
import urllib.request
from typing import IO, NamedTuple

from ..parsing.nodes import Position
from ..rule_api.proof_evidence import FAIL, PASS, FailureCause, GateOutcome, Timing, Trial
from .command_output import without_escapes
from .command_runner import CommandRunner, shell
from .ports import listeners

_FETCH_SECONDS = 300  # after which Node's `fetch` gives up


class AddressRules(NamedTuple):
    """How a harness learns a server's address."""

    pattern: re.Pattern[str]
    form: str  # the pattern, in words
    seconds: float  # within which it must be printed
    lenient: bool = False  # colours do no harm, and any answer counts as ready


class HttpAnswer(NamedTuple):
    status: int | None
    trouble: str = ""
    timed_out: bool = False


class Failure(NamedTuple):
    cause: FailureCause
    reason: str


class _Redirects(urllib.request.HTTPRedirectHandler):
    """Follows a 308 as a 307. Python does so by itself only from 3.11."""

    def http_error_308(
        self,
        req: urllib.request.Request,
        fp: IO[bytes],
        code: int,
        msg: str,
        headers: http.client.HTTPMessage,
    ) -> object:
        return self.http_error_307(req, fp, 307, msg, headers)


def request_status(origin: str, path: str, seconds: float) -> HttpAnswer:
    """Request a path and return its status. Like Node's `fetch`, it follows redirects and ignores proxy variables."""
    address = f"{origin}/{urllib.parse.quote(path.removeprefix('/'), safe='%/:?#&=@+,;[]', errors='replace')}"
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}), _Redirects)
        with opener.open(address, timeout=seconds) as response:
            return HttpAnswer(response.status)
    except urllib.error.HTTPError as error:
        with error:
            return HttpAnswer(None, "a redirect loop") if "infinite loop" in str(error) else HttpAnswer(error.code)
    except (OSError, http.client.HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        return HttpAnswer(None, getattr(reason, "strerror", None) or str(reason), isinstance(reason, socket.timeout))


def _port(url: str) -> int:
    try:
        parts = urllib.parse.urlsplit(url)
        return parts.port or {"http": 80, "https": 443}.get(parts.scheme, 0)
    except ValueError:
        return 0


class Server:
    def __init__(self, runner: CommandRunner, command: str, url: str, address_rules: AddressRules) -> None:
        self.address_rules = address_rules
        self.origin = ""
        self.local_seconds = self.ready_seconds = 0.0
        self._url = url
        self._others = listeners()  # whatever listens before the server starts is another program
        self._start = time.monotonic()
        variables = {} if address_rules.lenient else {"FORCE_COLOR": "0"}
        self.tree, self.transcript = runner.start(shell(command), self._receive, **variables)

    def _receive(self, piece: bytes) -> None:
        text = "" if self.origin else piece.decode("utf-8", "replace")
        if found := self.address_rules.pattern.search(without_escapes(text) if self.address_rules.lenient else text):
            self.local_seconds = time.monotonic() - self._start
            self.origin = "/".join(re.split(r"[/?#]", found[1])[:3])

    def _taken_port(self, url: str) -> int:
        """Returns the port of the address if another program holds it, or else 0."""
        port = _port(url)
        return port if any(listener.port == port for listener in self._others & listeners()) else 0

    def _exited(self, before: str) -> Failure:
        if re.search(r"EADDRINUSE|(?i:address already in use|port \d+ is already in use)", self.transcript.text()):
            taken = self._taken_port(self.origin or self._url)
            return Failure("port", f"exited, as {f'port {taken}' if taken else 'its port'} is already in use")
        return Failure("exit", f"exited with status {self.tree.status} before {before}")

    def _await_address(self) -> Failure | None:
        pattern, form, seconds, lenient = self.address_rules
        while not self.origin and time.monotonic() < self._start + seconds:
            if self.tree.wait(0.02) and not self.origin:
                return self._exited(f"it printed a {form}")
        if not self.origin or "\x1b" in self.origin:
            if not lenient and pattern.search(without_escapes(self.transcript.text())):
                return Failure("colours", "printed its `Local:` line in colour, which hides it from the harness")
            return Failure("unnamed" if lenient else "silent", f"printed no {form} within {seconds:g} s")
        if taken := self._taken_port(self.origin):
            return Failure("port", f"names port {taken}, which is already in use by another program")
        return None

    def await_ready(self, seconds: float) -> Failure | None:
        """Wait until `/` answers, and return the failure if it does not.

        The harness lets a request that has started finish after the limit. We give it the same time again.
        """
        if failure := self._await_address():
            return failure
        start, answer, pause = time.monotonic(), HttpAnswer(None, "no answer"), 0.05
        while (spent := time.monotonic() - start) < seconds:
            answer = request_status(self.origin, "/", min(_FETCH_SECONDS, 2 * seconds - spent))
            if answer.status and (answer.status < 400 or self.address_rules.lenient):
                self.ready_seconds = time.monotonic() - start
                return None
            if self.tree.gone and self.tree.wait(1):
                return self._exited("`/` answered")
            time.sleep(pause := min(1.0, pause * 2))
        if answer.status:
            return Failure("root", f"answers {answer.status} for `/`, and still did after {seconds:g} s")
        cause: FailureCause = "timeout" if answer.timed_out and not self.address_rules.lenient else "address"
        return Failure(cause, f"did not answer at {self.origin} within {seconds:g} s ({answer.trouble})")


def await_server(
    server: Server, runner: CommandRunner, trial: Trial, gate: GateOutcome, limit: float, at: Position | None
) -> GateOutcome:
    """Wait for the server, and return the gate with its result. `at` is where the recipe sets `limit`, if it can."""
    start = time.monotonic()
    with runner.progress.step(f"{trial.title}: the server") as shown:
        failure = server.await_ready(limit)
        shown.append(FAIL if failure else f"ready at {server.origin}")
    gate = gate._replace(result=PASS, seconds=time.monotonic() - start)
    if failure:
        output = server.transcript.key_lines(runner.scrub)
        return gate._replace(result=FAIL, reason=failure.reason, cause=failure.cause, output=output)
    key = "server.timeoutMs" if at else ""
    trial.timings.append(
        Timing("printing the server's address", server.local_seconds, server.address_rules.seconds, "", gate.at)
    )
    trial.timings.append(Timing("the first answer from /", server.ready_seconds, limit, key, at or gate.at))
    return gate
