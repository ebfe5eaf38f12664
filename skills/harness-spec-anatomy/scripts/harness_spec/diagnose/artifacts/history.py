"""Read the run's commits. Only git's plumbing commands are used, which start no filter or external diff."""

from __future__ import annotations

import posixpath
from copy import copy
from functools import cached_property
from typing import NamedTuple

from ...parsing import limits
from ...parsing.files import FileKind, Files
from ...parsing.nodes import Position, limit_error
from ...project.git import run_git
from .blobs import Blobs
from .record_files import Evidence

_LINK = "120000"
MAX_LINKS = 8
_SUBMODULE = "160000"
# With the first file of a commit, this many more are read, if they are small.
MAX_READ_AHEAD, MAX_READ_AHEAD_BYTES = 200, 32 << 10


class FileChange(NamedTuple):
    """One file in two commits. The text is "" where the file does not exist."""

    path: str
    status: str  # git's letter: "A", "M", "D" or "T"
    old: str
    new: str
    readable: bool = True  # False for a submodule, and for a file that git could not give


class _RawChange(NamedTuple):
    status: str
    blobs: tuple[str, str]  # old and new, "" where there is none
    is_submodule: bool


class CommitFiles(Files):
    """The project's files in one commit. A git-ignored or outside file is taken as it is today."""

    def __init__(self, root: str, listing: str, ignored: tuple[str, ...], cache: Blobs) -> None:
        """`listing` is the output of `git ls-tree -r -t -l -z`."""
        super().__init__(root)
        self._cache = cache
        self._small: list[str] = []
        self._ignored = ignored
        self._blobs: dict[str, tuple[str, str]] = {}
        self._folders: dict[str, set[str]] = {".": set()}
        for entry in filter(None, listing.split("\0")):
            facts, _, path = entry.partition("\t")
            mode, kind, name, size = [*facts.split(), "", "", ""][:4]
            if path.startswith(("./", "../")):
                continue
            if kind == "blob":
                self._blobs[path] = mode, name
                if size.isdigit() and int(size) <= MAX_READ_AHEAD_BYTES:
                    self._small.append(path)
            else:
                self._folders.setdefault(path, set())
            folder, _, step = path.rpartition("/")
            self._folders.setdefault(folder or ".", set()).add(step)

    def tracks(self, path: str) -> bool:
        return path in self._blobs or path in self._folders

    @property
    def paths(self) -> list[str]:
        """Return every file of the commit."""
        return list(self._blobs)

    def holds(self, path: str) -> bool:
        """Return whether the commit has this file's content, also through a link."""
        return self._resolved(path) in self._blobs

    def with_text(self, path: str, text: str) -> Files:
        """Return these files with one file's text replaced."""
        changed = copy(self)
        Files.__init__(changed, self.root, {path: text})
        return changed

    def read_ahead(self, paths: list[str]) -> None:
        """Load these files with one call of git."""
        self._cache.load(self._blobs[path][1] for path in paths if path in self._blobs)

    def _blob(self, path: str) -> bytes:
        name = self._blobs[path][1]
        if name not in self._cache:
            likely = sorted(self._small, key=lambda small: (not small.startswith(".harness/"), small.count("/")))
            self._cache.load([name, *(self._blobs[small][1] for small in likely[:MAX_READ_AHEAD])])
        return (self._cache.text(name) or "").encode("utf-8")

    def _resolved(self, path: str) -> str:
        for _ in range(MAX_LINKS):
            steps = (path := posixpath.normpath(path)).split("/")
            starts = ("/".join(steps[:length]) for length in range(1, len(steps) + 1))
            link = next((start for start in starts if self._blobs.get(start, ("",))[0] == _LINK), None)
            if not link:
                break
            path = posixpath.join(posixpath.dirname(link), self._blob(link).decode("utf-8")) + path[len(link) :]
        return path

    def _is_todays(self, path: str) -> bool:
        return not self.tracks(path) and f"{path}/".startswith(("../", "/", *self._ignored))

    def kind(self, path: str) -> FileKind:
        path = self._resolved(path)
        if path in self.pending or self._is_todays(path):
            return super().kind(path)
        return "file" if path in self._blobs else "folder" if path in self._folders else ""

    def names(self, folder: str) -> list[str]:
        folder = self._resolved(folder)
        return super().names(folder) if self._is_todays(folder) else sorted(self._folders.get(folder, ()))

    def read_bytes(self, path: str, most: int = limits.MAX_BYTES) -> bytes:
        resolved = self._resolved(path)
        if path in self.pending or resolved not in self._blobs:
            return super().read_bytes(path, most)
        data = self._blob(resolved)
        if self._cache.text(self._blobs[resolved][1]) is None:
            raise limit_error(Position(path), "the file is larger than 16 MiB, or git does not have it")
        return data[: most + 1]


class History:
    def __init__(self, root: str) -> None:
        self.root = root
        self._files: dict[str, CommitFiles] = {}
        self._raw: dict[tuple[str, str], dict[str, _RawChange] | None] = {}
        self._tips: dict[str, str] = {"": ""}
        self._present: set[str] = set()
        self._blobs = Blobs(root)
        self.disk = Files(root)

    def has(self, commit: str) -> bool:
        if commit:
            self.files(commit)
        return commit in self._present

    @cached_property
    def ignored(self) -> tuple[str, ...]:
        """Return what git ignores today. Each path ends with a slash."""
        names = run_git(self.root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory").out
        return tuple(f"{name.rstrip('/')}/" for name in names.split("\0") if name)

    def files(self, commit: str) -> CommitFiles:
        if commit not in self._files:
            listing = run_git(self.root, "ls-tree", "-r", "-t", "-l", "-z", commit)
            if listing.code == 0:
                self._present.add(commit)
            self._files[commit] = CommitFiles(self.root, listing.out, self.ignored, self._blobs)
        return self._files[commit]

    def _read_changes(self, old: str, new: str) -> dict[str, _RawChange] | None:
        if not (old and new):
            return None
        if old == new and old in self._present:
            return {}
        answer = run_git(self.root, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--relative", old, new, "--")
        if answer.code != 0:
            return None
        words, found = answer.out.split("\0"), {}
        for facts, path in zip(words[::2], words[1::2]):
            old_mode, new_mode, old_blob, new_blob, status = facts.lstrip(":").split()
            blobs = ("" if status == "A" else old_blob, "" if status == "D" else new_blob)
            found[path] = _RawChange(status, blobs, _SUBMODULE in (old_mode, new_mode))
        return found

    def changes(self, old: str, new: str) -> dict[str, str] | None:
        """Return each changed path with "A", "M", "D" or "T", or None if a commit is gone."""
        if (old, new) not in self._raw:
            self._raw[old, new] = self._read_changes(old, new)
        raw = self._raw[old, new]
        return None if raw is None else {path: change.status for path, change in raw.items()}

    def diff(self, old: str, new: str) -> list[FileChange]:
        """Return the changed files with their texts. If a commit is gone, the list is empty."""
        self.changes(old, new)
        raw = self._raw[old, new] or {}
        self._blobs.load(blob for change in raw.values() if not change.is_submodule for blob in change.blobs if blob)
        found = []
        for path, change in raw.items():
            before, after = (
                self._blobs.text(blob) if blob and not change.is_submodule else "" for blob in change.blobs
            )
            readable = not change.is_submodule and None not in (before, after)
            found.append(FileChange(path, change.status, before or "", after or "", readable))
        return found

    def is_ancestor(self, old: str, new: str) -> bool:
        return bool(old and new) and run_git(self.root, "merge-base", "--is-ancestor", old, new).code == 0

    def places_with(self, commit: str, text: str) -> list[Evidence]:
        """Return the places where a commit's code holds the text. A few letters would be found anywhere."""
        if len(text) < 6 or "\n" in text or not self.has(commit):
            return []
        options = ("-z", "-n", "-I", "-F", "--no-textconv", "--no-color", "--no-full-name", "--no-column")
        output = run_git(self.root, "grep", *options, "-e", text, commit, "--", ".", ":!.harness", ":!*.md").out
        places = []
        for line in output.split("\n")[:50]:
            name, _, rest = line.partition("\0")
            if (number := rest.partition("\0")[0]).isdigit():
                places.append(Evidence(name.partition(":")[2], int(number)))
        return places

    @cached_property
    def branch(self) -> str:
        return run_git(self.root, "symbolic-ref", "--short", "-q", "HEAD").out.strip()

    def tip(self, branch: str) -> str:
        if branch not in self._tips:
            self._tips[branch] = run_git(
                self.root, "show-ref", "--verify", "--hash", f"refs/heads/{branch}"
            ).out.strip()
        return self._tips[branch]

    @cached_property
    def prefix(self) -> str:
        """Return the project's path inside its repository, with a closing slash."""
        return run_git(self.root, "rev-parse", "--show-prefix").out.strip("\n")
