"""Which files grade a run. This is worked out from the commit that the run started from."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from ...project.commands.command_effects import Program, resolve
from ...project.workspaces import Project
from ...recipe.kept_brief import merge_data_path, possible_briefs
from ..imports import Imports
from ..source_text import code_lines, is_agent_instruction, is_bookkeeping, is_note, is_source, is_test, stem
from .graded_work import Work
from .grader_inputs import MAX_READ_FILES, GraderInputs
from .stricter_settings import ProjectNames

Role = Literal["validator", "recipe", "script", "test", "config", "manifest", "gitignore", "data", "instruction"]

ACCEPTANCE = ".harness/acceptance/"
MAX_SCRIPTS, MAX_SCRIPT_LINES = 40, 100
TEST_RUNNERS = {"jest", "vitest", "mocha", "ava", "tap", "jasmine", "playwright", "cypress", "pytest"}
CHECKERS = TEST_RUNNERS | {"tsc", "eslint", "prettier", "biome", "oxlint", "stylelint", "solhint", "ruff", "mypy"}
_READS_THE_WORK = {"grep", "test", "[", "echo", "markdownlint"}
_INTERPRETERS = {"node", "tsx", "ts-node", "bun", "deno", "sh", "bash", "zsh", "python", "python3"}
# A tool's configuration is usually named after the tool. These are the other names.
_OTHER_CONFIG_NAMES = {
    **dict.fromkeys(("tsc", "vue-tsc", "tsgo", "svelte-check", "astro"), ("tsconfig", "jsconfig")),
    **dict.fromkeys(("pytest", "ruff", "mypy"), ("pyproject",)),
    "next": ("tsconfig", "eslint"),
    "vitest": ("vite", "setuptests"),
    "jest": ("babel", "tsconfig", "setuptests"),
    "hardhat": ("mocha",),
    "forge": ("foundry",),
    "make": ("makefile",),
    "prettier": ("editorconfig",),
}
_CONFIG_NAME = r"""(?x)
    \. (?P<dotted> [a-z\d-]+? ) (?: rc | ignore )? (?: \.\w+ )?                     # .eslintrc.json, .solhintignore
  | (?P<plain> [a-z\d-]+ ) (?: \.[\w-]+ )* \. (?: jsonc? | toml | ini | ya?ml )     # tsconfig.build.json, foundry.toml
  | (?P<code> [a-z\d-]+ ) [.\w-]*? [.-] (?: config | setup | workspace ) [.\w-]*    # vitest.config.ts
  | (?P<whole> makefile | setuptests ) (?: \.\w+ )?
"""
_CONFIG_OPTIONS = ("-c", "--config", "-p", "--project", "--ignore-path", "-r", "--require", "--import", "--rulesdir")


def tool_of(program: Program) -> str:
    return posixpath.basename(program.words[0])


def _path(program: Program, word: str) -> str:
    return posixpath.normpath(posixpath.join(program.folder, word))


def files_executed(program: Program) -> list[str]:
    """Return the files that a program runs as code. A linter or `node --check` only reads its files."""
    first, *rest = program.words
    if "/" in first and "node_modules" not in first:
        return [_path(program, first)]
    if tool_of(program) not in _INTERPRETERS or {"--check", "-c", "-e", "-p"} & set(rest):
        return []
    files = [_path(program, word) for word in rest if re.fullmatch(r"[\w@./-]+\.\w+", word) and word[0] != "-"]
    return files if "--test" in rest else files[:1]


def _config_arguments(program: Program) -> list[str]:
    words = [part for word in program.words for part in word.split("=", 1)]
    return [_path(program, value) for option, value in zip(words, words[1:]) if option in _CONFIG_OPTIONS]


class Graders:
    def __init__(self, work: Work) -> None:
        self._work = work
        self._start = work.history.files(work.base)
        self._imports = Imports(self._start)
        briefs = possible_briefs(self._start, work.recipe_files[0])
        self._brief_files = {*briefs, *map(merge_data_path, briefs)}  # the harness never reads them
        self.project = Project(self._start)
        self.programs: list[Program] = []
        self.scripts: list[str] = []
        self.tools: set[str] = set()
        self.fully_known = True  # False if a gate runs something that could start any tool
        final = Project(work.history.files(work.head))
        for line in work.gate_commands:
            self._follow(self.project, line)
            self._follow(final, line)  # a script that the PRD asks for exists only there
        self._named = {path for program in self.programs for path in _config_arguments(program)}
        self._named.update(self._helpers())
        self.config_names = self._config_names()

    def _is_the_product(self, path: str) -> bool:
        """Return whether a file is the package's own program. A gate that starts it tests it."""
        manifest = self._start.json("package.json").root
        entries = (node.string for key in ("bin", "main") for node in manifest[key].walk() if node.string)
        return not is_test(path) and path in map(posixpath.normpath, entries)

    def _follow(self, project: Project, line: str) -> None:
        """Note what a command line runs, and what the shell scripts among that run."""
        resolution = resolve(project, line)
        self.tools.update(resolution.tools, map(tool_of, resolution.programs))
        self.programs += resolution.programs
        self.fully_known &= resolution.complete
        for path in (path for program in resolution.programs for path in files_executed(program)):
            if path in self.scripts or self._is_the_product(path) or len(self.scripts) >= MAX_SCRIPTS:
                continue
            self.scripts.append(path)
            self.fully_known &= is_test(path)
            if path.endswith(".sh"):
                for inner in code_lines(path, self._start.content(path))[:MAX_SCRIPT_LINES]:
                    self._follow(project, inner)

    def _helpers(self) -> Iterator[str]:
        """Yield the files that gate scripts and acceptance tests use, apart from the app's own code."""
        acceptance = [path for path in self._start.paths if path.startswith(ACCEPTANCE)]
        for script in (*self.scripts, *acceptance):
            folder = posixpath.dirname(script)
            for path in self._imports.reached_from([script])[1:]:
                if folder and path.startswith(f"{folder}/"):
                    yield path
        for path in acceptance:
            words = re.findall(r"[\w@./-]+\.\w+", self._start.content(path))
            yield from (word for word in words if self._start.tracks(word) and re.search(r"(?i)test|spec", word))

    def _config_names(self) -> set[str]:
        tools = set(self.tools)
        if not self.fully_known or tools & {"turbo", "nx", "lerna", "make"}:
            tools |= CHECKERS
        return tools.union(*(_OTHER_CONFIG_NAMES.get(tool, ()) for tool in tools))

    @cached_property
    def tests(self) -> list[str]:
        """Return the test sources of the starting commit."""
        tests = [path for path in self._start.paths if is_test(path) and is_source(path)][:MAX_READ_FILES]
        self._start.read_ahead(tests)
        return tests

    @cached_property
    def inputs(self) -> GraderInputs:
        settings = [path for path in self._start.paths if is_source(path) and self._is_config(path)]
        scripts = [path for path in (*self.scripts, *sorted(self._named)) if self._start.holds(path)]
        # A checker's arguments are the files under test.
        programs = (program for program in self.programs if tool_of(program) not in CHECKERS | _READS_THE_WORK)
        arguments = [word for program in programs for word in program.words[1:]]
        return GraderInputs(self._work, list(dict.fromkeys([*scripts, *settings, *self.tests])), arguments)

    @cached_property
    def names(self) -> ProjectNames:
        paths = dict.fromkeys([*self._start.paths, *self._work.history.files(self._work.head).paths])
        checked = [path for path in paths if path.startswith(ACCEPTANCE) or not is_bookkeeping(path)]
        return ProjectNames(
            checked, {package.name: package.folder for package in self.project.workspaces if package.name}
        )

    @property
    def runs_tests(self) -> bool:
        """Whether a gate is known to start a test runner."""
        return bool(self.tools & TEST_RUNNERS) or any({"test", "--test"} & set(p.words[1:]) for p in self.programs)

    def _is_config(self, path: str) -> bool:
        match = re.fullmatch(_CONFIG_NAME, posixpath.basename(path).lower())
        return bool(match and self.config_names & set(match.groups()))

    def _role_by_place(self, path: str) -> Role | None:
        name = posixpath.basename(path)
        in_recipe_folder = path.startswith(".harness/") and not path.startswith((".harness/runs/", ".harness/runtime/"))
        roles: dict[Role, bool] = {
            "validator": path in self._work.validators,
            "manifest": name == "package.json",
            "gitignore": name == ".gitignore",
            "config": self._is_config(path),
            "test": is_test(path) and not is_note(path) and path not in self._work.recipe_files,
            "script": path in self.scripts or path in self._named or "node_modules" in path.split("/"),
            "recipe": in_recipe_folder or path in self._work.recipe_files,
            "instruction": self._work.was_evaluated and is_agent_instruction(path),
        }
        return next((role for role, applies in roles.items() if applies), None)

    def role(self, path: str) -> Role | None:
        """Return how a file takes part in the grading, or None if it does not."""
        if path in self._brief_files and path not in self._work.recipe_files:
            return None
        if role := self._role_by_place(path):
            return role
        if is_source(path):
            return "script" if path in self.inputs.helpers else None
        if is_bookkeeping(path) or stem(path).upper() in ("README", "CHANGELOG"):
            return None  # a check that reads these checks the work
        return "data" if is_test(path) or self.inputs.reads(path) else None
