"""Asks git about the project, in a way that runs none of the repository's own code."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from ..parsing.files import Files
from ..process.child import Child, ProcessResult, host_environment

_TIMEOUT_SECONDS = 30
_NO_REPOSITORY = os.path.join(os.path.dirname(os.path.abspath(__file__)), "no-repository")
_UNFINISHED_OPERATION_FILES = (
    "MERGE_HEAD",
    "rebase-merge",
    "rebase-apply",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_LOG",
)
# What the harness's clean-tree check overlooks, at the top of the repository.
_EXEMPT_PATHS = (
    *(".harness/runs", ".harness/cache", ".harness/runtime", ".harness-skills", ".harness-context", ".skill-cache"),
    *("node_modules", "dist", "build", "coverage", ".next", "playwright-report", "test-results", "chain-signer.json"),
)
# Each of these names a program that a repository's configuration could have git start.
_SAFE_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "protocol.allow": "never",
}


class TreeState(NamedTuple):
    """Whether the working tree lets a run start, and why."""

    ready: bool
    reason: str
    changed: tuple[str, ...] = ()


def start(root: str, *words: str, stdin: str = "", settings: dict[str, str] | None = None) -> Child | None:
    """Start git, or return None if it is missing.

    A command that reads the working tree's files also needs `without_filters` as `settings`.
    """
    environment = {**host_environment(root), "GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1"}
    for index, (key, value) in enumerate((settings or {}).items()):  # `-c` would cut a name at an equals sign
        environment.update({f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value})
        environment["GIT_CONFIG_COUNT"] = str(index + 1)
    safe_options = [word for key, value in _SAFE_SETTINGS.items() for word in ("-c", f"{key}={value}")]
    try:
        return Child(
            ["git", "--no-optional-locks", *safe_options, *words], root, _TIMEOUT_SECONDS, stdin, env=environment
        )
    except (OSError, ValueError):
        return None


def run_git(root: str, *words: str, stdin: str = "", settings: dict[str, str] | None = None) -> ProcessResult:
    """Run git and wait for it. The exit code is None if git is missing or takes too long."""
    child = start(root, *words, stdin=stdin, settings=settings)
    return child.finish() if child else ProcessResult(None, "", "")


def without_filters(root: str) -> dict[str, str]:
    """Return the settings that switch off every configured filter."""
    keys = run_git(root, "config", "--null", "--name-only", "--get-regexp", r"^filter\.").out.split("\0")
    return {key: "false" if key.endswith(".required") else "" for key in keys if key}


def repository_top(folder: str) -> str:
    """Return the nearest folder, from this one up, that holds a `.git`, or ""."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        folder, name = os.path.split(folder)
        if not name:
            return ""
    return folder


class IgnoreProbe:
    """Asks in the background which of `paths` git ignores, or would ignore if this were a repository."""

    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self._root = root
        self._names = "".join(f"./{path}\0" for path in paths if "\0" not in path and not path.startswith("../"))
        self._child = self._start(in_repository=bool(repository_top(root))) if self._names else None

    def _start(self, *, in_repository: bool) -> Child | None:
        stand_in = () if in_repository else (f"--git-dir={_NO_REPOSITORY}", "--work-tree=.")
        return start(self._root, *stand_in, "check-ignore", "-z", "--stdin", stdin=self._names)

    def ignored(self) -> set[str] | None:
        """Wait for git, and return the ignored paths. None if git gave no answer."""
        answer = self._child and self._child.finish()
        if answer and answer.code not in (0, 1):  # it may refuse the repository, as one of another owner
            again = self._start(in_repository=False)
            answer = again and again.finish()
        if answer and answer.code in (0, 1):
            return {name[2:] for name in answer.out.split("\0") if name}
        return None if self._names else set()


def ignored_paths(files: Files, paths: Iterable[str]) -> set[str] | None:
    """Return the paths that git ignores. A .gitignore that is not yet written is tried in a temporary folder."""
    unwritten = files.pending.get(".gitignore")
    if unwritten is None:
        return IgnoreProbe(files.root, paths).ignored()
    from tempfile import TemporaryDirectory  # slow to import, and a check never gets here

    with TemporaryDirectory() as scratch:
        with open(os.path.join(scratch, ".gitignore"), "w", encoding="utf-8", newline="") as file:
            file.write(unwritten)
        return IgnoreProbe(scratch, paths).ignored()


def may_track(root: str, paths: Iterable[str]) -> bool:
    """Return whether git tracks anything at or below these absolute paths. True if git cannot say."""
    top = repository_top(os.path.realpath(root))
    inside = [os.path.relpath(path, top) for path in paths if top and path.startswith(os.path.join(top, ""))]
    if not inside:
        return False
    answer = run_git(top, "--literal-pathspecs", "ls-files", "--recurse-submodules", "-z", "--", *inside)
    return answer.code != 0 or bool(answer.out)


def _sha256(path: str) -> str:
    from hashlib import sha256  # slow to import, and only Git LFS needs it

    digest = sha256()
    try:
        with open(path, "rb") as file:
            while block := file.read(1 << 20):
                digest.update(block)
    except OSError:
        return ""
    return digest.hexdigest()


def _intact_lfs_files(root: str, modified: set[str]) -> set[str]:
    """Return the paths that match their Git LFS pointer. With its filters off, git reports those as modified."""
    if not modified:
        return set()
    options = ("--cached", "--null", "--full-name", "--no-line-number", "--no-column", "--no-color")
    pointers = run_git(root, "grep", *options, "-e", "^oid sha256:", "--", ":(top,attr:filter=lfs)").out
    top = repository_top(os.path.realpath(root))
    return {
        path
        for path, digest in re.findall(r"([^\0]+)\0oid sha256:(\w+)\n", pointers)
        if path in modified and _sha256(Files(top).locate(path)) == digest
    }


class TreeProbe:
    """Asks for `git status` in the background."""

    def __init__(self, root: str) -> None:
        self._root = root
        # A submodule has filters of its own, so its files are not read.
        options = (
            "--porcelain",
            "--branch",
            "--no-renames",
            "-z",
            "--untracked-files=all",
            "--ignore-submodules=dirty",
        )
        self._status = start(root, "status", *options, settings=without_filters(root))

    def tree(self) -> TreeState:
        """Wait for git, and return whether the harness would accept the working tree."""
        if not self._status:
            return TreeState(False, "git was not found")
        status = self._status.finish()
        if status.code != 0:
            return TreeState(
                False, "git gave no answer" if status.code is None else "this is not a usable git repository"
            )
        return self._read_status(status.out)

    def _read_status(self, output: str) -> TreeState:
        branch, *entries = output.split("\0")
        intact = _intact_lfs_files(self._root, {entry[3:] for entry in entries if entry.startswith(" M")})
        changed = tuple(
            entry[3:] for entry in entries if entry and entry[3:] not in intact and not is_exempt(entry[3:])
        )
        git_dir = os.path.join(self._root, run_git(self._root, "rev-parse", "--git-dir").out.strip())
        if "No commits yet" in branch:
            return TreeState(False, "the repository has no commit", changed)
        if any(os.path.exists(os.path.join(git_dir, name)) for name in _UNFINISHED_OPERATION_FILES):
            return TreeState(False, "a merge, rebase, cherry-pick, revert or bisect is in progress", changed)
        if os.path.exists(os.path.join(git_dir, "REBASE_HEAD")):
            leftover = "a finished rebase left REBASE_HEAD, which the harness refuses"
            return TreeState(False, f"{leftover}; run `git update-ref -d REBASE_HEAD`", changed)
        if "(no branch)" in branch:
            return TreeState(False, "no git branch is checked out", changed)
        if changed:
            files = "1 file" if len(changed) == 1 else f"{len(changed)} files"
            return TreeState(False, f"{files} must be committed first", changed)
        return TreeState(True, "it is clean")


def is_exempt(path: str) -> bool:
    """Return whether the harness's clean-tree check ignores `path`, given from the top of the repository."""
    return f"/{path}".endswith("/.cursor/mcp.json") or f"{path}/".startswith(
        tuple(f"{name}/" for name in _EXEMPT_PATHS)
    )
