"""The trials of a hedera-harness 3.x project, which has four commands, and neither file gates nor routes.

This follows 3.x's documentation and source, and has not been tested against a release.
"""

from __future__ import annotations

import re

from ..parsing.escaping import command_outline
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, BASELINE, SMOKE, GateOutcome, Stage, Trial
from .command_gates import CommandGate, run_until_failure
from .command_runner import CommandRunner
from .server import AddressRules, Server, await_server
from .trials import Trials

COMMAND_SECONDS, SERVER_SECONDS = 1200.0, 120.0
_ADDRESS = re.compile(r"(https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?)")


class SuccessorTrials(Trials):
    def __init__(self, context: CheckContext, scratch: str) -> None:
        super().__init__(context, scratch)
        self._serve = [command for command in context.recipe.commands if command.role == "server"]
        self.baseline = self._gates(BASELINE, "baseline")
        self._tests = self._gates(ASSERT, "command")
        self.server = "".join(command.line for command in self._serve)

    def _gates(self, stage: Stage, prefix: str) -> list[CommandGate]:
        return [
            CommandGate(
                GateOutcome(
                    f"{prefix}:{command.name}", stage, "command", command_outline(command.line), command.node.place
                ),
                command.line,
                COMMAND_SECONDS,
                None,
            )
            for command in self._context.recipe.commands
            if command.role == "baseline"
        ]

    def _serve_gates(self, reason: str = "") -> list[GateOutcome]:
        return [
            GateOutcome("serve", SMOKE, "server", command_outline(command.line), command.node.place, reason=reason)
            for command in self._serve
        ]

    def not_run(self, tree: str, reason: str) -> list[GateOutcome]:
        tests = [] if tree == "today" else [test.gate._replace(reason=reason) for test in self._tests]
        return tests + self._serve_gates(reason)

    def _attempt(self, runner: CommandRunner, trial: Trial) -> None:
        """On today's tree, the baseline has just run the very commands."""
        if trial.tree != "today" and not run_until_failure(runner, self._tests, trial, "an earlier command failed"):
            trial.gates.extend(self._serve_gates("a command failed"))
            return
        for gate in self._serve_gates():
            address_rules = AddressRules(_ADDRESS, "localhost address", SERVER_SECONDS, lenient=True)
            server = Server(runner, self.server, "", address_rules)
            trial.gates.append(await_server(server, runner, trial, gate, SERVER_SECONDS, None))
