"""Reads programs whose job is to start another, such as `env`, `timeout` and `npm-run-all`."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..workspaces import Package
from .manager_dialects import PNPM, Dialect
from .workspace_selection import glob_matches

SCRIPT_RUNNERS = ("run-s", "run-p", "npm-run-all")
_WRAPPERS = ("env", "cross-env", "exec", "time", "nice", "command", "export")
_BIN_FOLDER_OR_VERSION = re.compile(r"^\S*node_modules/\.bin/|(?<=\w)@[^/]*$")
_SETTING = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Launch(NamedTuple):
    """A command without its wrappers, and what the wrappers did."""

    words: tuple[str, ...]  # none where the step only sets variables
    settings: dict[str, str]
    timed: bool


def strip_wrappers(words: tuple[str, ...]) -> Launch:
    """Remove leading variable settings and wrapper programs from a command."""
    settings, timed = {}, False
    while words:
        name = _BIN_FOLDER_OR_VERSION.sub("", words[0])
        second = words[1] if len(words) > 1 else ""
        if setting := _SETTING.fullmatch(words[0]):
            settings[setting[1]], words = setting[2], words[1:]
        elif (name in _WRAPPERS and not second.startswith("-")) or (
            name == "corepack" and re.match("yarn|p?npm", second)
        ):
            words = words[1:]
        elif name == "timeout":
            duration = next((index for index, word in enumerate(words) if word[:1].isdigit()), 0)
            words, timed = words[duration + 1 :], True
        elif name == "dotenv" and "--" in words:
            words = words[words.index("--") + 1 :]
        elif name == "node" and re.fullmatch(r"yarn-[\d.]+\.c?js", posixpath.basename(second)):
            words = ("yarn", *words[2:])
        else:
            return Launch((name, *words[1:]), settings, timed)
    return Launch((), settings, timed)


def runner_tasks(words: tuple[str, ...]) -> list[tuple[str, str]]:
    """Return each pattern that one of `SCRIPT_RUNNERS` is given, with the arguments for its scripts."""
    end = words.index("--") if "--" in words else len(words)
    own, forwarded = words[:end], words[end + 1 :]
    tasks = [
        word.strip().partition(" ")
        for before, word in zip(own, own[1:])
        if not word.startswith("-") and before not in ("--max-parallel", "--npm-path")
    ]
    return [(pattern, re.sub(r"\{[@*]\}", lambda _: " ".join(forwarded), rest)) for pattern, _, rest in tasks]


def scripts_matching(pattern: str, scripts: Iterable[str]) -> list[str]:
    """Return the scripts that match a runner's pattern. It works like a path pattern, with `:` for `/`."""
    swap = str.maketrans(":/", "/:")
    return [name for name in scripts if name == pattern or glob_matches(pattern.translate(swap), name.translate(swap))]


def scripts_named(dialect: Dialect, name: str, package: Package) -> list[str] | None:
    """Return the scripts that `name` selects.

    pnpm also takes a regular expression between slashes. The result is None if that is too complex to try.
    """
    if name in package.scripts or dialect is not PNPM or not re.fullmatch("/.+/", name):
        return [name] if name in package.scripts else []
    if not re.fullmatch(r"/([\w:^$|().-]|(?<=\.)[*+]){1,80}/", name) or len(re.findall(r"[*+|]", name)) > 4:
        return None
    try:
        return [script for script in package.scripts if re.search(name[1:-1], script[:80])]
    except re.error:
        return None
