"""Tells what a program does from its words. Script names mislead: Scaffold HBAR's `next:start` runs `next dev`."""

from __future__ import annotations

import posixpath
import re
from typing import Literal

from .resolution import Program, Resolution

Purpose = Literal[
    "",
    "dev",
    "serve",
    "watch",
    "build",
    "rewrite",
    "lint",
    "types",
    "hardhat-compile",
    "hardhat-test",
    "foundry-compile",
    "foundry-test",
]

_PURPOSES: dict[Purpose, str] = {
    "dev": r"next( dev\b.*| -.*|)|vite( dev\b.*| serve\b.*|(?!.* (build|preview)\b) -.*|)"
    r"|(astro|nuxt|remix) dev\b.*|react-scripts start\b.*",
    "serve": r"next start\b.*|vite( -.*)? preview\b.*",
    "watch": r"(nodemon|anvil|http-server|live-server|hardhat node|webpack serve|vitest (watch|dev)|tsx watch)( .*)?"
    r"|(tsc|vitest|rollup|mocha|webpack|forge test)\b.* -w( .*)?|.* --watch(All)?(=true)?(?! false)( .*)?",
    "build": r"(next|vite( -.*)?|astro|nuxt) build\b.*",
    "rewrite": r".* --(fix|write)\b.*",
    "lint": r"(next lint|eslint|biome (check|lint))( .*)?",
    "types": r"tsc\b.*--noEmit\b.*",
    "hardhat-compile": r"hardhat compile\b.*",
    "hardhat-test": r"hardhat test\b.*",
    "foundry-compile": r"forge (build|compile)\b.*",
    "foundry-test": r"forge test\b.*",
}
ENDLESS_PURPOSES = ("dev", "serve", "watch")
_WATCHERS = (
    "anvil babel esbuild forge hardhat http-server jest live-server mocha node nodemon rollup tailwindcss tsc tsup tsx "
    "vite vitest webpack"
)
_RUNS_UNSEEN_CODE = ("node", "tsx", "ts-node", "sh", "bash", "turbo", "nx", "lerna", "concurrently")
_FORK_FLAGS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("anvil",): ("--fork-url", "--rpc-url", "-f"),
    ("forge", "test"): ("--fork-url", "--rpc-url", "-f"),
    ("forge", "script"): (),  # there it names the network to deploy to
    ("hardhat", "node"): ("--fork",),
}
_CHECKERS = ("vitest", "jest", "mocha", "playwright", "cypress", "tsc", "pytest", "solhint", "slither")
_HOUSEKEEPING = (
    "true : echo printf exit set unset source . sleep rm rimraf shx mkdir cp mv ln touch chmod kill pkill ls pwd "
    "tail head tee cat sort uniq wc cut tr sed"
)
_INTERPRETERS = ("node", "tsx", "ts-node", "sh", "bash", "zsh", "python", "python3")
# Programs that no package install provides.
HOST_TOOLS = ("forge", "cast", "anvil", "docker", "cargo", "go", "python", "python3", "slither", "solc", "bash", "jq")


def purpose(program: Program) -> Purpose:
    """Return what a program is for, or "" if we do not know it."""
    if {"--help", "-h", "--version", "-v"} & set(program.words[1:]) and program.words[0] != "forge":
        return ""
    line = " ".join(program.words)
    for name, pattern in _PURPOSES.items():
        if re.fullmatch(pattern, line):
            return name
    return ""


def is_known_to_never_exit(program: Program) -> bool:
    """Return whether a program is a known server or watcher. For others, `--watch` may mean something else."""
    return (
        program.certain
        and purpose(program) in ENDLESS_PURPOSES
        and (purpose(program) != "watch" or program.words[0] in _WATCHERS.split())
    )


def is_check(program: Program) -> bool:
    """Tell whether a program is known to build, lint or test."""
    is_runner = program.words[0] in _CHECKERS and "install" not in program.words
    return (
        is_runner
        or program.words[:2] == ("node", "--test")
        or purpose(program) not in ("", "rewrite", *ENDLESS_PURPOSES)
    )


def is_housekeeping(program: Program) -> bool:
    """Tell whether a program only prepares files or passes output on."""
    return program.words[0] in _HOUSEKEEPING.split()


def script_file(program: Program) -> str:
    """Return the project's script file that a program runs, or "" if there is none or it is not certain."""
    name, *arguments = program.words
    if name in _INTERPRETERS:
        while arguments and re.fullmatch(r"-[eux]+|--test|--[\w-]+=.*", arguments[0]):
            if arguments.pop(0) == "-e" and not name.endswith("sh"):
                return ""  # the next word is code
        name = arguments[0] if arguments else ""
    elif "/" not in name:
        return ""
    path = posixpath.normpath(posixpath.join(program.folder, name))
    is_plain = re.fullmatch(r"[\w.@][\w.@/ -]*\.(?:[cm]?[jt]s|tsx|sh|bash|py)", path) and not name.startswith("-")
    return path if is_plain and not path.startswith("..") else ""


def may_build(program: Program) -> bool:
    """Return whether a program could build the app unseen, as a script file or a task runner can."""
    name = program.words[0]
    unseen = "/" in name or name in _RUNS_UNSEEN_CODE or any("build" in word for word in program.words)
    return unseen and not purpose(program)


def colours_its_address(program: Program) -> bool:
    """Return whether Vite prints colour codes inside `Local:`. It reads the harness's `FORCE_COLOR=0` as a yes."""
    plain = program.settings.get("NO_COLOR") or "--no-color" in program.words
    return program.words[0] == "vite" and purpose(program) in ENDLESS_PURPOSES and not plain


def _is_live(address: str) -> bool:
    """Return whether an address is not on this machine.

    A variable is judged by its fallback value. Foundry also takes an alias in place of an address.
    """
    address = re.sub(r"^\$\{\w+:?[-=](.*)\}$", r"\1", address)
    host = re.sub(r"^\w+://|[^/@]*@", "", address)
    return not re.match(r"(?i)(local(host)?|anvil|127(\.\d+){3}|0\.0\.0\.0|\[::1\])([:/]|$)", host)


def forks_live_network(resolution: Resolution) -> str:
    """Return the variable or flag that forks a live network, or "". Never an address, which may hold a key."""
    for program in resolution.programs:
        for name, value in program.settings.items():
            if re.search(r"(^|_)FORK(ING)?(_ENABLED)?$", name) and not re.search(r"(^|_)(NO|DISABLE|SKIP)_", name):
                if value.lower() in ("true", "1"):
                    return f"{name}={value}"
            elif re.search(r"(^|_)FORK(ING)?_(RPC_)?URL$", name) and value and _is_live(value):
                return name
        flags = _FORK_FLAGS.get(program.words[:2], _FORK_FLAGS.get(program.words[:1], ("--fork-url",)))
        for word, following in zip(program.words, (*program.words[1:], "")):
            flag, _, value = word.partition("=")
            if flag in flags and _is_live(value or following):
                return flag
    return ""


def filters_forge_tests(program: Program) -> bool:
    filters = r"--(match-(test|contract|path)|m[tcp])(=.*)?"
    return program.words[:2] == ("forge", "test") and any(re.fullmatch(filters, word) for word in program.words)


def is_password_wrapper(program: Program) -> bool:
    """Return whether a program is Scaffold HBAR's deploy script, which asks for a password."""
    return any("runHardhatDeployWithPK" in word for word in program.words)
