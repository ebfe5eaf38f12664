"""Following a command through scripts, workspaces and make to the programs that it really runs."""

from __future__ import annotations

import re
import shlex

from ..workspaces import Package, Project
from .dependency_binaries import WELL_KNOWN, Binaries, is_script_name
from .manager_calls import TOOLS, Call, read_call
from .manager_dialects import NPM, PNPM, YARN_1, Dialect, is_as_recorded
from .resolution import Context, Program, Resolution, Use, Variable
from .shell_line import ShellCommand, read_line
from .workspace_selection import absence, home_of, joined, package_above, select
from .wrapper_programs import RUNNERS, scripts_matching, scripts_named, tasks_of, unwrapped

_MOST_LINES = 500
_MOST_NESTED = 30
_EXPANDS = re.compile(r"[$`](?!/$)|^~|%\w+%")
_LIFECYCLE = ("publish", "version", "uninstall")  # scripts that the command of that name is meant to call


def _detached(steps: list[ShellCommand]) -> list[bool]:
    """Whether the line can end without each step. A pipe ends what feeds it, unless its reader reads for ever."""
    found, reader_ends = [], False
    for step in reversed(steps):
        found.append(step.then == "&" or (step.then == "|" and reader_ends))
        reader_ends = found[-1] or step.words[0] not in ("tee", "cat")
    return found[::-1]


class Resolver:
    def __init__(self, project: Project, yarn: Dialect) -> None:
        self.project = project
        self.dialects = {"npm": NPM, "pnpm": PNPM, "yarn": yarn}
        self.binaries = Binaries(project)
        self.result = Resolution()
        self.result.workspaces = project.workspaces
        self.budget = _MOST_LINES

    def line(self, text: str, outer: Context) -> None:
        self.budget -= 1
        if self.budget < 0 or len(outer.chain) > _MOST_NESTED:
            return self.result.unresolved()
        steps, understood = read_line(text)
        self.result.complete &= bool(steps)
        exported = dict(outer.settings)
        sources = any(step.words[0] in ("source", ".") for step in steps)  # such a file may set any variable
        for step, detached in zip(steps, _detached(steps)):
            words, settings, timed = unwrapped(step.words)
            exported.update({} if words else settings)
            context = outer._replace(
                folder=joined(outer.folder, step.folder),
                optional=outer.optional or step.optional,
                bounded=outer.bounded or timed or detached,
                silenced=outer.silenced or step.silenced,
                failure_lost=outer.failure_lost or step.failure_lost,
                certain=outer.certain and understood,
                settings={**exported, **settings},
            )
            inline = re.findall(r"\bprocess\.env\.(\w+)", " ".join(words)) if words[:1] in (("node",), ("tsx",)) else []
            unset = [name for name in (*step.reads, *inline) if name not in context.settings]
            self.result.variables += [
                Variable(name, context.certain and name in step.reads and not sources) for name in unset
            ]
            if words:
                self.step(words, context)
        return None

    def step(self, words: tuple[str, ...], context: Context) -> None:
        name = words[0]
        if name in TOOLS:
            dialect = self.dialects[TOOLS[name]]
            self.call(read_call(dialect, words), context._replace(dialect=dialect))
        elif name in ("sh", "bash") and words[1:2] in (("-c",), ("-lc",)) and words[2:]:
            self.line(words[2], context)
        elif name == "make":
            self.make(words[1:], context)
        elif name in RUNNERS and (package := package_above(self.project, context.folder)):
            self.tasks(words, package, context)
        else:
            folder, _, optional, bounded, silenced, certain, settings, _, failure_lost = context
            self.result.programs.append(
                Program(words, folder, optional, bounded, silenced, certain, settings, failure_lost)
            )

    def call(self, call: Call, outer: Context) -> None:
        result, dialect = self.result, outer.dialect
        result.tools.append(dialect.tool)
        refused = call.action in ("no-command", "no-flag")
        context = outer._replace(folder=joined(outer.folder, call.folder), certain=outer.certain and call.certain)
        result.complete &= call.certain
        deciding = (*(call.words[:1] if call.action == "script" or refused else ()), *call.selectors)
        elsewhere = bool(_EXPANDS.search(context.folder)) or context.folder.startswith(("..", "/"))
        nearest = None if elsewhere else package_above(self.project, context.folder)
        if (refused or call.action in ("install", "script")) and not outer.chain and not outer.optional:
            if nearest in self.project.packages:
                result.uses.append(Use(dialect.tool, call.action == "install", outer.certain))
            result.scripts += call.words[:1] if call.action == "script" else []
        if elsewhere or any(map(_EXPANDS.search, deciding)):
            result.unresolved()
        elif refused:
            certain = is_as_recorded(self.project, dialect) or bool(nearest and call.words[0] in nearest.scripts)
            result.lacks(call.action.removeprefix("no-"), call.words[0], nearest, context, certain)
        elif call.action == "help":
            return
        elif home := home_of(self.project, call, outer.folder, context, result):
            packages, certain = select(self.project, call, home, context, result)
            self.carry_out(call, packages, context._replace(certain=context.certain and certain))
        elif call.action == "program":
            self.line(shlex.join(call.words), context)

    def carry_out(self, call: Call, packages: list[Package], context: Context) -> None:
        dialect, chosen = context.dialect, bool(call.selectors or call.every)
        name = "".join(call.words[:1])
        if call.action == "script" and packages:
            holders = [each for each in packages if scripts_named(dialect, name, each) != []]
            # pnpm and `yarn workspaces foreach` pass over the workspaces that lack the script.
            lenient = chosen and (holders or name == "test") if dialect is PNPM else call.every and dialect.modern_yarn
            if call.has("--if-present") or lenient:
                packages = holders
                if not holders:
                    self.result.idles("if-present" if call.has("--if-present") else "script", name, context)
            elif dialect is PNPM and chosen:
                return self.result.lacks("script", name, packages[0] if len(packages) == 1 else None, context)
        if call.has("-T", "--top-level") and dialect.modern_yarn and packages:
            packages = [self.project.root]
        at_home = call.action == "script" and not call.has("-T", "--top-level")
        for package in packages:
            inner = context._replace(folder=package.folder) if chosen or at_home else context
            if call.action == "script":
                self.script(package, call, inner)
            elif call.action in ("program", "line"):
                self.line(name if call.action == "line" else shlex.join(call.words), inner)
            elif call.action == "builtin" and dialect is not NPM and name not in _LIFECYCLE:
                body, operands = package.scripts.get(name), [each for each in call.words[1:2] if each[:1] != "-"]
                if body and not operands and f"{dialect.tool} {name}" not in body:
                    self.result.idles("shadowed", name, context)
        return None

    def script(self, package: Package, call: Call, context: Context) -> None:
        dialect, name = context.dialect, call.words[0]
        names = scripts_named(dialect, name, package)
        if names is None:
            return self.result.unresolved()
        if not names and dialect.modern_yarn and ":" in name:
            holders = [other for other in self.project.packages if name in other.scripts]
            if len(holders) == 1:  # Yarn finds such a script in whichever workspace has it
                package, names = holders[0], [name]
            elif (absent := absence(self.project)) and not call.selectors:
                return self.result.unresolved("" if context.optional else absent)
        hooks = not dialect.modern_yarn and not call.has("--ignore-scripts")
        for each in names:
            for stage in ("pre", "", "post") if hooks else ("",):
                self.run(package, stage + each, "" if stage else shlex.join(call.words[1:]), context)
        if not names:
            self.instead_of_script(package, call, context)
        return None

    def instead_of_script(self, package: Package, call: Call, context: Context) -> None:
        dialect, name = context.dialect, call.words[0]
        if dialect is NPM and name == "restart":
            self.run(package, "stop", "", context)
            self.script(package, call._replace(words=("start", *call.words[1:])), context)
        elif name == "start" and self.project.files.kind(package.path("server.js")):
            self.step(("node", "server.js"), context)
        elif name == "env" and dialect in (NPM, YARN_1):
            self.step(("env",), context)
        elif dialect is NPM or (dialect is PNPM and not call.bare):
            self.result.lacks("script", name, package, context)
        else:
            found = self.binaries.has(dialect, package, call.words)
            if found:
                self.step(call.words, context)
            else:
                recorded = is_as_recorded(self.project, dialect) or not call.bare or is_script_name(package, name)
                certain = found is False and recorded
                self.result.lacks("binary" if name in WELL_KNOWN else "script", name, package, context, certain)

    def run(self, package: Package, name: str, arguments: str, context: Context) -> None:
        if name in package.scripts and (package.folder, name) not in context.chain:
            inner = context._replace(folder=package.folder, chain=(*context.chain, (package.folder, name)))
            self.line(f"{package.scripts[name].rstrip()} {arguments}", inner)

    def tasks(self, words: tuple[str, ...], package: Package, outer: Context) -> None:
        """`run-s`, `run-p` and `npm-run-all` start each script with the manager that started them."""
        context = outer._replace(bounded=outer.bounded or bool({"-r", "--race"} & set(words)))
        caller = package.scripts.get(context.chain[-1][1], "") if context.chain else ""
        for pattern, arguments in tasks_of(words):
            names = scripts_matching(pattern, package.scripts)
            if _EXPANDS.search(pattern) or package.manifest.problem or (not names and re.search(r"[\[(!]", pattern)):
                self.result.unresolved()
            elif context.dialect.modern_yarn and ":" in pattern and "*" in pattern and pattern in caller.split():
                self.result.lacks("files", pattern, package, context, is_as_recorded(self.project, context.dialect))
            elif not names:
                self.result.lacks("script", pattern, package, context)
            for name in names:
                self.step(
                    (context.dialect.tool, "run", name, *arguments.split()), context._replace(folder=package.folder)
                )

    def make(self, words: tuple[str, ...], context: Context) -> None:
        self.result.tools.append("make")
        path = joined(context.folder, "Makefile")
        makefile = self.project.files.content(path).replace("\r", "")
        targets = [word for word in words if "=" not in word]
        if not targets or any(word.startswith("-") for word in targets):
            return self.result.unresolved()
        for target in targets:
            rule = re.search(rf"(?m)^{re.escape(target)} *:(?!=)([^;#\n]*);?(.*)((?:\n\t.*)*)", makefile)
            self.budget -= 1
            if not rule or (path, target) in context.chain or self.budget < 0 or len(context.chain) > _MOST_NESTED:
                self.result.unresolved()
                continue
            inner = context._replace(chain=(*context.chain, (path, target)))
            if rule[1].split():
                self.make(tuple(rule[1].split()), inner)
            for line in filter(str.strip, (rule[2] + rule[3]).replace("\\\n", " ").split("\n")):
                ignored = line.strip().lstrip("@").startswith("-")
                self.line(line.strip().lstrip("@-"), inner._replace(optional=inner.optional or ignored))
        return None
