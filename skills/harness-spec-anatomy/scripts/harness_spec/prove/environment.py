"""Choose the environment variables that a proof's commands get."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from ..parsing.files import Files
from .operator_key import OperatorKey
from .project_copy import ProjectCopy

# Git sets these for a hook. They would lead a command in the copy back to the user's repository.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")


@contextlib.contextmanager
def without_operator_variables(operator: OperatorKey) -> Iterator[None]:
    """Takes the operator's variables out of this process, so that no child gets them, `doctor` and git included."""
    names = [name for name, value in os.environ.items() if operator.owns(name, value)]
    taken = {name: os.environ.pop(name) for name in {*names, *_GIT_PLACES} if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(taken)


def _pnpm_store(top: str) -> str:
    """Returns the store from which pnpm installed this project, or "".

    On another disk pnpm would choose another store, and then refuse the copied `node_modules`.
    """
    modules = Files(os.path.realpath(os.path.join(top, "node_modules")))
    return os.path.dirname(modules.yaml(".modules.yaml").root["storeDir"].string)  # without its version, as in `v10`


def command_environment(root: str, copy: ProjectCopy | None) -> dict[str, str]:
    """Return the variables for commands that run in `root`.

    A path into the project, such as the one that Yarn puts in PATH, is changed to lead into the copy.
    """

    def moved(path: str) -> str:
        if copy and os.path.isabs(path) and copy.holds(real := os.path.realpath(path)):
            return copy.path_of(real)
        return path

    found = {name: os.pathsep.join(map(moved, value.split(os.pathsep))) for name, value in os.environ.items()}
    if "NODE_PATH" in found:
        folders = filter(None, os.environ["NODE_PATH"].split(os.pathsep))
        found["NODE_PATH"] = os.pathsep.join(moved(os.path.abspath(folder)) for folder in folders)
    if copy and (store := _pnpm_store(copy.top)):
        found["npm_config_store_dir"] = found["pnpm_config_store_dir"] = moved(store)
    if copy:
        found["GIT_CEILING_DIRECTORIES"] = copy.mirror
    return {**found, "PWD": root}
