"""What a yarn, npm or pnpm command line asks for."""

from __future__ import annotations

from typing import NamedTuple

_INSTALLS = {"yarn": ("install", ""), "npm": ("install", "i", "ci", "clean-install"), "pnpm": ("install", "i")}
_SHARED_VERBS = (
    "add audit bin cache config create dedupe help import info init licenses link list login logout outdated"
)
_VERBS = {
    "yarn": f"{_SHARED_VERBS} autoclean check constraints explain generate-lock-entry global npm owner pack patch "
    "patch-commit plugin policies publish rebuild remove search set stage tag team unlink unplug up upgrade "
    "upgrade-interactive version versions why workspaces",
    "pnpm": f"{_SHARED_VERBS} approve-builds deploy doctor env fetch install-test it ls pack patch patch-commit prune "
    "publish rb rebuild remove rm root self-update setup store uninstall unlink up update upgrade version view why",
}
_NPM_SCRIPT_VERBS = {"test": "test", "t": "test", "tst": "test", "start": "start", "stop": "stop"}
_SELECTORS = {"npm": ("-w", "--workspace"), "pnpm": ("-F", "--filter"), "yarn": ()}
_FOLDER_FLAGS = ("--cwd", "--prefix", "-C", "--dir")
_VALUE_FLAGS = ("--loglevel", "--reporter", "-p", "--package", "--registry", "--workspace-concurrency", "--mutex")
_EVERYWHERE = ("--workspaces", "-ws", "--ws", "-r", "--recursive")


class Call(NamedTuple):
    action: str  # "install", "script", "program" or "other"
    words: tuple[str, ...] = ()  # the script or program, then its arguments
    selectors: tuple[str, ...] = ()  # workspace names or folders; "*" for all that have the script
    folder: str = ""
    optional: bool = False  # a missing script is no failure
    binary_too: bool = False  # a dependency's binary will do in place of a script
    bare_npm: bool = False  # `npm build`, where only `npm run build` works


def read_call(line: tuple[str, ...]) -> Call:
    """`line` starts with yarn, npm, pnpm, npx or pnpx."""
    tool, rest = line[0], list(line[1:])
    if tool in ("npx", "pnpx"):
        tool, rest = "npm", ["exec", *rest]
    plain: list[str] = []
    flags: list[str] = []
    selectors: list[str] = []
    folder = ""
    while rest:
        word = rest.pop(0)
        flag, equals, value = word.partition("=")
        if word == "--":
            break
        if flag in (*_SELECTORS[tool], *_FOLDER_FLAGS, *_VALUE_FLAGS):
            value = value if equals or not rest else rest.pop(0)
            selectors += [value] if flag in _SELECTORS[tool] else []
            folder = value if flag in _FOLDER_FLAGS else folder
        elif word.startswith("-"):
            flags.append(flag)
        elif tool == "yarn" and not plain and word == "workspace" and rest:
            selectors.append(rest.pop(0))
        else:
            plain.append(word)
            leads = plain[0] in ("run", "run-script", "exec", "dlx", "x", "workspaces")
            # npm reads its own flags anywhere. The others hand over everything after the script's name.
            if len(plain) > leads and (tool != "npm" or plain[0] in ("exec", "x")) and plain[0] != "workspaces":
                break
    if {"-g", "--global", "-v", "--version", "-h", "--help"} & {*flags, *(rest if plain[:1] == ["install"] else ())}:
        return Call("other")
    selectors += ["*"] if set(flags) & set(_EVERYWHERE) else []
    if (tool == "pnpm" and {"-w", "--workspace-root"} & set(flags)) or (
        tool == "yarn" and {"-T", "--top-level"} & set(flags)
    ):
        folder = "/"
    call = Call("other", (), tuple(selectors), folder, "--if-present" in flags or "--if-present" in rest)
    return _classified(tool, [*plain, *rest], call)


def _classified(tool: str, words: list[str], call: Call) -> Call:
    verb = words[0] if words else ""
    if verb in _INSTALLS[tool]:
        return call._replace(action="install")
    if verb in ("exec", "dlx", "x") or (tool, verb) == ("yarn", "node"):
        return call._replace(action="program", words=tuple(words[verb != "node" :]))
    if verb == "workspaces" and "run" in words[:-1]:
        return call._replace(action="script", words=tuple(words[words.index("run") + 1 :]), selectors=("*",))
    if verb in ("run", "run-script"):
        return call._replace(
            action="script" if words[1:] else "other", words=tuple(words[1:]), binary_too=tool == "yarn"
        )
    if tool != "yarn" and verb in _NPM_SCRIPT_VERBS:
        return call._replace(action="script", words=(_NPM_SCRIPT_VERBS[verb], *words[1:]))
    if tool == "npm":
        return call._replace(words=tuple(words), bare_npm=":" in verb or verb in ("build", "lint", "dev", "compile"))
    if not verb or verb in _VERBS[tool].split():
        return call
    return call._replace(action="script", words=tuple(words), binary_too=True)
