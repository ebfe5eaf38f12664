"""Run one proof from start to end: the baseline once, then every tree on top of what the baseline left."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator

from ..checker.result import Result
from ..parsing.escaping import format_list, redact
from ..parsing.files import Files
from ..project import git
from ..project.workspaces import Project
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, SMOKE, Evidence, SideEffects, Trial
from .acceptance_runs import SWITCH_PREFIX
from .builds import Build, Builds
from .command_runner import CommandRunner
from .environment import command_environment
from .evaluation import Evaluation
from .fingerprint import Fingerprints, digest, reference_key
from .interrupts import Stopped
from .kept_folder import KeptFolder, proofs_folder, remove_killed_proofs
from .layers import Layer, layer_of, with_layers
from .operator_key import OperatorKey
from .preflight import announce_commands, announce_disk_space, announce_known_problems
from .progress import Progress
from .project_copy import ProjectCopy, remove
from .reference import Reference
from .request import Request
from .side_effects import find_side_effects, host_state
from .successor_trials import SuccessorTrials
from .temporary_folder import require_executable, require_room, scratch_folder
from .tree_run import Keeping, TreeRun
from .trials import NO_BASELINE, Trials
from .workspace import CopyIndex, CopyWorkspace, Workspace

_INCREMENT_VARIABLE = f"{SWITCH_PREFIX}INCREMENT"  # tells the acceptance tests which of them are due


def folder_to_copy(root: str) -> str:
    """Return the project's repository or workspace root, but not a repository that only lies above the project."""
    repository = git.repository_top(root)
    if repository == root or (repository and git.may_track(root, [root])):
        return repository
    return Project(Files(root)).top.files.root


class Session:
    """One proof. Whatever it starts or creates is ended or removed when `stack` closes."""

    def __init__(
        self,
        request: Request,
        context: CheckContext,
        operator: OperatorKey,
        progress: Progress,
        stack: contextlib.ExitStack,
    ) -> None:
        self._request, self._context, self._progress, self._stack = request, context, progress, stack
        self._root = os.path.realpath(request.location.project)
        self._top = folder_to_copy(self._root)
        self._increment = request.increment_number(context)
        remove_killed_proofs(progress)
        self._scratch = stack.enter_context(scratch_folder(progress))
        self._builds = Builds(request, context, self._root, self._top, self._scratch)
        self.trials = (Trials if context.release.has_recipes else SuccessorTrials)(context, request, self._scratch)
        if request.evaluate:
            self.trials.evaluation = Evaluation(context, self._increment, self._root, self._top)
        self._today = Trial("today", [], [])
        self._copy = ProjectCopy(self._top, os.path.join(self._scratch, "copy"), operator)
        self._keeping: Keeping | None = None

    def _scrub(self, text: str) -> str:
        text = redact(text.replace(self._copy.mirror, ""))
        return text.replace(f"file://{self._root}/", "").replace(f"{self._root}/", "")

    def _new_runner(self, copy: ProjectCopy | None) -> CommandRunner:
        root = copy.path_of(self._root) if copy else self._root
        runner = CommandRunner(root, command_environment(root, copy), self._scrub, self._progress, self._scratch)
        self._stack.callback(runner.end_since, 0)
        return runner

    def _announce(self, checked: Result) -> SideEffects:
        """Print all that is known before the first slow step, and return the state of the host."""
        trees = [self._today, *(build.trial for build in self._builds.all)]
        announce_commands(self._request, self.trials, trees, self._progress)
        if left_out := self._builds.left_out:
            self._progress.say(f"left out of the copy, as a run starts from committed files: {format_list(left_out)}")
        host = host_state(self._root)
        announce_known_problems(checked, host, self._progress)
        if self.trials.smoke.runnable and self._request.runs(SMOKE):
            self.trials.browser = self.trials.smoke.find_browser(self._new_runner(None), self._scratch)
            for problem in self.trials.browser.problems(self._context.project):
                self._progress.say(f"warning: as the project is installed now, {problem}")
        return host

    def _list_project(self) -> None:
        references = [build.files for build in self._builds.all] + ([self._builds.undo] if self._builds.undo else [])
        given = [
            (os.path.join(reference.staging, path), os.path.join(self._top, path))
            for reference in references
            for path in reference.present_paths()
        ]
        with self._progress.step("listing the project's files"):
            self._copy.list_project(given, left_out=[self._scratch, proofs_folder()])

    def _open_kept_folder(self) -> KeptFolder | None:
        try:
            return KeptFolder(self._root, self._stack, self._progress) if self._request.keep else None
        except BlockingIOError:
            self._progress.say("another proof is using the kept copy, so this one works in a temporary copy")
            return None

    def _remove_temporary_copy(self) -> None:
        if os.path.exists(self._copy.mirror):
            with self._progress.step("removing the copy"):
                remove(self._copy.mirror)

    @contextlib.contextmanager
    def _saving(self, kept: KeptFolder, workspace: CopyWorkspace) -> Iterator[None]:
        """Save the kept folder at the end, and after Ctrl-C. After an error it is not saved, so it is removed."""
        try:
            yield
        except Stopped:
            self._save(kept, workspace)
            raise
        self._save(kept, workspace)

    def _save(self, kept: KeptFolder, workspace: CopyWorkspace) -> None:
        workspace.runner.end_since(0)
        if workspace.project_changed:
            self._progress.say("the project changed during the proof, so no result is kept")
            kept.forget_all()
        with contextlib.suppress(OSError), self._progress.step("saving the copy for the next --keep"):
            kept.save(workspace.close_for_keeping())

    def _open_copy(self) -> CopyWorkspace:
        """Return the copy's workspace. No file is copied until a step needs it."""
        copy, index = self._copy, CopyIndex({}, {})
        self._list_project()
        if kept := self._open_kept_folder():
            copy.mirror, index = kept.mirror, kept.load_index()
        else:
            self._stack.callback(self._remove_temporary_copy)
        folder, variable = os.path.dirname(copy.mirror), "XDG_CACHE_HOME" if kept else "TMPDIR"
        require_executable(folder, variable)
        if not index.seen:
            announce_disk_space(folder, copy.total_bytes, variable, self._progress)
        if linked := [os.path.relpath(path, self._root) for path in copy.roots[1:]]:
            self._progress.say(f"also copied, as links lead there: {format_list(linked)}")
        workspace = CopyWorkspace(self._new_runner(copy), copy, index)
        if self._builds.undo:
            workspace.layers.append(self._layer(self._builds.undo, []))
        if kept:
            self._keeping = Keeping(kept, Fingerprints(self._context, self._root, copy, self._builds.undo))
            kept.load_results(self._keeping.keys.project_key(workspace.runner.env))
            self._stack.enter_context(self._saving(kept, workspace))
        return workspace

    def _layer(self, files: Reference, below: list[Layer]) -> Layer:
        return layer_of(files, self._top, with_layers(self._copy.listing, below))

    def _start_attempt(self, run: TreeRun, files: Reference | None = None) -> None:
        """Put a tree into the state in which an attempt of the chosen increment is graded."""
        run.runner.env[_INCREMENT_VARIABLE] = str(self._increment)
        for change in filter(None, [files, self._builds.current_prd]):
            run.workspace.layers.append(self._layer(change, run.workspace.layers))
        run.state = digest(run.state, self._increment, reference_key(files))

    def _require_room(self, run: TreeRun) -> None:
        if isinstance(run.workspace, CopyWorkspace):
            require_room(os.path.dirname(self._copy.mirror), run.trial, "XDG_CACHE_HOME" if run.keeping else "TMPDIR")

    def _grade_today(self, run: TreeRun, host: SideEffects, changed_before: set[str]) -> SideEffects:
        started = run.runner.started
        self._start_attempt(run)
        self.trials.grade(run)
        self._require_room(run)
        side_effects = find_side_effects(run, self._root, changed_before, host)
        self.trials.evaluate(run)
        run.runner.end_since(started)  # an attempt finds only what the baseline left running
        return side_effects

    def _grade_build(self, build: Build, workspace: Workspace, base: list[Layer], state: str) -> None:
        """Grade a build on what a first attempt finds: committed files, ignored files and the baseline's output."""
        started = workspace.runner.started
        workspace.layers = list(base)
        run = TreeRun(build.trial, workspace, self._keeping, state)
        self._start_attempt(run, build.files)
        self.trials.grade(run)
        self._require_room(run)
        self.trials.evaluate(run)
        workspace.runner.end_since(started)

    def _run_in_copy(self, host: SideEffects, changed_before: set[str]) -> SideEffects | None:
        workspace = self._open_copy()
        run = TreeRun(self._today, workspace, self._keeping)
        if self._builds.all:
            run.baseline_store = os.path.join(self._scratch, "baseline")
        if not run.run_until_failure(self.trials.baseline, NO_BASELINE):
            self._require_room(run)
            return None
        base, state = list(workspace.layers), run.state
        undone = self._builds.undo.paths if self._builds.undo else []
        side_effects = self._grade_today(run, host, changed_before - {*undone})
        for build in self._builds.all:
            self._grade_build(build, workspace, base, state)
        return side_effects

    def _run_in_place(self, host: SideEffects, changed_before: set[str]) -> SideEffects | None:
        """Run the baseline in the project. The builds come before today's checks, whose output they must not find."""
        run = TreeRun(self._today, Workspace(self._new_runner(None), self._top), None)
        if not run.run_until_failure(self.trials.baseline, NO_BASELINE):
            return None
        if self._builds.all:
            workspace = self._open_copy()
            base = list(workspace.layers)
            for build in self._builds.all:
                self._grade_build(build, workspace, base, "")
        return self._grade_today(run, host, changed_before)

    def run(self, checked: Result) -> Evidence:
        """Run every trial, and return what they showed."""
        request, builds = self._request, self._builds
        host = self._announce(checked)
        changed_before = {*git.TreeProbe(self._root).tree().changed}
        side_effects = (self._run_in_place if request.in_place else self._run_in_copy)(host, changed_before)
        if side_effects is None:
            for trial in (self._today, *(build.trial for build in builds.all)):
                trial.gates.extend(self.trials.not_run(trial, NO_BASELINE))
        if unread := [os.path.relpath(path, self._root) for path in self._copy.unread]:
            self._progress.say(f"not copied, as they cannot be read: {format_list(unread)}")
        return Evidence(
            today=self._today,
            reference=builds.reference.trial if builds.reference else None,
            fakes=tuple(build.trial for build in builds.fakes),
            side_effects=side_effects or host,
            recipe_changes=builds.reference.recipe_changes if builds.reference else (),
            left_out=builds.left_out,
            from_patch=request.patch is not None,
            built=request.built,
            decoy=self.trials.decoy,
            increment=self._increment,
            skipped_stages=tuple(stage for stage in (ASSERT, SMOKE) if not request.runs(stage)),
        )
