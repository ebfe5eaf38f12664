"""A change to a project's files, held in memory until it is shown or written."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property
from itertools import count
from typing import Any

from ...checker.build_context import RecipeLocation, build_context
from ...checker.check import run_checks
from ...checker.result import Finding, Result
from ...parsing import limits
from ...parsing.data_edits import Edit, EditAction
from ...parsing.escaping import format_code
from ...parsing.files import Files, decode_system_name
from ...parsing.nodes import Comment, Document, DocumentError, KeyPath
from ...project import git
from ...recipe.loader_model import is_recipe, written_schema
from ...recipe.spec_keys import RUNS_FOLDER
from ...releases.known_releases import SUCCESSOR_FILE
from ...rule_api.context import CheckContext
from .diff import FileChange, unified_diff
from .editor import edited_text
from .errors import EditError, located_message
from .lost_words import drops_words, is_committed
from .transaction import is_read_only, project_lock, recover, write_all

_COPY_PREFIX = "replaced-"
_MAX_REPLACED_BYTES = 64 << 20


class Change:
    """The edits of one command. As a context manager it holds the project's lock, so no other command can write."""

    def __init__(self, location: RecipeLocation, facts: dict[str, Any] | None = None) -> None:
        """With `facts`, questions about the project get their earlier answers: see `project/remembered.py`."""
        self.location = location
        self.pending: dict[str, str | None] = {}
        self.done: list[str] = []  # what it does, for the user
        self.left: list[str] = []  # what the user must still do, or should know
        self.kept: dict[str, str] = {}  # for each file whose old text is kept, the path of the copy
        self.needs_no_copy: set[str] = set()  # files that lose only generated words
        self._on_disk = self.files = Files(location.project, facts=facts)
        self._moved_from: dict[str, str] = {}
        self._checked: Result | None = None  # until the next `put`
        self._copies: dict[str, bytes] = {}
        self._real_root = os.path.realpath(location.project)
        self._lock = ExitStack()

    def __enter__(self) -> Change:
        self._lock.enter_context(project_lock(self.location.project))
        recover(self.location.project)
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.close()

    @property
    def spec(self) -> Document:
        """Return the recipe file as it is now. Raise EditError if there is none to edit."""
        spec = self.files.yaml(self.location.spec)
        if spec.problem:
            remedy = (
                "create a recipe with `harness-spec new`" if spec.problem.kind == "missing" else spec.problem.remedy
            )
            raise EditError(located_message(spec.problem.place, spec.problem.message, remedy))
        if not spec.root.entries:
            raise EditError(
                located_message(spec.root.place, "the file holds no keys", "write a recipe with `harness-spec new`")
            )
        if self.location.spec != SUCCESSOR_FILE and not is_recipe(spec.root):
            raise EditError(
                located_message(spec.root.place, "this is another tool's file, not a recipe", "leave it as it is")
            )
        return spec

    def switch_recipe_file(self, spec: str) -> None:
        """Make `spec` the recipe file of this change, to switch between the files of harness 3.x and a recipe."""
        self.location, self._checked = self.location._replace(spec=spec), None

    def context(self) -> CheckContext:
        """Return the recipe as it is now, read with the schema that it is written in, whatever the project pins."""
        return build_context(self.location, schema=written_schema(self.spec.root), files=self.files)

    def _check(self, files: Files) -> Result:
        return run_checks(self.location, build_context(self.location, files=files)).result

    @cached_property
    def _problems_before(self) -> set[tuple[str, str, str]]:
        """Return the errors and warnings from before the change."""
        return {(finding.rule, finding.path, finding.message) for finding in self._check(self._on_disk).problems}

    def checked(self) -> Result:
        """Return the result of the check with the change applied."""
        if self._checked is None:
            self._checked = self._check(self.files)
        return self._checked

    def outcome(self) -> tuple[Result, list[Finding]]:
        """Return the check's result after the change, and the errors and warnings that the change causes."""
        result = self.checked()
        return result, [
            finding
            for finding in result.problems
            if (finding.rule, finding.path, finding.message) not in self._problems_before
        ]

    def _target(self, path: str) -> str:
        """Return the real path to write.

        A link's target is written, so it stays a link. Removing a link removes the link itself.
        """
        try:
            folder, name = os.path.split(self._on_disk.locate(path))
            removed = self.pending.get(path, "") is None
            target = os.path.realpath(folder) + os.sep + name if removed else os.path.realpath(folder + os.sep + name)
        except ValueError:
            raise EditError(f"{format_code(path)} is not a possible file name") from None
        if not target.startswith(os.path.join(self._real_root, "")):
            raise EditError(
                f"{format_code(path)} leads outside the project, where nothing is ever written; edit it by hand"
            )
        if self._on_disk.kind(path) not in ("", "file"):
            raise EditError(f"{format_code(path)} is not a regular file; move it away")
        return target

    def put(self, path: str, text: str | None) -> None:
        """Set a file's new text. None removes the file."""
        if text and len(text.encode("utf-8", "replace")) > limits.MAX_BYTES:
            raise EditError(
                f"{format_code(path)} would be larger than {limits.MAX_BYTES >> 20} MiB, which is past the limit"
            )
        self.pending[path], self._checked = text, None
        self._target(path)
        self.files = self.files_with({})

    def files_with(self, more: Mapping[str, str | None]) -> Files:
        """Return the project's files as they would be with this change and these further texts."""
        return Files(self.location.project, {**self.pending, **more}, self._on_disk.facts)

    def create(self, path: str, text: str) -> None:
        """Set a file's new text, and tell the user that it was written."""
        self.put(path, text)
        self.done.append(f"wrote {path}")

    def move(self, old: str, new: str, text: str) -> None:
        """Rename a file and give it `text`. It keeps its mode and owner."""
        self.put(new, text)
        self.put(old, None)
        self.inherit_mode(new, old)

    def inherit_mode(self, new: str, old: str) -> None:
        """Give the file at `new` the mode and owner of the file that it was renamed from."""
        self._moved_from[new] = old

    def edit(self, document: Document, *edits: Edit, dropped: tuple[Comment, ...] = ()) -> None:
        """Apply edits to a YAML or JSON file. Only the comments in `dropped` may be removed."""
        text = edited_text(document, edits, dropped)
        if text != document.text.bom + document.text.content:
            self.put(document.path, text)

    def edit_spec(
        self, action: EditAction, key_path: KeyPath, value: object = None, dropped: tuple[Comment, ...] = ()
    ) -> None:
        self.edit(self.spec, Edit(self.location.spec, action, key_path, value), dropped=dropped)

    def _read(self, path: str) -> bytes | None:
        try:
            return self._on_disk.read_bytes(path, _MAX_REPLACED_BYTES) if self._on_disk.kind(path) else None
        except DocumentError as problem:
            raise EditError(located_message(problem.place, problem.message, problem.remedy)) from None

    def keep_copies(self, paths: Iterable[str], even_if_committed: bool = False) -> None:
        """Keep the old text of these files, if this change alters them and git could not restore it."""
        for path in paths:
            old = self._read(path)
            if not old or path in self.kept or path not in self.pending or old == _encoded(self.pending[path]):
                continue
            if len(old) > _MAX_REPLACED_BYTES:
                raise EditError(f"{format_code(path)} is too large to keep a copy of; move it away")
            if even_if_committed or not is_committed(self._real_root, self._on_disk.locate(path), _decoded(old)):
                self._add_copy(path, old)
        # The harness overlooks this folder only at the top of a repository, and a copy is nothing to commit.
        hiding = f"{RUNS_FOLDER}/.gitignore"
        if self._copies and not self._on_disk.kind(hiding) and not git.ignored_paths(self._on_disk, self.kept.values()):
            self._copies[hiding] = f"/.gitignore\n/{_COPY_PREFIX}*\n".encode()

    def _add_copy(self, path: str, old: bytes) -> None:
        stamp = time.strftime("%Y%m%d-%H%M%S")
        name = path.removeprefix(".harness/").replace("/", "-")
        names = (f"{RUNS_FOLDER}/{_COPY_PREFIX}{stamp}-{f'{n}-' if n > 1 else ''}{name}" for n in count(1))
        copy = next(free for free in names if not self._on_disk.kind(free) and free not in self._copies)
        try:
            self._target(copy)
        except EditError:
            raise EditError(
                f"{format_code(path)} would lose words that are not committed, and no copy can be kept because "
                f"{format_code(RUNS_FOLDER)} leads outside the project; commit the file first"
            ) from None
        self._copies[copy], self._moved_from[copy], self.kept[path] = old, path, copy

    def _loses_words(self, path: str) -> bool:
        """Return whether the file's new text lacks words of its old text.

        A moved file is compared under its new name.
        """
        moved_to = (new for new, old in self._moved_from.items() if old == path and new in self.pending)
        new_text = self.pending[next(moved_to, path)]
        return drops_words(_decoded(self._read(path) or b""), new_text or "")

    def keep_lost_words(self) -> None:
        """Keep a copy of every file from which this change drops words that git could not bring back."""
        self.keep_copies([path for path in self.pending if path not in self.needs_no_copy and self._loses_words(path)])

    @property
    def copy_messages(self) -> list[str]:
        """Return the lines that tell the user where each copy is."""
        return [f"kept a copy of {path} as {copy}" for path, copy in self.kept.items()]

    def diff(self) -> list[str]:
        """Return the change as a unified diff. A linked file is named by its real path."""
        changes = []
        for path, text in self.pending.items():
            old, real = self._read(path), decode_system_name(os.path.relpath(self._target(path), self._real_root))
            changes.append(FileChange(real.replace(os.sep, "/"), None if old is None else _decoded(old), text))
        return unified_diff(changes)

    def writable(self) -> dict[str, bytes | None]:
        """Return the bytes to write, by real path. Raise EditError if a file is read-only."""
        self.keep_lost_words()
        wanted = {**self._copies, **{path: _encoded(text) for path, text in self.pending.items()}}
        contents = {self._target(path): new for path, new in wanted.items() if new != self._read(path)}
        for target in contents:
            if is_read_only(target):
                raise EditError(
                    f"{format_code(decode_system_name(os.path.relpath(target, self._real_root)))} is read-only"
                )
        return contents

    def write(self) -> None:
        """Write all files, or none."""
        contents = self.writable()
        models = {self._target(new): self._target(old) for new, old in self._moved_from.items()}
        try:
            if contents:
                write_all(self.location.project, contents, models)
        except OSError as error:
            raise EditError(f"the change could not be written ({error.strerror})") from None


def _decoded(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode("utf-8", "replace")
