"""List a tree's files with a signature for each, so that two listings show what changed."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Callable

Listing = dict[str, int]  # a signature for each absolute path
FOLDER = 0  # the signature of every folder


def signature(status: os.stat_result) -> int:
    """Return a number that changes with the file. It includes the ctime, which no program can set back."""
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    return hash((status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


def changed_paths(old: Listing, new: Listing) -> list[str]:
    """Return the paths that were added, removed or changed. A folder comes before its contents."""
    return sorted([*(path for path, value in new.items() if old.get(path) != value), *(old.keys() - new.keys())])


class TreeScan:
    """Lists files, links and folders. It follows no link, and does not enter `.git`.

    `prefix` is cut from every path, so that a copy is listed under the paths of its original.
    """

    def __init__(self, prefix: str = "", is_left_out: Callable[[str], bool] = lambda _: False) -> None:
        self._prefix, self._is_left_out = prefix, is_left_out
        self.listing: Listing = {}
        self.links: list[str] = []
        self.repositories: list[str] = []  # the path of each `.git`
        self.unreadable: list[str] = []
        self.total_bytes = 0

    def add_contents(self, top: str) -> TreeScan:
        """Add everything below a folder."""
        pending = [top]
        while pending:
            folder = pending.pop()
            try:
                pending.extend(self._add_folder(folder))
            except PermissionError:
                self.unreadable.append(folder)
            except (FileNotFoundError, NotADirectoryError):
                continue  # a running program has just removed it
        return self

    def _add_folder(self, folder: str) -> list[str]:
        """Add the entries of one folder, and return its subfolders."""
        subfolders = []
        descriptor = os.open(self._prefix + folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            for entry in list(os.scandir(descriptor)):  # with a descriptor, `stat` does not look up the whole path
                path = sys.intern(f"{folder}/{entry.name}")  # several listings hold the same 300,000 paths
                if entry.name == ".git":
                    self.repositories.append(path)
                elif self._is_left_out(path):
                    continue
                elif entry.is_dir(follow_symlinks=False):
                    self.listing[path] = FOLDER
                    subfolders.append(path)
                else:
                    try:
                        self.add_file(path, entry.stat(follow_symlinks=False))
                    except FileNotFoundError:
                        continue
        finally:
            os.close(descriptor)
        return subfolders

    def add_file(self, path: str, status: os.stat_result) -> None:
        """Add a file or a link. Sockets, pipes and devices are left out."""
        if stat.S_ISLNK(status.st_mode):
            self.links.append(path)
        elif not stat.S_ISREG(status.st_mode):
            return
        self.listing[path] = signature(status)
        self.total_bytes += status.st_size
