"""Compare a project's size with the number of paths that Linux lets the harness watch."""

from __future__ import annotations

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
    return 1 + sum(len(folders) + len(files) for _, folders, files in os.walk(root))


def raise_limit_command(paths: int) -> str:
    """Return the command that sets the limit to a power of two, at least twice `paths`."""
    return f"sudo sysctl fs.inotify.max_user_watches={2 ** (2 * paths).bit_length()}"
