"""Copy a working tree so that no command in the copy can write to the original."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from ..project import git
from .operator_key import OperatorKey, is_env_file

_THREADS = 8  # an installed app has some 300,000 small files, and copying one is mostly waiting for the disk
_NEVER_COPIED = (f"{os.sep}.harness{os.sep}runs", f"{os.sep}chain-signer.json")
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


class ProjectCopy:
    """The copy of `top` lies at `mirror` + `top`, so its folders keep their names, and its paths are easy to map.

    What a link leads to outside `top` is copied in the same way.
    """

    def __init__(self, top: str, mirror: str, operator: OperatorKey) -> None:
        self.top = top
        self.mirror = mirror
        self.unread: list[str] = []
        self.roots: list[str] = []  # `top`, then each copied target of a link
        self._pending_roots = [top]  # roots that are still to be copied
        self._operator = operator
        self._env_files: list[tuple[str, str]] = []  # the source and the path of each that is still to be written

    def path_of(self, path: str) -> str:
        """Return where the copy has a path of the original."""
        return self.mirror + path

    def holds(self, path: str) -> bool:
        return any(is_within(path, root) for root in self.roots)

    def make(self) -> None:
        """Copies what is not copied yet. Raises OSError, as on a full disk.

        Files are never hard-linked, as a command may write into them.
        """
        while self._pending_roots:
            if not self.holds(root := self._pending_roots.pop()):
                self.roots.append(root)
                self._copy_root(root)
        self._write_env_files()

    def _copy_root(self, root: str) -> None:
        if os.path.isdir(os.path.dirname(root)):  # a command may create the target of a broken link
            os.makedirs(self.path_of(os.path.dirname(root)), exist_ok=True)
        if not os.path.isdir(root):
            with self.skip_if_unreadable(root):
                if os.path.isfile(root):
                    self._copy_or_queue(root, root)
            return
        pool = ThreadPoolExecutor(_THREADS)
        try:
            pending = deque([pool.submit(self._copy_folder, root)])
            while pending:
                pending.extend(pool.submit(self._copy_folder, inner) for inner in pending.popleft().result())
        finally:
            pool.shutdown(cancel_futures=True)

    @contextlib.contextmanager
    def skip_if_unreadable(self, path: str) -> Iterator[None]:
        try:
            yield
        except (PermissionError, FileNotFoundError):
            self.unread.append(path)

    def _copy_folder(self, folder: str) -> list[str]:
        """Copy the files directly in a folder, and return its subfolders."""
        os.makedirs(self.path_of(folder), exist_ok=True)
        inner = []
        left_out = {os.path.dirname(self.mirror), *self.roots}
        with self.skip_if_unreadable(folder), os.scandir(folder) as entries:
            for entry in entries:
                if entry.path.endswith(_NEVER_COPIED) or entry.path in left_out:
                    continue
                with self.skip_if_unreadable(entry.path):
                    if entry.name == ".git":
                        self._copy_repository(entry.path, self.path_of(entry.path))
                    elif entry.is_dir(follow_symlinks=False):
                        inner.append(entry.path)
                    elif entry.is_symlink() or entry.is_file():  # not a socket or a pipe
                        self._copy_or_queue(entry.path, entry.path)
        return inner

    def copy_file(self, source: str, path: str) -> None:
        """Puts the file or link `source` where the copy has `path`, and copies what a link leads to."""
        self._copy_or_queue(source, path)
        self.make()

    def _copy_or_queue(self, source: str, path: str) -> None:
        if is_env_file(path) and os.path.isfile(source):
            self._operator.learn_from(source)
            self._env_files.append((source, path))
        else:
            self._copy_unchanged(source, path)

    def _copy_unchanged(self, source: str, path: str) -> None:
        if os.path.islink(source):
            os.symlink(self._link_target(path, os.readlink(source)), self.path_of(path))
        else:
            shutil.copy2(source, self.path_of(path))

    def _write_env_files(self) -> None:
        """Writes the `.env` files last, because one of them may hold the key that another names as the operator's."""
        while self._env_files:
            source, path = self._env_files.pop()
            with self.skip_if_unreadable(path):
                if (cleaned := self._operator.without_key(source)) is None:
                    self._copy_unchanged(source, path)
                else:
                    with open(self.path_of(path), "xb") as file:
                        file.write(cleaned)
        if self._pending_roots:
            self.make()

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

        shutil.copytree(source, target, ignore=ignored, dirs_exist_ok=True)
