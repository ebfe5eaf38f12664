"""Compare a project's size with the number of paths that Linux lets the harness watch."""

from __future__ import annotations

import contextlib
import os

WATCH_LIMIT_FILE = "/proc/sys/fs/inotify/max_user_watches"


def watch_limit() -> int:
    """Return how many paths Linux lets a user watch, or 0 on a system with no such limit."""
    try:
        with open(WATCH_LIMIT_FILE, encoding="ascii") as file:
            return int(file.read())
    except (OSError, ValueError):
        return 0


def count_paths(root: str) -> int:
    """Count the paths that Node.js watches on Linux: all files and folders, with `node_modules` and `.git`."""
    count, folders = 1, [root]
    while folders:  # `os.walk` takes several times as long, since it looks up each folder and link again
        with contextlib.suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                count += 1
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return count


def raise_limit_command(paths: int) -> str:
    """Return the command that sets the limit to a power of two, at least twice `paths`."""
    return f"sudo sysctl fs.inotify.max_user_watches={2 ** (2 * paths).bit_length()}"
