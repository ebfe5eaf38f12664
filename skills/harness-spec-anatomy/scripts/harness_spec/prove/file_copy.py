"""Copy one file, as a clone if the file system has clones.

A clone shares its blocks with the original until one of them is written. Files are never hard-linked, because a command
may write into them.
"""

from __future__ import annotations

import ctypes
import functools
import os
import shutil
import stat
import sys
from collections.abc import Callable


@functools.cache
def _macos_clonefile() -> Callable[[bytes, bytes, int], int] | None:
    return getattr(ctypes.CDLL(None), "clonefile", None)


def _copy_in_kernel(source: str, target: str) -> bool:
    """Copy with Linux's `copy_file_range`, which clones on btrfs and XFS. Return whether that worked."""
    copy_range = getattr(os, "copy_file_range", None)
    if not copy_range:
        return False
    with open(source, "rb", buffering=0) as reader, open(target, "wb", buffering=0) as writer:
        status = os.fstat(reader.fileno())
        left = status.st_size
        try:
            while left > 0 and (copied := copy_range(reader.fileno(), writer.fileno(), left)):
                left -= copied
        except OSError:  # as between two file systems. The ordinary copy reports a real error
            return False
        os.fchmod(writer.fileno(), stat.S_IMODE(status.st_mode))
        os.utime(writer.fileno(), ns=(status.st_atime_ns, status.st_mtime_ns))
        return left <= 0


def copy_file(source: str, target: str) -> None:
    """Copy a regular file with its mode and time. Nothing may exist at `target`."""
    clonefile = _macos_clonefile() if sys.platform == "darwin" else None
    if clonefile and clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
        return
    if not _copy_in_kernel(source, target):
        shutil.copy2(source, target)


def copy_file_or_link(source: str, target: str) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
    else:
        copy_file(source, target)
