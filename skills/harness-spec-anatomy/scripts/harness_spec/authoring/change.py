"""A change to a project's files, held in memory until it is shown or written."""

from __future__ import annotations

import difflib
import os
import re
from functools import cached_property

from ..checking.check import examine
from ..checking.gather import Location, gather
from ..checking.result import Finding, Result
from ..documents import limits
from ..documents.edits import Edit
from ..documents.files import Files
from ..documents.nodes import Comment, Document, Trail, Unusable
from ..documents.quoting import code, printable, redact
from ..recipe.loader import is_recipe, written_schema
from ..rulebook.subject import Subject
from .editor import edited_text
from .refusal import Refused, located
from .transaction import write_all


class Change:
    def __init__(self, location: Location) -> None:
        self.location = location
        self.pending: dict[str, str | None] = {}
        self.done: list[str] = []  # what it does, for the user
        self.left: list[str] = []  # what the user must still do, or should know
        self._on_disk = self.files = Files(location.project)
        self._moved_from: dict[str, str] = {}
        self._checked: Result | None = None  # until the next `put`

    @property
    def spec(self) -> Document:
        """The recipe file as it now stands. Raises Refused where there is none to edit."""
        spec = self.files.yaml(self.location.spec)
        if spec.problem:
            remedy = (
                "create a recipe with `harness-spec new`" if spec.problem.kind == "missing" else spec.problem.remedy
            )
            raise Refused(located(spec.problem.place, spec.problem.message, remedy))
        if not spec.root.entries:
            raise Refused(located(spec.root.place, "the file holds no keys", "write a recipe with `harness-spec new`"))
        if not is_recipe(spec.root):
            raise Refused(located(spec.root.place, "this is another tool's file and no recipe", "leave it as it is"))
        return spec

    def subject(self) -> Subject:
        """The recipe as it now stands, read as the schema that it is written in, whatever the project pins."""
        return gather(self.location, schema=written_schema(self.spec.root), files=self.files)

    def _check(self, files: Files) -> Result:
        return examine(self.location, gather(self.location, files=files)).result

    @cached_property
    def _known(self) -> set[tuple[str, str, str]]:
        """The errors and warnings from before the change."""
        return {(each.rule, each.path, each.message) for each in self._check(self._on_disk).problems}

    def checked(self) -> Result:
        if self._checked is None:
            self._checked = self._check(self.files)
        return self._checked

    def outcome(self) -> tuple[Result, list[Finding]]:
        """The check after the change, and the errors and warnings that the change brings."""
        result = self.checked()
        return result, [each for each in result.problems if (each.rule, each.path, each.message) not in self._known]

    def _target(self, path: str) -> str:
        """A link is written through, and so stays a link. One that is removed goes itself."""
        try:
            folder, name = os.path.split(self._on_disk.locate(path))
            removed = self.pending.get(path, "") is None
            target = os.path.realpath(folder) + os.sep + name if removed else os.path.realpath(folder + os.sep + name)
        except ValueError:
            raise Refused(f"{code(path)} is not a possible file name") from None
        if not target.startswith(os.path.join(os.path.realpath(self.location.project), "")):
            raise Refused(f"{code(path)} leads outside the project, where nothing is ever written; edit it by hand")
        if self._on_disk.kind(path) not in ("", "file"):
            raise Refused(f"{code(path)} is not a regular file; move it away")
        return target

    def put(self, path: str, text: str | None) -> None:
        """None removes the file."""
        if text and len(text.encode("utf-8", "replace")) > limits.MAX_BYTES:
            raise Refused(f"{code(path)} would be larger than {limits.MAX_BYTES >> 20} MiB, which is past the limit")
        self.pending[path], self._checked = text, None
        self._target(path)
        self.files = Files(self.location.project, dict(self.pending))

    def create(self, path: str, text: str) -> None:
        self.put(path, text)
        self.done.append(f"wrote {path}")

    def move(self, old: str, new: str, text: str) -> None:
        self.put(new, text)
        self.put(old, None)
        self._moved_from[new] = old

    def edit(self, document: Document, *edits: Edit, dropped: tuple[Comment, ...] = ()) -> None:
        text = edited_text(document, edits, dropped)
        if text != document.text.bom + document.text.content:
            self.put(document.path, text)

    def edit_spec(self, action: str, trail: Trail, value: object = None, dropped: tuple[Comment, ...] = ()) -> None:
        self.edit(self.spec, Edit(self.location.spec, action, trail, value), dropped=dropped)

    def diff(self) -> list[str]:
        """A unified diff. Secrets are hidden and control characters spelt out, so it is for reading."""
        lines = []
        for path, text in self.pending.items():
            try:
                old = self._on_disk.data(path).decode("utf-8", "replace") if self._on_disk.kind(path) else None
            except Unusable as problem:
                raise Refused(located(problem.place, problem.message, problem.remedy)) from None
            names = [
                f"{side}/{printable(path)}" if it is not None else "/dev/null" for side, it in zip("ab", (old, text))
            ]
            before, after = (re.findall(r"[^\n]*\n|[^\n]+", it or "") for it in (old, text))
            for line in difflib.unified_diff(before, after, names[0], names[1]):
                lines.append(_shown(line.removesuffix("\n")))
                lines += [] if line.endswith("\n") else ["\\ No newline at end of file"]
        return lines

    def write(self) -> None:
        contents = {
            self._target(path): None if text is None else text.encode("utf-8", "replace")
            for path, text in self.pending.items()
        }
        try:
            write_all(contents, {self._target(new): self._target(old) for new, old in self._moved_from.items()})
        except OSError as error:
            raise Refused(f"the change could not be written ({error.strerror}), so every file is as it was") from None


def _shown(line: str) -> str:
    """Tabs, a BOM and a closing CR stay, so that `git apply` takes an ordinary diff."""
    text = re.sub("[^\t\ufeff]+", lambda run: printable(run[0]), redact(line.removesuffix("\r")))
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", text).replace("##[", "##\\[") + "\r" * line.endswith("\r")
