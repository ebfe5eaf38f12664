"""Collect the builds that a proof applies to today's tree: the reference and the fakes."""

from __future__ import annotations

import os
import shutil
from typing import NamedTuple

from ..parsing.files import decode_system_name
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import Trial
from .reference import Reference, from_commit, from_patch, recipe_changes, undo_uncommitted
from .request import Request

CURRENT_PRD = ".harness/runtime/context/prd.md"  # where the harness puts it during a run


class Build(NamedTuple):
    trial: Trial
    files: Reference  # without the recipe's files, because today's recipe grades every build
    recipe_changes: tuple[str, ...]  # the recipe's files that it would have changed


class Builds:
    """Reads every patch and commit at once, so that an unusable one is refused before any command starts."""

    def __init__(self, request: Request, context: CheckContext, root: str, top: str, scratch: str) -> None:
        self._root, self._top = root, top
        recipe = context.recipe
        named = [".harness", recipe.spec.path, *(part.reference.path for part in recipe.parts)]
        self._recipe = [os.path.normpath(os.path.join(root, path)) for path in named]
        self.reference = self._read_reference(request, os.path.join(scratch, "reference"))
        self.fakes = []
        for index, patch in enumerate(dict.fromkeys(request.fakes)):
            files = from_patch(top, root, patch, os.path.join(scratch, f"fake-{index}"))
            self.fakes.append(self._build(Trial("fake", [], [], decode_system_name(patch)), files))
        self.all = [self.reference, *self.fakes] if self.reference else self.fakes
        self.current_prd = self._stage_prd(context, request.increment_number(context), os.path.join(scratch, "prd"))
        self.undo: Reference | None = None  # takes out the uncommitted work that a run would not find
        self.left_out: tuple[str, ...] = ()
        if self.reference:
            staging = os.path.join(scratch, "committed")
            self.undo = undo_uncommitted(top, self._recipe, staging, only_untracked=request.patch is not None)
            patches = [os.path.realpath(path) for path in (request.patch, *request.fakes) if path]
            self.left_out = self._shown([path for path in self.undo.paths if os.path.join(top, path) not in patches])

    def _shown(self, paths: list[str]) -> tuple[str, ...]:
        return tuple(decode_system_name(os.path.relpath(os.path.join(self._top, path), self._root)) for path in paths)

    def _build(self, trial: Trial, files: Reference) -> Build:
        changes = recipe_changes(files, self._top, self._recipe)
        kept = {path for path in changes if os.path.lexists(path)}
        paths = [path for path in files.paths if os.path.join(self._top, path) not in kept]
        return Build(trial, files._replace(paths=paths), self._shown(changes))

    def _read_reference(self, request: Request, staging: str) -> Build | None:
        trial = Trial("reference", [], [])
        if request.ref is not None:
            return self._build(trial, from_commit(self._top, request.ref, staging))
        if request.patch is not None:
            return self._build(trial, from_patch(self._top, self._root, request.patch, staging))
        return None

    def _stage_prd(self, context: CheckContext, increment: int, staging: str) -> Reference:
        """Return the change that puts the increment's PRD where a run has it."""
        prds = context.settings.prds if context.release.has_recipes else []
        source = os.path.join(self._root, prds[increment - 1].path) if prds else ""
        if not os.path.isfile(source):
            return Reference(staging, [])
        path = os.path.relpath(os.path.join(self._root, CURRENT_PRD), self._top)
        os.makedirs(os.path.dirname(os.path.join(staging, path)))
        shutil.copyfile(source, os.path.join(staging, path))
        return Reference(staging, [path])
