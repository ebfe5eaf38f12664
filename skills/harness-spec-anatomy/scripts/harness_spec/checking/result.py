"""What a check gives back. These classes are the public API."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..project.doctor import UNUSABLE


class Finding(NamedTuple):
    rule: str
    severity: str  # "error", "warning" or "note"
    path: str  # relative to the root, with "/"
    line: int
    column: int
    message: str
    remedy: str
    fixable: bool = False  # by `check --fix`


class Skipped(NamedTuple):
    rule: str
    reason: str
    broken: bool  # False where the recipe simply has no such input


class Ignored(NamedTuple):
    finding: Finding
    reason: str


class Result(NamedTuple):
    root: str  # as it was given
    project: str  # the project root, to which paths are relative
    schema: int  # of the harness that will be given the recipe
    doctor: str  # "ok", "warned", "failed", "skipped", "missing", "too-old", "other-version", "hung" or "unreadable"
    loads: bool
    resolved: dict[str, Any] | None
    stages: list[str]
    findings: list[Finding]
    skipped: list[Skipped]
    ignored: list[Ignored]

    @property
    def problems(self) -> list[Finding]:
        """Errors and warnings. Notes do not count against a recipe."""
        return [finding for finding in self.findings if finding.severity != "note"]

    @property
    def status(self) -> str:
        return "findings" if self.problems else "partial" if self.doctor in UNUSABLE else "clean"

    @property
    def exit_code(self) -> int:
        return {"clean": 0, "findings": 1, "partial": 3}[self.status]

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format json` prints."""
        return {
            "root": self.root,
            "status": self.status,
            "schema": self.schema,
            "doctor": self.doctor,
            "loads": self.loads,
            "resolved": self.resolved,
            "stages": self.stages,
            "findings": [finding._asdict() for finding in self.findings],
            "skipped": [{"rule": each.rule, "reason": each.reason} for each in self.skipped],
            "ignored": [{**each.finding._asdict(), "reason": each.reason} for each in self.ignored],
        }
