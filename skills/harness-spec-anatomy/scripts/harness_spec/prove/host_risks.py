"""What could end a run although every gate passes: a commit hook, or more paths than can be watched."""

from __future__ import annotations

import os

from ..process.child import Child
from ..project import git

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
WATCH_LIMIT_FILE = "/proc/sys/fs/inotify/max_user_watches"


def commit_hooks(root: str) -> list[str]:
    """Those that `git commit` would run, from the top of the repository where they lie inside it."""
    top = git.repository_top(root)
    try:  # not through `git.ask`, which overrides the very setting that is asked for
        folder = Child(["git", "rev-parse", "--git-path", "hooks"], top, 30).finish().out.rstrip("\n") if top else ""
    except OSError:
        return []
    found = []
    for name in _COMMIT_HOOKS if folder else ():
        hook = os.path.join(top, folder, name)
        if os.access(hook, os.X_OK):
            # Husky fills its `_` folder with a stub for every hook. The stub runs the file above it, if there is one.
            found.append(os.path.join(top, os.path.dirname(folder), name) if os.path.basename(folder) == "_" else hook)
    return [hook.removeprefix(os.path.join(top, "")) for hook in found if os.path.isfile(hook)]


def watch_limit() -> int:
    """0 where the system watches a whole tree at once, as macOS does."""
    try:
        with open(WATCH_LIMIT_FILE, encoding="ascii") as file:
            return int(file.read())
    except (OSError, ValueError):
        return 0


def count_paths(root: str) -> int:
    """On Linux, Node.js watches each file and folder, `node_modules` and `.git` included, and follows no link."""
    return 1 + sum(len(folders) + len(files) for _, folders, files in os.walk(root))
