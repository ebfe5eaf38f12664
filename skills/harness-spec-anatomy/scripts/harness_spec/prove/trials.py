"""The two trials, each in the harness's order."""

from __future__ import annotations

from ..project.git import TreeProbe
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, BASELINE, FAIL, NOT_RUN, PASS, GateOutcome, Surroundings, Trial
from .command_gates import command_gates, run_command, run_until_failure
from .command_runner import Runner
from .file_gates import file_outcomes, secret_gates, secret_outcomes
from .host_risks import commit_hooks, count_paths, watch_limit
from .smoke_stage import Smoke

NO_BASELINE = "the baseline failed"


class Trials:
    def __init__(self, context: CheckContext, scratch: str) -> None:
        self._subject, self._scratch = context, scratch
        self.baseline = command_gates(context.recipe, BASELINE)
        self.commands = command_gates(context.recipe, ASSERT)
        self.smoke = Smoke(context)
        self.server = self.smoke.command if self.smoke.runnable else ""
        self.healthy = False  # the baseline has passed
        self._dirty_before: tuple[str, ...] = ()

    def not_run(self, tree: str, reason: str) -> list[GateOutcome]:
        """Every gate after the baseline."""
        context = self._subject
        gates = [*file_outcomes(context, context.recipe.files.root), *secret_gates(context.recipe)]
        gates += [command.gate for command in self.commands]
        return [g._replace(result=NOT_RUN, reason=reason, awaited=False) for g in gates] + self.smoke.not_run(reason)

    def _holds_back_smoke(self, trial: Trial) -> bool:
        lenient = self._subject.release.smokes_despite_file_gates and not self._subject.settings.validator_on
        return bool(trial.failed("command") if lenient else trial.failed())

    def _attempt(self, runner: Runner, trial: Trial) -> None:
        with runner.progress.step(f"{trial.tree}: files and secrets") as shown:
            gates = [*file_outcomes(self._subject, runner.root), *secret_outcomes(self._subject.recipe, runner.root)]
            shown.append(f"{sum(gate.result == FAIL for gate in gates)} of {len(gates)} fail")
        trial.gates.extend(gate._replace(awaited=gate.awaited and trial.tree == "today") for gate in gates)
        for command in self.commands:
            run_command(runner, command, trial)
        if not self.smoke.runnable:
            trial.gates.extend(self.smoke.not_run("the smoke file is incomplete"))
        elif trial.tree != "today" and self._holds_back_smoke(trial):
            trial.gates.extend(self.smoke.not_run("ASSERT failed"))
        else:
            self.smoke.run(runner, trial, self._scratch)

    def run_baseline(self, runner: Runner) -> Trial:
        """Starts today's trial. If `healthy` is true afterwards, `finish_today` does the rest."""
        trial = Trial("today", [], [])
        self._dirty_before = TreeProbe(runner.root).tree().changed
        self.healthy = run_until_failure(runner, self.baseline, trial, NO_BASELINE)
        if not self.healthy:
            trial.gates.extend(self.not_run(trial.tree, NO_BASELINE))
        return trial

    def finish_today(self, runner: Runner, trial: Trial) -> Surroundings:
        root = runner.root
        absent = [path for path in {gate.path for gate in self._subject.recipe.gates} if not runner.has(path)]
        started = runner.started
        self._attempt(runner, trial)
        runner.end_since(started)  # a run's first attempt finds only what the baseline left running
        created = [path for path in absent if runner.has(path)]
        limit = watch_limit()
        return Surroundings(
            dirtied=tuple(sorted({*TreeProbe(root).tree().changed} - {*self._dirty_before})),
            left_forbidden=tuple(
                gate
                for gate in trial.gates
                if (gate.kind, gate.result) == ("forbidden", PASS) and gate.target in created
            ),
            hooks=tuple(commit_hooks(root)),
            paths=count_paths(root) if limit else 0,
            watch_limit=limit,
        )

    def reference(self, runner: Runner) -> Trial:
        trial = Trial("reference", [], [])
        self._attempt(runner, trial)
        return trial
