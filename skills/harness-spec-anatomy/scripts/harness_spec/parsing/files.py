"""Reads the files under one project root. Each file is parsed only once."""

from __future__ import annotations

import os
import stat
from collections.abc import Callable, Iterable, Mapping
from copy import copy
from typing import Any, Literal

from . import limits
from .data_edits import Edit, with_edit_applied
from .json_reader import read_json
from .markdown import Markdown, read_markdown
from .nodes import Document, DocumentError, Position, Text, limit_error
from .yaml_reader import read_yaml

FileKind = Literal["file", "folder", "special", ""]  # "special" is a pipe or device; "" means that nothing is there


def decode(path: str, data: bytes) -> Text:
    """Return a file's bytes as text. Raise `DocumentError` if the file is too large or is not UTF-8."""
    if len(data) > limits.MAX_BYTES:
        raise limit_error(Position(path), f"the file is larger than {limits.MAX_BYTES >> 20} MiB")
    try:
        text = Text(path, data.decode("utf-8"))
    except UnicodeDecodeError as error:
        place = Position(path, data.count(b"\n", 0, error.start) + 1)
        raise DocumentError("unreadable", place, "the file is not UTF-8 text", "save it as UTF-8") from None
    if "\0" in text.content:
        place = text.place(text.content.index("\0"))
        raise DocumentError(
            "unreadable", place, "the file contains NUL bytes, so it is not UTF-8 text", "save it as UTF-8"
        )
    return text


def decode_system_name(name: str) -> str:
    """Return a file name or an argument decoded as UTF-8, whatever the locale is."""
    return os.fsencode(name).decode("utf-8", "surrogateescape")


def _kind_on_disk(system_path: str) -> FileKind:
    try:
        mode = os.stat(system_path).st_mode
    except (OSError, ValueError):
        return ""
    if stat.S_ISREG(mode):
        return "file"
    return "folder" if stat.S_ISDIR(mode) else "special"


class Files:
    """The files of one project.

    Paths are relative to `root` and use `/`. `pending` holds changes that are not written yet: a file's new text, or
    None for a file that will be removed. `facts` holds earlier answers about the project: see `project/remembered.py`.
    """

    def __init__(
        self, root: str, pending: Mapping[str, str | None] | None = None, facts: dict[str, Any] | None = None
    ) -> None:
        self.facts = facts
        self.root = root
        self.pending = pending or {}
        self._documents: dict[tuple[str, object], Document] = {}
        self._markdown: dict[str, Markdown] = {}
        self._kinds: dict[str, FileKind] = {}

    def locate(self, path: str) -> str:
        """Return the path to give to the operating system. Like Node.js, we encode names as UTF-8 in every locale."""
        return os.path.join(self.root, os.fsdecode(path.encode("utf-8", "surrogateescape")))

    def kind(self, path: str) -> FileKind:
        """Return what is at `path`, or "" if nothing is there."""
        if path in self.pending:
            return "" if self.pending[path] is None else "file"
        if path not in self._kinds:
            try:
                self._kinds[path] = _kind_on_disk(self.locate(path))
            except UnicodeError:
                self._kinds[path] = ""
        return self._kinds[path]

    def names(self, folder: str) -> list[str]:
        """Return the sorted names in a folder, with the pending changes applied."""
        try:
            found = set(map(decode_system_name, os.listdir(self.locate(folder))))
        except (OSError, ValueError):
            found = set()
        for path, text in self.pending.items():
            parent, _, name = path.rpartition("/")
            if parent == folder:
                found = found - {name} if text is None else found | {name}
        return sorted(found)

    def read_bytes(self, path: str, max_bytes: int = limits.MAX_BYTES) -> bytes:
        """Return a file's bytes. At most `max_bytes + 1` are read, so the caller can tell that a file is too large."""
        kind = self.kind(path)
        if not kind:
            raise DocumentError("missing", Position(path), "the file does not exist", "create it")
        if kind != "file":
            what = "a folder" if kind == "folder" else "a pipe or device"
            raise DocumentError("unreadable", Position(path), f"this is {what}, not a file", "use the path of a file")
        pending = self.pending.get(path)
        if pending is not None:
            return pending.encode("utf-8", "replace")
        try:
            with open(self.locate(path), "rb") as file:
                return file.read(max_bytes + 1)
        except OSError as error:
            message = f"the file cannot be read ({error.strerror})"
            raise DocumentError("unreadable", Position(path), message, "check its permissions") from None

    def text(self, path: str) -> Text:
        """Return a file's text. Raise `DocumentError` if it cannot be read."""
        return decode(path, self.read_bytes(path))

    def content(self, path: str) -> str:
        """Return a file's text, or "" if it cannot be read. Use this for files that are only searched."""
        try:
            return self.text(path).content
        except DocumentError:
            return ""

    def yaml(self, path: str) -> Document:
        return self._document(path, read_yaml)

    def json(self, path: str) -> Document:
        return self._document(path, read_json)

    def _document(self, path: str, reader: Callable[[Text], Document]) -> Document:
        if (path, reader) not in self._documents:
            try:
                self._documents[path, reader] = reader(self.text(path))
            except DocumentError as problem:
                self._documents[path, reader] = Document(Text(path, ""), problem=problem)
        return self._documents[path, reader]

    def markdown(self, path: str) -> Markdown:
        if path not in self._markdown:
            try:
                self._markdown[path] = read_markdown(self.text(path))
            except DocumentError as problem:
                self._markdown[path] = Markdown(Text(path, ""), [], problem)
        return self._markdown[path]

    def preview(self, edits: Iterable[Edit]) -> Files:
        """Return these files as they would parse after `edits`. Every value keeps its present position."""
        after = copy(self)
        after._documents = dict(self._documents)
        for edit in edits:
            for key, document in after._documents.items():
                if document.path == edit.path:
                    changed = after._documents[key] = Document(document.text, with_edit_applied(document.root, edit))
                    changed.is_json, changed.scalars = document.is_json, document.scalars
        return after
