"""Visiting routes: through Playwright under `node`, or, with no browser, by asking for each one's status."""

from __future__ import annotations

import json
import os
import queue
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..process.child import which
from ..releases.known_releases import Release
from .command_runner import Runner
from .server import Server, ask

_DRIVER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "visit.js")
_SYSTEM_BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_LAUNCH_SECONDS = 240  # Playwright gives up on a browser after 180


class Demands(NamedTuple):
    """What the smoke file asks of every route."""

    load_seconds: float
    render_seconds: float
    least_text: float
    quiet: bool  # no console error
    forbidden: list[str]


class Visit(NamedTuple):
    status: int | None = None
    trouble: str = ""  # why the page did not load
    timed_out: bool = False
    rendered: bool | None = None  # None without a browser
    characters: int = 0
    errors: Sequence[Sequence[str]] = ()  # each console error, with the outside host that it is about or ""
    forbidden: Sequence[str] = ()
    icon_status: int = 0  # of `/favicon.ico`, where the harness's browser would ask for it and get an error
    load_seconds: float = 0
    render_seconds: float = 0


class BrowserFailed(Exception):
    """The browser started, but did not get through the routes."""


def _homes_of_playwright(root: str, release: Release) -> list[str]:
    """Returns the folders to look from: the project first, unless the harness bundles its own Playwright."""
    nearby = [str(folder / "node_modules" / "hedera-harness") for folder in (Path(root), *Path(root).parents)]
    installs = [os.path.realpath(path) for path in (*nearby, which("hedera-harness")) if path and os.path.exists(path)]
    return [root, *installs] if "SMOKE" in release.peers else [*installs, root]


def _has_playwright(home: str) -> bool:
    """Returns whether an `import` in this folder finds Playwright. Unlike `require`, it does not read NODE_PATH."""
    return any((folder / "node_modules" / "playwright").exists() for folder in (Path(home), *Path(home).parents))


class Visitor:
    """After `open`, either `lacks` says what is missing ("node", "playwright" or "browser"), or pages really load."""

    def __init__(self, runner: Runner, server: Server, demands: Demands, paths: list[str], release: Release) -> None:
        self._release = release
        self.harness_lacks: list[str] = []  # what stood in for something that the harness needs, and how to get it
        self.lacks = ""
        self.system_browser = ""  # its path, where the harness would have found none
        self._runner, self._server, self._demands, self._paths = runner, server, demands, paths
        self._said: queue.Queue[dict[str, Any]] = queue.Queue()
        self._unfinished = b""

    def _hear(self, piece: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + piece).split(b"\n")
        for line in lines:
            if line.startswith(b'{"'):
                self._said.put(json.loads(line))

    def _next(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            ended = self._tree.wait(0)
            try:
                return self._said.get(timeout=0.1)
            except queue.Empty:
                if ended:
                    return {"trouble": " ".join(self._transcript.telling_lines(str)) or "the browser stopped"}
        return {"trouble": "the browser stopped answering"}

    def open(self, scratch: str) -> None:
        if not (node := which("node")):
            self.lacks = "node"
            return
        homes = _homes_of_playwright(self._runner.root, self._release)
        job = {
            "folders": homes,
            "fullBrowser": self._release.full_browser,
            "browsers": list(filter(None, map(which, _SYSTEM_BROWSERS))),
            "scratch": scratch,
            "server": self._server.tree.pid,
            "origin": self._server.origin,
            "routes": self._paths,
            "timeoutMs": self._demands.load_seconds * 1000,
            "hydrationTimeoutMs": self._demands.render_seconds * 1000,
            "minBodyTextLength": self._demands.least_text,
            "forbidden": self._demands.forbidden,
        }
        path = os.path.join(scratch, "visits.json")
        with open(path, "w", encoding="utf-8") as file:
            json.dump(job, file)
        self._tree, self._transcript = self._runner.start([node, _DRIVER, path], self._hear)
        said = self._next(_LAUNCH_SECONDS)
        self.system_browser = said.get("browser", "")
        self.lacks = "" if "browser" in said else said.get("lacks", "browser")
        if self.system_browser:
            chrome = ", or install Google Chrome" if self._release.full_browser else ""
            self.harness_lacks.append(
                f"SMOKE used {self.system_browser}, which the harness would not find; "
                f"run `npx playwright install chromium`{chrome}"
            )
        if not self.lacks and "SMOKE" in self._release.peers and not any(map(_has_playwright, homes)):
            self.harness_lacks.append(
                "SMOKE used a Playwright that the harness would not find; install `playwright` in the project"
            )

    def visits(self) -> Iterator[Visit]:
        """One for each path, in order."""
        for path in self._paths:
            if self.lacks:
                start = time.monotonic()
                status, trouble, timed_out = ask(self._server.origin, path, self._demands.load_seconds)
                yield Visit(status, trouble, timed_out, load_seconds=time.monotonic() - start)
                continue
            said = self._next(self._demands.load_seconds + self._demands.render_seconds + 60)
            if "visit" not in said:
                raise BrowserFailed(said["trouble"])
            yield Visit(**said["visit"])
