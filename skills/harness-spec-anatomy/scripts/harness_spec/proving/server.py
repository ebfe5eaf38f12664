"""Starting the app's server as the harness does: take the address from its output, then wait for `/`."""

from __future__ import annotations

import errno
import http.client
import re
import socket
import time
import urllib.error
import urllib.parse
import urllib.request
from typing import NamedTuple

from .output import without_escapes
from .runner import Runner, shell

LOCAL_SECONDS = 30.0  # fixed in the harness
_LOCAL = re.compile(r"Local:\s*(https?://[^\s-]+)", re.I)
_LOOPBACK = {"localhost": ("127.0.0.1", "::1"), "0.0.0.0": ("127.0.0.1",), "127.0.0.1": ("127.0.0.1",), "::1": ("::1",)}


class Answer(NamedTuple):
    status: int | None
    trouble: str = ""
    timed_out: bool = False


class Failure(NamedTuple):
    cause: str  # as in `Outcome`
    reason: str


def ask(origin: str, path: str, seconds: float) -> Answer:
    """Like Node's `fetch`, it follows redirects and takes no notice of proxy variables."""
    address = f"{origin}/{urllib.parse.quote(path.removeprefix('/'), safe='%/:?#&=@+,;[]', errors='replace')}"
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=seconds) as response:
            return Answer(response.status)
    except urllib.error.HTTPError as error:
        with error:
            return Answer(None, "a redirect loop") if "infinite loop" in str(error) else Answer(error.code)
    except (OSError, http.client.HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        return Answer(None, getattr(reason, "strerror", None) or str(reason), isinstance(reason, socket.timeout))


def _host_and_port(url: str) -> tuple[str, int]:
    try:
        parts = urllib.parse.urlsplit(url)
        return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return "", 0


def _taken_port(url: str) -> int:
    """The port of a local address, if something listens there. It is tested by binding, so nothing is sent to it."""
    host, port = _host_and_port(url)
    for address in _LOOPBACK.get(host, ()):
        try:
            socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                return port
    return 0


class Server:
    def __init__(self, runner: Runner, command: str, url: str) -> None:
        self.origin = ""
        self.local_seconds = self.ready_seconds = 0.0
        self._taken = _taken_port(url)
        self._start = time.monotonic()
        self.tree, self.transcript = runner.start(shell(command), self._hear, FORCE_COLOR="0")

    def _hear(self, piece: bytes) -> None:
        if not self.origin and (found := _LOCAL.search(piece.decode("utf-8", "replace"))):
            self.local_seconds = time.monotonic() - self._start
            self.origin = "/".join(re.split(r"[/?#]", found[1])[:3])

    def _exited(self, before: str) -> Failure:
        if re.search(r"EADDRINUSE|(?i:address already in use|port \d+ is already in use)", self.transcript.text()):
            return Failure(
                "port", f"exited, as {f'port {self._taken}' if self._taken else 'its port'} is already in use"
            )
        return Failure("exit", f"exited with status {self.tree.status} before {before}")

    def _await_address(self) -> Failure | None:
        while not self.origin and time.monotonic() < self._start + LOCAL_SECONDS:
            if self.tree.wait(0.02) and not self.origin:
                return self._exited("it printed a `Local:` line")
        if not self.origin or "\x1b" in self.origin:
            if _LOCAL.search(without_escapes(self.transcript.text())):
                return Failure("colours", "printed its `Local:` line in colour, which hides it from the harness")
            return Failure("silent", f"printed no `Local: http://...` line within {LOCAL_SECONDS:g} s")
        if self._taken and _host_and_port(self.origin)[1] == self._taken:
            return Failure("port", f"names port {self._taken}, which is already in use by another program")
        return None

    def await_ready(self, seconds: float) -> Failure | None:
        """The harness lets a request that is under way finish after the limit. We allow it as long again."""
        if failure := self._await_address():
            return failure
        start, answer, pause = time.monotonic(), Answer(None, "no answer"), 0.05
        while (spent := time.monotonic() - start) < seconds:
            answer = ask(self.origin, "/", 2 * seconds - spent)
            if answer.status and answer.status < 400:
                self.ready_seconds = time.monotonic() - start
                return None
            if self.tree.gone and self.tree.wait(1):
                return self._exited("`/` answered")
            time.sleep(pause := min(1.0, pause * 2))
        if answer.status:
            return Failure("root", f"answers {answer.status} for `/`, and still did after {seconds:g} s")
        cause = "timeout" if answer.timed_out else "address"
        return Failure(cause, f"did not answer at {self.origin} within {seconds:g} s ({answer.trouble})")
