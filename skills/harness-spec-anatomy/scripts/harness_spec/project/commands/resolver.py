"""Following a command through scripts, workspaces and make to the programs that it really runs."""

from __future__ import annotations

import re
import shlex

from ..workspaces import Package, Project
from .dependency_binaries import WELL_KNOWN_BINARIES, Binaries, is_script_name
from .manager_calls import MANAGER_OF_PROGRAM, Call, read_call
from .manager_dialects import NPM, PNPM, YARN_1, Dialect, is_as_recorded
from .resolution import Context, ManagerUse, MissingKind, Program, Resolution, Variable
from .shell_line import ShellCommand, read_line
from .workspace_selection import absent_workspace_reason, find_home_package, join_path, nearest_package, select_packages
from .wrapper_programs import SCRIPT_RUNNERS, runner_tasks, scripts_matching, scripts_named, strip_wrappers

_MAX_LINES = 500
_MAX_DEPTH = 30
_SHELL_EXPANSION = re.compile(r"[$`](?!/$)|^~|%\w+%")
_MAKE_RULE = r"""
    [ ]*:(?!=)                    # follows the target's name; `:=` sets a variable
    (?P<prerequisites>[^;\#\n]*);?
    (?P<commands>.*(?:\n\t.*)*)   # the rest of the line, and the lines that start with a tab
"""
_LIFECYCLE = ("publish", "version", "uninstall")  # scripts that the command of that name is meant to call


def _detached_steps(steps: list[ShellCommand]) -> list[bool]:
    """Return, for each step, whether the line can end while that step still runs.

    A pipe ends the step that feeds it, unless its reader reads for ever.
    """
    detached, reader_ends = [], False
    for step in reversed(steps):
        detached.append(step.then == "&" or (step.then == "|" and reader_ends))
        reader_ends = detached[-1] or step.words[0] not in ("tee", "cat")
    return list(reversed(detached))


def _variables_in_inline_code(words: tuple[str, ...]) -> list[str]:
    """Return the variables that a command such as `node -e CODE` reads."""
    if words and words[0] in ("node", "tsx"):
        return re.findall(r"\bprocess\.env\.(\w+)", " ".join(words))
    return []


def _words_that_decide(call: Call) -> tuple[str, ...]:
    """Return the words that decide what a call runs: its script or refused word, and its workspace selectors."""
    if call.action == "script" or call.is_refused:
        return (*call.words[:1], *call.selectors)
    return call.selectors


def _hides_script(call: Call, package: Package, dialect: Dialect) -> bool:
    """Return whether a built-in command runs although the user probably meant the script of the same name."""
    if dialect is NPM or call.name in _LIFECYCLE:
        return False
    script = package.scripts.get(call.name, "")
    has_operand = len(call.words) > 1 and not call.words[1].startswith("-")
    return bool(script) and not has_operand and f"{dialect.tool} {call.name}" not in script


def _yarn_expands_pattern(pattern: str, package: Package, context: Context) -> bool:
    """Return whether Yarn's own shell takes an unquoted pattern such as `lint:*` for file names."""
    if not context.dialect.modern_yarn or not context.chain:
        return False
    _, caller = context.chain[-1]
    return ":" in pattern and "*" in pattern and pattern in package.scripts.get(caller, "").split()


class Resolver:
    """Follows one command, and collects what it does in `result`."""

    def __init__(self, project: Project, yarn: Dialect) -> None:
        self.project = project
        self.dialects = {"npm": NPM, "pnpm": PNPM, "yarn": yarn}
        self.binaries = Binaries(project)
        self.result = Resolution()
        self.result.workspaces = project.workspaces
        self.lines_left = _MAX_LINES

    def follow_line(self, text: str, outer: Context) -> None:
        """Follow each simple command of a shell line."""
        self.lines_left -= 1
        if self._is_past_limits(outer):
            self.result.mark_incomplete()
            return
        steps, understood = read_line(text)
        self.result.complete &= bool(steps)
        exported = dict(outer.settings)
        sources_a_file = any(step.words[0] in ("source", ".") for step in steps)  # such a file may set any variable
        for step, detached in zip(steps, _detached_steps(steps)):
            words, settings, timed = strip_wrappers(step.words)
            if not words:
                exported.update(settings)
            context = outer._replace(
                folder=join_path(outer.folder, step.folder),
                optional=outer.optional or step.optional,
                bounded=outer.bounded or timed or detached,
                silenced=outer.silenced or step.silenced,
                failure_lost=outer.failure_lost or step.failure_lost,
                certain=outer.certain and understood,
                settings={**exported, **settings},
            )
            self._add_unset_variables(step, words, context, sources_a_file=sources_a_file)
            if words:
                self._follow_command(words, context)

    def follow_script(self, package: Package, name: str, arguments: str, context: Context) -> None:
        """Follow one script, if the package has it and the script did not lead here."""
        if name in package.scripts and (package.folder, name) not in context.chain:
            inner = context._replace(folder=package.folder, chain=(*context.chain, (package.folder, name)))
            self.follow_line(f"{package.scripts[name].rstrip()} {arguments}", inner)

    def _is_past_limits(self, context: Context) -> bool:
        return self.lines_left < 0 or len(context.chain) > _MAX_DEPTH

    def _add_unset_variables(
        self, step: ShellCommand, words: tuple[str, ...], context: Context, *, sources_a_file: bool
    ) -> None:
        for name in (*step.reads, *_variables_in_inline_code(words)):
            if name not in context.settings:
                self.result.variables.append(
                    Variable(name, context.certain and name in step.reads and not sources_a_file)
                )

    def _follow_command(self, words: tuple[str, ...], context: Context) -> None:
        name = words[0]
        if name in MANAGER_OF_PROGRAM:
            dialect = self.dialects[MANAGER_OF_PROGRAM[name]]
            self._follow_manager_call(read_call(dialect, words), context._replace(dialect=dialect))
        elif name in ("sh", "bash") and len(words) > 2 and words[1] in ("-c", "-lc"):
            self.follow_line(words[2], context)
        elif name == "make":
            self._follow_make(words[1:], context)
        elif name in SCRIPT_RUNNERS and (package := nearest_package(self.project, context.folder)):
            self._follow_script_runner(words, package, context)
        else:
            program = Program(
                words=words,
                folder=context.folder,
                optional=context.optional,
                bounded=context.bounded,
                silenced=context.silenced,
                certain=context.certain,
                settings=context.settings,
                failure_lost=context.failure_lost,
            )
            self.result.programs.append(program)

    def _follow_manager_call(self, call: Call, outer: Context) -> None:
        result = self.result
        result.tools.append(outer.dialect.tool)
        result.complete &= call.certain
        context = outer._replace(folder=join_path(outer.folder, call.folder), certain=outer.certain and call.certain)
        elsewhere = bool(_SHELL_EXPANSION.search(context.folder)) or context.folder.startswith(("..", "/"))
        nearest = None if elsewhere else nearest_package(self.project, context.folder)
        if not outer.chain and not outer.optional:
            self._add_direct_use(call, nearest, outer)
        if elsewhere or any(_SHELL_EXPANSION.search(word) for word in _words_that_decide(call)):
            result.mark_incomplete()
        elif call.is_refused:
            self._add_refusal(call, nearest, context)
        elif call.action == "help":
            return
        elif home := find_home_package(self.project, call, outer.folder, context, result):
            packages, certain = select_packages(self.project, call, home, context, result)
            self._follow_in_packages(call, packages, context._replace(certain=context.certain and certain))
        elif call.action == "program":
            self.follow_line(shlex.join(call.words), context)

    def _add_direct_use(self, call: Call, nearest: Package | None, context: Context) -> None:
        """Record a call that the command itself makes, not one of its scripts."""
        if (call.is_refused or call.action in ("install", "script")) and nearest in self.project.packages:
            self.result.uses.append(ManagerUse(context.dialect.tool, call.action == "install", context.certain))
        if call.action == "script":
            self.result.scripts += call.words[:1]

    def _add_refusal(self, call: Call, nearest: Package | None, context: Context) -> None:
        name = call.words[0]
        certain = is_as_recorded(self.project, context.dialect) or bool(nearest and name in nearest.scripts)
        kind: MissingKind = "command" if call.action == "no-command" else "flag"
        self.result.add_missing(kind, name, nearest, context, certain=certain)

    def _follow_in_packages(self, call: Call, packages: list[Package], context: Context) -> None:
        top_level = call.has("-T", "--top-level")
        if call.action == "script" and packages:
            packages = self._packages_to_run_script_in(call, packages, context)
        if top_level and context.dialect.modern_yarn and packages:
            packages = [self.project.root]
        changes_folder = call.selects_workspaces or (call.action == "script" and not top_level)
        for package in packages:
            inner = context._replace(folder=package.folder) if changes_folder else context
            if call.action == "script":
                self._follow_script_call(package, call, inner)
            elif call.action == "program":
                self.follow_line(shlex.join(call.words), inner)
            elif call.action == "line":
                self.follow_line(call.name, inner)
            elif call.action == "builtin" and _hides_script(call, package, context.dialect):
                self.result.add_idle("shadowed", call.name, context)

    def _packages_to_run_script_in(self, call: Call, packages: list[Package], context: Context) -> list[Package]:
        """Return the packages in which the manager tries the script, and record it if there are none.

        pnpm and `yarn workspaces foreach` skip the workspaces that lack the script.
        """
        dialect, name = context.dialect, call.name
        with_script = [package for package in packages if scripts_named(dialect, name, package) != []]
        if dialect is PNPM:
            skips_others = call.selects_workspaces and (bool(with_script) or name == "test")
        else:
            skips_others = call.all_workspaces and dialect.modern_yarn
        if call.has("--if-present") or skips_others:
            if not with_script:
                self.result.add_idle("if-present" if call.has("--if-present") else "script", name, context)
            return with_script
        if dialect is PNPM and call.selects_workspaces:
            self.result.add_missing("script", name, packages[0] if len(packages) == 1 else None, context)
            return []
        return packages

    def _follow_script_call(self, package: Package, call: Call, context: Context) -> None:
        dialect, name = context.dialect, call.name
        names = scripts_named(dialect, name, package)
        if names is None:
            self.result.mark_incomplete()
            return
        if not names and dialect.modern_yarn and ":" in name:
            with_script = [other for other in self.project.packages if name in other.scripts]
            if len(with_script) == 1:  # Yarn finds such a script in whichever workspace has it
                package, names = with_script[0], [name]
            elif (reason := absent_workspace_reason(self.project)) and not call.selectors:
                self.result.mark_incomplete("" if context.optional else reason)
                return
        for script in names:
            self._follow_script_with_hooks(package, script, call, context)
        if not names:
            self._follow_fallback(package, call, context)

    def _follow_script_with_hooks(self, package: Package, name: str, call: Call, context: Context) -> None:
        runs_hooks = not context.dialect.modern_yarn and not call.has("--ignore-scripts")
        if runs_hooks:
            self.follow_script(package, f"pre{name}", "", context)
        self.follow_script(package, name, shlex.join(call.words[1:]), context)
        if runs_hooks:
            self.follow_script(package, f"post{name}", "", context)

    def _follow_fallback(self, package: Package, call: Call, context: Context) -> None:
        """Follow what the manager does when the package has no script of that name."""
        dialect, name = context.dialect, call.name
        if dialect is NPM and name == "restart":
            self.follow_script(package, "stop", "", context)
            self._follow_script_call(package, call._replace(words=("start", *call.words[1:])), context)
        elif name == "start" and self.project.files.kind(package.path("server.js")):
            self._follow_command(("node", "server.js"), context)
        elif name == "env" and dialect in (NPM, YARN_1):
            self._follow_command(("env",), context)
        elif dialect is NPM or (dialect is PNPM and not call.bare):
            self.result.add_missing("script", name, package, context)
        else:
            self._follow_binary(package, call, context)

    def _follow_binary(self, package: Package, call: Call, context: Context) -> None:
        dialect, name = context.dialect, call.name
        found = self.binaries.has(dialect, package, call.words)
        if found:
            self._follow_command(call.words, context)
            return
        not_builtin = is_as_recorded(self.project, dialect) or not call.bare or is_script_name(package, name)
        kind: MissingKind = "binary" if name in WELL_KNOWN_BINARIES else "script"
        self.result.add_missing(kind, name, package, context, certain=found is False and not_builtin)

    def _follow_script_runner(self, words: tuple[str, ...], package: Package, outer: Context) -> None:
        """Follow `run-s`, `run-p` or `npm-run-all`. They start each script with the manager that started them."""
        context = outer._replace(bounded=outer.bounded or "-r" in words or "--race" in words)
        for pattern, arguments in runner_tasks(words):
            names = scripts_matching(pattern, package.scripts)
            unknown_syntax = not names and re.search(r"[\[(!]", pattern)
            if _SHELL_EXPANSION.search(pattern) or package.manifest.problem or unknown_syntax:
                self.result.mark_incomplete()
            elif _yarn_expands_pattern(pattern, package, context):
                certain = is_as_recorded(self.project, context.dialect)
                self.result.add_missing("files", pattern, package, context, certain=certain)
            elif not names:
                self.result.add_missing("script", pattern, package, context)
            for name in names:
                command = (context.dialect.tool, "run", name, *arguments.split())
                self._follow_command(command, context._replace(folder=package.folder))

    def _follow_make(self, words: tuple[str, ...], context: Context) -> None:
        self.result.tools.append("make")
        path = join_path(context.folder, "Makefile")
        makefile = self.project.files.content(path).replace("\r", "")
        targets = [word for word in words if "=" not in word]
        if not targets or any(word.startswith("-") for word in targets):
            self.result.mark_incomplete()
            return
        for target in targets:
            rule = re.search(f"^{re.escape(target)}{_MAKE_RULE}", makefile, re.MULTILINE | re.VERBOSE)
            self.lines_left -= 1
            if not rule or (path, target) in context.chain or self._is_past_limits(context):
                self.result.mark_incomplete()
            else:
                self._follow_make_rule(rule, context._replace(chain=(*context.chain, (path, target))))

    def _follow_make_rule(self, rule: re.Match[str], context: Context) -> None:
        if prerequisites := rule["prerequisites"].split():
            self._follow_make(tuple(prerequisites), context)
        for written in rule["commands"].replace("\\\n", " ").split("\n"):
            if line := written.strip():
                failure_ignored = line.lstrip("@").startswith("-")
                self.follow_line(line.lstrip("@-"), context._replace(optional=context.optional or failure_ignored))
