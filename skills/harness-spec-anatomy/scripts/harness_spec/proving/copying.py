"""A copy of a working tree through which no command can write to the original."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor

from ..project import git

_THREADS = 8  # an installed app has some 300,000 small files, and copying one is mostly waiting for the disk
_NEVER_COPIED = (f"{os.sep}.harness{os.sep}runs", f"{os.sep}chain-signer.json")
# These tie a repository to other working trees. Each submodule in the copy gets a repository of its own instead.
_TIES = ("worktrees", "modules", "commondir", "gitdir", "index.lock")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def remove(path: str) -> None:
    """Whatever is there, read-only folders too. Links are removed, not followed."""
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


def _pointed_at(pointer: str, prefix: str = "") -> str:
    """The folder that one of git's one-line files names, or ""."""
    try:
        with open(pointer, "rb") as file:
            named = os.fsdecode(file.readline(4096)).strip().removeprefix(prefix)
    except OSError:
        return ""
    return os.path.realpath(os.path.join(os.path.dirname(pointer), named))


class Copy:
    """The copy of `top` lies at `mirror` + `top`, so its folders keep their names, and its paths are easy to map."""

    def __init__(self, top: str, mirror: str) -> None:
        self.top = top
        self.mirror = mirror
        self.unread: list[str] = []
        self.leading_out: list[str] = []  # links that still lead to somewhere outside the tree

    def of(self, path: str) -> str:
        return self.mirror + path

    def make(self) -> None:
        """Files are never hard-linked, as a command may write into them. Raises OSError, as on a full disk."""
        pool = ThreadPoolExecutor(_THREADS)
        try:
            pending = deque([pool.submit(self._folder, self.top)])
            while pending:
                pending.extend(pool.submit(self._folder, inner) for inner in pending.popleft().result())
        finally:
            pool.shutdown(cancel_futures=True)

    @contextlib.contextmanager
    def _unless_unreadable(self, path: str) -> Iterator[None]:
        try:
            yield
        except (PermissionError, FileNotFoundError):
            self.unread.append(path)

    def _folder(self, folder: str) -> list[str]:
        """Copies what lies directly in it, and gives the folders that are left to do."""
        os.makedirs(self.of(folder), exist_ok=True)
        inner = []
        with self._unless_unreadable(folder), os.scandir(folder) as entries:
            for entry in entries:
                if entry.path.endswith(_NEVER_COPIED) or entry.path == os.path.dirname(self.mirror):
                    continue
                with self._unless_unreadable(entry.path):
                    if entry.name == ".git":
                        self._repository(entry.path, self.of(entry.path))
                    elif entry.is_symlink():
                        os.symlink(self.link_target(entry.path, os.readlink(entry.path)), self.of(entry.path))
                    elif entry.is_dir():
                        inner.append(entry.path)
                    elif entry.is_file():  # not a socket or a pipe
                        shutil.copy2(entry.path, self.of(entry.path))
        return inner

    def link_target(self, link: str, written: str) -> str:
        """What the copy of a link must say, so that it leads into the copy where the original leads into the tree."""
        folder = os.path.dirname(link)
        steps = written.split(os.sep)
        climbs_to = os.path.normpath(os.path.join(folder, *[".."] * steps.count("..")))
        if not os.path.isabs(written) and is_within(climbs_to, self.top):
            return written
        real = os.path.realpath(os.path.join(folder, written))
        if is_within(real, self.top) or is_within(self.top, real):
            return self.of(real)
        self.leading_out.append(link)
        return real

    def _repository(self, source: str, target: str) -> None:
        """`.git` may be a folder, a link, or the file of a worktree or submodule. Its copy always stands alone."""
        own = os.path.realpath(source) if os.path.isdir(source) else _pointed_at(source, "gitdir: ")
        if not os.path.isfile(os.path.join(own, "HEAD")):
            return
        if common := _pointed_at(os.path.join(own, "commondir")):
            self._git_folder(common, target, [*_TIES, "index", "config.worktree"])
        self._git_folder(own, target, _TIES)
        for name in ("config", "config.worktree"):
            if os.path.exists(config := os.path.join(target, name)):
                self._detach(config, common or own)

    def _detach(self, config: str, original: str) -> None:
        """An install may write hooks, so their folder must be the copy's too."""

        def setting(*words: str) -> str:
            return git.ask(self.mirror, "config", "--file", config, *words).out.strip()

        for key in ("core.worktree", "core.bare"):
            setting("--unset-all", key)
        hooks = setting("--get", "core.hooksPath")
        if os.path.isabs(hooks) and is_within(hooks := os.path.realpath(hooks), original):
            setting("core.hooksPath", os.path.dirname(config) + hooks.removeprefix(original))
        elif is_within(hooks, self.top):
            setting("core.hooksPath", self.of(hooks))

    def _git_folder(self, source: str, target: str, left_out: Collection[str]) -> None:
        """Links are followed here, since some tools share a repository's parts by linking them."""

        def ignored(folder: str, names: list[str]) -> list[str]:
            paths = {name: os.path.join(folder, name) for name in names}
            plain = {name for name, path in paths.items() if os.path.isfile(path) or os.path.isdir(path)}
            return [name for name in names if name not in plain or (folder == source and name in left_out)]

        shutil.copytree(source, target, ignore=ignored, dirs_exist_ok=True)
