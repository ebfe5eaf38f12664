"""The baseline's commands and the command validator's."""

from __future__ import annotations

from typing import NamedTuple

from ..parsing.escaping import outline
from ..parsing.nodes import ABSENT, Position
from ..recipe.model import Recipe
from ..rule_api.proof_evidence import ASSERT, BASELINE, FAIL, PASS, GateOutcome, Timing, Trial
from .command_runner import Runner
from .javascript_values import label, timer_seconds

_DEFAULT_MS = 600_000
_NOT_FOUND = 127  # the shell's status


class CommandGate(NamedTuple):
    gate: GateOutcome  # not yet run
    line: str
    limit: float
    limit_at: Position | None  # None where the harness fixes the limit


def command_gates(recipe: Recipe, stage: str) -> list[CommandGate]:
    found = []
    for command in recipe.commands:
        line, name, limit = command.node.string, command.entry["name"], command.entry["timeoutMs"]
        if (stage, command.role) == (BASELINE, "baseline"):
            name_id = f"baseline:{name.string.strip() or outline(line)}"
            limit = limit if limit.type == "number" else ABSENT  # the loader drops anything else
        elif (stage, command.role) == (ASSERT, "validator"):
            name_id = f"command:{label(name)}"
        else:
            continue
        gate = GateOutcome(name_id, stage, "command", outline(line), command.node.place)
        found.append(CommandGate(gate, line, timer_seconds(limit, _DEFAULT_MS), (limit or command.node).place))
    return found


def run_command(runner: Runner, command: CommandGate, trial: Trial) -> bool:
    """Only the exit status is judged, so one that answers the time limit's SIGTERM with 0 passes."""
    gate = command.gate
    with runner.progress.step(f"{trial.tree}: {gate.id}") as shown:
        ran = runner.run(command.line, command.limit)
        gate = gate._replace(result=PASS if ran.status == 0 else FAIL, seconds=ran.seconds)
        shown.append(gate.result)
    key = "timeoutMs" if command.limit_at else ""
    if gate.result == PASS:
        trial.timings.append(Timing(gate.id, ran.seconds, command.limit, key, command.limit_at or gate.at))
    else:
        status = ran.status or 0
        cause, reason = "missing" if status == _NOT_FOUND else "exit", f"exited with status {status}"
        if ran.timed_out:
            cause, reason = "timeout" if key else "endless", f"timed out after {command.limit:g} s"
        elif status < 0:
            reason = f"was killed by signal {-status}"
        gate = gate._replace(cause=cause, reason=reason, output=ran.transcript.telling_lines(runner.scrub))
    trial.gates.append(gate)
    return gate.result == PASS


def run_until_failure(runner: Runner, commands: list[CommandGate], trial: Trial, reason: str) -> bool:
    """Whether all passed. Those after a failure are not run, for `reason`."""
    for index, command in enumerate(commands):
        if not run_command(runner, command, trial):
            trial.gates.extend(later.gate._replace(reason=reason) for later in commands[index + 1 :])
            return False
    return True
