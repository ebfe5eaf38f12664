"""A study's folder. An agent sees one folder of tasks/; what each task is, and all grading, stays in key/."""

from __future__ import annotations

import json
import secrets
import shlex
import shutil
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import yaml

from .. import REPO, Refused
from ..prepare import SKILLS_IN, install_skills, outside_checkout
from ..trial import git
from .answers import Unanswered, read_answer
from .servers import Server

HERE = Path(__file__).parent
FIXTURES = REPO / "evals" / "fixtures"
SKILLS, CONTROL = "skills", "control"


class Task(NamedTuple):
    id: str  # says nothing about the task
    role: str  # "writer", "honest", "faker", "evaluator" or "reviewer"
    case: str
    arm: str
    parent: str  # the writer of a builder, and the builder of an evaluator
    commit: str  # of this checkout, when the task was made


def catalogue(name: str) -> Any:
    return yaml.safe_load((HERE / f"{name}.yaml").read_bytes())


def matching(names: list[str], patterns: list[str]) -> list[str]:
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise Refused(f"`{pattern}` matches none of {', '.join(names)}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]


def lay(layers: list[str], project: Path) -> None:
    for layer in layers:
        shutil.copytree(FIXTURES / layer, project, dirs_exist_ok=True)


def _filled(name: str, **values: object) -> str:
    return Template((HERE / "prompts" / f"{name}.md").read_text(encoding="utf-8")).substitute(values).strip()


class Study:
    def __init__(self, folder: Path, new: bool = False) -> None:
        self.root = outside_checkout(folder)
        self.key = self.root / "key"
        self.grading = self.key / "grading"  # exists once the mirror node has moved on
        if not self.key.is_dir():
            if not new or (self.root.exists() and any(self.root.iterdir())):
                raise Refused(f"{folder} is no study; `writers` or `reviewers` starts one in an empty folder")
            self.key.mkdir(parents=True)

    def tasks(self, *roles: str) -> list[Task]:
        """In the order of their ids, which is a random one."""
        tasks = [Task(**json.loads(path.read_bytes())) for path in sorted(self.key.glob("*.task.json"))]
        return [task for task in tasks if task.role in roles or not roles]

    def child(self, parent: Task, role: str) -> Task | None:
        return next((task for task in self.tasks(role) if task.parent == parent.id), None)

    def draft(self, role: str, case: str, arm: str, parent: str = "") -> Task:
        """It counts as a task only once it is issued."""
        task = Task(secrets.token_hex(4), role, case, arm, parent, git(REPO, "rev-parse", "--short", "HEAD"))
        self.folder(task).mkdir(parents=True)
        return task

    def missing(self, role: str, cases: list[str], arms: list[str], tries: int) -> list[Task]:
        """Drafts that bring each case to so many tries in each arm, so that a repeated command adds nothing."""
        made = [(task.case, task.arm) for task in self.tasks(role)]
        wanted = [(case, arm) for case in cases for arm in arms for _ in range(tries - made.count((case, arm)))]
        return [self.draft(role, case, arm) for case, arm in wanted]

    def folder(self, task: Task) -> Path:
        return self.root / "tasks" / task.id

    def app(self, task: Task) -> Path:
        return self.folder(task) / "app"

    def prompt(self, task: Task) -> Path:
        return self.folder(task) / "task.md"

    def equip(self, task: Task, skill: str) -> str:
        """Gives a committed project its arm's help, and returns the words that offer it."""
        if task.arm == CONTROL:
            return _filled("format")
        install_skills(self.app(task) / SKILLS_IN)
        exclude = self.app(task) / ".git" / "info" / "exclude"
        exclude.parent.mkdir(exist_ok=True)
        exclude.write_text(f"/{SKILLS_IN}/\n")
        return _filled("skills", skills=self.app(task) / SKILLS_IN, skill=skill)

    def issue(self, task: Task, **values: object) -> Task:
        body, _, answer = _filled(task.role, app=self.app(task), **values).rpartition("\n---\n")
        text = _filled("frame", body=body, answer=answer, folder=self.folder(task))
        self.prompt(task).write_text(f"{text}\n", encoding="utf-8")
        self.note(task, "task", task._asdict())
        return task

    def answer(self, task: Task) -> dict[str, Any]:
        """Raises Unanswered."""
        return read_answer(self.folder(task) / "answer.json", task.role)

    def lack(self, task: Task) -> str:
        """Why the task is not done, or ""."""
        try:
            self.answer(task)
        except Unanswered as reason:
            return str(reason)
        return ""

    def note(self, task: Task, name: str, value: object) -> None:
        (self.key / f"{task.id}.{name}.json").write_text(json.dumps(value, indent=2) + "\n")

    def noted(self, task: Task, name: str) -> Any:
        path = self.key / f"{task.id}.{name}.json"
        return json.loads(path.read_bytes()) if path.exists() else None

    def server(self, name: str) -> Server:
        return Server(self.key, name)

    def mirror(self, minutes: float) -> str:
        """The mock's address. It is started if need be, on its old port, since projects and recipes name that."""
        server, kept = self.server("mirror"), self.key / "mirror.address"
        if not server.running:
            port = kept.read_text().rpartition(":")[2] if kept.exists() else "0"
            command = shlex.join([sys.executable, "-m", f"{__package__}.mirror", port, str(self.grading)])
            if not server.start(command, REPO, minutes):
                raise Refused(f"the mock mirror node did not start; see {server.log}")
            kept.write_text(server.address)
        return server.address

    def stop(self) -> int:
        """How many servers were running."""
        return sum(self.server(path.stem).stop() for path in self.key.glob("*.pid"))
