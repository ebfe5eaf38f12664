"""Programs whose job is to start another: `env` and its like, and those that run scripts by a pattern."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..workspaces import Package
from .manager_dialects import PNPM, Dialect
from .workspace_selection import glob_matches

RUNNERS = ("run-s", "run-p", "npm-run-all")
_WRAPPERS = ("env", "cross-env", "exec", "time", "nice", "command", "export")
_SETTING = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


class Launch(NamedTuple):
    words: tuple[str, ...]  # none where the step only sets variables
    settings: dict[str, str]
    timed: bool


def unwrapped(words: tuple[str, ...]) -> Launch:
    settings, timed = {}, False
    while words:
        name, second = re.sub(r"^\S*node_modules/\.bin/|(?<=\w)@[^/]*$", "", words[0]), "".join(words[1:2])
        if setting := _SETTING.fullmatch(words[0]):
            settings[setting[1]], words = setting[2], words[1:]
        elif (name in _WRAPPERS and not second.startswith("-")) or (
            name == "corepack" and re.match("yarn|p?npm", second)
        ):
            words = words[1:]
        elif name == "timeout":
            duration = next((i for i, word in enumerate(words) if word[:1].isdigit()), 0)
            words, timed = words[duration + 1 :], True
        elif name == "dotenv" and "--" in words:
            words = words[words.index("--") + 1 :]
        elif name == "node" and re.fullmatch(r"yarn-[\d.]+\.c?js", posixpath.basename(second)):
            words = ("yarn", *words[2:])
        else:
            return Launch((name, *words[1:]), settings, timed)
    return Launch((), settings, timed)


def tasks_of(words: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each pattern that one of `RUNNERS` is given, with the arguments for its scripts."""
    own, forwarded = (words[: words.index("--")], words[words.index("--") + 1 :]) if "--" in words else (words, ())
    tasks = [
        word.strip().partition(" ")
        for before, word in zip(own, own[1:])
        if not word.startswith("-") and before not in ("--max-parallel", "--npm-path")
    ]
    return [(pattern, re.sub(r"\{[@*]\}", lambda _: " ".join(forwarded), rest)) for pattern, _, rest in tasks]


def scripts_matching(pattern: str, scripts: Iterable[str]) -> list[str]:
    """The patterns are those of paths, with `:` for `/`."""
    swap = str.maketrans(":/", "/:")
    return [name for name in scripts if name == pattern or glob_matches(pattern.translate(swap), name.translate(swap))]


def scripts_named(dialect: Dialect, name: str, package: Package) -> list[str] | None:
    """pnpm also takes a regular expression between slashes. None for one that is more than plain."""
    if name in package.scripts or dialect is not PNPM or not re.fullmatch("/.+/", name):
        return [name] if name in package.scripts else []
    if not re.fullmatch(r"/([\w:^$|().-]|(?<=\.)[*+]){1,80}/", name) or len(re.findall(r"[*+|]", name)) > 4:
        return None
    try:
        return [script for script in package.scripts if re.search(name[1:-1], script[:80])]
    except re.error:
        return None
