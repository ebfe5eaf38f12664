"""Work out the files that a patch or a commit changes, without touching the project."""

from __future__ import annotations

import contextlib
import filecmp
import os
import re
import shutil
from typing import NamedTuple

from ..parsing.env_files import is_env_file
from ..parsing.escaping import format_code
from ..parsing.files import decode_system_name
from ..project import git
from .project_copy import is_within, remove

_SUBMODULE_MODE = "160000"
_SUBMODULE_IN_PATCH = re.compile(rb"(?m)^(?:index \S+|new file mode|deleted file mode) 160000\r?$")
_PATCH_COMMAND = "git add --all && git diff --cached --binary --output=FILE"


class CannotProve(Exception):
    """The proof is refused. The message says why."""


class Reference(NamedTuple):
    staging: str  # a folder with each of `paths` as the reference has it. One that is absent there is deleted
    paths: list[str]  # from the top of the tree

    def present_paths(self) -> list[str]:
        """Return the paths that are not deleted. One whose folder has become a link is deleted."""
        found = []
        for path in self.paths:
            source = os.path.join(self.staging, path)
            in_real_folder = os.path.realpath(os.path.dirname(source)) == os.path.dirname(source)
            if in_real_folder and (os.path.islink(source) or os.path.isfile(source)):
                found.append(path)
        return found


def _git(folder: str, refusal: str, *words: str, stdin: str = "") -> str:
    answer = git.run_git(folder, *words, stdin=stdin)
    if answer.code != 0:
        errors = [line.partition(": ")[2] or line for line in answer.err.splitlines() if not line.startswith("warning")]
        why = "git is missing, or gave no answer"
        if answer.code:
            why = "; ".join(errors[:3]).replace(' (allow with "--allow-empty")', "")
        raise CannotProve(f"{refusal} ({why})" if why else refusal)
    return answer.out


def _split_paths(listing: str) -> list[str]:
    return [os.fsdecode(path.encode()) for path in listing.split("\0") if path]


def _empty_repository(staging: str, *options: str) -> None:
    remove(staging)
    os.makedirs(staging)
    _git(staging, "a reference needs git", "init", "--quiet", "--template=", *options)


class _Checkout:
    """Writes files from git's history into `stage`.

    It is a repository of our own that borrows the user's objects, so their index and files are not touched.
    """

    def __init__(self, top: str, commit: str, staging: str, refusal: str) -> None:
        self._top, self._stage, self._trouble = top, staging, refusal
        self._paths: list[str] = []
        self._present: dict[str, str] = {}  # by path: its mode and object id
        _empty_repository(staging, *(["--object-format=sha256"] if len(commit) == 64 else []))
        self._borrow_objects(top)
        self._empty_tree = self._git("mktree").strip()
        self._git("read-tree", commit)  # for its .gitattributes

    def _git(self, *words: str, stdin: str = "") -> str:
        return _git(self._stage, self._trouble, *words, stdin=stdin)

    def _add_object_folder(self, objects: str) -> None:
        with open(os.path.join(self._stage, ".git", "objects", "info", "alternates"), "ab") as file:
            file.write(os.fsencode(objects) + b"\n")

    def _borrow_objects(self, repository: str) -> None:
        """Makes the objects of a repository readable, and those of its submodules, checked out or not."""
        objects, modules = (
            os.path.join(repository, _git(repository, self._trouble, "rev-parse", "--git-path", name).rstrip("\n"))
            for name in ("objects", "modules")
        )
        self._add_object_folder(objects)
        for folder, inner, files in os.walk(modules):
            if "HEAD" in files and "objects" in inner:
                self._add_object_folder(os.path.join(folder, "objects"))
                inner[:] = [name for name in inner if name == "modules"]

    def add_difference(self, old: str, new: str, prefix: str = "") -> None:
        """Adds each file that differs between two commits."""
        fields = _split_paths(
            self._git("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new, "--")
        )
        for change, path in zip(fields[::2], fields[1::2]):
            old_mode, mode, old_id, new_id, _ = change.removeprefix(":").split()
            if mode == _SUBMODULE_MODE:
                self.add_submodule(prefix + path, old_id if old_mode == mode else "", new_id)
            else:
                self.add_file(prefix + path, mode if int(mode) else "", new_id)

    def add_file(self, path: str, mode: str, object_id: str) -> None:
        """Adds one file. Without a mode, it is deleted."""
        self._paths.append(path)
        if mode:
            self._present[path] = f"{mode} {object_id}"

    def add_submodule(self, path: str, old: str, new: str) -> None:
        folder = os.path.join(self._top, path)
        checked_out = os.path.exists(os.path.join(folder, ".git"))
        if checked_out:
            self._borrow_objects(folder)
        if git.run_git(self._stage, "cat-file", "-e", new).code != 0:
            raise CannotProve(
                f"the submodule {format_code(decode_system_name(path))} is needed at commit {new[:12]}, "
                "which is not on this "
                "machine; check out the reference, run `git submodule update --init --recursive`, and switch back"
            )
        self.add_difference(old if old and checked_out else self._empty_tree, new, f"{path}/")

    def finish(self) -> Reference:
        names = {path: decode_system_name(path) for path in self._present}
        entries = "".join(f"{entry}\t{names[path]}\0" for path, entry in self._present.items())
        self._git("update-index", "-z", "--index-info", stdin=entries)
        self._git("checkout-index", "-z", "--stdin", stdin="".join(f"{name}\0" for name in names.values()))
        return Reference(self._stage, self._paths)


def _head(repository: str) -> str:
    return git.run_git(repository, "rev-parse", "--verify", "--quiet", "HEAD").out.strip()


def from_commit(top: str, name: str, staging: str) -> Reference:
    """Returns whatever differs between HEAD and the commit, in submodules too."""
    unknown = f"{format_code(decode_system_name(name))} is not a commit of this repository"
    if git.repository_top(top) != top:
        raise CannotProve("--ref needs the project to be in a git repository; give --patch instead")
    if name.startswith("-"):
        raise CannotProve(unknown)
    named = _git(top, unknown, "rev-parse", "--verify", "--quiet", name).strip()
    commit = _git(top, unknown, "rev-parse", "--verify", "--quiet", f"{named}^{{commit}}").strip()
    checkout = _Checkout(top, commit, staging, f"{format_code(decode_system_name(name))} cannot be read")
    checkout.add_difference(_head(top), commit)
    return checkout.finish()


def _stays_uncommitted(path: str) -> bool:
    """Returns whether this is a setting or an install, which is no part of anybody's build."""
    return is_env_file(path) or os.path.basename(path) == ".gitignore" or "node_modules" in path.split("/")


def undo_uncommitted(top: str, recipe: list[str], staging: str, *, only_untracked: bool) -> Reference:
    """Returns the change that takes uncommitted work out of the tree, apart from the files and folders of `recipe`."""
    head = _head(top) if git.repository_top(top) == top else ""
    changed = _split_paths("\0".join(git.TreeProbe(top).tree().changed)) if head else []
    paths = [
        path.rstrip("/")
        for path in dict.fromkeys(changed)
        if not _stays_uncommitted(path) and not any(is_within(os.path.join(top, path), part) for part in recipe)
    ]
    refusal = "the committed files cannot be read"
    if paths and only_untracked:
        tracked = set(_split_paths(_git(top, refusal, "ls-files", "-z")))
        paths = [path for path in paths if path not in tracked and os.path.lexists(os.path.join(top, path))]
    if not paths:
        return Reference(staging, [])
    listing = (entry.split("\t", 1) for entry in _split_paths(_git(top, refusal, "ls-tree", "-r", "-z", head)))
    committed = {path: details.split() for details, path in listing}
    checkout = _Checkout(top, head, staging, refusal)
    for path in paths:
        mode, _, object_id = committed.get(path, ("", "", ""))
        if mode == _SUBMODULE_MODE:
            checkout.add_submodule(path, _head(os.path.join(top, path)), object_id)
        else:
            checkout.add_file(path, mode, object_id)
    return checkout.finish()


def _apply(top: str, folder: str, patch: str, paths: list[str], staging: str, refusal: str) -> Reference:
    """Apply a patch to copies of the files that it names, taken from `folder` of today's tree."""
    _empty_repository(staging)
    paths = [os.path.join(folder, path) for path in paths]
    for path in paths:
        source, target = os.path.join(top, path), os.path.join(staging, path)
        if os.path.islink(source) or os.path.isfile(source):
            _clear_path(staging, path)
            shutil.copy(source, target, follow_symlinks=False)
    # The option lets a patch with LF apply to a checkout with CRLF.
    options = ["--ignore-space-change", "--whitespace=nowarn", *([f"--directory={folder}"] if folder else [])]
    _git(staging, refusal, "apply", *options, patch)
    return Reference(staging, paths)


def _read_patch(name: str, shown: str) -> bytes:
    try:
        with open(name, "rb") as file:
            data = file.read().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise CannotProve(f"the patch {shown} cannot be read ({error.strerror})") from None
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise CannotProve(f"the patch {shown} is UTF-16; write it with `{_PATCH_COMMAND}`")
    if not data.strip():
        raise CannotProve(
            f"the patch {shown} is empty. Plain `git diff` leaves out untracked files; "
            f"write the patch with `{_PATCH_COMMAND}`"
        )
    if _SUBMODULE_IN_PATCH.search(data):
        raise CannotProve(f"the patch {shown} changes a submodule, but cannot hold its files; commit it and give --ref")
    return data


def from_patch(top: str, root: str, name: str, staging: str) -> Reference:
    """Return the files that a patch changes. Its paths may start at the project or at the top of a monorepo."""
    shown = format_code(decode_system_name(name))
    data = _read_patch(name, shown)
    patch = f"{staging}.patch"
    with open(patch, "wb") as copied:
        copied.write(data.replace(b"\r\n", b"\n") if data.count(b"\n") == data.count(b"\r\n") else data)
    _empty_repository(staging)
    # A rename is listed by its new name, so the reverse gives the old one.
    listings = [
        _git(staging, f"{shown} is not a patch", "apply", "--numstat", "-z", *way, patch) for way in ([], ["-R"])
    ]
    paths = list(dict.fromkeys(entry.split("\t", 2)[-1] for entry in _split_paths("".join(listings))))
    if outside := [path for path in paths if os.path.isabs(path) or {"..", ".git"} & set(path.split("/"))]:
        raise CannotProve(f"the patch {shown} names {format_code(outside[0])}, which is not a file of the project")
    refusal = f"the patch {shown} does not apply to today's tree"
    inner = root[len(top) :].lstrip(os.sep)
    if inner and not any(is_within(path, inner) for path in paths):
        with contextlib.suppress(CannotProve):
            return _apply(top, inner, patch, paths, staging, refusal)
    return _apply(top, "", patch, paths, staging, refusal)


def recipe_changes(reference: Reference, top: str, recipe: list[str]) -> list[str]:
    """Return the recipe's files that the reference changes. Those and the paths in `recipe` are absolute."""

    def differs(path: str) -> bool:
        theirs, ours = os.path.join(reference.staging, path), os.path.join(top, path)
        both = os.path.isfile(theirs) and os.path.isfile(ours)
        return (
            not filecmp.cmp(theirs, ours, shallow=False) if both else os.path.lexists(theirs) != os.path.lexists(ours)
        )

    inside = (path for path in reference.paths if any(is_within(os.path.join(top, path), part) for part in recipe))
    return [os.path.join(top, path) for path in inside if differs(path)]


def _clear_path(top: str, path: str) -> None:
    """Leaves real folders above `path` and nothing at it, so that writing there follows no link."""
    folder = top
    for step in path.split("/")[:-1]:
        folder = os.path.join(folder, step)
        if os.path.islink(folder) or not os.path.isdir(folder):
            remove(folder)
            os.mkdir(folder)
    remove(os.path.join(top, path))
