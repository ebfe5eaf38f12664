"""Reads a recipe's acceptance tests: which gates run them, their settings, their files and the kit."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ..parsing import limits
from ..parsing.files import Files
from ..parsing.javascript import Script
from ..parsing.nodes import Document, DocumentError, Node, Text
from .gates import Command
from .routes import Route, parse_route

FOLDER = ".harness/acceptance"
SETTINGS = f"{FOLDER}/settings.json"
NAME_PREFIX = "Exact name: "  # starts a bullet under a journey. Users have PRDs with this text, so do not reword it.
_MAX_KIT_FILES = 200
_KIT_REFERENCE = re.compile(
    r"""
      require\("(\.\.?/[\w./-]+\.cjs)"\)                          # require("./gate/gate.cjs")
    | __dirname,[ ]((?:"[\w-]+",[ ])?"[\w.-]+\.cjs")\)            # path.join(__dirname, "web", "reporter.cjs")
    """,
    re.VERBOSE,
)


class Suite(NamedTuple):
    """One kind of acceptance test, with the gate that runs it."""

    gate: str
    runner: str  # the kit's file that the gate starts
    library: str  # the kit's file that a test imports
    key: str  # of an increment in settings.json
    suffix: str  # of a test file

    @property
    def command(self) -> str:
        return f"node {FOLDER}/{self.runner}"


WEB = Suite("acceptance", "run.cjs", "kit.cjs", "test", ".spec.cjs")
CONTRACTS = Suite("acceptance-contracts", "run-contracts.cjs", "contract-kit.cjs", "contractTest", ".contract.cjs")
SUITES = (WEB, CONTRACTS)


def suite_run_by(line: str) -> Suite | None:
    """Return the suite that a command line runs, or None."""
    return next((suite for suite in SUITES if f"{FOLDER}/{suite.runner}" in line), None)


class TestFile(NamedTuple):
    """A test file that settings.json names."""

    suite: Suite
    increment: int  # from 1
    node: Node  # its name in settings.json
    script: Script  # empty if the file cannot be read
    problem: DocumentError | None

    @property
    def path(self) -> str:
        return self.script.text.path


class Acceptance:
    """The acceptance tests of a recipe. No file is read unless a validator command runs them."""

    def __init__(self, files: Files, commands: list[Command]) -> None:
        self._files = files
        self.gates: dict[Suite, Command] = {}
        for command in commands:
            if command.role == "validator" and (suite := suite_run_by(command.line)):
                self.gates.setdefault(suite, command)
        self.on = bool(self.gates)

    @property
    def stages_with_same_needs(self) -> list[str]:
        """Return the stages whose packages these tests need too. Like SMOKE, the web tests need Playwright."""
        return ["SMOKE"] if WEB in self.gates else []

    def read_all(self) -> None:
        """Read every file now, so that later calls read no file."""
        _ = self.tests, self.unlisted_tests, self.missing_kit_files

    @cached_property
    def settings(self) -> Document:
        return self._files.json(SETTINGS) if self.on else Document(Text(SETTINGS, ""))

    @property
    def entries(self) -> list[Node]:
        """Return the increments of settings.json."""
        return self.settings.root["increments"].items[: limits.MAX_INCREMENTS]

    def _read_test(self, suite: Suite, increment: int, name: Node) -> TestFile:
        path = posixpath.normpath(f"{FOLDER}/{name.string}")
        try:
            return TestFile(suite, increment, name, Script(self._files.text(path)), None)
        except DocumentError as problem:
            return TestFile(suite, increment, name, Script(Text(path, "")), problem)

    @cached_property
    def tests(self) -> list[TestFile]:
        """Return the test files that the gates run."""
        return [
            self._read_test(suite, number, entry[suite.key])
            for number, entry in enumerate(self.entries, 1)
            for suite in self.gates
            if entry[suite.key].string
        ]

    @cached_property
    def routes(self) -> list[Route]:
        """Return the paths that the tests have as plain strings."""
        strings = (token.string for test in self.tests for token in test.script.tokens)
        return [parse_route(text) for text in strings if text.startswith("/")]

    @cached_property
    def unlisted_tests(self) -> list[str]:
        """Return the paths of the test files in the folder that no gate runs."""
        if not self.on:
            return []
        listed, suffixes = {test.path for test in self.tests}, tuple(suite.suffix for suite in SUITES)
        paths = (f"{FOLDER}/{name}" for name in self._files.names(FOLDER) if name.endswith(suffixes))
        return [path for path in paths if path not in listed]

    def _files_loaded_by(self, path: str) -> Iterator[str]:
        for required, joined in _KIT_REFERENCE.findall(self._files.content(path)):
            relative = required or "/".join(re.findall(r'"([^"]+)"', joined))
            yield posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    @cached_property
    def missing_kit_files(self) -> list[str]:
        """Return the missing files that the project's kit loads. A kit from another release may have other files."""
        needed = [f"{FOLDER}/{name}" for suite in self.gates for name in (suite.runner, suite.library)]
        for path in needed:
            if len(needed) < _MAX_KIT_FILES:
                needed += [loaded for loaded in dict.fromkeys(self._files_loaded_by(path)) if loaded not in needed]
        return [path for path in needed if self._files.kind(path) != "file"]
