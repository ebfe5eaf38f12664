"""From a command and its output to the project's files."""

from __future__ import annotations

import posixpath
import re

from ...project.programs import surely_never_exits
from ...recipe.gates import Command
from ..inquiry import Inquiry

_SOURCE = r"[\w./-]+\.(?:[cm]?[jt]s|sh)"
_IN_A_NAME = r"\w.@()\[\]/\\-"
_FILE_NAME = rf"(?<![{_IN_A_NAME}])[{_IN_A_NAME}]{{1,300}}?\.[A-Za-z]{{1,5}}\b(?![\w/\\-]|\.\w)"
_MOST_NAMES = 300


def files_run_by(inquiry: Inquiry, command: Command | None) -> list[str]:
    """The source files that its programs are given, such as the `server.js` of `node server.js`."""
    programs = inquiry.resolution(command).programs
    words = ((each.folder, word) for each in programs for word in each.words if re.fullmatch(_SOURCE, word))
    return [posixpath.normpath(posixpath.join(folder, word)) for folder, word in words]


def files_named(inquiry: Inquiry, output: str) -> list[str]:
    """The project's files that an output names, absolutely or from the root or a workspace.

    A package manager names its manifest whatever went wrong, so that does not count.
    """
    folders = ["", *(f"{each.folder}/" for each in inquiry.subject.project.workspaces)]
    changed, found = inquiry.changes or {}, []
    for name in list(dict.fromkeys(re.findall(_FILE_NAME, output)))[:_MOST_NAMES]:
        steps = name.replace("\\", "/").lstrip("(").split("/")
        if "node_modules" not in steps and steps[-1] != "package.json":
            ends = ("/".join(steps[start:]) for start, step in enumerate(steps) if step.strip("."))
            paths = (folder + end for end in ends for folder in folders)
            found.append(next((path for path in paths if path in changed or inquiry.start.kind(path) == "file"), ""))
    return list(dict.fromkeys(filter(None, found)))


def never_exits(inquiry: Inquiry, command: Command) -> bool:
    """Whether it runs a known server or watcher, or what the smoke file starts as the server."""
    servers = [program[:2] for each in inquiry.commands("server") for program in inquiry.resolution(each).programs[-1:]]
    programs = (each for each in inquiry.resolution(command).programs if not each.bounded)
    return any(each[:2] in servers or surely_never_exits(each) for each in programs)
