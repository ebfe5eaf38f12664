"""Run the commands of the baseline and of the command validator."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from ..parsing.escaping import command_outline
from ..parsing.nodes import ABSENT, Position
from ..recipe.acceptance import suite_run_by
from ..recipe.model import Recipe
from ..rule_api.proof_evidence import (
    ASSERT,
    BASELINE,
    FAIL,
    PASS,
    FailureCause,
    GateOutcome,
    ReusedFrom,
    Stage,
    Timing,
    Trial,
)
from .acceptance_runs import KitRun, explain_failed_gate, run_kit
from .command_runner import CommandResult, CommandRunner
from .javascript_values import timer_seconds, to_text

_DEFAULT_MS = 600_000
_NOT_FOUND = 127  # the shell's status


class CommandGate(NamedTuple):
    gate: GateOutcome  # not yet run
    line: str
    limit: float
    limit_at: Position | None  # None where the harness fixes the limit
    switches: Mapping[str, str] = {}  # for the acceptance kit


def command_gates(recipe: Recipe, stage: Stage) -> list[CommandGate]:
    """Return the recipe's commands for BASELINE or ASSERT, in order."""
    found = []
    for command in recipe.commands:
        line, name, limit = command.node.string, command.entry["name"], command.entry["timeoutMs"]
        if (stage, command.role) == (BASELINE, "baseline"):
            name_id = f"baseline:{name.string.strip() or command_outline(line)}"
            limit = limit if limit.type == "number" else ABSENT  # the loader drops anything else
        elif (stage, command.role) == (ASSERT, "validator"):
            name_id = f"command:{to_text(name)}"
        else:
            continue
        gate = GateOutcome(name_id, stage, "command", command_outline(line), command.node.place)
        found.append(CommandGate(gate, line, timer_seconds(limit, _DEFAULT_MS), (limit or command.node).place))
    return found


def _explain_failure(finished: CommandResult, command: CommandGate) -> tuple[FailureCause, str]:
    status = finished.status or 0
    if finished.timed_out:
        return "timeout" if command.limit_at else "endless", f"timed out after {command.limit:g} s"
    if status < 0:
        return "exit", f"was killed by signal {-status}"
    return "missing" if status == _NOT_FOUND else "exit", f"exited with status {status}"


def add_pass(command: CommandGate, seconds: float, trial: Trial, reused: ReusedFrom = "") -> None:
    """Add a command to the trial as passed."""
    gate = command.gate
    trial.gates.append(gate._replace(result=PASS, seconds=seconds, reused=reused))
    key = "timeoutMs" if command.limit_at else ""
    trial.timings.append(Timing(gate.id, seconds, command.limit, key, command.limit_at or gate.at))


def _run_line(runner: CommandRunner, command: CommandGate) -> KitRun:
    if command.gate.stage == ASSERT and suite_run_by(command.line):
        return run_kit(runner, command.line, command.limit, command.switches)
    return KitRun(runner.run(command.line, command.limit), None)


def run_command(runner: CommandRunner, command: CommandGate, trial: Trial) -> bool:
    """Run a command, add its gate to the trial, and return whether it passed.

    Only the exit status counts, so a command that answers the time limit's SIGTERM with 0 passes.
    """
    with runner.progress.step(f"{trial.title}: {command.gate.id}") as shown:
        finished, kit = _run_line(runner, command)
        shown.append(PASS if finished.status == 0 else FAIL)
    if finished.status == 0:
        add_pass(command._replace(gate=command.gate._replace(kit=kit)), finished.seconds, trial)
        return True
    cause, reason = _explain_failure(finished, command)
    output = finished.transcript.key_lines(runner.scrub)
    gate = command.gate._replace(result=FAIL, seconds=finished.seconds, cause=cause, reason=reason, output=output)
    trial.gates.append(explain_failed_gate(gate, kit) if kit else gate)
    return False
