"""The run's commits. They are read with plumbing alone, which starts no filter, textconv or external diff."""

from __future__ import annotations

import posixpath
from functools import cached_property

from ...documents import limits
from ...documents.files import Files
from ...documents.nodes import Place, over_limit
from ...project.git import ask
from .records import Evidence

_LINK = "120000"
_MOST_LINKS = 8


class CommitFiles(Files):
    """The project as a commit holds it. What none can hold, being git-ignored or outside, is taken as it is today."""

    def __init__(self, root: str, commit: str, ignored: tuple[str, ...]) -> None:
        super().__init__(root)
        self._ignored = ignored
        self._blobs: dict[str, tuple[str, str]] = {}
        self._folders: dict[str, set[str]] = {".": set()}
        self._read: dict[str, bytes] = {}
        for entry in filter(None, ask(root, "ls-tree", "-r", "-t", "-z", commit).out.split("\0")):
            facts, _, path = entry.partition("\t")
            mode, kind, name = [*facts.split(), "", ""][:3]
            if path.startswith(("./", "../")):
                continue
            if kind == "blob":
                self._blobs[path] = mode, name
            else:
                self._folders.setdefault(path, set())
            folder, _, step = path.rpartition("/")
            self._folders.setdefault(folder or ".", set()).add(step)

    def tracks(self, path: str) -> bool:
        return path in self._blobs or path in self._folders

    def _blob(self, path: str) -> bytes:
        if path not in self._read:
            self._read[path] = ask(self.root, "cat-file", "blob", self._blobs[path][1]).out.encode("utf-8")
        return self._read[path]

    def _resolved(self, path: str) -> str:
        for _ in range(_MOST_LINKS):
            steps = (path := posixpath.normpath(path)).split("/")
            starts = ("/".join(steps[:length]) for length in range(1, len(steps) + 1))
            link = next((start for start in starts if self._blobs.get(start, ("",))[0] == _LINK), None)
            if not link:
                break
            path = posixpath.join(posixpath.dirname(link), self._blob(link).decode("utf-8")) + path[len(link) :]
        return path

    def _is_todays(self, path: str) -> bool:
        return not self.tracks(path) and f"{path}/".startswith(("../", "/", *self._ignored))

    def kind(self, path: str) -> str:
        path = self._resolved(path)
        if self._is_todays(path):
            return super().kind(path)
        return "file" if path in self._blobs else "folder" if path in self._folders else ""

    def names(self, folder: str) -> list[str]:
        folder = self._resolved(folder)
        return super().names(folder) if self._is_todays(folder) else sorted(self._folders.get(folder, ()))

    def data(self, path: str, most: int = limits.MAX_BYTES) -> bytes:
        resolved = self._resolved(path)
        if resolved not in self._blobs:
            return super().data(path, most)
        if len(data := self._blob(resolved)) >= 16 << 20:
            raise over_limit(Place(path), "the file is larger than 16 MiB")
        return data[: most + 1]


class History:
    def __init__(self, root: str) -> None:
        self.root = root
        self._files: dict[str, CommitFiles] = {}
        self._changes: dict[tuple[str, str], dict[str, str] | None] = {}
        self._known: dict[str, bool] = {"": False}

    def has(self, commit: str) -> bool:
        if commit not in self._known:
            self._known[commit] = ask(self.root, "cat-file", "-e", f"{commit}^{{commit}}").code == 0
        return self._known[commit]

    @cached_property
    def _ignored(self) -> tuple[str, ...]:
        names = ask(self.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").out
        return tuple(f"{name.rstrip('/')}/" for name in names.split("\0") if name)

    def files(self, commit: str) -> CommitFiles:
        if commit not in self._files:
            self._files[commit] = CommitFiles(self.root, commit, self._ignored)
        return self._files[commit]

    def changes(self, old: str, new: str) -> dict[str, str] | None:
        """Each path with "A", "M", "D" or "T". None where a commit is gone."""
        if (old, new) not in self._changes:
            options = ("-r", "-z", "--name-status", "--no-renames", "--relative")
            answer = ask(self.root, "diff-tree", *options, old, new, "--") if old and new else None
            words = answer.out.split("\0") if answer else []
            self._changes[old, new] = dict(zip(words[1::2], words[::2])) if answer and answer.code == 0 else None
        return self._changes[old, new]

    def holders(self, commit: str, text: str) -> list[Evidence]:
        """Where a commit's files, apart from the recipe, hold the text. A few letters would be found anywhere."""
        if len(text) < 6 or "\n" in text or not self.has(commit):
            return []
        options = ("-z", "-n", "-I", "-F", "--no-textconv", "--no-color", "--no-full-name", "--no-column")
        found = ask(self.root, "grep", *options, "-e", text, commit, "--", ".", ":!.harness", ":!*.md").out
        fields = (line.split("\0") for line in found.split("\n")[:50])
        return [Evidence(each[0].partition(":")[2], int(each[1])) for each in fields if each[1:] and each[1].isdigit()]

    @cached_property
    def branch(self) -> str:
        return ask(self.root, "symbolic-ref", "--short", "-q", "HEAD").out.strip()

    def tip(self, branch: str) -> str:
        return ask(self.root, "show-ref", "--verify", "--hash", f"refs/heads/{branch}").out.strip() if branch else ""

    @cached_property
    def prefix(self) -> str:
        """Of the project within its repository, with a closing slash."""
        return ask(self.root, "rev-parse", "--show-prefix").out.strip("\n")
