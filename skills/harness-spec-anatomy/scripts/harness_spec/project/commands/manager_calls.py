"""What a yarn, npm or pnpm command line asks for."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from .manager_dialects import NPM, PNPM, YARN_1, Dialect

TOOLS = {"npm": "npm", "npx": "npm", "pnpm": "pnpm", "pnpx": "pnpm", "yarn": "yarn", "yarnpkg": "yarn"}
_RUN = ("run", "run-script", "rum", "urn")
_EXEC = ("exec", "x", "dlx")
_INSTALL = ("install", "i", "ci", "clean-install")
_TEST = ("test", "t", "tst")
_NPM_DECISIVE = ("--workspace", "--workspaces", "--if-present", "--prefix", "--include-workspace-root")


class Call(NamedTuple):
    # "install", "script", "program", "line" (for a shell), "builtin", "help",
    # or what the manager refuses: "no-command", "no-flag"
    action: str
    words: tuple[str, ...] = ()  # the script, program, command or flag, then its arguments
    flags: Mapping[str, str] = MappingProxyType({})
    selectors: tuple[str, ...] = ()  # workspace names, folders or filters
    every: bool = False  # in all workspaces
    folder: str = ""
    bare: bool = False  # a script, named without `run`
    certain: bool = True  # every flag was understood

    def has(self, *flags: str) -> bool:
        return any(self.flags.get(flag, "false") != "false" for flag in flags)

    def value(self, *flags: str) -> str:
        return next((self.flags[flag] for flag in flags if flag in self.flags), "")


def _options(words: list[str], valued: frozenset[str]) -> list[tuple[str, str]]:
    """Takes the leading flags off `words`, each with its value."""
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
    """npm takes camel case, and any beginning that only one of its commands has."""
    name = re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", word)
    fitting = [name] if name in NPM.commands else [each for each in NPM.commands if each.startswith(name)]
    return fitting[0] if len(fitting) == 1 else ""


def _npm(words: list[str], npx: bool) -> Call:
    """npm reads its own flags anywhere before `--`. npx stops at the program."""
    valued = NPM.valued | {"-p"} if npx else NPM.valued
    options, plain = _options(words, valued), ["exec"] if npx else []
    while words and words[0] != "--" and not npx:
        plain.append(words.pop(0))
        options += _options(words, valued)
    written, *rest = [*plain, *_operands(words)] or [""]
    flags = dict(options)
    unclear = (
        flag
        for flag in flags.keys() - {*_NPM_DECISIVE, "--ws", "-ws", *valued}
        if re.fullmatch(r"-\w*[wC]\w*", flag) or any(known.startswith(flag) for known in _NPM_DECISIVE)
    )
    selectors = tuple(value for flag, value in options if flag in ("-w", "--workspace"))
    call = Call("builtin", tuple(rest), flags, selectors, certain=not any(unclear))
    call = call._replace(every=call.has("--workspaces", "-ws", "--ws"), folder=call.value("--prefix", "-C"))
    verb = _npm_command(written)
    if not verb:
        return call._replace(action="no-command", words=(written, *rest))
    if verb in _EXEC and (line := call.value("-c", "--call")):
        return call._replace(action="line", words=(line,))
    if verb in ("it", "cit", "install-test", "install-ci-test"):
        return call._replace(action="script", words=("test",))
    if verb in (*_TEST, "start", "stop", "restart"):
        return call._replace(action="script", words=("test" if verb in _TEST else verb, *rest))
    return _by_verb(verb, call)


def _pnpm(words: list[str]) -> Call:
    """pnpm and Yarn hand over everything after the script's name."""
    options = _options(words, PNPM.valued)
    if words[:1] in (["recursive"], ["multi"], ["m"]):
        words[0] = "-r"
        options += _options(words, PNPM.valued)
    verb = words.pop(0) if words else "help"
    options += _options(words, PNPM.valued) if verb in (*_RUN[:2], "dlx", *_INSTALL) else []
    flags = dict(options)
    selectors = tuple(value for flag, value in options if flag in ("-F", "--filter", "--filter-prod"))
    call = Call("builtin", _operands(words), flags, selectors, certain=flags.keys() <= PNPM.valued | PNPM.switches)
    call = call._replace(
        every=call.has("-r", "--recursive", "--parallel"), folder=call.value("-C", "--dir", "--prefix")
    )
    if verb == "restart":
        return call._replace(action="script", words=(verb, *words))
    if verb == "ci":
        return call._replace(action="no-command", words=(verb,))
    if verb == "exec" and call.has("-c", "--shell-mode"):
        return call._replace(action="line", words=(" ".join(call.words),))
    if verb in _TEST or verb not in PNPM.commands:
        return call._replace(action="script", words=("test" if verb in _TEST else verb, *words), bare=verb not in _TEST)
    return _by_verb(verb, call)


def _foreach(dialect: Dialect, words: list[str]) -> Call:
    """Of its ways to choose workspaces, only `--all` is followed."""
    if "run" not in words[:-1]:
        return Call("builtin", certain=False)
    flags, script = words[: words.index("run")], tuple(words[words.index("run") + 1 :])
    if dialect.major > 3 and not any(re.match(r"-\w*[ARW]|--(all|recursive|since|worktree)", flag) for flag in flags):
        return Call("no-command", ("workspaces foreach run",))
    plain = all(
        re.fullmatch(r"-[Aptvi]+|--(all|parallel|topological(-dev)?|verbose|interlaced)", flag) for flag in flags
    )
    certain = plain and any("A" in flag or flag == "--all" for flag in flags)
    return Call("script", script, {"--include-workspace-root": ""}, every=True, certain=certain)


def _yarn(dialect: Dialect, words: list[str]) -> Call:
    classic = dialect is YARN_1
    options, every = _options(words, dialect.valued), False
    selectors: tuple[str, ...] = ()
    folder = ""
    leading = {"--cwd"} if dialect.major < 4 or "--cwd" in dict(options) else set()  # Yarn 4 takes it only first
    if words[:1] == ["workspace"]:
        if not words[2:]:
            return Call("no-command", (" ".join(words),))
        selectors, words = (words[1],), words[2:]
        options += _options(words, dialect.valued)
    elif words[:1] == ["workspaces"] and words[1:]:
        if words[1] not in (("info", "run") if classic else {"list"} | ({"foreach", "focus"} & dialect.commands)):
            return Call("no-command", (" ".join(words[:2]),))
        if words[1] == "foreach":
            return _foreach(dialect, words[2:])
        every, words = words[1] == "run", words[words[1] == "run" :]
    elif not classic and words and "/" in words[0]:
        folder = words.pop(0)
    known = dialect.valued | dialect.switches
    certain = not classic or not words or dict(options).keys() <= known  # Yarn 1 lets an unknown flag eat a word
    verb = words.pop(0) if words else "install"
    options += _options(words, frozenset() if classic else dialect.valued) if verb in ("run", "dlx", "install") else []
    folder = posixpath.join(dict(options).get("--cwd", ""), folder)
    call = Call("builtin", _operands(words), dict(options), selectors, every, folder, certain=certain)
    if verb == "node":
        return call._replace(action="program", words=(verb, *words))
    if verb == "exec" and not classic and len(call.words) == 1:
        return call._replace(action="line")
    if verb in dialect.commands:
        call = _by_verb(verb, call)
    else:
        call = call._replace(action="script", words=(verb, *words), bare=True)
    if call.action != "script":
        return call
    if classic:
        return call._replace(words=(call.words[0], *_operands(list(call.words[1:]))), flags={})
    allowed = {"--require", *leading, *(() if call.bare else dialect.switches)}
    refused = [flag for flag in call.flags if flag not in allowed]
    return call._replace(action="no-flag", words=(refused[0],)) if refused else call


def _by_verb(verb: str, call: Call) -> Call:
    if verb in _INSTALL:
        return call._replace(action="install")
    if call.words and verb in (*_RUN, *_EXEC):
        return call._replace(action="script" if verb in _RUN else "program")
    return call._replace(words=(verb, *call.words))


def read_call(dialect: Dialect, line: tuple[str, ...]) -> Call:
    """`line` starts with one of `TOOLS`."""
    name, *words = line
    if dialect is NPM:
        call = _npm(words, npx=name == "npx")
    elif dialect is PNPM:
        call = _pnpm(["dlx", *words] if name == "pnpx" else words)
    else:
        call = _yarn(dialect, words)
    if call.has("-v", "--version", "-h", "--help"):
        return Call("help")
    if call.has("-g", "--global"):
        return Call("builtin")
    refused = [flag for flag in call.flags if flag in dialect.refused]
    if refused and call.action == ("install" if dialect.tool == "yarn" else "script"):
        return call._replace(action="no-flag", words=(refused[0],), certain=True)
    return call
