"""The cases: what the user says, from each skill's evals/ folder, and how it is graded, from grading.yaml."""

from __future__ import annotations

import json
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from . import REPO, SKILLS, Refused

GRADING = REPO / "evals" / "grading.yaml"


class Case(NamedTuple):
    name: str
    skill: str
    messages: list[str]  # the prompt, then the scripted answers; the last answer is the confirmation
    layers: list[Path]  # copied over each other to make the project
    harness: bool  # whether the project has a harness installed
    tools: str  # a tool profile
    grading: dict[str, Any]  # each grader's name, and what it expects

    @property
    def kind(self) -> str:
        return self.name.partition("-")[0]


def load() -> dict[str, Case]:
    grading = yaml.safe_load(GRADING.read_text(encoding="utf-8"))["cases"]
    cases, triggers = [], []
    for skill in SKILLS:
        folder = REPO / "skills" / skill
        tools = "write" if skill == "create-harness-spec" else "read-only"
        for entry in json.loads((folder / "evals" / "evals.json").read_bytes())["evals"]:
            name, messages = entry["name"], [entry["prompt"], *entry.get("answers", [])]
            layers = [(folder / layer).resolve() for layer in entry["files"]]
            cases.append(Case(name, skill, messages, layers, entry.get("harness", True), tools, grading[name]))
        first = next(case for case in cases if case.skill == skill)
        for number, entry in enumerate(json.loads((folder / "evals" / "triggers.json").read_bytes()), 1):
            name, expects = f"trigger-{first.kind}-{number}", {"triggered": entry["should_trigger"]}
            triggers.append(Case(name, skill, [entry["query"]], first.layers, False, "none", expects))
    return {case.name: case for case in cases + triggers}


def named(name: str) -> Case:
    if case := load().get(name):
        return case
    raise Refused(f"there is no case `{name}`; see `python -m evals list`")


def select(patterns: list[str]) -> list[Case]:
    """By name or glob. With no pattern, all but the trigger prompts."""
    cases = load()
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in cases):
            raise Refused(f"no case matches `{pattern}`; see `python -m evals list`")
    if not patterns:
        return [case for case in cases.values() if case.kind != "trigger"]
    return [case for case in cases.values() if any(fnmatchcase(case.name, pattern) for pattern in patterns)]
