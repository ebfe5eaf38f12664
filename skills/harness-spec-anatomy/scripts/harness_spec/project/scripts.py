"""Following a command through scripts, workspaces and make to the programs that it really runs."""

from __future__ import annotations

import posixpath
import re
import shlex
from fnmatch import fnmatchcase
from typing import NamedTuple

from .app import Package, Project
from .managers import Call, read_call
from .shell import Step, steps_of

_MOST_STEPS = 500
_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
# Binaries that are not named after their package.
_BINARIES = (
    "tsc tsserver run-s run-p commitlint biome svgr changeset openapi hh sb cap ng nest wagmi graph lhci depcruise "
    "attw swc babel tsgo ncu vc"
)
_SCRIPT_WORDS = "build test lint dev start serve compile deploy format check typecheck types e2e"


class Program(NamedTuple):
    words: tuple[str, ...]
    folder: str
    optional: bool
    bounded: bool
    silenced: bool


class Missing(NamedTuple):
    name: str
    package: Package | None  # None where `name` is a workspace that does not exist
    bare_npm: bool = False


class Resolution:
    def __init__(self) -> None:
        self.programs: list[Program] = []
        self.missing: list[Missing] = []
        self.managers: list[str] = []  # that the line itself uses to install or to run a script
        self.scripts: list[str] = []  # that the line itself names
        self.tools: list[str] = []  # package managers and make, wherever they are reached
        self.complete = True  # every part could be followed
        self.absent = ""  # why a workspace that it needs could not be read


class _Context(NamedTuple):
    folder: str
    chain: tuple[tuple[str, str], ...] = ()  # the scripts that led here
    optional: bool = False
    bounded: bool = False
    silenced: bool = False


class _Resolver:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.result = Resolution()
        self.budget = _MOST_STEPS

    def line(self, text: str, context: _Context) -> None:
        self.budget -= 1
        steps = steps_of(text) if self.budget > 0 and len(context.chain) < 30 else []
        self.result.complete &= bool(steps)
        folders = [context.folder]
        for step in steps:
            if step.words[0] == "(":
                folders.append(folders[-1])
            elif step.words[0] == ")":
                del folders[max(1, len(folders) - 1) :]
            elif step.words[0] in ("cd", "pushd", "popd"):
                folders[-1] = posixpath.normpath(posixpath.join(folders[-1], "".join(step.words[1:2]) or "$HOME"))
            else:
                self.step(step, context._replace(folder=folders[-1]))

    def step(self, step: Step, outer: _Context) -> None:
        context = outer._replace(
            optional=outer.optional or step.optional,
            bounded=outer.bounded or step.bounded,
            silenced=outer.silenced or step.silenced,
        )
        name = step.words[0]
        if name in ("yarn", "npm", "pnpm", "npx", "pnpx"):
            self.call(name, read_call(step.words), context)
        elif name in ("sh", "bash") and step.words[1:2] in (("-c",), ("-lc",)) and step.words[2:]:
            self.line(step.words[2], context)
        elif name == "make":
            self.make(step.words[1:], context)
        else:
            self.program(step.words, context)

    def program(self, words: tuple[str, ...], context: _Context) -> None:
        self.result.programs.append(Program(words, context.folder, context.optional, context.bounded, context.silenced))

    def call(self, tool: str, call: Call, context: _Context) -> None:
        self.result.tools.append(tool)
        if call.action in ("install", "script") and not context.chain and not context.optional:
            self.result.managers.append(tool)
            self.result.scripts += call.words[:1] if call.action == "script" else []
        if call.bare_npm and not context.optional:
            self.result.missing.append(Missing(call.words[0], self.project.root, bare_npm=True))
        if call.action not in ("script", "program") or not call.words:
            return
        folder = "." if call.folder == "/" else posixpath.normpath(posixpath.join(context.folder, call.folder))
        context = context._replace(folder=folder, optional=context.optional or call.optional)
        for package in self.selected(call, context):
            if call.action == "program":
                self.line(shlex.join(call.words), context._replace(folder=package.folder))
            elif len(call.selectors) != 1 or "*" not in call.selectors[0] or call.words[0] in package.scripts:
                self.script(tool, package, call, context._replace(folder=package.folder))

    def selected(self, call: Call, context: _Context) -> list[Package]:
        project, found = self.project, []
        if not call.selectors:
            package = project.package_at(context.folder)
            if package and (package.manifest.root.entries or call.action == "program"):
                return [package]
            self.unresolved(project.unknown(f"{context.folder}/package.json"))
        for selector in call.selectors:
            folder = posixpath.normpath(selector)
            matched = [
                package
                for package in project.workspaces
                if fnmatchcase(package.name, selector)
                or fnmatchcase(f"{package.folder}/", f"{folder}/*")
                or selector == package.name.rpartition("/")[2]
            ]
            matched = matched or ([project.root] if selector == project.root.name else [])
            found += [package for package in matched if package.manifest.root.entries]
            unreadable = any(not package.manifest.root.entries for package in project.packages)
            if unreadable or (project.absent_workspaces and (not matched or "*" in selector)):
                self.unresolved(self.absence())
            elif not matched and re.fullmatch(r"[\w@/-]+(\.[\w-]+)*", folder) and not context.optional:
                self.result.missing.append(Missing(selector, None))
            elif not matched:
                self.unresolved()
        return found

    def absence(self) -> str:
        absent = self.project.absent_workspaces
        return self.project.unknown(f"{absent[0]}/package.json") if absent else ""

    def unresolved(self, absent: str = "") -> None:
        self.result.complete = False
        self.result.absent = self.result.absent or absent

    def script(self, tool: str, package: Package, call: Call, context: _Context) -> None:
        name, arguments = call.words[0], [word for word in call.words[1:] if word != "--"]
        if name not in package.scripts and tool == "yarn" and ":" in name and not self.project.classic_yarn:
            holders = [other for other in self.project.packages if name in other.scripts]
            if len(holders) == 1:  # Yarn finds such a script in whichever workspace has it
                package = holders[0]
            elif self.project.absent_workspaces and not call.selectors:
                return self.unresolved(self.absence())
        if name in package.scripts:
            hooks = tool != "yarn" or self.project.classic_yarn
            for each in (f"pre{name}", name, f"post{name}") if hooks else (name,):
                self.run(package, each, arguments if each == name else [], context)
        elif call.binary_too and self.is_binary(package, name):
            self.program(call.words, context)
        elif (
            re.search("[$`]", name)
            or context.optional
            or (name == "start" and self.project.files.kind(package.path("server.js")))
        ):
            self.unresolved()
        else:
            self.result.missing.append(Missing(name, package))
        return None

    def run(self, package: Package, name: str, arguments: list[str], context: _Context) -> None:
        if name in package.scripts and (package.folder, name) not in context.chain:
            inner = context._replace(folder=package.folder, chain=(*context.chain, (package.folder, name)))
            self.line(f"{package.scripts[name]} {shlex.join(arguments)}", inner)

    def is_binary(self, package: Package, name: str) -> bool:
        """Before an install, a binary is known only by its likeness to a dependency's name."""
        places = (f"node_modules/.bin/{name}", package.path(f"node_modules/.bin/{name}"))
        if any(map(self.project.files.kind, places)):
            return True
        names = [*package.dependencies, *self.project.root.dependencies]
        if name in names or name in _BINARIES.split():
            return True
        if ":" in name or name in _SCRIPT_WORDS.split():
            return False
        return any(re.search(rf"(?:^|[@/-]){re.escape(name)}(?:$|[/-])", dependency) for dependency in names)

    def make(self, words: tuple[str, ...], context: _Context) -> None:
        self.result.tools.append("make")
        path = posixpath.normpath(f"{context.folder}/Makefile")
        makefile = self.project.files.content(path).replace("\r", "")
        targets = [word for word in words if "=" not in word]
        if not targets or any(word.startswith("-") for word in targets):
            return self.unresolved()
        for target in targets:
            rule = re.search(rf"(?m)^{re.escape(target)} *:(?!=)([^;#\n]*);?(.*)((?:\n\t.*)*)", makefile)
            self.budget -= 1
            if not rule or (path, target) in context.chain or self.budget < 0 or len(context.chain) > 30:
                self.unresolved()
                continue
            inner = context._replace(chain=(*context.chain, (path, target)))
            if rule[1].split():
                self.make(tuple(rule[1].split()), inner)
            if recipe := re.sub(r"(?m)^\s*[@-]*", "", rule[2] + rule[3]).strip():
                self.line(recipe, inner)
        return None


def resolve(project: Project, line: str) -> Resolution:
    resolver = _Resolver(project)
    resolver.line(line, _Context("."))
    return resolver.result


def resolve_script(project: Project, package: Package, name: str) -> Resolution:
    resolver = _Resolver(project)
    resolver.run(package, name, [], _Context(package.folder))
    return resolver.result


def created_by(programs: list[Program]) -> set[str]:
    """Files that the programs copy into place, and do not remove again."""
    found: set[str] = set()
    for program in programs:
        name, *paths = [word for word in program.words if not word.startswith("-") and word != "shx"] or [""]
        paths = [posixpath.normpath(posixpath.join(program.folder, path)) for path in paths]
        if name in ("rm", "mv"):
            found.difference_update(paths)
        if name in ("cp", "touch", "copy", "ln", "mv"):
            found.update(paths[-1:])
    return found


def created_by_install(project: Project) -> dict[str, Package]:
    """Files that an install script copies into place, and whose script does it."""
    found: dict[str, Package] = {}
    for package in project.packages:
        for script in filter(package.scripts.__contains__, _INSTALL_SCRIPTS):
            found.update(dict.fromkeys(created_by(resolve_script(project, package, script).programs), package))
    return found
