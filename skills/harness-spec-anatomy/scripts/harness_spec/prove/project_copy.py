"""Decide what a copy of a working tree holds, so that no command in it can write to the original."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
from collections.abc import Collection
from pathlib import Path

from ..parsing.env_files import is_env_file
from ..project import git
from .file_copy import copy_file
from .listing import FOLDER, Listing, TreeScan
from .operator_key import OperatorKey

_NEVER_COPIED = ("/.harness/runs", "/.harness/runtime", "/chain-signer.json")
# These tie a repository to other working trees. Each submodule in the copy gets a repository of its own instead.
_WORKTREE_FILES = ("worktrees", "modules", "commondir", "gitdir", "index.lock")
_SYSTEM_FOLDERS = ("/bin", "/etc", "/lib", "/nix", "/opt", "/sbin", "/usr", "/Applications", "/Library", "/System")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def remove(path: str) -> None:
    """Remove whatever is at a path, read-only folders too. Links are removed, not followed."""
    if os.path.islink(path) or not os.path.isdir(path):
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)
        return
    shutil.rmtree(path, ignore_errors=True)
    if os.path.exists(path):
        with contextlib.suppress(OSError):
            os.chmod(path, stat.S_IRWXU)
            for name in os.listdir(path):
                remove(os.path.join(path, name))
            os.rmdir(path)


def _read_git_pointer(pointer: str, prefix: str = "") -> str:
    """Return the folder that one of git's one-line files names, or ""."""
    try:
        with open(pointer, "rb") as file:
            named = os.fsdecode(file.readline(4096)).strip().removeprefix(prefix)
    except OSError:
        return ""
    return os.path.realpath(os.path.join(os.path.dirname(pointer), named))


def _belongs_to_system(path: str) -> bool:
    """Returns whether a path holds none of the user's files: a device, say, or an installed program."""
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        return True
    if is_within(path, "/proc") or is_within(path, "/sys"):
        return True
    installed = os.path.exists(path) and any(is_within(path, folder) for folder in _SYSTEM_FOLDERS)
    return installed and not os.access(path, os.W_OK)


def _copy_over(source: str, target: str) -> None:
    remove(target)
    copy_file(os.path.realpath(source), target)


class ProjectCopy:
    """The copy of `top` lies at `mirror` + `top`, so its folders keep their names, and its paths are easy to map.

    What a link leads to outside `top` is copied in the same way.
    """

    def __init__(self, top: str, mirror: str, operator: OperatorKey) -> None:
        self.top = top
        self.mirror = mirror
        self.unread: list[str] = []
        self.roots: list[str] = []  # `top`, then each target of a link that is outside it
        self.listing: Listing = {}  # everything that is copied, apart from `.git`
        self.total_bytes = 0
        self._pending_roots = [top]
        self._repositories: list[str] = []
        self._operator = operator

    def path_of(self, path: str) -> str:
        """Return where the copy has a path of the original."""
        return self.mirror + path

    def holds(self, path: str) -> bool:
        return any(is_within(path, root) for root in self.roots)

    def list_project(self, given: list[tuple[str, str]], left_out: Collection[str]) -> None:
        """List what must be copied, and learn the operator's key from the `.env` files.

        `given` holds the source and the path of each file that a reference or a fake brings.
        """
        scan = TreeScan(is_left_out=lambda path: path.endswith(_NEVER_COPIED) or path in left_out or path in self.roots)
        links = [(source, path) for source, path in given if os.path.islink(source)]
        while self._pending_roots:
            self._add_root(self._pending_roots.pop(), scan)
            for source, path in [*links, *zip(scan.links, scan.links)]:
                self._link_target(path, os.readlink(source))
            links.clear()
            scan.links.clear()
        self.listing, self.total_bytes, self._repositories = scan.listing, scan.total_bytes, scan.repositories
        self.unread += scan.unreadable
        for source, path in [*given, *((path, path) for path in self.listing if ".env" in path)]:
            if is_env_file(path) and os.path.isfile(source):
                with contextlib.suppress(PermissionError):
                    self._operator.learn_from(source)

    def _add_root(self, root: str, scan: TreeScan) -> None:
        if self.holds(root):
            return
        self.roots.append(root)
        # The folder above is listed even if the root is missing, because a command may create a broken link's target.
        folder = root if os.path.isdir(root) else os.path.dirname(root)
        if os.path.isdir(folder):
            scan.listing.update({str(path): FOLDER for path in (Path(folder), *Path(folder).parents) if path.name})
        if folder == root:
            scan.add_contents(root)
        else:
            with contextlib.suppress(OSError):
                scan.add_file(root, os.lstat(root))

    def write_file(self, source: str, path: str, status: os.stat_result) -> None:
        """Put the file or link `source` where the copy has `path`. An `.env` file loses the operator's values."""
        cleaned = self._operator.without_key(source) if is_env_file(path) and os.path.isfile(source) else None
        if cleaned is not None:
            with open(self.path_of(path), "xb") as file:
                file.write(cleaned)
        elif stat.S_ISLNK(status.st_mode):
            os.symlink(self._link_target(path, os.readlink(source)), self.path_of(path))
        else:
            copy_file(source, self.path_of(path))

    def replace_repositories(self, old: list[str]) -> None:
        """Remove these `.git` folders from the copy, and copy the project's."""
        for path in old:
            remove(self.path_of(path))
        for path in self._repositories:
            if os.path.isdir(self.path_of(os.path.dirname(path))):
                try:
                    self._copy_repository(path, self.path_of(path))
                except (PermissionError, FileNotFoundError):
                    self.unread.append(path)

    def _link_target(self, link: str, written: str) -> str:
        """Returns what the copy of a link must say to stay inside the copy, and notes a target that must be copied."""
        folder = os.path.dirname(link)
        climbs_to = os.path.normpath(os.path.join(folder, *[".."] * written.split(os.sep).count("..")))
        real = os.path.realpath(os.path.join(folder, written))
        if not os.path.isabs(written) and any(
            is_within(climbs_to, root) and is_within(real, root) for root in self.roots
        ):
            return written
        if self.holds(real) or is_within(self.top, real):
            return self.path_of(real)
        if _belongs_to_system(real):
            return real
        if not real.endswith(_NEVER_COPIED):
            self._pending_roots.append(real)
        return self.path_of(real)

    def _copy_repository(self, source: str, target: str) -> None:
        """Copy `.git` as a repository of its own. The source may be a folder, a link, or a worktree's file."""
        own = os.path.realpath(source) if os.path.isdir(source) else _read_git_pointer(source, "gitdir: ")
        if not os.path.isfile(os.path.join(own, "HEAD")):
            return
        if common := _read_git_pointer(os.path.join(own, "commondir")):
            self._copy_git_folder(common, target, [*_WORKTREE_FILES, "index", "config.worktree"])
        self._copy_git_folder(own, target, _WORKTREE_FILES)
        for name in ("config", "config.worktree"):
            if os.path.exists(config := os.path.join(target, name)):
                self._detach_git_config(config, common or own)

    def _detach_git_config(self, config: str, original: str) -> None:
        """Point the copy's git settings at the copy. An install may write hooks, so their folder moves too."""

        def setting(*words: str) -> str:
            return git.run_git(self.mirror, "config", "--file", config, *words).out.strip()

        for key in ("core.worktree", "core.bare"):
            setting("--unset-all", key)
        hooks = setting("--get", "core.hooksPath")
        if os.path.isabs(hooks) and is_within(hooks := os.path.realpath(hooks), original):
            setting("core.hooksPath", os.path.dirname(config) + hooks.removeprefix(original))
        elif is_within(hooks, self.top):
            setting("core.hooksPath", self.path_of(hooks))

    def _copy_git_folder(self, source: str, target: str, left_out: Collection[str]) -> None:
        """Copy a git folder. Links are followed, because some tools share a repository's parts through links."""

        def ignored(folder: str, names: list[str]) -> list[str]:
            paths = {name: os.path.join(folder, name) for name in names}
            plain = {name for name, path in paths.items() if os.path.isfile(path) or os.path.isdir(path)}
            return [name for name in names if name not in plain or (folder == source and name in left_out)]

        shutil.copytree(source, target, ignore=ignored, copy_function=_copy_over, dirs_exist_ok=True)
