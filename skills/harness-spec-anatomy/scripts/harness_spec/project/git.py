"""What git says of the project: is a path ignored, and could a run start."""

from __future__ import annotations

import os
from fnmatch import fnmatchcase
from typing import NamedTuple

from ..documents.files import Files
from .process import Child, Outcome

_SECONDS = 30
_UNFINISHED = ("MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG")
# What the harness's clean-tree check overlooks, at the top of the repository.
_EXEMPT = (
    *(".harness/runs", ".harness/cache", ".harness/runtime", ".harness-skills", ".harness-context", ".skill-cache"),
    *("node_modules", "dist", "build", "coverage", ".next", "playwright-report", "test-results", "chain-signer.json"),
)


class Tree(NamedTuple):
    ready: bool
    reason: str
    changed: tuple[str, ...] = ()


def _start(root: str, *words: str) -> Child | None:
    try:  # a repository's own configuration could otherwise make `status` run a program
        return Child(["git", "--no-optional-locks", "-c", "core.fsmonitor=false", *words], root, _SECONDS)
    except OSError:
        return None


def _ask(root: str, *words: str) -> Outcome:
    child = _start(root, *words)
    return child.finish() if child else Outcome(None, "", "")


def is_ignored(files: Files, name: str) -> bool:
    """For a file in the project root. The root's `.gitignore` decides where it has a say, so git is seldom started."""
    for line in reversed(files.content(".gitignore").splitlines()):
        pattern = line.rstrip().removeprefix("!").removeprefix("/").removeprefix("**/")
        if len(pattern) < 200 and fnmatchcase(name, pattern):
            return not line.startswith("!")
    return _ask(files.root, "check-ignore", "--quiet", "--no-index", name).code == 0


class TreeProbe:
    """Starts at once, and is waited for only when `tree` is called."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._status = _start(root, "status", "--porcelain", "--branch", "--no-renames", "-z", "--untracked-files=all")

    def tree(self) -> Tree:
        if not self._status:
            return Tree(False, "git was not found")
        status = self._status.finish()
        if status.code != 0:
            return Tree(False, "git gave no answer" if status.code is None else "this is not a usable git repository")
        branch, *entries = status.out.split("\0")
        changed = tuple(entry[3:] for entry in entries if entry and not _exempt(entry[3:]))
        git_dir = os.path.join(self._root, _ask(self._root, "rev-parse", "--git-dir").out.strip())
        if "No commits yet" in branch:
            return Tree(False, "the repository has no commit", changed)
        if any(os.path.exists(os.path.join(git_dir, name)) for name in _UNFINISHED):
            return Tree(False, "a merge, rebase, cherry-pick, revert or bisect is under way", changed)
        if "(no branch)" in branch:
            return Tree(False, "HEAD is on no branch", changed)
        if changed:
            return Tree(False, f"{len(changed)} path(s) must be committed first", changed)
        return Tree(True, "it is clean")


def _exempt(path: str) -> bool:
    return f"/{path}".endswith("/.cursor/mcp.json") or f"{path}/".startswith(tuple(f"{name}/" for name in _EXEMPT))
