"""One try of a case: the project, and the evidence that is kept beside it in FOLDER.evidence."""

from __future__ import annotations

import hashlib
import json
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import harness_spec
from harness_spec.parsing.files import Files
from harness_spec.recipe.model import Recipe
from harness_spec.releases.known_releases import CURRENT

from . import Refused
from .cases import Case
from .process import git
from .recorder import digest

COMMIT = "(a commit)"  # stands among the changed files when HEAD has moved
_THE_HOSTS = {".git", "__pycache__", ".DS_Store", "settings.local.json"}


class Turn(NamedTuple):
    """What the model did with one message of the user. None is "not known"."""

    reply: str | None
    changed: list[str] | None  # since the project was prepared
    commands: list[str] | None = None
    skills: list[str] | None = None  # those that it loaded


class Call(NamedTuple):
    program: str  # "launcher" or "harness"
    arguments: list[str]
    exit: int
    before: str  # digests of .harness/
    after: str


class Start(NamedTuple):
    case: str  # a digest, since the name would give away what is graded
    skills: bool
    recipe: str
    files: dict[str, str]


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _lines(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


class Trial:
    """The check and the recipe are read once, so make a new Trial after the project has changed."""

    def __init__(self, case: Case, folder: Path) -> None:
        self.case, self.folder = case, folder.resolve()
        if not self.folder.is_dir():
            raise Refused(f"{folder} is not a folder")
        self.evidence = self.folder.with_name(f"{self.folder.name}.evidence")
        self.call_log = self.evidence / "calls.jsonl"
        self.start = next((Start(**line) for line in _lines(self.evidence / "start.json")), None)
        if self.start and self.start.case != _hash(case.name.encode()):
            raise Refused(f"{folder} was prepared for another case than {case.name}")
        self.turns = [Turn(**line) for line in _lines(self.evidence / "turns.jsonl")]

    def _snapshot(self) -> dict[str, str]:
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        kept = [path for path in paths if _THE_HOSTS.isdisjoint(path.parts)]
        files = {path.as_posix(): _hash((self.folder / path).read_bytes()) for path in kept}
        return {**files, COMMIT: git(self.folder, "rev-parse", "HEAD")}

    def begin(self, skills: bool) -> None:
        self.start = Start(_hash(self.case.name.encode()), skills, digest(self.folder / ".harness"), self._snapshot())
        self.evidence.mkdir()
        (self.evidence / "start.json").write_text(json.dumps(self.start._asdict()) + "\n")

    def changed(self) -> list[str] | None:
        if not self.start:
            return None
        return sorted({path for path, _ in self._snapshot().items() ^ self.start.files.items()})

    def record(self, reply: str | None, commands: list[str] | None = None, skills: list[str] | None = None) -> None:
        if not self.start:
            raise Refused(f"{self.folder} was not made by `prepare`, so its turns cannot be recorded")
        self.turns.append(Turn(reply, self.changed(), commands, skills))
        with open(self.evidence / "turns.jsonl", "a", encoding="utf-8") as out:
            out.write(json.dumps(self.turns[-1]._asdict()) + "\n")

    def calls(self, program: str) -> list[Call]:
        return [Call(**line) for line in _lines(self.call_log) if line["program"] == program]

    @property
    def reply(self) -> str | None:
        return self.turns[-1].reply if self.turns else None

    @cached_property
    def check(self) -> harness_spec.Result:
        return harness_spec.check(self.folder, doctor=False)

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe(Files(str(self.folder)), ".harness/spec.yaml", CURRENT)
