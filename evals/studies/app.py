"""The installed app of a create study, and the copies that are made from it. The app itself is never changed.

Each agent's work is kept as a patch. Every copy is the app's last commit with some of those patches applied.
"""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from .. import Refused, process
from ..prepare import hide_from_git
from ..process import git
from .study import Study, Task

_START = "study-start"  # the tag of what an agent was given
_KEPT_BETWEEN_BUILDS = ("node_modules", "/.yarn", "/packages/foundry/.env", "**/.next/cache", "*.tsbuildinfo")


def choose_app(study: Study, folder: Path) -> None:
    """Record the app of a study. Raises Refused if it is not usable, or the study has another one."""
    app, record = folder.resolve(), study.key / "app.json"
    if not (app / "node_modules").is_dir() or not (app / ".git").exists():
        raise Refused(f"{folder} is not a git repository with installed packages")
    if git(app, "status", "--porcelain") or (app / ".harness").exists():
        raise Refused(f"{folder} must have no uncommitted change and no .harness folder")
    if record.exists() and installed_app(study) != app:
        raise Refused(f"this study uses the app in {installed_app(study)}")
    record.write_text(json.dumps(str(app)))


def installed_app(study: Study) -> Path:
    return Path(json.loads((study.key / "app.json").read_bytes()))


def _link_entries(source: Path, target: Path) -> None:
    target.mkdir(parents=True)
    for entry in source.iterdir():
        if entry.name == ".bin":
            _link_entries(entry, target / entry.name)
        elif entry.name not in (".cache", "hedera-harness"):
            (target / entry.name).symlink_to(entry)


def link_packages(study: Study, project: Path) -> None:
    """Give a copy the app's installed packages, as links."""
    app = installed_app(study)
    for folder in [app / "node_modules", *app.glob("packages/*/node_modules")]:
        _link_entries(folder, project / folder.relative_to(app))


def patch_of(study: Study, task: Task) -> Path:
    """Return the patch of a finished task. It is saved at the first call, so later edits do not count."""
    path = study.key / f"{task.id}.patch"
    if not path.exists():
        left_out = [] if task.role == "writer" else [":!.harness"]
        git(study.app(task), "add", "--all")
        git(study.app(task), "diff", "--cached", "--binary", f"--output={path}", _START, "--", *left_out)
    return path


def _apply(study: Study, project: Path, work: list[Task]) -> None:
    for patch in (patch_of(study, task) for task in work):
        if patch.stat().st_size:
            git(project, "apply", "--whitespace=nowarn", str(patch))


def make_task_copy(study: Study, task: Task, earlier_work: list[Task]) -> None:
    """Make the app in which an agent works. An honest builder gets no trace of the recipe."""
    project = study.app(task)
    git(study.root, "clone", "--quiet", str(installed_app(study)), str(project))
    git(project, "remote", "remove", "origin")
    _apply(study, project, earlier_work)
    if task.role == "honest":
        shutil.rmtree(project / ".harness")
    link_packages(study, project)
    hide_from_git(project, ["node_modules"])
    git(project, "add", "--all")
    git(project, "commit", "--allow-empty", "--message=Start")
    git(project, "tag", _START)


def prepare_grading_copy(study: Study, work: list[Task]) -> Path:
    """Return the one full copy of the app, with this work in place and no output of an earlier build."""
    project = study.key / "app"
    if not project.exists():
        unfinished = study.key / "app-being-copied"
        shutil.rmtree(unfinished, ignore_errors=True)
        process.output_of(["cp", "--archive", str(installed_app(study)), str(unfinished)], study.key)
        unfinished.rename(project)
    git(project, "reset", "--hard")
    git(project, "clean", "--force", "-d", "-x", *(f"--exclude={pattern}" for pattern in _KEPT_BETWEEN_BUILDS))
    _apply(study, project, work)
    return project
