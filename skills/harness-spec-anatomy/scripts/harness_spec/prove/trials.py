"""The two trials, each in the harness's order."""

from __future__ import annotations

from ..project.git import TreeProbe
from ..project.watch_limit import count_paths, watch_limit
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, BASELINE, FAIL, NOT_RUN, PASS, GateOutcome, SideEffects, Trial
from .command_gates import command_gates, run_command, run_until_failure
from .command_runner import CommandRunner
from .commit_hooks import commit_hooks
from .file_gates import file_outcomes, secret_gates, secret_outcomes
from .smoke_stage import SmokeStage

NO_BASELINE = "the baseline failed"


class Trials:
    def __init__(self, context: CheckContext, scratch: str) -> None:
        self._context, self._scratch = context, scratch
        self.baseline = command_gates(context.recipe, BASELINE)
        self.commands = command_gates(context.recipe, ASSERT)
        self.smoke = SmokeStage(context)
        self.server = self.smoke.command if self.smoke.runnable else ""
        self.baseline_passed = False  # the baseline has passed
        self._dirty_before: tuple[str, ...] = ()

    def not_run(self, tree: str, reason: str) -> list[GateOutcome]:
        """Every gate after the baseline."""
        context = self._context
        gates = [*file_outcomes(context, context.recipe.files.root), *secret_gates(context.recipe)]
        gates += [command.gate for command in self.commands]
        return [
            gate._replace(result=NOT_RUN, reason=reason, awaits_feature=False) for gate in gates
        ] + self.smoke.not_run(reason)

    def _holds_back_smoke(self, trial: Trial) -> bool:
        lenient = self._context.release.smokes_despite_file_gates and not self._context.settings.validator_on
        return bool(trial.failed("command") if lenient else trial.failed())

    def _attempt(self, runner: CommandRunner, trial: Trial) -> None:
        with runner.progress.step(f"{trial.tree}: files and secrets") as shown:
            gates = [*file_outcomes(self._context, runner.root), *secret_outcomes(self._context.recipe, runner.root)]
            shown.append(f"{sum(gate.result == FAIL for gate in gates)} of {len(gates)} fail")
        trial.gates.extend(
            gate._replace(awaits_feature=gate.awaits_feature and trial.tree == "today") for gate in gates
        )
        for command in self.commands:
            run_command(runner, command, trial)
        if not self.smoke.runnable:
            trial.gates.extend(self.smoke.not_run("the smoke file is incomplete"))
        elif trial.tree != "today" and self._holds_back_smoke(trial):
            trial.gates.extend(self.smoke.not_run("ASSERT failed"))
        else:
            self.smoke.run(runner, trial, self._scratch)

    def run_baseline(self, runner: CommandRunner) -> Trial:
        """Starts today's trial. If `healthy` is true afterwards, `finish_today` does the rest."""
        trial = Trial("today", [], [])
        self._dirty_before = TreeProbe(runner.root).tree().changed
        self.baseline_passed = run_until_failure(runner, self.baseline, trial, NO_BASELINE)
        if not self.baseline_passed:
            trial.gates.extend(self.not_run(trial.tree, NO_BASELINE))
        return trial

    def finish_today(self, runner: CommandRunner, trial: Trial) -> SideEffects:
        root = runner.root
        absent = [path for path in {gate.path for gate in self._context.recipe.gates} if not runner.has(path)]
        started = runner.started
        self._attempt(runner, trial)
        runner.end_since(started)  # a run's first attempt finds only what the baseline left running
        created = [path for path in absent if runner.has(path)]
        limit = watch_limit()
        return SideEffects(
            changed_paths=tuple(sorted({*TreeProbe(root).tree().changed} - {*self._dirty_before})),
            left_forbidden=tuple(
                gate
                for gate in trial.gates
                if (gate.kind, gate.result) == ("forbidden", PASS) and gate.target in created
            ),
            hooks=tuple(commit_hooks(root)),
            paths=count_paths(root) if limit else 0,
            watch_limit=limit,
        )

    def reference(self, runner: CommandRunner) -> Trial:
        trial = Trial("reference", [], [])
        self._attempt(runner, trial)
        return trial
