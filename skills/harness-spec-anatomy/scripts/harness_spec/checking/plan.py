"""A rehearsal of the run on today's tree. None of the recipe's commands is run."""

from __future__ import annotations

import math
import os
from collections.abc import Callable
from typing import Any, NamedTuple

from ..documents.quoting import redacted
from ..project.git import Tree, TreeProbe
from ..project.harness import harness_command
from ..recipe.model import Increment
from ..recipe.spec_keys import STAGES
from ..rulebook.subject import Subject
from .check import examine
from .gather import gather, locate
from .host import Need, host_needs
from .result import Result
from .today import GateToday, gates_today

_SHOWN = ("name", "agent", "prd", "eval", "maxAttempts", "validators.static", "validators.commands")
_SHOWN_TOO = ("validators.playwright", "constraints.packageManager", "requiredFiles")


class Setting(NamedTuple):
    key: str
    value: Any
    source: str  # "written" or "default"


class HarnessCommand(NamedTuple):
    command: str
    stages: list[str]
    off: dict[str, str]  # each other stage, with the reason


class Coverage(NamedTuple):
    increment: int
    journey: str
    route: str
    smoke: str  # "visited", "not visited", "not gated", "pattern", "off" or ""
    assertions: list[str]


class Plan(NamedTuple):
    result: Result
    settings: list[Setting]
    commands: list[HarnessCommand]
    increments: list[dict[str, Any]]
    worst_case: dict[str, Any]
    host: list[Need]
    tree: Tree
    gates: list[GateToday]
    scan: dict[str, Any]
    coverage: list[Coverage]
    next: str

    @property
    def nothing_fails_today(self) -> bool:
        return bool(self.settings) and all(gate.today == "holds" for gate in self.gates)

    def to_dict(self) -> dict[str, Any]:
        rows = {
            name: [row._asdict() for row in getattr(self, name)]
            for name in ("settings", "commands", "host", "gates", "coverage")
        }
        rest = {
            name: getattr(self, name) for name in ("increments", "worst_case", "scan", "nothing_fails_today", "next")
        }
        return {
            **self.result.to_dict(),
            **redacted({**rows, **rest, "tree": {**self.tree._asdict(), "changed": list(self.tree.changed)}}),
        }


def _settings(subject: Subject) -> list[Setting]:
    settings, resolved = subject.settings, subject.settings.resolved()
    values = {key: resolved[key] if key in resolved else settings.value(key) for key in (*_SHOWN, *_SHOWN_TOO)}
    values = {settings.checklist_key if key == "eval" else key: value for key, value in values.items()}
    values["forbiddenFiles"] = resolved["forbiddenFiles"]
    values["constraints.forbiddenCommands"] = resolved["forbiddenCommands"]
    values["secretScan.failOnFiles"] = settings.listed("secretScan.failOnFiles", settings.default_forbidden_files)
    values["secretScan.patterns"] = [each.name for each in subject.recipe.patterns]
    values["validator"], values["chainValidation"] = settings.validator_on, settings.chain_on
    if settings.chain_on:
        values["chainValidation.fundingHbar"] = settings.value("chainValidation.fundingHbar")
        values["chainValidation.sweepBack"] = settings.value("chainValidation.sweepBack")
    return [Setting(key, value, "written" if settings.written(key) else "default") for key, value in values.items()]


def _why_off(subject: Subject) -> dict[str, str]:
    settings = subject.settings
    lacks = {
        f"`{settings.checklist_key}` is not set": not settings.checklists,
        "`validator` is off": not settings.validator_on,
        "it needs SMOKE's server": not settings.smoke_on,
    }
    return {
        "SMOKE": "`validators.playwright` is not set",
        "EVALUATE": ", and ".join(reason for reason, lacking in lacks.items() if lacking),
        "CHAIN": "it needs EVALUATE, though the signer is still funded"
        if settings.chain_on
        else "`chainValidation` is off",
    }


def _harness_commands(subject: Subject, result: Result) -> list[HarnessCommand]:
    """With a version mismatch the stages are those that will run once it is fixed."""
    settings, why = subject.settings, _why_off(subject)
    loads = settings.loads or result.loads
    stopped = settings.obstacle
    found = []
    for command, scope in (("run", STAGES), ("validate", STAGES[:2]), ("validate-semantic", STAGES[2:])):
        halt = "the recipe does not load" if not loads else stopped if command == "run" else ""
        stages = [] if halt else [stage for stage in scope if stage in settings.stages]
        off = {s: halt or (why[s] if s in scope else f"`{command}` never runs it") for s in STAGES if s not in stages}
        found.append(HarnessCommand(command, stages, off))
    return found


def _worst_case(subject: Subject) -> dict[str, Any]:
    settings = subject.settings
    attempts = settings.attempts * len(settings.prds)
    counts = {
        "attempts": attempts,
        "evaluations": attempts if settings.evaluate_on else 0,
        "deploys": attempts if settings.deploys and settings.smoke_on else 0,
        "hbar": settings.value("chainValidation.fundingHbar") if settings.chain_on else 0,
    }
    return {name: count if math.isfinite(count) else "Infinity" for name, count in counts.items()}


def _coverage(subject: Subject, increment: Increment) -> list[Coverage]:
    ids: dict[str, list[str]] = {}
    for link in subject.recipe.links[increment.checklist.path] if increment.checklist else ():
        for journey in link.journeys:
            ids.setdefault(journey.title, []).append(link.assertion.id)
    found = []
    for journey in increment.journeys:
        route = journey.page
        if not subject.settings.smoke_on or not route:
            smoke = "" if subject.settings.smoke_on else "off"
        elif subject.recipe.smoke_routes.matches(route):
            smoke = "visited"
        else:
            smoke = "not gated" if increment.number > 1 else "pattern" if route.is_pattern else "not visited"
        found.append(
            Coverage(increment.number, journey.title, route.text if route else "", smoke, ids.get(journey.title, []))
        )
    return found


def _increment(subject: Subject, increment: Increment) -> dict[str, Any]:
    gated = {gate.path for gate in subject.recipe.gates}
    return {
        "increment": increment.number,
        "prd": increment.prd.path,
        "checklist": increment.checklist and increment.checklist.path,
        "not_gated": [path for path in increment.prd.deliverables if path not in gated],
    }


def plan(
    root: str,
    *,
    doctor: bool = True,
    schema: int | None = None,
    fail_on: str = "warning",
    progress: Callable[[int], None] | None = None,
) -> Plan:
    location = locate(root)
    subject = gather(location, doctor=doctor, schema=schema, scan=True, progress=progress)
    probe = TreeProbe(location.project if os.path.isdir(location.project) else os.sep)
    result = examine(location, subject).result.having(fail_on=fail_on)
    tree = probe.tree()
    if not subject.recipe.usable:
        return Plan(result, [], [], [], {}, [], tree, [], {}, [], "")
    judgement, increments = subject.judgement, subject.recipe.increments
    return Plan(
        result=result,
        settings=_settings(subject),
        commands=_harness_commands(subject, result),
        increments=[_increment(subject, increment) for increment in increments],
        worst_case=_worst_case(subject),
        host=host_needs(subject),
        tree=tree,
        gates=gates_today(subject),
        scan={
            "files": judgement.files,
            "matches": len(judgement.matches),
            "unread": judgement.unread[:20],
            "skipped": judgement.trouble,
        },
        coverage=[row for increment in increments for row in _coverage(subject, increment)],
        next=harness_command(subject.project, subject.versions.harness, subject.release, "run", location.spec),
    )
