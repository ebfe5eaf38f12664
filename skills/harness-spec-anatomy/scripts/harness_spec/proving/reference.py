"""A reference build. Its files are worked out before anything runs, and laid over the copy after today's trial."""

from __future__ import annotations

import contextlib
import filecmp
import os
import shutil

from ..documents.files import from_system
from ..documents.quoting import code
from ..project import git
from ..records import NamedTuple
from .copying import Copy, is_within, remove


class CannotProve(Exception):
    """A refusal, with its reason."""


class Reference(NamedTuple):
    stage: str  # a folder with each of `paths` as the reference has it. One that is absent there is deleted
    paths: list[str]  # from the top of the tree


def _git(folder: str, trouble: str, *words: str, stdin: str = "") -> str:
    answer = git.ask(folder, *words, stdin=stdin)
    if answer.code != 0:
        said = [line.partition(": ")[2] or line for line in answer.err.splitlines() if not line.startswith("warning")]
        why = "; ".join(said[:3]) if answer.code else "git is missing, or gave no answer"
        raise CannotProve(f"{trouble} ({why})" if why else trouble)
    return answer.out


def _paths(listing: str) -> list[str]:
    return [os.fsdecode(path.encode()) for path in listing.split("\0") if path]


def _empty_repository(stage: str, *options: str) -> None:
    remove(stage)
    os.makedirs(stage)
    _git(stage, "a reference needs git", "init", "--quiet", "--template=", *options)


def from_commit(top: str, name: str, stage: str) -> Reference:
    """Whatever differs between HEAD and the commit. So uncommitted work stays, in the files that it leaves alone."""
    unknown = f"{code(from_system(name))} is not a commit of this repository"
    if git.repository_top(top) != top:
        raise CannotProve("--ref needs the project to be in a git repository; give --patch instead")
    if name.startswith("-"):
        raise CannotProve(unknown)
    named = _git(top, unknown, "rev-parse", "--verify", "--quiet", name).strip()
    commit = _git(top, unknown, "rev-parse", "--verify", "--quiet", f"{named}^{{commit}}").strip()
    trouble = f"{code(from_system(name))} cannot be read"
    difference = ("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules")
    changed = _git(top, trouble, *difference, "HEAD", commit, "--")
    present = _git(top, trouble, *difference, "--diff-filter=d", "HEAD", commit, "--")
    objects = _git(top, trouble, "rev-parse", "--git-path", "objects").rstrip("\n")
    # A repository of our own that borrows the objects: checking out there touches neither the user's index nor files.
    _empty_repository(stage, *(["--object-format=sha256"] if len(commit) == 64 else []))
    with open(os.path.join(stage, ".git", "objects", "info", "alternates"), "wb") as file:
        file.write(os.fsencode(os.path.join(top, objects)))
    _git(stage, trouble, "read-tree", commit)
    _git(stage, trouble, "checkout-index", "-z", "--stdin", stdin=present)
    return Reference(stage, _paths(changed))


def _apply(top: str, folder: str, patch: str, paths: list[str], stage: str, trouble: str) -> Reference:
    """To copies of the files that the patch names, taken from `folder` of today's tree."""
    _empty_repository(stage)
    paths = [os.path.join(folder, path) for path in paths]
    for path in paths:
        source, target = os.path.join(top, path), os.path.join(stage, path)
        if os.path.islink(source) or os.path.isfile(source):
            _make_room(stage, path)
            shutil.copy(source, target, follow_symlinks=False)
    # The option lets a patch with LF apply to a checkout with CRLF.
    options = ["--ignore-space-change", "--whitespace=nowarn", *([f"--directory={folder}"] if folder else [])]
    _git(stage, trouble, "apply", *options, patch)
    return Reference(stage, paths)


def from_patch(top: str, root: str, name: str, stage: str) -> Reference:
    """Its paths may start at the project or, in a monorepo, at the top of the repository."""
    shown = code(from_system(name))
    try:
        with open(name, "rb") as file:
            data = file.read().removeprefix(b"\xef\xbb\xbf")
    except OSError as error:
        raise CannotProve(f"the patch {shown} cannot be read ({error.strerror})") from None
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise CannotProve(f"the patch {shown} is UTF-16; write it with `git diff --binary --output=FILE`")
    patch = f"{stage}.patch"
    with open(patch, "wb") as copied:
        copied.write(data.replace(b"\r\n", b"\n") if data.count(b"\n") == data.count(b"\r\n") else data)
    _empty_repository(stage)
    # A rename is listed by its new name, so the reverse gives the old one.
    listings = [_git(stage, f"{shown} is not a patch", "apply", "--numstat", "-z", *way, patch) for way in ([], ["-R"])]
    paths = list(dict.fromkeys(entry.split("\t", 2)[-1] for entry in _paths("".join(listings))))
    if outside := [path for path in paths if os.path.isabs(path) or {"..", ".git"} & set(path.split("/"))]:
        raise CannotProve(f"the patch {shown} names {code(outside[0])}, which is not a file of the project")
    trouble = f"the patch {shown} does not apply to today's tree"
    inner = root[len(top) :].lstrip(os.sep)
    if inner and not any(is_within(path, inner) for path in paths):
        with contextlib.suppress(CannotProve):
            return _apply(top, inner, patch, paths, stage, trouble)
    return _apply(top, "", patch, paths, stage, trouble)


def recipe_changes(reference: Reference, top: str, recipe: list[str]) -> list[str]:
    """Its paths within these files and folders of the recipe that differ from today's. All are absolute."""

    def differs(path: str) -> bool:
        theirs, ours = os.path.join(reference.stage, path), os.path.join(top, path)
        both = os.path.isfile(theirs) and os.path.isfile(ours)
        return (
            not filecmp.cmp(theirs, ours, shallow=False) if both else os.path.lexists(theirs) != os.path.lexists(ours)
        )

    inside = (path for path in reference.paths if any(is_within(os.path.join(top, path), part) for part in recipe))
    return [os.path.join(top, path) for path in inside if differs(path)]


def _make_room(top: str, path: str) -> None:
    """Leaves real folders above `path` and nothing at it, so that writing there follows no link."""
    folder = top
    for step in path.split("/")[:-1]:
        folder = os.path.join(folder, step)
        if os.path.islink(folder) or not os.path.isdir(folder):
            remove(folder)
            os.mkdir(folder)
    remove(os.path.join(top, path))


def remove_from(top: str, path: str) -> None:
    """As git does: with the folders that this leaves empty, and not through a link."""
    folder = os.path.dirname(target := os.path.normpath(os.path.join(top, path)))
    if is_within(folder, top) and os.path.realpath(folder) == folder:
        remove(target)
        with contextlib.suppress(OSError):
            while folder != top:
                os.rmdir(folder)
                folder = os.path.dirname(folder)


def lay(reference: Reference, copy: Copy, kept: list[str]) -> None:
    """Files get a fresh time, so that incremental builds notice them. `kept` holds absolute paths to leave alone."""
    top = copy.of(copy.top)
    sources = {p: os.path.join(reference.stage, p) for p in reference.paths if os.path.join(copy.top, p) not in kept}
    for path in sources:
        remove_from(top, path)
    for path, source in sources.items():
        if os.path.realpath(os.path.dirname(source)) != os.path.dirname(source):
            continue  # its folder has become a link
        if os.path.islink(source):
            _make_room(top, path)
            os.symlink(copy.link_target(os.path.join(copy.top, path), os.readlink(source)), os.path.join(top, path))
        elif os.path.isfile(source):
            _make_room(top, path)
            shutil.copy(source, os.path.join(top, path))
