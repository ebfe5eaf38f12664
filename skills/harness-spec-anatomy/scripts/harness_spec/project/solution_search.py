"""Finding a finished solution in the project: a patch that adds the feature, or a copy of its files."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ..parsing.files import Files
from . import git

_MAX_FOLDERS = 400
_MAX_DEPTH = 2  # outside .harness/, so that a check never walks the whole tree
_RECIPE_FOLDERS = (".harness", "harness", "reference", "solution", "solutions")  # searched to any depth
_NOT_SEARCHED = ("node_modules", ".git", ".next", ".yarn", "runs", "cache", "runtime")


class Solution(NamedTuple):
    path: str
    delivers: str  # a file that the feature must add or change
    stays_for_run: bool  # False for a loose file, which must be moved or committed before a run can start


def _paths(files: Files) -> Iterator[str]:
    folders = [""]
    for folder in folders:
        for name in files.names(folder or "."):
            path = posixpath.join(folder, name)
            yield path
            in_reach = path.count("/") < _MAX_DEPTH or path.partition("/")[0] in _RECIPE_FOLDERS
            if in_reach and name not in _NOT_SEARCHED and len(folders) < _MAX_FOLDERS and files.kind(path) == "folder":
                folders.append(path)


def _added_text(patch: str) -> dict[str, str]:
    """Return the lines that a patch adds, by the path of their file."""
    _, *parts = re.split(r'(?m)^\+\+\+ "?([^\t\r\n"]+).*', patch)
    return {path: "\n".join(re.findall(r"(?m)^\+(.*)", body)) for path, body in zip(parts[::2], parts[1::2])}


def _delivered_by(files: Files, path: str, wanted: Mapping[str, Sequence[str]]) -> str:
    """Return the first wanted file that `path` delivers, or ""."""
    if path.endswith((".patch", ".diff")):
        contents = _added_text(files.content(path))
    elif path.partition("/")[0] in _RECIPE_FOLDERS and any("/" in name and path.endswith(name) for name in wanted):
        contents = {path: files.content(path)}
    else:
        return ""
    for name, needles in wanted.items():
        texts = [text for target, text in contents.items() if f"/{target}".endswith(f"/{name}")]
        if any(text and all(needle in text for needle in needles) for text in texts):
            return name
    return ""


def _stays_for_run(files: Files, path: str) -> bool:
    return (
        path.partition("/")[0] in _RECIPE_FOLDERS
        or git.may_track(files.root, [os.path.realpath(files.locate(path))])
        or bool(git.ignored_paths(files, [path]))
    )


def find_solutions(files: Files, wanted: Mapping[str, Sequence[str]]) -> list[Solution]:
    """Return the files that deliver a part of `wanted`: each path that fails a gate, with the needles that it lacks."""
    if not wanted:
        return []
    delivered = {path: _delivered_by(files, path, wanted) for path in _paths(files) if path not in wanted}
    return [Solution(path, name, _stays_for_run(files, path)) for path, name in delivered.items() if name]
