"""Find the project's files that a command runs, or that its output names."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from ...project.workspaces import Project
from ...recipe.gates import Command
from ..artifacts.history import CommitFiles
from ..run_context import RunContext

_SOURCE = r"[\w./-]+\.(?:[cm]?[jt]s|sh)"
_IN_A_NAME = r"\w.@()\[\]/\\-"
_FILE_NAME = rf"(?<![{_IN_A_NAME}])[{_IN_A_NAME}]{{1,300}}?\.[A-Za-z]{{1,5}}\b(?![\w/\\-]|\.\w)"
MAX_NAMES = 300
# A package manager's echo of its script, and a test that passed.
_NO_FAULT = r"(?m)^[ \t]*(?:[>$] |PASS |ok \d|# Subtest|[\u2713\u2714\u221a] ).*"


def files_run_by(context: RunContext, command: Command | None) -> list[str]:
    """Return the source files that a command's programs are given, such as `server.js` in `node server.js`."""
    programs = context.resolution(command).programs
    words = ((program.folder, word) for program in programs for word in program.words if re.fullmatch(_SOURCE, word))
    return [posixpath.normpath(posixpath.join(folder, word)) for folder, word in words]


def _files_in(output: str, folders: list[str], exists: Callable[[str], bool]) -> list[str]:
    """Return the files that an output names, by an absolute path or from one of the folders.

    A package manager names its manifest whatever went wrong, so that does not count.
    """
    found = []
    for name in list(dict.fromkeys(re.findall(_FILE_NAME, output)))[:MAX_NAMES]:
        steps = name.replace("\\", "/").lstrip("(").split("/")
        if "node_modules" not in steps and steps[-1] != "package.json":
            ends = ("/".join(steps[start:]) for start, step in enumerate(steps) if step.strip("."))
            found.append(next(filter(exists, (folder + end for end in ends for folder in folders)), ""))
    return list(dict.fromkeys(filter(None, found)))


def _folders(project: Project) -> list[str]:
    return ["", *(f"{workspace.folder}/" for workspace in project.workspaces)]


def files_named(context: RunContext, output: str) -> list[str]:
    """Return the project's files that an output names, apart from those in lines that report no fault."""
    changed = context.changes or {}

    def exists(path: str) -> bool:
        return path in changed or context.start.kind(path) == "file"

    return _files_in(re.sub(_NO_FAULT, "", output), _folders(context.check_context.project), exists)


def files_in_commit(files: CommitFiles, output: str) -> list[str]:
    """Return the files of a commit that a failed command's output names."""
    return _files_in(re.sub(_NO_FAULT, "", output), _folders(Project(files)), files.holds)


def failing_files(context: RunContext, output: str, commit: str) -> list[str]:
    """Return the files that an output names, in this commit or among the run's uncommitted files."""
    uncommitted = [path for path in files_named(context, output) if path in context.uncommitted]
    return files_in_commit(context.history.files(commit), output) + uncommitted
