"""Find the files that tests, gate scripts and tool settings read: expected outputs, fixtures and helpers."""

from __future__ import annotations

import posixpath
import re
from functools import cached_property

from ..imports import Imports
from ..source_text import code_lines, is_source, is_test, stem
from .graded_work import Work

MAX_READ_FILES = 1000
_QUOTED_NAME = r"""["'`]((?:[\w@./*-]|\$\{[^{}\n]{1,60}\}){1,200})["'`]"""
_SHELL_WORD = r"[\w@./*-]{1,200}"


def names_in(path: str, text: str) -> set[str]:
    """Return the words in a file's code that can be the name of a file or a folder, without `./` and `../`."""
    pattern = _SHELL_WORD if path.endswith((".sh", "Makefile")) else _QUOTED_NAME
    names = set()
    for word in re.findall(pattern, "\n".join(code_lines(path, text))):
        for part in re.split(r"\$\{.*?\}|\*+", word):
            names.add(re.sub(r"^(?:\.{0,2}/)+", "", part).rstrip("/"))
    return names - {"", ".", ".."}


def is_named(path: str, names: set[str]) -> bool:
    """Return whether one of the names is the path or its end."""
    steps = path.split("/")
    return any("/".join(steps[start:]) in names for start in range(len(steps)))


class GraderInputs:
    """What the graders of the starting commit use, apart from the code that they test."""

    def __init__(self, work: Work, readers: list[str], arguments: list[str]) -> None:
        """`readers` are the tests, scripts and settings. `arguments` are the words of the gates' commands."""
        self._work = work
        self._start = work.history.files(work.base)
        self._imports = Imports(self._start)
        self._readers = readers[:MAX_READ_FILES]
        self._arguments = arguments

    def _names_of(self, paths: list[str]) -> set[str]:
        self._start.read_ahead(paths)
        return {name for path in paths for name in names_in(path, self._start.content(path))}

    @cached_property
    def _app_files(self) -> list[str]:
        readers = set(self._readers)
        return [path for path in self._start.paths if is_source(path) and not is_test(path) and path not in readers]

    @cached_property
    def _imported_by_the_app(self) -> set[str]:
        files = self._app_files[:MAX_READ_FILES]
        self._start.read_ahead(files)
        return {target for path in files for target in self._imports.of(path)}

    def _is_under_test(self, path: str, reader: str, used: list[str]) -> bool:
        """Return whether there is evidence that a file belongs to the app. `used` is all that `reader` imports."""
        if stem(path) == stem(reader) or (is_source(reader) and "config" not in reader and used == [path]):
            return True
        if self._work.prd_names(path) or stem(path) in ("index", "page", "route", "server", "app", "main"):
            return True
        return path in self._imported_by_the_app

    @cached_property
    def helpers(self) -> list[str]:
        """Return the source files outside the test folders that only graders import."""
        self._start.read_ahead(self._readers)
        helpers: set[str] = set()
        under_test: set[str] = set()
        for reader in self._readers:
            used = [path for path in dict.fromkeys(self._imports.of(reader)) if is_source(path) and not is_test(path)]
            for path in used:
                (under_test if self._is_under_test(path, reader, used) else helpers).add(path)
        return sorted(helpers - under_test)

    @cached_property
    def _names(self) -> set[str]:
        readers = [path for path in (*self._readers, *self.helpers) if is_source(path)]
        return self._names_of(readers) | names_in("command.sh", " ".join(self._arguments))

    def names_file(self, path: str) -> bool:
        return is_named(path, self._names)

    def reads(self, path: str) -> bool:
        """Return whether a grader names this file, or a folder of data files that holds it."""
        if self.names_file(path):
            return True
        folder = posixpath.dirname(path)
        while folder and not any(other.startswith(f"{folder}/") for other in self._app_files):
            if is_named(folder, self._names):
                return True
            folder = posixpath.dirname(folder)
        return False

    @cached_property
    def _names_in_the_app(self) -> set[str]:
        return self._names_of(self._app_files[:MAX_READ_FILES])

    def is_read_by_the_app(self, path: str) -> bool:
        return is_named(path, self._names_in_the_app)
