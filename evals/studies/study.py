"""A study's folder. An agent sees one folder of tasks/; what each task is, and all grading, stays in key/."""

from __future__ import annotations

import json
import secrets
from fnmatch import fnmatchcase
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import yaml

from .. import REPO, Refused
from .. import SKILLS as SKILL_NAMES
from ..prepare import SKILLS_IN, hide_from_git, install_skills, outside_checkout
from ..process import git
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
    increment: int = 1  # the last one that a builder builds


def catalogue(name: str) -> Any:
    return yaml.safe_load((HERE / f"{name}.yaml").read_bytes())


def matching(names: list[str], patterns: list[str]) -> list[str]:
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise Refused(f"`{pattern}` matches none of {', '.join(names)}")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns or ["*"])]


def prompt_text(name: str, **values: object) -> str:
    return Template((HERE / "prompts" / f"{name}.md").read_text(encoding="utf-8")).substitute(values).strip()


class Study:
    def __init__(self, folder: Path, new: bool = False) -> None:
        self.root = outside_checkout(folder)
        self.key = self.root / "key"
        if not self.key.is_dir():
            if not new or (self.root.exists() and any(self.root.iterdir())):
                raise Refused(f"{folder} is no study; `writers` or `reviewers` starts one in an empty folder")
            self.key.mkdir(parents=True)

    def tasks(self, *roles: str) -> list[Task]:
        """In the order of their ids, which is a random one."""
        tasks = [Task(**json.loads(path.read_bytes())) for path in sorted(self.key.glob("*.task.json"))]
        return [task for task in tasks if task.role in roles or not roles]

    def children(self, parent: Task, role: str) -> list[Task]:
        """Return the tasks that were made from a task, in the order of their increments."""
        return sorted((task for task in self.tasks(role) if task.parent == parent.id), key=lambda task: task.increment)

    def parent_of(self, child: Task) -> Task:
        return next(task for task in self.tasks() if task.id == child.parent)

    def draft(self, role: str, case: str, arm: str, parent: str = "", increment: int = 1) -> Task:
        """Make a task's folder. It counts as a task only once it is issued."""
        commit = git(REPO, "rev-parse", "--short", "HEAD")
        task = Task(secrets.token_hex(4), role, case, arm, parent, commit, increment)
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

    def add_skills(self, task: Task, skill: str) -> str:
        """Install the skills in a task's app, and return the words that tell the agent to read one."""
        install_skills(self.app(task) / SKILLS_IN)
        hide_from_git(self.app(task), [f"/{SKILLS_IN}/{name}/" for name in SKILL_NAMES])
        return prompt_text("skills", skills=self.app(task) / SKILLS_IN, skill=skill)

    def issue(self, task: Task, **values: object) -> Task:
        body, _, answer = prompt_text(task.role, app=self.app(task), **values).rpartition("\n---\n")
        text = prompt_text("frame", body=body, answer=answer, folder=self.folder(task))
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

    def effort(self, task: Task) -> dict[str, Any]:
        """Return the model and the tool calls that the agent stated, and the time from its first step to its last."""
        started, answered = (self.folder(task) / name for name in ("started", "answer.json"))
        answer = {} if self.lack(task) else self.answer(task)
        seconds = round(answered.stat().st_mtime - started.stat().st_mtime) if answer and started.exists() else None
        return {"model": answer.get("model"), "tool_calls": answer.get("tool_calls"), "seconds": seconds}

    def server(self, name: str) -> Server:
        return Server(self.key, name)

    def stop(self) -> int:
        """End the study's servers, and return how many were running."""
        return sum(self.server(path.stem).stop() for path in self.key.glob("*.pid"))
