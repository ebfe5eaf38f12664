"""Which of the project's files a source file uses."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable

from .artifacts.history import CommitFiles

MAX_FOLLOWED_FILES = 150
# A quoted path that is relative or starts with an alias, such as `@/lib/fee` or `~~/components/Header`.
_QUOTED_PATH = r"""["'`]((?:\.{1,2}|[@~#]{1,2})/[\w@./\[\]()-]+)["'`]"""
_BUILD_FOLDERS = ("dist", "build", "out")


def _without_extension(path: str) -> str:
    return re.sub(r"(?:/index)?\.\w+$", "", path)


class Imports:
    def __init__(self, files: CommitFiles) -> None:
        self._files = files
        self._by_name: dict[str, list[str]] = {}
        for path in files.paths:
            self._by_name.setdefault(posixpath.basename(_without_extension(path)), []).append(path)

    def _targets(self, source: str, written: str) -> list[str]:
        """Return the files that an import can mean. An alias or a build folder is matched by the end of the path."""
        exact = posixpath.normpath(posixpath.join(posixpath.dirname(source), written))
        if self._files.kind(exact) == "file" and self._files.tracks(exact):
            return [exact]
        exact = re.sub(r"\.[cm]?js$", "", exact)
        candidates = self._by_name.get(posixpath.basename(exact), [])
        steps = re.sub(r"\.[cm]?js$", "", written).split("/")[1:]
        end = "/".join(step for step in steps if step not in ("..", *_BUILD_FOLDERS))
        same = [path for path in candidates if _without_extension(path) == exact]
        return same or [path for path in candidates if f"/{_without_extension(path)}".endswith(f"/{end}")]

    def of(self, path: str) -> list[str]:
        """Return the files that this one names directly."""
        names = re.findall(_QUOTED_PATH, self._files.content(path))
        return [target for name in names for target in self._targets(path, name)]

    def reached_from(self, paths: Iterable[str]) -> list[str]:
        """Return these files and all that they use, directly or not."""
        found = list(dict.fromkeys(paths))
        for path in found:  # the list grows while it is read
            if len(found) < MAX_FOLLOWED_FILES:
                found += [target for target in dict.fromkeys(self.of(path)) if target not in found]
        return found
