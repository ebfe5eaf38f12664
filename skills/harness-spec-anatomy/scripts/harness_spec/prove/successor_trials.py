"""The trials of a hedera-harness 3.x project, which has four commands, and neither file gates nor routes.

This follows 3.x's documentation and source, and has not been tested against a release.
"""

from __future__ import annotations

import re

from ..parsing.escaping import command_outline
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, BASELINE, SMOKE, GateOutcome, Stage, Trial
from .command_gates import CommandGate
from .request import Request
from .server import AddressRules, Server, await_server
from .tree_run import TreeRun
from .trials import Trials

COMMAND_SECONDS, SERVER_SECONDS = 1200.0, 120.0
_ADDRESS = re.compile(r"(https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?::\d+)?)")


class SuccessorTrials(Trials):
    def __init__(self, context: CheckContext, request: Request, scratch: str) -> None:
        super().__init__(context, request, scratch)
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

    def _smoke_not_run(self, reason: str) -> list[GateOutcome]:
        return [
            GateOutcome("serve", SMOKE, "server", command_outline(command.line), command.node.place, reason=reason)
            for command in self._serve
        ]

    def _assert_not_run(self, trial: Trial, reason: str) -> list[GateOutcome]:
        return [] if trial.tree == "today" else [test.gate._replace(reason=reason) for test in self._tests]

    def _run_assert(self, run: TreeRun) -> None:
        """Run the three commands again. On today's tree, the baseline has just run them."""
        if run.trial.tree != "today":
            run.run_until_failure(self._tests, "an earlier command failed")

    def _why_no_smoke(self, trial: Trial) -> str:
        return "a command failed" if trial.failed() else ""

    def _run_smoke(self, run: TreeRun) -> None:
        def serve(part: Trial) -> bool:
            for gate in self._smoke_not_run(""):
                rules = AddressRules(_ADDRESS, "localhost address", SERVER_SECONDS, lenient=True)
                server = Server(run.runner, self.server, "", rules)
                part.gates.append(await_server(server, run.runner, part, gate, SERVER_SECONDS, None))
            return True

        run.run_stage(SMOKE, self.server, serve)
