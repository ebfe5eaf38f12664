"""Grade one tree as an attempt of a run does: ASSERT, then SMOKE, then EVALUATE if the user asked for it."""

from __future__ import annotations

from ..recipe.acceptance import WEB, suite_run_by
from ..recipe.routes import parse_route
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, BASELINE, EVALUATE, FAIL, NOT_RUN, SMOKE, Decoy, GateOutcome, Trial
from .browser import BrowserState
from .command_gates import CommandGate, command_gates
from .evaluation import Evaluation
from .file_gates import file_outcomes, secret_gates, secret_outcomes
from .request import Request
from .smoke_stage import SmokeStage
from .tree_run import TreeRun

NO_BASELINE = "the baseline failed"
NOT_ASKED_FOR = "--only leaves it out"
_TODAY_WAIT_MS = "3000"  # each failing acceptance test costs one wait, and before the feature most of them fail


class Trials:
    """The gates of a recipe, ready to be run on any number of trees."""

    def __init__(self, context: CheckContext, request: Request, scratch: str) -> None:
        self._context, self._request, self._scratch = context, request, scratch
        self.baseline = command_gates(context.recipe, BASELINE)
        self.commands = command_gates(context.recipe, ASSERT)
        self.smoke = SmokeStage(context)
        self.server = self.smoke.command if self.smoke.runnable else ""
        self.evaluation: Evaluation | None = None
        self.decoy: Decoy | None = None
        self.browser = BrowserState()  # as found before the baseline, and then as found by each SMOKE

    def _expects_failures(self, trial: Trial) -> bool:
        return trial.tree == "today" and not self._request.built

    def is_evaluated(self, trial: Trial) -> bool:
        """Return whether the judge grades this tree. It grades today's only if that is built, or is the only tree."""
        request = self._request
        is_needed = trial.tree != "today" or request.built or not (request.has_reference or request.fakes)
        return is_needed and request.runs(EVALUATE)

    def _assert_not_run(self, trial: Trial, reason: str) -> list[GateOutcome]:
        context = self._context
        gates = [*file_outcomes(context, context.recipe.files.root), *secret_gates(context.recipe)]
        gates += [command.gate for command in self.commands]
        return [gate._replace(result=NOT_RUN, reason=reason, awaits_feature=False) for gate in gates]

    def _smoke_not_run(self, reason: str) -> list[GateOutcome]:
        return self.smoke.not_run(reason)

    def not_run(self, trial: Trial, reason: str) -> list[GateOutcome]:
        """Return every gate after the baseline, as not run."""
        gates = self._assert_not_run(trial, reason) + self._smoke_not_run(reason)
        if self.evaluation and self.is_evaluated(trial):
            gates += self.evaluation.not_run(reason)
        return gates

    def _run_assert(self, run: TreeRun) -> None:
        run.workspace.prepare()
        root = run.runner.root
        with run.runner.progress.step(f"{run.trial.title}: files and secrets") as shown:
            gates = [*file_outcomes(self._context, root), *secret_outcomes(self._context.recipe, root)]
            shown.append(f"{sum(gate.result == FAIL for gate in gates)} of {len(gates)} fail")
        if not self._expects_failures(run.trial):
            gates = [gate._replace(awaits_feature=False) for gate in gates]
        run.trial.gates.extend(gates)
        for command in self.commands:
            if suite_run_by(command.line):
                self._run_acceptance(run, command)
            else:
                run.run_command(command)

    def _run_acceptance(self, run: TreeRun, command: CommandGate) -> None:
        """Run an acceptance gate. If the web tests pass on an honest build, try the decoy too."""
        trial = run.trial
        if self._expects_failures(trial):
            run.run_command(command._replace(switches={"WAIT_MS": _TODAY_WAIT_MS}))
            gate = trial.gates[-1]
            if gate.kit and gate.cause == "tests" and not gate.kit.unfinished:
                trial.gates[-1] = gate._replace(awaits_feature=True)
        elif run.run_command(command) and trial.tree != "fake" and suite_run_by(command.line) == WEB:
            self.decoy = run.run_decoy(command)

    def _why_no_smoke(self, trial: Trial) -> str:
        """Return why SMOKE does not run on this tree, or "". Before the feature, it runs after a failed ASSERT too."""
        if not self.smoke.runnable:
            return "the smoke file is incomplete"
        lenient = self._context.release.smokes_despite_file_gates and not self._context.settings.validator_on
        failed = trial.failed("command") if lenient else trial.failed()
        return "ASSERT failed" if failed and not self._expects_failures(trial) else ""

    def _run_smoke(self, run: TreeRun) -> None:
        context, browser_before = self._context, self.browser
        expects_failures = self._expects_failures(run.trial)

        def visit_routes(part: Trial) -> bool:
            self.browser = self.smoke.run(run.runner, part, self._scratch, expects_failures) or self.browser
            return self.browser == browser_before  # else the next proof could not tell which browser was used

        inputs = []
        if run.keeping:
            smoke_file = context.recipe.smoke.path
            in_prd = [bool(context.first_with_route(parse_route(path))) for path in self.smoke.paths]
            inputs = [smoke_file, run.keeping.keys.recipe_files_key([smoke_file]), in_prd, expects_failures]
            inputs += [run.keeping.keys.command_key(self.server), context.release.version, self.browser]
        run.run_stage(SMOKE, inputs, visit_routes)

    def grade(self, run: TreeRun) -> None:
        """Run ASSERT and SMOKE on a tree."""
        trial = run.trial
        if self._request.runs(ASSERT):
            self._run_assert(run)
        else:
            trial.gates.extend(self._assert_not_run(trial, NOT_ASKED_FOR))
        if reason := (self._why_no_smoke(trial) if self._request.runs(SMOKE) else NOT_ASKED_FOR):
            trial.gates.extend(self._smoke_not_run(reason))
        else:
            self._run_smoke(run)

    def evaluate(self, run: TreeRun) -> None:
        """Have the judge grade a tree, if it should. A verdict is never reused, because the next one may differ."""
        trial = run.trial
        if not self.evaluation or not self.is_evaluated(trial):
            return
        if trial.failed("server"):
            trial.gates.extend(self.evaluation.not_run("the server does not start"))
            return
        run.workspace.prepare()
        for gate in self.evaluation.run(run.runner, trial):
            trial.gates.append(gate._replace(awaits_feature=gate.result == FAIL and self._expects_failures(trial)))
        run.workspace.record()
