"""Bring the files of a project from what was generated last time to what is generated now."""

from __future__ import annotations

import posixpath

from ...parsing.nodes import DocumentError, Text
from ...recipe.model import Recipe
from ...releases.known_releases import Release
from ..write.change import Change
from ..write.errors import EditError, located_message
from ..write.generated_file import GeneratedFile, Policy, format_paths
from .conflicts import Conflict, Merged, Side, conflict_error
from .merge_data import plain_text, stored_form
from .merge_lines import merge_lines
from .merge_values import merge_values
from .options import Options


def _merge_text(base: GeneratedFile, edited: str, generated: str, prefer: Side | None) -> Merged:
    old, new = plain_text(base.text), plain_text(generated)
    if edited == old:
        return Merged(generated, [])
    if new in (old, edited):
        return Merged(edited, [])
    merge = merge_values if base.path.endswith((".json", ".yaml", ".yml")) else merge_lines
    return merge(base.path, old, edited, new, prefer)


def _in_style_of(model: Text, text: str) -> str:
    """Return `text` with the line ends and the byte order mark of `model`."""
    if plain_text(text) == plain_text(model.content):
        return model.bom + model.content
    return model.bom + (plain_text(text).replace("\n", "\r\n") if model.newline == "\r\n" else text)


def _summary(reports: list[tuple[str, GeneratedFile]]) -> list[str]:
    """Return a line for each file. The refreshed files are many, so they share a line."""
    lines = []
    refreshed: dict[str, list[str]] = {}
    for action, file in reports:
        if file.policy is Policy.REFRESH:
            refreshed.setdefault(action, []).append(file.path)
        else:
            lines.append(f"{action} {file.path}")
    return lines + [f"{action} {format_paths(paths)}" for action, paths in refreshed.items()]


class FileMerger:
    """Plans every file from the project as it is, and only then changes it, since two files may swap their names."""

    def __init__(self, change: Change, release: Release, options: Options) -> None:
        self._change, self._release, self._options = change, release, options
        self._files = change.files
        self._planned: dict[str, str] = {}
        self._vacated: list[str] = []
        self.renamed: dict[str, str] = {}  # for a new path, the old one
        self._losing_edits: list[str] = []
        self._reports: list[tuple[str, GeneratedFile]] = []  # what was done, and to which file
        self.conflicts: list[Conflict] = []
        self.stored: list[GeneratedFile] = []  # the files for the next merge data

    def _read(self, path: str) -> Text | None:
        try:
            return self._files.text(path) if self._files.kind(path) else None
        except DocumentError as problem:
            raise EditError(located_message(problem.place, problem.message, problem.remedy)) from None

    @staticmethod
    def _is_edited(old: GeneratedFile, present: Text) -> bool:
        return plain_text(stored_form(old._replace(text=present.content)).text) != plain_text(old.text)

    def _plan_existing(self, old: GeneratedFile, present: Text, new: GeneratedFile) -> None:
        """Plan a generated file that is in the project."""
        text, stored = new.text, stored_form(new)
        if new.policy is Policy.WRITE_ONCE:
            text, stored = present.content, old._replace(path=new.path, increment=new.increment)
        elif old.policy is new.policy is Policy.MERGE:
            text, conflicts = _merge_text(old, plain_text(present.content), new.text, self._options.prefer)
            self.conflicts += conflicts
            if conflicts and self._options.prefer is Side.BRIEF:
                self._losing_edits.append(old.path)
        elif self._is_edited(old, present) and plain_text(present.content) != plain_text(text):
            self._losing_edits.append(old.path)
        self.stored.append(stored)
        self._planned[new.path] = text = _in_style_of(present, text)
        if old.path != new.path:
            self._vacated.append(old.path)
            self.renamed[new.path] = old.path
            self._reports.append((f"renamed {old.path} to", new))
        elif text != present.bom + present.content:
            self._reports.append(("updated", new))

    def _plan_new(self, new: GeneratedFile) -> None:
        self.stored.append(stored_form(new))
        self._planned[new.path] = new.text
        self._reports.append(("wrote", new))

    def _paths_in_use(self) -> set[str]:
        """Return the files that the recipe will name."""
        files = self._change.files_with(self._planned)
        spec = self._change.location.spec
        if not self._release.has_recipes or not files.kind(spec):
            return set()
        return {posixpath.normpath(part.reference.path) for part in Recipe(files, spec, self._release).parts}

    def _plan_deleted(self, old: GeneratedFile, new: GeneratedFile) -> None:
        """Plan a file that the user deleted. It is written again only if the recipe cannot work without it."""
        if new.policy is not Policy.MERGE or new.path in (self._change.location.spec, *self._paths_in_use()):
            return self._plan_new(new)
        if new.text != old.text:
            self.conflicts.append(Conflict(old.path, 1, [], new.text.split("\n")))
            if self._options.prefer is Side.BRIEF:
                return self._plan_new(new)
        self.stored.append(new)

    def _plan_unused(self, old: GeneratedFile, present: Text, may_return: bool) -> None:
        """Plan a file that is no longer generated. If only its stage is off, it may stay until that is on again."""
        edited = self._is_edited(old, present)
        if may_return and old.policy is not Policy.REFRESH and (edited or self._options.keep_unused):
            self.stored.append(old._replace(unused=True))
            if not old.unused:
                self._reports.append(("kept the unused", old))
            return
        if may_return and old.unused:
            self.stored.append(old)
            return
        self._vacated.append(old.path)
        self._reports.append(("removed", old))
        if edited:
            self._losing_edits.append(old.path)

    def _protect_other_files(self, new_files: list[GeneratedFile], ours: set[str]) -> None:
        """Deal with each file of the user's own that is at a path where we are about to write."""
        for new in new_files:
            present = self._read(new.path) if new.path in self._planned and new.path not in ours else None
            if not present or plain_text(present.content) == plain_text(self._planned[new.path]):
                continue
            keep_theirs = new.policy is Policy.WRITE_ONCE
            if new.policy is Policy.MERGE:
                self.conflicts.append(Conflict(new.path, 1, present.content.splitlines(), new.text.split("\n")))
                keep_theirs = self._options.prefer is not Side.BRIEF
            if not keep_theirs:
                self._losing_edits.append(new.path)
                continue
            del self._planned[new.path]
            self._reports = [(action, file) for action, file in self._reports if file is not new]
            if new.path in self.renamed:
                self._vacated.remove(self.renamed.pop(new.path))

    def plan(self, old_files: list[GeneratedFile], new_files: list[GeneratedFile], increments: dict[int, int]) -> None:
        """Plan all files. `increments` gives the new index of each increment that is still there."""
        old_by_identity, of_removed_increments = {}, []
        for file in old_files:
            if file.increment is None or file.increment in increments:
                moved = file._replace(increment=None if file.increment is None else increments[file.increment])
                old_by_identity[moved.identity] = moved
            else:
                of_removed_increments.append(file)
        deleted = []
        for new in new_files:
            old = old_by_identity.pop(new.identity, None)
            if old and (present := self._read(old.path)):
                self._plan_existing(old, present, new)
            elif old and not old.unused:
                deleted.append((old, new))
            else:
                self._plan_new(new)
        for old, new in deleted:
            self._plan_deleted(old, new)
        for old in (*old_by_identity.values(), *of_removed_increments):
            if present := self._read(old.path):
                self._plan_unused(old, present, old not in of_removed_increments and old.path not in self._planned)
        self._protect_other_files(new_files, {file.path for file in old_files})

    def apply(self) -> None:
        """Add the plan to the change. Raise EditError if there is a conflict and no side is preferred."""
        change, prefer = self._change, self._options.prefer
        if self.conflicts and not prefer:
            raise conflict_error(self.conflicts)
        for path in self._vacated:
            change.put(path, None)
        for path, text in self._planned.items():
            if path in self.renamed:
                change.inherit_mode(path, self.renamed[path])
            present = self._read(path)
            if path in self._vacated or not present or text != present.bom + present.content:
                change.put(path, text)
        change.needs_no_copy.update({*self._planned, *self._vacated})
        change.keep_copies(self._losing_edits, even_if_committed=True)
        change.done += _summary(self._reports)
        outcome = "the brief's version replaced your edit" if prefer is Side.BRIEF else "your edit was kept"
        change.left += [f"look at {conflict.place}, where {outcome}" for conflict in self.conflicts]
