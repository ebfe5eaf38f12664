"""The plan: what a run would do on today's tree. None of the recipe's commands is run."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from ..parsing.escaping import command_outline, redact_json
from ..parsing.files import Files
from ..project.git import TreeProbe, TreeState
from ..recipe.model import Increment
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import nothing_fails_today, ungated_deliverables
from ..rule_api.hits import ERROR, Trait
from ..rule_api.mirror_evidence import MirrorEvidence
from .build_context import RecipeLocation, build_context, locate_recipe
from .check import run_checks
from .gates_today import GateToday, gates_today
from .host_requirements import HostNeed, Watches, count_watches, host_needs
from .journey_coverage import Coverage, coverage
from .own_commands import own_command
from .result import Finding, Result
from .run_steps import HarnessCommand, PlanStep, cautions, fork_cautions, harness_commands, steps
from .start_command import start_command
from .successor_plan import CAUTIONS, WORST_CASE, successor_start, successor_steps

_SHOWN_KEYS = (
    "name",
    "agent",
    "prd",
    "eval",
    "maxAttempts",
    "validators.static",
    "validators.commands",
    "validators.playwright",
    "constraints.packageManager",
    "requiredFiles",
)


class Setting(NamedTuple):
    key: str
    value: Any
    source: Literal["written", "default"]


class Plan(NamedTuple):
    result: Result
    location: RecipeLocation
    settings: list[Setting]
    commands: list[HarnessCommand]
    increments: list[dict[str, Any]]
    worst_case: dict[str, Any]
    host: list[HostNeed]
    tree: TreeState
    gates: list[GateToday]
    scan: dict[str, Any]
    coverage: list[Coverage]
    next: str = ""  # "" if the run cannot start, or if there is an error
    steps: Sequence[PlanStep] = ()
    cautions: Sequence[str] = ()
    nothing_fails_today: bool = False
    lost_run: dict[str, Any] | None = None  # the last run, if it was lost for a cause that the recipe still has
    unread: Sequence[str] = ()  # files of the recipe that are missing or broken
    watches: Watches | None = None
    mirror: MirrorEvidence | None = None

    @property
    def first_fix(self) -> Finding | None:
        """Return the first finding that the user must fix before a run."""
        return next(iter(_run_stoppers(self.result)), None)

    @property
    def fix_command(self) -> str:
        """Return the command that makes the first fix, or "" if the user must make it."""
        return own_command(self.location, "check", "--fix") if self.first_fix and self.first_fix.fixable else ""

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `plan --format json` prints."""
        rows = {}
        for name in ("settings", "commands", "host", "gates", "coverage", "steps"):
            rows[name] = [row._asdict() for row in getattr(self, name)]
        rest = {
            name: getattr(self, name)
            for name in ("increments", "worst_case", "scan", "nothing_fails_today", "next", "cautions", "lost_run")
        }
        rest["first_fix"] = {**self.first_fix.to_dict(), "command": self.fix_command} if self.first_fix else None
        rest["watches"] = self.watches._asdict() if self.watches else None
        rest["online"] = _mirror_to_dict(self.mirror) if self.mirror else None
        return {
            **self.result.to_dict(),
            **redact_json({**rows, **rest, "tree": {**self.tree._asdict(), "changed": list(self.tree.changed)}}),
        }


def _mirror_to_dict(mirror: MirrorEvidence) -> dict[str, Any]:
    ids = [
        {"id": answer.name, "state": answer.state, "kind": answer.kind, "where": answer.where} for answer in mirror.ids
    ]
    return {"ids": ids, "operator": mirror.operator._asdict() if mirror.operator else None}


def _settings(context: CheckContext) -> list[Setting]:
    settings, resolved = context.settings, context.settings.resolved()
    values = {key: resolved[key] if key in resolved else settings.value(key) for key in _SHOWN_KEYS}
    values = {settings.checklist_key if key == "eval" else key: value for key, value in values.items()}
    values["forbiddenFiles"] = resolved["forbiddenFiles"]
    values["constraints.forbiddenCommands"] = resolved["forbiddenCommands"]
    values["secretScan.failOnFiles"] = settings.listed("secretScan.failOnFiles", settings.default_forbidden_files)
    values["secretScan.patterns"] = [pattern.name for pattern in context.recipe.patterns]
    values["validator"], values["chainValidation"] = settings.validator_on, settings.chain_on
    if settings.chain_on:
        values["chainValidation.fundingHbar"] = settings.value("chainValidation.fundingHbar")
        values["chainValidation.sweepBack"] = settings.value("chainValidation.sweepBack")
    return [Setting(key, value, "written" if settings.written(key) else "default") for key, value in values.items()]


def _worst_case(context: CheckContext) -> dict[str, Any]:
    """Return the most that a run can use: attempts, evaluations, deploys and HBAR."""
    settings = context.settings
    attempts = settings.attempts * len(settings.prds)
    counts = {
        "attempts": attempts,
        "evaluations": attempts if settings.evaluate_on else 0,
        "deploys": attempts if settings.deploy_runs else 0,
        "hbar": settings.value("chainValidation.fundingHbar") if settings.chain_on else 0,
    }
    return {name: count if math.isfinite(count) else "Infinity" for name, count in counts.items()}


def _increment(context: CheckContext, increment: Increment) -> dict[str, Any]:
    return {
        "increment": increment.number,
        "prd": increment.prd.path,
        "checklist": increment.checklist and increment.checklist.path,
        "not_gated": [] if context.recipe.static.problem else ungated_deliverables(context, increment),
    }


def _run_stoppers(result: Result) -> list[Finding]:
    """Return the findings that rule out a run: the errors, and those about the harness version."""
    return [finding for finding in result.problems if finding.severity == ERROR or finding.traits & Trait.ABOUT_PIN]


def _can_start(result: Result) -> bool:
    return not result.obstacle and not _run_stoppers(result)


def _successor_plan(context: CheckContext, common: Plan) -> Plan:
    return common._replace(
        settings=[
            Setting(command.name, command_outline(command.line), "written") for command in context.recipe.commands
        ],
        increments=[_increment(context, increment) for increment in context.recipe.increments],
        worst_case=WORST_CASE,
        steps=successor_steps(context),
        cautions=[*fork_cautions(context), *CAUTIONS],
        next=successor_start(context, common.result.root) if _can_start(common.result) else "",
    )


def plan(root: str, *, doctor: bool = True) -> Plan:
    """Check the recipe that `root` names, and plan its run."""
    return plan_location(locate_recipe(root), doctor=doctor)


def plan_location(
    location: RecipeLocation,
    *,
    files: Files | None = None,
    doctor: bool = True,
    schema: int | None = None,
    fail_on: str = "warning",
    progress: Callable[[int], None] | None = None,
    ask_mirror: Callable[[CheckContext], MirrorEvidence] | None = None,
) -> Plan:
    """Check a recipe that is already located, scan the project for secrets, and plan the run.

    Only `ask_mirror` uses the network.
    """
    context = build_context(location, doctor=doctor, schema=schema, scan=True, progress=progress, files=files)
    probe = TreeProbe(location.project if os.path.isdir(location.project) else os.sep)
    if ask_mirror and context.recipe.usable:
        context.facts = context.facts._replace(mirror=ask_mirror(context))
    result = run_checks(location, context).result.having(fail_on=fail_on)
    empty = Plan(
        result,
        location,
        settings=[],
        commands=[],
        increments=[],
        worst_case={},
        host=[],
        tree=probe.tree(),
        gates=[],
        scan={},
        coverage=[],
        mirror=context.facts.mirror,
    )
    if not context.recipe.usable:
        return empty
    if not context.release.has_recipes:
        return _successor_plan(context, empty._replace(host=host_needs(context)))
    judgement, increments = context.scan_result, context.recipe.increments
    watches = None if context.settings.runs_in_clone else count_watches(context)
    return empty._replace(
        settings=_settings(context),
        commands=harness_commands(context),
        increments=[_increment(context, increment) for increment in increments],
        worst_case=_worst_case(context),
        host=host_needs(context, watches),
        watches=watches,
        gates=gates_today(context),
        scan={
            "files": judgement.files,
            "matches": len(judgement.matches),
            "unread": judgement.unread[:20],
            "skipped": judgement.trouble,
        },
        coverage=[row for increment in increments for row in coverage(context, increment)],
        next=start_command(context) if _can_start(result) else "",
        steps=steps(context),
        cautions=list(cautions(context, location)),
        nothing_fails_today=nothing_fails_today(context),
        unread=[part.file.path for part in context.recipe.parts if part.file.problem],
    )
