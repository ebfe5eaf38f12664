"""Visit routes with Playwright. Without a browser, ask for each route's HTTP status."""

from __future__ import annotations

import json
import os
import queue
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ..process.child import which
from ..project.installed_harness import add_command
from ..project.workspaces import Project
from ..releases.known_releases import Release
from .command_runner import CommandRunner
from .server import Server, request_status

_DRIVER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "visit.js")
_SYSTEM_BROWSERS = (
    *("chromium", "chromium-browser", "google-chrome", "google-chrome-stable"),
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_LAUNCH_SECONDS = 240  # Playwright gives up on a browser after 180

MissingPart = Literal["node", "playwright", "browser"]


class RouteRequirements(NamedTuple):
    """What the smoke file asks of every route."""

    load_seconds: float
    render_seconds: float
    min_characters: float
    fail_on_console_error: bool
    forbidden: list[str]


class Visit(NamedTuple):
    """What the browser saw on one route."""

    status: int | None = None
    trouble: str = ""  # why the page did not load
    timed_out: bool = False
    rendered: bool | None = None  # None without a browser
    characters: int = 0
    errors: Sequence[Sequence[str]] = ()  # each console error, with the outside server that it is about or ""
    forbidden: Sequence[str] = ()
    icon_status: int = 0  # of `/favicon.ico`, where the harness's browser would ask for it and get an error
    load_seconds: float = 0
    render_seconds: float = 0


class BrowserState(NamedTuple):
    """Which browser SMOKE got, compared with the one that the harness would get."""

    lacks: MissingPart | None = None
    system_browser: str = ""  # the browser that was used because the harness's own is missing
    foreign_playwright: bool = False  # the harness would not find the Playwright that was used
    version: str = ""

    def problems(self, project: Project) -> list[str]:
        """Return what is missing, each with the command that installs it."""
        install_browser = "npx playwright install chromium"
        install_both = f"{add_command(project, ['playwright'])} && {install_browser}"
        if self.lacks == "node":
            return ["SMOKE has no browser; install Node.js 20 or newer"]
        if self.lacks:
            return [f"SMOKE has no browser; run `{install_both if self.lacks == 'playwright' else install_browser}`"]
        if self.foreign_playwright:
            return [f"SMOKE uses a Playwright that the harness would not find; run `{install_both}`"]
        if self.system_browser:
            return [f"SMOKE uses {self.system_browser}, which the harness would not find; run `{install_browser}`"]
        return []


class BrowserFailed(Exception):
    """The browser started, but did not get through the routes."""


def _playwright_search_folders(root: str, release: Release) -> list[str]:
    """Returns the folders to look from: the project first, unless the harness bundles its own Playwright."""
    nearby = [str(folder / "node_modules" / "hedera-harness") for folder in (Path(root), *Path(root).parents)]
    installs = [os.path.realpath(path) for path in (*nearby, which("hedera-harness")) if path and os.path.exists(path)]
    return [root, *installs] if "SMOKE" in release.peers else [*installs, root]


def _has_playwright(start: str) -> bool:
    """Returns whether an `import` in this folder finds Playwright. Unlike `require`, it does not read NODE_PATH."""
    return any((folder / "node_modules" / "playwright").exists() for folder in (Path(start), *Path(start).parents))


class RouteVisitor:
    """Visits the routes in order, after `open`."""

    def __init__(
        self, runner: CommandRunner, requirements: RouteRequirements, paths: list[str], release: Release
    ) -> None:
        self._release = release
        self._has_browser = False
        self._runner, self._requirements, self._paths = runner, requirements, paths
        self._origin = ""
        self._messages: queue.Queue[dict[str, Any]] = queue.Queue()
        self._unfinished = b""

    def _receive(self, piece: bytes) -> None:
        *lines, self._unfinished = (self._unfinished + piece).split(b"\n")
        for line in lines:
            if line.startswith(b'{"'):
                self._messages.put(json.loads(line))

    def _next_message(self, seconds: float) -> dict[str, Any]:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            ended = self._tree.wait(0)
            try:
                return self._messages.get(timeout=0.1)
            except queue.Empty:
                if ended:
                    return {"trouble": " ".join(self._transcript.key_lines(str)) or "the browser stopped"}
        return {"trouble": "the browser stopped answering"}

    def open(self, scratch: str, server: Server | None) -> BrowserState:
        """Start the browser, and return which one started. Without a server, there must be no routes."""
        self._origin = server.origin if server else ""
        if not (node := which("node")):
            return BrowserState("node")
        folders = _playwright_search_folders(self._runner.root, self._release)
        job = {
            "folders": folders,
            "fullBrowser": self._release.full_browser,
            "browsers": list(filter(None, map(which, _SYSTEM_BROWSERS))),
            "scratch": scratch,
            "server": server.tree.pid if server else 0,
            "origin": self._origin,
            "routes": self._paths,
            "timeoutMs": self._requirements.load_seconds * 1000,
            "hydrationTimeoutMs": self._requirements.render_seconds * 1000,
            "minBodyTextLength": self._requirements.min_characters,
            "forbidden": self._requirements.forbidden,
        }
        path = os.path.join(scratch, "visits.json")
        with open(path, "w", encoding="utf-8") as file:
            json.dump(job, file)
        self._tree, self._transcript = self._runner.start([node, _DRIVER, path], self._receive)
        message = self._next_message(_LAUNCH_SECONDS)
        if "browser" not in message:
            return BrowserState(message.get("lacks", "browser"))
        self._has_browser = True
        foreign = "SMOKE" in self._release.peers and not any(map(_has_playwright, folders))
        return BrowserState(None, message["browser"], foreign, message["version"])

    def visits(self) -> Iterator[Visit]:
        """Yield one visit for each path, in order."""
        for path in self._paths:
            if not self._has_browser:
                start = time.monotonic()
                status, trouble, timed_out = request_status(self._origin, path, self._requirements.load_seconds)
                yield Visit(status, trouble, timed_out, load_seconds=time.monotonic() - start)
                continue
            message = self._next_message(self._requirements.load_seconds + self._requirements.render_seconds + 60)
            if "visit" not in message:
                raise BrowserFailed(message["trouble"])
            yield Visit(**message["visit"])
