"""A whole proof: the check, the trials in a copy, and the findings that follow from both."""

from __future__ import annotations

import contextlib
import os
from typing import Any, NamedTuple, TextIO

from ..checker.build_context import RecipeLocation, build_context
from ..checker.check import run_checks
from ..checker.result import Result
from ..parsing.escaping import command_outline, format_code, format_list, redact, redact_json, safe_line
from ..parsing.files import Files, decode_system_name
from ..project import git
from ..project.workspaces import Project
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, Hit
from ..rule_api.proof_evidence import NOT_RUN, Evidence, GateOutcome, SideEffects, Trial
from ..rule_api.proof_rule_helpers import PROOF_RULES
from ..rules import RULES
from ..rules.ungraded_work import nothing_fails
from .command_runner import CommandRunner
from .environment import command_environment, without_operator_variables
from .interrupts import cleanup_stack
from .operator_key import OperatorKey
from .progress import Progress
from .project_copy import ProjectCopy, remove
from .reference import CannotProve, Reference, apply_to_copy, from_commit, from_patch, recipe_changes, undo_uncommitted
from .snapshot import Snapshot
from .successor_trials import SuccessorTrials
from .temporary_folder import require_executable, require_room, scratch_folder
from .trials import NO_BASELINE, Trials

_BROWSER_ADVICE = {
    "node": "install Node.js 20 or newer",
    "playwright": "run `npm install --global playwright && playwright install chromium`, "
    "and set NODE_PATH to what `npm root --global` prints",
    "browser": "run `npx playwright install chromium`",
}
_PAID_STAGES = ("EVALUATE", "CHAIN")


class Request(NamedTuple):
    location: RecipeLocation
    patch: str | None = None
    ref: str | None = None
    in_place: bool = False
    doctor: bool = True


class Proof(NamedTuple):
    result: Result
    trials: list[Trial]
    system_browser: str  # its path, where the harness would have found none

    @property
    def not_tried(self) -> list[str]:
        """Returns the stages that a run has and a proof never starts."""
        return [stage for stage in _PAID_STAGES if stage in self.result.stages]

    def to_dict(self) -> dict[str, Any]:
        trials = [{"tree": trial.tree, "gates": list(map(_gate_dict, trial.gates))} for trial in self.trials]
        return {
            **self.result.to_dict(),
            "trials": redact_json(trials),
            "system_browser": self.system_browser or None,
            "not_tried": self.not_tried,
        }


def _gate_dict(gate: GateOutcome) -> dict[str, Any]:
    return {
        "id": gate.id,
        "stage": gate.stage,
        "result": gate.result,
        "seconds": round(gate.seconds, 2),
        "detail": "\n".join(filter(None, [gate.reason, *gate.output])),
        "expected": gate.awaits_feature,
    }


def folder_to_copy(root: str) -> str:
    """The folder to copy: the project's repository or workspace root. Not a repository that merely lies above it."""
    repository = git.repository_top(root)
    if repository == root or (repository and git.may_track(root, [root])):
        return repository
    return Project(Files(root)).top.files.root


class _Proving:
    """Whatever it starts or creates is put on `stack`."""

    def __init__(
        self,
        request: Request,
        context: CheckContext,
        operator: OperatorKey,
        log: TextIO,
        stack: contextlib.ExitStack,
    ) -> None:
        self._request, self._context, self._stack = request, context, stack
        self._progress = Progress(log, safe_line)
        self._root = os.path.realpath(request.location.project)
        self._top = folder_to_copy(self._root)
        self._scratch = stack.enter_context(scratch_folder(self._progress))
        stack.callback(self._clear_away)
        self._copy = ProjectCopy(self._top, os.path.join(self._scratch, "copy"), operator)
        self.trials = (Trials if context.release.has_recipes else SuccessorTrials)(context, self._scratch)

    def _clear_away(self) -> None:
        if os.path.exists(self._copy.mirror):
            with self._progress.step("removing the copy"):
                remove(self._copy.mirror)

    def _scrub(self, text: str) -> str:
        text = redact(text.replace(self._copy.mirror, ""))
        return text.replace(f"file://{self._root}/", "").replace(f"{self._root}/", "")

    def _runner(self, copied: bool) -> CommandRunner:
        if copied:
            require_executable(self._scratch)
            with self._progress.step(f"copying {decode_system_name(self._top)}"):
                self._copy.make()
            for paths, remark in (
                (self._copy.unread, "not copied, as they cannot be read"),
                (self._copy.roots[1:], "also copied, as links lead there"),
            ):
                if paths:
                    self._progress.say(f"{remark}: {format_list(os.path.relpath(path, self._root) for path in paths)}")
        root = self._copy.path_of(self._root) if copied else self._root
        runner = CommandRunner(
            root, command_environment(root, self._copy if copied else None), self._scrub, self._progress
        )
        self._stack.callback(runner.end_since, 0)
        return runner

    def _reference(self) -> Reference | None:
        stage = os.path.join(self._scratch, "reference")
        if self._request.ref is not None:
            return from_commit(self._top, self._request.ref, stage)
        return None if self._request.patch is None else from_patch(self._top, self._root, self._request.patch, stage)

    def _recipe_paths(self) -> list[str]:
        recipe = self._context.recipe
        named = [".harness", recipe.spec.path, *(part.reference.path for part in recipe.parts)]
        return [os.path.normpath(os.path.join(self._root, path)) for path in named]

    def _shown(self, paths: list[str]) -> tuple[str, ...]:
        return tuple(decode_system_name(os.path.relpath(os.path.join(self._top, path), self._root)) for path in paths)

    def _announce(self, reference: Reference | None) -> None:
        trials, say = self.trials, self._progress.say
        say(f"prove runs these commands in {'the project itself' if self._request.in_place else 'a temporary copy'}:")
        for command in (*trials.baseline, *trials.commands):
            gate = command.gate
            say(f"  {gate.stage:8}  {gate.target}  ({gate.at.path}:{gate.at.line}, limit {command.limit:g} s)")
        if trials.server:
            say(f"  {'SMOKE':8}  {command_outline(trials.server)}")
        if reference:
            say(f"and then the checks again, in a copy with the reference's {len(reference.paths)} file(s)")

    def _finish_today(self, runner: CommandRunner, today: Trial) -> SideEffects:
        side_effects = self.trials.finish_today(runner, today) if self.trials.baseline_passed else SideEffects()
        if not self._request.in_place:
            require_room(self._scratch, today)
        return side_effects

    def _today_in_place(self, undo: Reference) -> tuple[Trial, SideEffects, CommandRunner]:
        """Runs today's trial in the project. The runner that it returns is for a copy made just after the baseline."""
        runner = for_reference = self._runner(copied=False)
        today = self.trials.run_baseline(runner)
        if self.trials.baseline_passed:
            for_reference = self._runner(copied=True)
            apply_to_copy(undo, self._copy, [])
        return today, self._finish_today(runner, today), for_reference

    def _today_in_copy(self, undo: Reference) -> tuple[Trial, SideEffects, CommandRunner]:
        """Runs today's trial in the copy, and then puts the copy back as the baseline left it."""
        runner = self._runner(copied=True)
        snapshot = Snapshot(self._copy, os.path.join(self._scratch, "after-baseline"))
        apply_to_copy(undo, self._copy, [])
        today = self.trials.run_baseline(runner)
        if not self.trials.baseline_passed:
            return today, self._finish_today(runner, today), runner
        with self._progress.step("saving what the baseline wrote"):
            snapshot.take()
        side_effects = self._finish_today(runner, today)
        with self._progress.step("undoing what today's checks wrote"):
            snapshot.restore()
        return today, side_effects, runner

    def _with_reference(self, reference: Reference) -> Evidence:
        """Grades the reference on what a first attempt finds: committed files, ignored ones and the baseline's."""
        recipe, is_patch = self._recipe_paths(), self._request.patch is not None
        changes = recipe_changes(reference, self._top, recipe)
        kept = [path for path in changes if os.path.lexists(path)]
        undo = undo_uncommitted(self._top, recipe, os.path.join(self._scratch, "committed"), only_untracked=is_patch)
        patch_file = os.path.realpath(self._request.patch or self._top)
        left_out = self._shown([path for path in undo.paths if os.path.join(self._top, path) != patch_file])
        self._announce(reference)
        if left_out:
            self._progress.say(f"left out of the copy, as a run starts from committed files: {format_list(left_out)}")
        today, side_effects, runner = (self._today_in_place if self._request.in_place else self._today_in_copy)(undo)
        if self.trials.baseline_passed:
            apply_to_copy(reference, self._copy, kept)
            graded = self.trials.reference(runner)
            require_room(self._scratch, graded)
        else:
            graded = Trial("reference", self.trials.not_run("reference", NO_BASELINE), [])
        return Evidence(today, graded, side_effects, self._shown(changes), left_out, is_patch)

    def evidence(self) -> Evidence:
        if reference := self._reference():
            return self._with_reference(reference)
        self._announce(None)
        runner = self._runner(copied=not self._request.in_place)
        today = self.trials.run_baseline(runner)
        return Evidence(today, None, self._finish_today(runner, today))


def _judged(location: RecipeLocation, context: CheckContext, evidence: Evidence) -> Result:
    """A hit whose `cause` the check has already found by reading is left out: one cause gives one finding."""
    errors = [finding for finding in run_checks(location, context).result.findings if finding.severity == ERROR]

    def is_known(hit: Hit) -> bool:
        same_place = hit.place != context.recipe.spec.root.place and any(f.place == hit.place for f in errors)
        return hit.cause is not None and (same_place or any(format_code(hit.cause) in f.message for f in errors))

    rules = [RULES[name] for name in PROOF_RULES if RULES[name].applies_to(context.release)]
    hits = [(rule, hit) for rule in rules for hit in PROOF_RULES[rule.id](context, evidence)]
    return run_checks(location, context, [(rule, hit) for rule, hit in hits if not is_known(hit)]).result


def prove(request: Request, log: TextIO) -> Proof:
    """Raises CannotProve, and Stopped on a signal. Either way nothing is left running, and the copy is gone."""
    location = request.location
    operator = OperatorKey(Files(location.project).yaml(location.spec).root)
    with without_operator_variables(operator), cleanup_stack() as stack:
        context = build_context(location, doctor=request.doctor)
        if not context.recipe.usable or context.settings.runs_in_clone:
            trees = ["today"] if request.ref is None and request.patch is None else ["today", "reference"]
            return Proof(run_checks(location, context).result, [Trial(tree, [], []) for tree in trees], "")
        if any("\0" in command.node.string for command in context.recipe.commands):
            raise CannotProve("a command of the recipe holds a NUL character, which no shell can be given")
        try:
            proving = _Proving(request, context, operator, log, stack)
            evidence = proving.evidence()
        except OSError as error:
            advice = "set TMPDIR to a folder with room for the project, or pass --in-place"
            raise CannotProve(f"the proof broke off ({error}); {advice}") from None
    result, smoke = _judged(location, context, evidence), proving.trials.smoke
    unseen = [f"SMOKE had no browser; {_BROWSER_ADVICE[smoke.lacks]}"] if smoke.lacks else []
    unseen += smoke.substitutes
    scans = [gate for gate in evidence.today.gates if gate.kind == "secret" and proving.trials.baseline_passed]
    unseen += [f"the secret scan did not finish ({gate.reason})" for gate in scans if gate.result == NOT_RUN][:1]
    result = result._replace(skipped=[skipped for skipped in result.skipped if skipped.rule not in PROOF_RULES])
    if proving.trials.baseline_passed:  # the check could only guess at this
        result = result._replace(findings=[finding for finding in result.findings if finding.rule != nothing_fails.id])
    return Proof(result.having(unseen=(*result.unseen, *unseen)), evidence.trials, smoke.system_browser)
