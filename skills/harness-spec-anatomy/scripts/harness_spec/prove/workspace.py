"""The folder in which a proof's commands run: the project itself, or a copy that can be put into any known state."""

from __future__ import annotations

import contextlib
import os
from typing import NamedTuple

from ..parsing.env_files import is_env_file
from .command_runner import CommandRunner
from .file_copy import copy_file_or_link
from .layers import Layer, with_layers
from .listing import FOLDER, Listing, TreeScan, changed_paths, signature
from .parallel_copy import FILES_PER_PROCESS, copy_in_parallel
from .project_copy import ProjectCopy, is_within, remove


class Workspace:
    """The project itself. It can tell what a command changed, but cannot undo it."""

    def __init__(self, runner: CommandRunner, top: str) -> None:
        self.runner = runner
        self.top = top
        self.layers: list[Layer] = []  # what the tree must have on top of the project before the next command
        self._seen: Listing = {}

    def prepare(self) -> None:
        """Make the tree match `layers`. Call it before anything reads the tree."""
        if not self._seen:
            self._seen = TreeScan().add_contents(self.top).listing

    def record(self, store: str = "") -> Layer:
        """Add what was written since `prepare` to `layers`, and return it. Its files are saved if `store` is given."""
        before, self._seen = self._seen, TreeScan().add_contents(self.top).listing
        return Layer({path: self._seen.get(path) for path in changed_paths(before, self._seen)})


class CopyIndex(NamedTuple):
    """What the copy holds. An old index is still safe to use, because a file that changed since has a new signature."""

    sources: Listing  # the signature of what each path was made from
    seen: Listing  # each path's own signature at that time


class CopyWorkspace(Workspace):
    """A copy of the project. `prepare` writes only the files that differ from the wanted state."""

    def __init__(self, runner: CommandRunner, copy: ProjectCopy, index: CopyIndex) -> None:
        super().__init__(runner, copy.top)
        self._copy = copy
        self._sources, self._seen = index
        self._applied: list[Layer] | None = None
        # How many commands had run before the last scan. None if one was still running, and may have written since.
        self._commands_at_scan: int | None = None
        self._repositories: list[str] = []
        self.project_changed = False  # a file of the project changed while the proof was running

    def _scan(self) -> Listing:
        self._commands_at_scan = self.runner.started if self.runner.is_idle() else None
        scan = TreeScan(self._copy.mirror).add_contents("")
        self._repositories = scan.repositories
        return scan.listing

    def _forget_changed_files(self) -> None:
        """Note which files have changed since the last scan. Nobody knows what they hold now."""
        if self._commands_at_scan == self.runner.started:
            return
        now = self._scan()
        for path in changed_paths(self._seen, now):
            self._sources.pop(path, None)
        self._seen = now

    def prepare(self) -> None:
        if self._applied == self.layers:
            return
        is_first = self._applied is None
        with self.runner.progress.step("copying the project" if is_first else "updating the copy"):
            os.makedirs(self._copy.mirror, exist_ok=True)
            if self._applied is None or self.layers[: len(self._applied)] != self._applied:
                self._forget_changed_files()  # this is another tree, so nothing of the last one may stay
            self._write_differences(with_layers(self._copy.listing, self.layers))
            if is_first:
                self._copy.replace_repositories(self._repositories)
        self._applied = list(self.layers)

    def _write_differences(self, wanted: Listing) -> None:
        for path in sorted(
            path for path in self._seen if path not in wanted or wanted[path] != self._sources.get(path)
        ):
            if not (self._seen[path] == wanted.get(path) == FOLDER):
                self._remove(path)
        files = []
        for path in sorted(path for path, value in wanted.items() if self._sources.get(path) != value):
            if wanted[path] == FOLDER:
                os.makedirs(self._copy.path_of(path), exist_ok=True)
                self._sources[path] = self._seen[path] = FOLDER
            else:
                files.append(path)
        if len(files) > FILES_PER_PROCESS:
            self._copy_project_files_in_parallel(files)
            files = [path for path in files if self._sources.get(path) != wanted[path]]
            for path in files:
                self._remove(path)  # a process may have failed in the middle of it
        self._write_files(files, wanted)

    def _copy_project_files_in_parallel(self, paths: list[str]) -> None:
        """Copy the files that come from the project unchanged. An installed app has some 300,000 of them."""
        from_layers = {path for layer in self.layers for path in layer.changes}
        unchanged = [path for path in paths if path not in from_layers and not is_env_file(path)]
        with contextlib.closing(copy_in_parallel(self._copy.mirror, unchanged)) as batches:
            for batch in batches:
                for path, (original, copied) in batch.items():
                    self.project_changed |= original != self._copy.listing[path]
                    self._sources[path], self._seen[path] = self._copy.listing[path], copied

    def _remove(self, path: str) -> None:
        self._sources.pop(path, None)
        self._seen.pop(path, None)
        remove(self._copy.path_of(path))

    def _write_files(self, paths: list[str], wanted: Listing) -> None:
        for path in paths:
            try:
                self._write_file(path)
            except (PermissionError, FileNotFoundError):
                self._copy.unread.append(path)
                continue
            self._seen[path] = signature(os.lstat(self._copy.path_of(path)))
            self._sources[path] = wanted[path]

    def _write_file(self, path: str) -> None:
        layer = next((layer for layer in reversed(self.layers) if path in layer.changes), None)
        if layer is None:
            status = os.lstat(path)
            if signature(status) != self._copy.listing[path]:
                self.project_changed = True
            self._copy.write_file(path, path, status)
        elif layer.top:
            self._copy.write_file(layer.source_of(path), path, os.lstat(layer.source_of(path)))
            os.utime(self._copy.path_of(path), follow_symlinks=False)  # so that incremental builds notice it
        else:
            copy_file_or_link(layer.source_of(path), self._copy.path_of(path))

    def record(self, store: str = "") -> Layer:
        now = self._scan()
        layer = Layer({path: now.get(path) for path in changed_paths(self._seen, now)}, store)
        self._sources, self._seen = with_layers(self._sources, [layer]), now
        if store:
            self._save_files(layer)
        self.layers.append(layer)
        self._applied = list(self.layers)
        return layer

    def _save_files(self, layer: Layer) -> None:
        files = [path for path, value in layer.changes.items() if value not in (None, FOLDER)]
        for folder in {layer.store, *(os.path.dirname(layer.source_of(path)) for path in files)}:
            os.makedirs(folder, exist_ok=True)
        for path in files:
            with contextlib.suppress(PermissionError, FileNotFoundError):  # a running program may have removed it
                copy_file_or_link(self._copy.path_of(path), layer.source_of(path))

    def close_for_keeping(self) -> CopyIndex:
        """Remove the `.env` files and what they link to, and return the index for the next proof."""
        self._forget_changed_files()
        for path in [path for path in self._seen if ".env" in path and "/node_modules/" not in path]:
            target = os.path.realpath(self._copy.path_of(path))
            if is_env_file(path) and self._seen.get(path) != FOLDER:
                self._remove(path)
                if is_within(target, self._copy.mirror) and os.path.isfile(target):
                    self._remove(target.removeprefix(self._copy.mirror))
        return CopyIndex(self._sources, self._seen)
