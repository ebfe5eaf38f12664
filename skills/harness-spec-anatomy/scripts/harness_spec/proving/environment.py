"""The variables that a proof's children get, and the values that its output must not show."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Mapping

from ..documents.nodes import Node
from ..documents.quoting import HIDDEN
from ..project.app import Project
from .copying import Copy, is_within

# Git sets these for a hook. They would lead a command in the copy back to the user's repository.
_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX")
_SECRET_NAME = re.compile(r"(?i)KEY|SECRET|TOKEN|PASSW|MNEMONIC|CREDENTIAL|PRIVATE|SEED")
_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*(?:export )?(\w+)[ \t]*=[ \t]*(?:"([^"]*)"|'([^']*)'|([^#\r\n]*))""")
_SHORTEST_SECRET = 6


@contextlib.contextmanager
def withholding(spec: Node) -> Iterator[dict[str, str]]:
    """Takes the operator's variables out of this process, so that no child gets them, `doctor` and git included."""
    named = {node.string.strip() for node in spec["chainValidation"]["operator"].entries.values()}
    operator = {
        name: value for name, value in os.environ.items() if name in named or name.startswith("HEDERA_OPERATOR_")
    }
    taken = {name: os.environ.pop(name) for name in {*operator, *_GIT_PLACES} if name in os.environ}
    try:
        yield operator
    finally:
        os.environ.update(taken)


def environment_in(root: str, copy: Copy | None) -> dict[str, str]:
    """For commands that run in `root`. A path into the project, such as Yarn puts into PATH, leads into the copy."""

    def moved(path: str) -> str:
        if copy and os.path.isabs(path) and is_within(real := os.path.realpath(path), copy.top):
            return copy.of(real)
        return path

    found = {name: os.pathsep.join(map(moved, value.split(os.pathsep))) for name, value in os.environ.items()}
    if "NODE_PATH" in found:
        folders = filter(None, os.environ["NODE_PATH"].split(os.pathsep))
        found["NODE_PATH"] = os.pathsep.join(moved(os.path.abspath(folder)) for folder in folders)
    return {**found, "PWD": root, **({"GIT_CEILING_DIRECTORIES": copy.mirror} if copy else {})}


def _in_env_files(project: Project) -> Iterator[tuple[str, str]]:
    for package in project.packages:
        for name in project.files.names(package.folder):
            if name.startswith(".env") and not name.endswith((".example", ".sample")):
                for variable, *values in _ASSIGNMENT.findall(project.files.content(package.path(name))):
                    yield variable, "".join(values)


class Secrets:
    """The operator's values, and those of any variable that is named like a secret, here or in an `.env` file."""

    def __init__(self, operator: Mapping[str, str], project: Project) -> None:
        variables = (*os.environ.items(), *_in_env_files(project), *_in_env_files(project.top))
        others = [value for name, value in variables if _SECRET_NAME.search(name)]
        lines = {line.strip() for value in (*operator.values(), *others) for line in value.splitlines()}
        self._values = sorted((line for line in lines if len(line) >= _SHORTEST_SECRET), key=len, reverse=True)

    def hide(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, HIDDEN)
        return text
