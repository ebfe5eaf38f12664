"""Reads a yarn, npm or pnpm command line into a `Call`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from .manager_dialects import NPM, PNPM, YARN_1, Dialect

MANAGER_OF_PROGRAM = {"npm": "npm", "npx": "npm", "pnpm": "pnpm", "pnpx": "pnpm", "yarn": "yarn", "yarnpkg": "yarn"}
_RUN = ("run", "run-script", "rum", "urn")
_EXEC = ("exec", "x", "dlx")
_INSTALL = ("install", "i", "ci", "clean-install")
_TEST = ("test", "t", "tst")
_DECISIVE_NPM_FLAGS = ("--workspace", "--workspaces", "--if-present", "--prefix", "--include-workspace-root")

Action = Literal[
    "install",
    "script",
    "program",
    "line",  # a line for a shell
    "builtin",
    "help",
    "no-command",  # the manager refuses the command
    "no-flag",  # the manager refuses a flag
]


class Call(NamedTuple):
    """One call of a package manager."""

    action: Action
    words: tuple[str, ...] = ()  # the script, program, command or flag, then its arguments
    flags: Mapping[str, str] = MappingProxyType({})
    selectors: tuple[str, ...] = ()  # workspace names, folders or filters
    all_workspaces: bool = False
    folder: str = ""
    bare: bool = False  # a script, named without `run`
    certain: bool = True  # every flag was understood

    @property
    def name(self) -> str:
        """The script, program, command or flag, or ""."""
        return self.words[0] if self.words else ""

    @property
    def is_refused(self) -> bool:
        return self.action in ("no-command", "no-flag")

    @property
    def selects_workspaces(self) -> bool:
        return bool(self.selectors) or self.all_workspaces

    def has(self, *flags: str) -> bool:
        return any(self.flags.get(flag, "false") != "false" for flag in flags)

    def value(self, *flags: str) -> str:
        return next((self.flags[flag] for flag in flags if flag in self.flags), "")


def _pop_flags(words: list[str], valued: frozenset[str]) -> list[tuple[str, str]]:
    """Remove the leading flags from `words`, and return each with its value."""
    found = []
    while words and words[0].startswith("-") and words[0] != "--":
        flag, equals, value = words.pop(0).partition("=")
        if not equals and words and (flag in valued or words[0] in ("true", "false", "always")):
            value = words.pop(0)
        found.append((flag, value))
    return found


def _operands(words: list[str]) -> tuple[str, ...]:
    return tuple(words[1:] if words[:1] == ["--"] else words)


def _npm_command(word: str) -> str:
    """Return the npm command that `word` means, or "". npm also takes camel case and any unique beginning."""
    name = re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", word)
    matching = [name] if name in NPM.commands else [command for command in NPM.commands if command.startswith(name)]
    return matching[0] if len(matching) == 1 else ""


def _read_npm(words: list[str], *, npx: bool) -> Call:
    """Read an npm or npx line. npm reads its own flags anywhere before `--`. npx stops at the program."""
    valued = NPM.valued | {"-p"} if npx else NPM.valued
    options = _pop_flags(words, valued)
    plain = ["exec"] if npx else []
    while words and words[0] != "--" and not npx:
        plain.append(words.pop(0))
        options += _pop_flags(words, valued)
    written, *rest = [*plain, *_operands(words)] or [""]
    flags = dict(options)
    unknown_flags = flags.keys() - {*_DECISIVE_NPM_FLAGS, "--ws", "-ws", *valued}
    certain = not any(_may_be_decisive_npm_flag(flag) for flag in unknown_flags)
    selectors = tuple(value for flag, value in options if flag in ("-w", "--workspace"))
    call = Call("builtin", tuple(rest), flags, selectors, certain=certain)
    call = call._replace(all_workspaces=call.has("--workspaces", "-ws", "--ws"), folder=call.value("--prefix", "-C"))
    return _with_npm_action(written, call)


def _may_be_decisive_npm_flag(flag: str) -> bool:
    """Return whether npm could read `flag` as a short form of a flag that changes what runs."""
    return bool(re.fullmatch(r"-\w*[wC]\w*", flag)) or any(known.startswith(flag) for known in _DECISIVE_NPM_FLAGS)


def _with_npm_action(written: str, call: Call) -> Call:
    """Return `call` with the action of the npm command that the user wrote."""
    verb, rest = _npm_command(written), call.words
    if not verb:
        return call._replace(action="no-command", words=(written, *rest))
    if verb in _EXEC and (line := call.value("-c", "--call")):
        return call._replace(action="line", words=(line,))
    if verb in ("it", "cit", "install-test", "install-ci-test"):
        return call._replace(action="script", words=("test",))
    if verb in (*_TEST, "start", "stop", "restart"):
        return call._replace(action="script", words=("test" if verb in _TEST else verb, *rest))
    return _with_common_action(verb, call)


def _read_pnpm(words: list[str]) -> Call:
    """Read a pnpm line. Like Yarn, pnpm gives the script everything after the script's name."""
    options = _pop_flags(words, PNPM.valued)
    if words[:1] in (["recursive"], ["multi"], ["m"]):
        words[0] = "-r"
        options += _pop_flags(words, PNPM.valued)
    verb = words.pop(0) if words else "help"
    if verb in ("run", "run-script", "dlx", *_INSTALL):
        options += _pop_flags(words, PNPM.valued)
    flags = dict(options)
    selectors = tuple(value for flag, value in options if flag in ("-F", "--filter", "--filter-prod"))
    call = Call("builtin", _operands(words), flags, selectors, certain=flags.keys() <= PNPM.valued | PNPM.switches)
    call = call._replace(
        all_workspaces=call.has("-r", "--recursive", "--parallel"), folder=call.value("-C", "--dir", "--prefix")
    )
    if verb == "restart":
        return call._replace(action="script", words=(verb, *words))
    if verb == "ci":
        return call._replace(action="no-command", words=(verb,))
    if verb == "exec" and call.has("-c", "--shell-mode"):
        return call._replace(action="line", words=(" ".join(call.words),))
    if verb in _TEST:
        return call._replace(action="script", words=("test", *words))
    if verb not in PNPM.commands:
        return call._replace(action="script", words=(verb, *words), bare=True)
    return _with_common_action(verb, call)


def _read_yarn_foreach(dialect: Dialect, words: list[str]) -> Call:
    """Read `yarn workspaces foreach`. Of its ways to choose workspaces, only `--all` is followed."""
    if "run" not in words[:-1]:
        return Call("builtin", certain=False)
    flags, script = words[: words.index("run")], tuple(words[words.index("run") + 1 :])
    if dialect.major > 3 and not any(re.match(r"-\w*[ARW]|--(all|recursive|since|worktree)", flag) for flag in flags):
        return Call("no-command", ("workspaces foreach run",))
    plain = all(
        re.fullmatch(r"-[Aptvi]+|--(all|parallel|topological(-dev)?|verbose|interlaced)", flag) for flag in flags
    )
    certain = plain and any("A" in flag or flag == "--all" for flag in flags)
    return Call("script", script, {"--include-workspace-root": ""}, all_workspaces=True, certain=certain)


def _read_yarn(dialect: Dialect, words: list[str]) -> Call:
    """Read a Yarn line: first the part that chooses workspaces or a folder, then the command."""
    options = _pop_flags(words, dialect.valued)
    takes_cwd = dialect.major < 4 or "--cwd" in dict(options)  # Yarn 4 takes it only before the command
    call = Call("builtin")
    if words[:1] == ["workspace"]:
        if len(words) < 3:
            return Call("no-command", (" ".join(words),))
        call, words = call._replace(selectors=(words[1],)), words[2:]
        options += _pop_flags(words, dialect.valued)
    elif len(words) > 1 and words[0] == "workspaces":
        if words[1] not in _workspaces_subcommands(dialect):
            return Call("no-command", (" ".join(words[:2]),))
        if words[1] == "foreach":
            return _read_yarn_foreach(dialect, words[2:])
        if words[1] == "run":
            call, words = call._replace(all_workspaces=True), words[1:]
    elif dialect.modern_yarn and words and "/" in words[0]:
        call = call._replace(folder=words.pop(0))
    call = _with_yarn_action(dialect, words, call._replace(flags=dict(options)))
    return _check_yarn_script_flags(dialect, call, takes_cwd=takes_cwd) if call.action == "script" else call


def _workspaces_subcommands(dialect: Dialect) -> set[str]:
    if dialect is YARN_1:
        return {"info", "run"}
    return {"list"} | ({"foreach", "focus"} & dialect.commands)


def _with_yarn_action(dialect: Dialect, words: list[str], call: Call) -> Call:
    """Return `call` with the action, flags and arguments of the Yarn command that `words` starts with."""
    flags = dict(call.flags)
    # Yarn 1 lets an unknown flag take the next word.
    certain = dialect.modern_yarn or not words or flags.keys() <= dialect.valued | dialect.switches
    verb = words.pop(0) if words else "install"
    if verb in ("run", "dlx", "install"):
        flags.update(_pop_flags(words, dialect.valued if dialect.modern_yarn else frozenset()))
    folder = posixpath.join(flags.get("--cwd", ""), call.folder)
    call = call._replace(words=_operands(words), flags=flags, folder=folder, certain=certain)
    if verb == "node":
        return call._replace(action="program", words=(verb, *words))
    if verb == "exec" and dialect.modern_yarn and len(call.words) == 1:
        return call._replace(action="line")
    if verb in dialect.commands:
        return _with_common_action(verb, call)
    return call._replace(action="script", words=(verb, *words), bare=True)


def _check_yarn_script_flags(dialect: Dialect, call: Call, *, takes_cwd: bool) -> Call:
    """Return the call of a script as Yarn takes it. Yarn 1 ignores unknown flags, and later versions refuse them."""
    if dialect is YARN_1:
        return call._replace(words=(call.name, *_operands(list(call.words[1:]))), flags={})
    allowed = {"--require"}
    if takes_cwd:
        allowed.add("--cwd")
    if not call.bare:
        allowed |= dialect.switches
    refused = [flag for flag in call.flags if flag not in allowed]
    return call._replace(action="no-flag", words=(refused[0],)) if refused else call


def _with_common_action(verb: str, call: Call) -> Call:
    """Return `call` with the action of a built-in command that means the same in every manager."""
    if verb in _INSTALL:
        return call._replace(action="install")
    if call.words and verb in (*_RUN, *_EXEC):
        return call._replace(action="script" if verb in _RUN else "program")
    return call._replace(words=(verb, *call.words))


def read_call(dialect: Dialect, line: tuple[str, ...]) -> Call:
    """Return what a line asks for. Its first word must be a key of `MANAGER_OF_PROGRAM`."""
    name, *words = line
    if dialect is NPM:
        call = _read_npm(words, npx=name == "npx")
    elif dialect is PNPM:
        call = _read_pnpm(["dlx", *words] if name == "pnpx" else words)
    else:
        call = _read_yarn(dialect, words)
    if call.has("-v", "--version", "-h", "--help"):
        return Call("help")
    if call.has("-g", "--global"):
        return Call("builtin")
    refused = [flag for flag in call.flags if flag in dialect.refused]
    if refused and call.action == ("install" if dialect.tool == "yarn" else "script"):
        return call._replace(action="no-flag", words=(refused[0],), certain=True)
    return call
