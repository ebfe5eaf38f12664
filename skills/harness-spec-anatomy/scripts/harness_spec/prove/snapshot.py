"""Putting the copy back as the baseline left it, without copying the project or running the baseline again."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterator

from .project_copy import ProjectCopy, remove

_FOLDER = 0  # the signature of every folder


def _signature(status: os.stat_result) -> int:
    """Returns a number that changes with the file. It is a hash, as an installed app has some 300,000 files."""
    if stat.S_ISDIR(status.st_mode):
        return _FOLDER
    return hash((status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def _entries(folder: str) -> Iterator[tuple[str, os.stat_result]]:
    """Yields the files, links and folders in a folder, apart from `.git`."""
    try:
        names = os.listdir(folder)
    except (PermissionError, FileNotFoundError):
        return
    for name in names:
        try:
            status = os.lstat(f"{folder}/{name}")
        except (PermissionError, FileNotFoundError):
            continue
        if name != ".git" and stat.S_IFMT(status.st_mode) in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            yield name, status


class Snapshot:
    """Create it when the copy is made, call `take` after the baseline, and call `restore` before each other tree.

    Only the files that changed before `take` are saved, in `store`. The project itself still has all the others.
    """

    def __init__(self, copy: ProjectCopy, store: str) -> None:
        self._copy, self._store = copy, store
        os.mkdir(store)
        self._copied_at = os.stat(store).st_ctime_ns  # by the disk's own clock
        self._folders: dict[str, dict[str, int]] = {}  # by original path: the signature of each entry

    def take(self) -> None:
        pending = [""]
        while pending:
            folder = pending.pop()
            signatures = self._folders[folder] = {}
            for name, status in _entries(self._copy.path_of(folder)):
                signatures[name] = _signature(status)
                if stat.S_ISDIR(status.st_mode):
                    pending.append(f"{folder}/{name}")
                elif status.st_ctime_ns >= self._copied_at:
                    self._save(f"{folder}/{name}")

    def _save(self, path: str) -> None:
        os.makedirs(os.path.dirname(self._store + path), exist_ok=True)
        with self._copy.skip_if_unreadable(path):
            shutil.copy2(self._copy.path_of(path), self._store + path, follow_symlinks=False)

    def restore(self) -> None:
        """Removes what is new, and brings back what was changed or deleted. A folder comes before its contents."""
        for folder, signatures in self._folders.items():
            found = {name: _signature(status) for name, status in _entries(self._copy.path_of(folder))}
            for name in found.keys() - signatures.keys():
                remove(self._copy.path_of(f"{folder}/{name}"))
            for name, signature in signatures.items():
                if found.get(name) != signature:
                    self._bring_back(f"{folder}/{name}")

    def _bring_back(self, path: str) -> None:
        target = self._copy.path_of(path)
        remove(target)
        if path in self._folders:
            os.mkdir(target)
        elif os.path.lexists(self._store + path):
            shutil.copy2(self._store + path, target, follow_symlinks=False)
        else:
            with self._copy.skip_if_unreadable(path):
                self._copy.copy_file(path, path)
