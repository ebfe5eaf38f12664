"""Find the git hooks that could refuse one of a run's checkpoints."""

from __future__ import annotations

import os

from ..process.child import Child
from ..project import git

_COMMIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")


def commit_hooks(root: str) -> list[str]:
    """Return the hooks that `git commit` would run. Paths inside the repository start at its top."""
    top = git.repository_top(root)
    try:  # not through `git.run_git`, which overrides the very setting that is asked for
        folder = Child(["git", "rev-parse", "--git-path", "hooks"], top, 30).finish().out.rstrip("\n") if top else ""
    except OSError:
        return []
    if not folder:
        return []
    found = []
    for name in _COMMIT_HOOKS:
        hook = os.path.join(top, folder, name)
        if os.access(hook, os.X_OK):
            # Husky fills its `_` folder with a stub for every hook. The stub runs the file above it, if there is one.
            found.append(os.path.join(top, os.path.dirname(folder), name) if os.path.basename(folder) == "_" else hook)
    return [hook.removeprefix(os.path.join(top, "")) for hook in found if os.path.isfile(hook)]
