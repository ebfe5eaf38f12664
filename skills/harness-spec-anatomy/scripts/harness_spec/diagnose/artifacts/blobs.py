"""The contents of git's blobs, read many at a time."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from ...project.git import run_git


class Blobs:
    """A cache by hash. Commits share most of their blobs, so one `git cat-file --batch` serves several commits."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._texts: dict[str, str | None] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._texts

    def text(self, name: str) -> str | None:
        """Return a blob's text, or None if git does not have it or it is too large."""
        self.load([name])
        return self._texts[name]

    def load(self, names: Iterable[str]) -> None:
        """Read the blobs that are not in the cache. If git's output is cut at our size limit, ask for the rest."""
        wanted = [name for name in dict.fromkeys(names) if name not in self._texts]
        while wanted:
            self._read_batch(wanted)
            self._texts.setdefault(wanted[0], None)
            wanted = [name for name in wanted if name not in self._texts]

    def _read_batch(self, names: list[str]) -> None:
        # The output arrives as text, so byte counts cannot split it. No file can hold this random separator.
        separator = os.urandom(16).hex()
        layout = f"--batch={separator}%(objectname) %(objectsize)"
        answer = run_git(self._root, "cat-file", layout, stdin="".join(f"{name}\n" for name in names))
        if not answer.out:
            self._texts.update(dict.fromkeys(names))
        output = re.sub(r"(?m)^[0-9a-f]{40,64} missing\n", "", answer.out)
        for record in output.split(separator)[1:]:
            header, _, body = record.partition("\n")
            name, _, size = header.partition(" ")
            if size.isdigit() and len(body.encode("utf-8")) > int(size):
                self._texts[name] = body.removesuffix("\n")
