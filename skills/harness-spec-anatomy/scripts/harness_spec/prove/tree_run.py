"""Run the steps of one tree in order, and reuse a result if the step has already passed on the same files."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, NamedTuple

from ..parsing.env_files import is_private_env_file
from ..parsing.nodes import Position
from ..rule_api.proof_evidence import BASELINE, FAIL, PASS, Decoy, GateOutcome, ReusedFrom, Timing, Trial
from .acceptance_runs import run_decoy
from .command_gates import CommandGate, add_pass, run_command
from .fingerprint import Fingerprints, digest
from .kept_folder import KeptFolder
from .layers import Layer
from .workspace import Workspace

_EXIT_SECONDS = 2  # a command's helper processes get this long to exit, or it counts as leaving them running


class Keeping(NamedTuple):
    """What `--keep` needs."""

    folder: KeptFolder
    keys: Fingerprints


class _PassedCommand(NamedTuple):
    seconds: float
    written: set[str]


def _gate_from_json(values: list[Any]) -> GateOutcome:
    gate = GateOutcome(*values)
    return gate._replace(at=Position(*gate.at), output=tuple(gate.output), hosts=tuple(gate.hosts), reused="kept")


def _timing_from_json(values: list[Any]) -> Timing:
    timing = Timing(*values)
    return timing._replace(at=Position(*timing.at))


class TreeRun:
    """One tree on its way through the gates.

    `state` is a key for all that has happened to the tree. A kept result is reused only in the same state, and the
    files that its command wrote are then put back. So a later gate finds the build that it needs.
    """

    def __init__(self, trial: Trial, workspace: Workspace, keeping: Keeping | None, state: str = "") -> None:
        self.trial, self.workspace, self.keeping, self.state = trial, workspace, keeping, state
        self.runner = workspace.runner
        self.baseline_store = ""  # without `--keep`: where to save what the baseline writes, if another tree needs it
        self.stage_output: set[str] = set()  # the paths that `run_stage` left changed
        self._passed: dict[str, _PassedCommand] = {}  # by command line: those that would do nothing new if run again
        self._command_count = 0

    def _reuse(self, command: CommandGate, seconds: float, source: ReusedFrom) -> None:
        add_pass(command, seconds, self.trial, source)
        self.runner.progress.say(f"{self.trial.title}: {command.gate.id}: pass, reused")

    def run_command(self, command: CommandGate) -> bool:
        """Add a command's gate to the trial, and return whether it passed."""
        self._command_count += 1
        earlier = self._passed.get(command.line)
        if earlier and earlier.seconds < command.limit and command.gate.stage != BASELINE:
            self._reuse(command, earlier.seconds, "same-tree")
            return True
        layer = self._run_with_keep(command, self.keeping) if self.keeping else self._run_without_keep(command)
        gate = self.trial.gates[-1]
        written = layer.written_paths(self.workspace.top)
        self.state = digest(self.state, command.line, gate.result, layer.store if written else "")
        self._forget_commands_affected_by(written, gate)
        if gate.result == PASS:
            self._passed[command.line] = _PassedCommand(gate.seconds, written)
        return gate.result == PASS

    def _forget_commands_affected_by(self, written: set[str], gate: GateOutcome) -> None:
        """Forget the passed commands that must run again after this one.

        The baseline's commands prepare one tree together, so one of them affects another only by changing its output.
        A later command that writes anything makes a new tree.
        """
        if gate.stage == BASELINE:
            self._passed = {line: past for line, past in self._passed.items() if past.written.isdisjoint(written)}
        elif written:
            self._passed = {}

    def _run_without_keep(self, command: CommandGate) -> Layer:
        self.workspace.prepare()
        run_command(self.runner, command, self.trial)
        if self.baseline_store and command.gate.stage == BASELINE:
            return self.workspace.record(os.path.join(self.baseline_store, str(self._command_count)))
        return self.workspace.record()

    def _run_with_keep(self, command: CommandGate, keeping: Keeping) -> Layer:
        step = f"{self.trial.title}: command {self._command_count}"
        key = digest(self.state, keeping.keys.command_key(command.line))
        result = keeping.folder.find(step, key)
        if result and result["seconds"] < command.limit:
            self._reuse(command, result["seconds"], "kept")
            self.workspace.layers.append(Layer(result["changes"], result["store"]))
            return self.workspace.layers[-1]
        keeping.folder.forget(step)
        self.workspace.prepare()
        passed = run_command(self.runner, command, self.trial)
        has_ended = self.runner.last_command_ends_within(_EXIT_SECONDS)  # a later gate may need what it left running
        layer = self.workspace.record(keeping.folder.new_store())
        wrote_env_file = any(value and is_private_env_file(path) for path, value in layer.changes.items())
        if passed and has_ended and not wrote_env_file:
            keeping.folder.put(step, key, seconds=self.trial.gates[-1].seconds, **layer._asdict())
        return layer

    def run_until_failure(self, commands: list[CommandGate], reason: str) -> bool:
        """Run commands and return whether all passed. Those after a failure are not run, for `reason`."""
        for index, command in enumerate(commands):
            if not self.run_command(command):
                self.trial.gates.extend(later.gate._replace(reason=reason) for later in commands[index + 1 :])
                return False
        return True

    def run_decoy(self, command: CommandGate) -> Decoy:
        """Run the decoy for the acceptance gate that has just passed. It uses the build that the gate used."""
        step = f"{self.trial.title}: the decoy"
        if self.keeping and (result := self.keeping.folder.find(step, self.state)):
            self.runner.progress.say(f"{step}: reused")
            return Decoy(*result["decoy"])
        self.workspace.prepare()
        decoy = run_decoy(self.runner, self.trial.title, self.trial.gates[-1], command.limit)
        self.workspace.record()
        if self.keeping and not decoy.problem:
            self.keeping.folder.put(step, self.state, decoy=decoy)
        return decoy

    def run_stage(self, name: str, inputs: object, run: Callable[[Trial], bool]) -> None:
        """Add the gates of a stage that starts the server. `inputs` is whatever else its results depend on.

        `run` adds them to the trial that it is given, and returns whether they may be kept. A gate that only awaits
        the feature is an expected result, so it does not count as a failure here.
        """
        step, key = f"{self.trial.title}: {name}", digest(self.state, inputs)
        if self.keeping and (result := self.keeping.folder.find(step, key)):
            self.trial.gates.extend(map(_gate_from_json, result["gates"]))
            self.trial.timings.extend(map(_timing_from_json, result["timings"]))
            self.stage_output = set(result["written"])
            self.runner.progress.say(f"{step}: reused")
            return
        part = self.trial._replace(gates=[], timings=[])
        self.workspace.prepare()
        started = self.runner.started
        may_keep = run(part)
        self.runner.end_since(started)
        self.trial.gates.extend(part.gates)
        self.trial.timings.extend(part.timings)
        self.stage_output = {path for path, value in self.workspace.record().changes.items() if value is not None}
        if self.keeping:
            self.keeping.folder.forget(step)
            if may_keep and all(gate.result != FAIL or gate.awaits_feature for gate in part.gates):
                self.keeping.folder.put(step, key, gates=part.gates, timings=part.timings, written=[*self.stage_output])
