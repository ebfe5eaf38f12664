"""Asks the real `hedera-harness doctor`, which decides whether a recipe loads."""

from __future__ import annotations

import contextlib
import os
import re
from typing import Literal, NamedTuple

from ..process.child import Child, ProcessResult, which
from . import git
from .installed_harness import HARNESS_PACKAGE
from .workspaces import Project

State = Literal[
    "ok", "warned", "failed", "skipped", "missing", "untrusted", "too-old", "other-version", "hung", "unreadable"
]

SECONDS = 10
UNUSABLE_REASONS = {
    "missing": "hedera-harness was not found",
    "untrusted": "the hedera-harness here was not run, because it may have come with the project: "
    "git tracks it, or the project is not in git",
    "too-old": "the hedera-harness that was found is too old",
    "other-version": "the hedera-harness that was found reads another schema version",
    "hung": f"hedera-harness gave no answer in {SECONDS} s",
    "unreadable": "the answer of hedera-harness could not be read",
}


class Verdict(NamedTuple):
    """What `doctor` said of the recipe, or why it said nothing."""

    state: State
    messages: tuple[str, ...] = ()

    @property
    def accepts(self) -> bool:
        return self.state in ("ok", "warned")

    @property
    def judged(self) -> bool:
        return self.accepts or self.state == "failed"

    @property
    def refuses_schema_3(self) -> bool:
        return any("schemaVersion 3, but this harness understands up to" in message for message in self.messages)


def read_verdict(outcome: ProcessResult, spec: str) -> Verdict:
    """Return the verdict in `doctor`'s output. `spec` is the path of the recipe file."""
    if outcome.code is None:
        return Verdict("hung")
    if "Expected command" in outcome.err and '"doctor"' not in outcome.err:
        return Verdict("too-old")
    report = re.search(r"(?m)^ *([✔!✘]) recipe — (.*)\n?((?: {6}.*\n?)*)", outcome.out.replace("\r", ""))
    if not report or (outcome.code == 0) != (report[1] != "✘"):
        return Verdict("unreadable")
    if report[1] == "✘":  # further lines quote the file, which may hold a secret
        return Verdict("failed", (report[2].replace(spec, "it").strip(),))
    warnings = tuple(line.strip() for line in report[3].splitlines() if line.strip())
    return Verdict("ok") if report[1] == "✔" else Verdict("warned", warnings or ("it loads with a warning",))


def _is_in_git(folder: str) -> bool:
    """Return whether `folder` is a repository or a tracked part of one, and not just unpacked inside one."""
    top = git.repository_top(folder)
    return top == folder or (bool(top) and bool(git.run_git(folder, "ls-files", "-z").out))


def _is_trusted(project: Project, program: str) -> bool:
    """Return whether the user installed `program`, so that it did not come with the project.

    It came with the project if git tracks it, what it links to, or any package that it could load. Without git nothing
    tells an install from a download, so no program in the project's folder is trusted.
    """
    folder, name = os.path.split(program)
    top = os.path.realpath(project.top.files.root)
    homes = (os.path.join(top, ""), os.path.join(os.path.abspath(project.top.files.root), ""))
    paths = (os.path.abspath(program), os.path.realpath(program))
    if any(path.startswith(homes) for path in paths) and not _is_in_git(top):
        return False
    modules = [os.path.join(os.path.realpath(home.files.root), "node_modules") for home in (project, project.top)]
    own = [os.path.join(os.path.realpath(folder), name), os.path.realpath(program)]
    if os.path.basename(folder) == ".bin":
        own += [*modules, *(os.path.realpath(os.path.join(path, HARNESS_PACKAGE)) for path in modules)]
    return not git.may_track(project.files.root, own)


class Doctor:
    """Runs `doctor` in the background, until `verdict` waits for it. With no `spec` it is not run."""

    def __init__(self, project: Project, spec: str | None) -> None:
        self._spec = spec or ""
        self._child: Child | None = None
        self._state_without_answer: State = "skipped"
        if spec:
            self._start(project)

    def _start(self, project: Project) -> None:
        folders = [os.path.join(home.files.root, "node_modules", ".bin") for home in (project, project.top)]
        found = dict.fromkeys(filter(None, (which(HARNESS_PACKAGE, folder) for folder in (*folders, None))))
        program = next((path for path in found if _is_trusted(project, path)), None)
        if not program:
            self._state_without_answer = "untrusted" if found else "missing"
            return
        self._state_without_answer = "unreadable"
        with contextlib.suppress(OSError):
            self._child = Child([program, "doctor", self._spec, "--recipe-only"], project.files.root, SECONDS)

    def verdict(self) -> Verdict:
        return read_verdict(self._child.finish(), self._spec) if self._child else Verdict(self._state_without_answer)
