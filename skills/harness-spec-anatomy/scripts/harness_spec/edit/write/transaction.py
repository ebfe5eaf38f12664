"""Write several files so that all of them change or none does, whatever stops the work.

A journal in the project root lists the files first. Each new text and a backup of each old one are then written
beside their target, so a full disk stops the work before any file has changed. Only then are the targets replaced,
and the journal marked as done. `recover` cleans up after every ending, in this process or, after a kill, in the
next.
"""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from ...recipe.spec_keys import JOURNAL

_BEGUN, _DONE = b"0", b"1"  # the journal's first byte, so that marking it needs no room on the disk


class _Entry(NamedTuple):
    path: str  # from the project root
    digest: str | None  # of the new content; None for a removal
    existed: bool


@contextlib.contextmanager
def project_lock(root: str) -> Iterator[None]:
    """Keep other commands out of a project. The lock is on the folder itself, and ends with the process."""
    if sys.platform == "win32" or not os.path.isdir(root):
        yield
        return
    import fcntl

    folder = os.open(root, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def _temporary_path(target: Path, kind: str) -> Path:
    """Return the path next to `target` that holds its "new" or "old" content during the write."""
    return target.with_name(f".harness-spec-{sha256(os.fsencode(target.name)).hexdigest()[:12]}.{kind}")


def _digest(content: bytes | None) -> str | None:
    return None if content is None else sha256(content).hexdigest()


def _write_like(path: Path, content: bytes, model: Path) -> None:
    """Write a new file with the mode and owner of `model`, if that exists."""
    model_stat = model.stat() if model.exists() else None
    path.unlink(missing_ok=True)
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if model_stat else 0o666), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if model_stat:
        if (model_stat.st_uid, model_stat.st_gid) != (path.stat().st_uid, path.stat().st_gid):
            shutil.chown(path, model_stat.st_uid, model_stat.st_gid)
        path.chmod(stat.S_IMODE(model_stat.st_mode))


def is_read_only(target: str) -> bool:
    """Return whether the file must not be replaced.

    Replacing a file needs only a writable folder, so the system would not check the file's own mode. Root can write
    anything, so for root a file is read-only if it has no write bit and its folder has one.
    """
    if not os.path.isfile(target):
        return False
    file, folder = (os.stat(path).st_mode & 0o222 for path in (target, os.path.dirname(target)))
    return not os.access(target, os.W_OK) or bool(folder and not file)


def _undo(target: Path, entry: _Entry) -> None:
    """Restore the file's old content, unless someone has changed the file since we wrote it."""
    if _digest(target.read_bytes() if target.is_file() else None) != entry.digest:
        return
    if not entry.existed:
        target.unlink(missing_ok=True)
    elif os.path.lexists(_temporary_path(target, "old")):
        shutil.move(_temporary_path(target, "old"), target)


def recover(root: str) -> bool:
    """Undo an unfinished change and remove temporary files.

    Return True if a change was undone. The caller must hold the project's lock.
    """
    top = Path(os.path.realpath(root))
    journal = top / JOURNAL
    if journal.is_symlink() or not journal.is_file():
        return False
    written = journal.read_bytes()
    try:
        inode, entries, folders = json.loads(written[1:])
    except (ValueError, TypeError):  # it was cut short, so nothing had begun
        inode, entries, folders = journal.stat().st_ino, [], []
    if inode != journal.stat().st_ino:  # it came with a clone, and must not steer what we write
        return False
    for entry in (_Entry(*fields) for fields in entries):
        target = top / entry.path
        if written[:1] != _DONE:
            _undo(target, entry)
        for kind in ("new", "old"):
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                _temporary_path(target, kind).unlink()
    for folder in reversed(folders):
        with contextlib.suppress(OSError):  # only one that was left empty goes
            (top / folder).rmdir()
    journal.unlink()
    return bool(entries) and written[:1] != _DONE


def _folders_above_removals(top: Path, targets: Mapping[Path, bytes | None]) -> set[Path]:
    removed = [target for target, content in targets.items() if content is None]
    return {parent for target in removed for parent in target.parents if top in parent.parents}


def write_all(root: str, contents: Mapping[str, bytes | None], models: Mapping[str, str]) -> None:
    """Write all of `contents`, or nothing.

    Its keys are real paths, and None removes a file, with the folders that this leaves empty. A file keeps its mode and
    owner, or takes those of its entry in `models`.
    """
    top, targets = Path(os.path.realpath(root)), {Path(path): content for path, content in contents.items()}
    entries = [
        _Entry(str(target.relative_to(top)), _digest(new), os.path.lexists(target)) for target, new in targets.items()
    ]
    new_folders = sorted({parent for target in targets for parent in target.parents if not parent.exists()})
    folders = sorted({*new_folders, *_folders_above_removals(top, targets)})  # each one goes if it ends up empty
    try:
        (top / JOURNAL).unlink(missing_ok=True)
        with open(top / JOURNAL, "xb") as journal:
            plan = [os.fstat(journal.fileno()).st_ino, entries, [str(folder.relative_to(top)) for folder in folders]]
            journal.write(_BEGUN + json.dumps(plan).encode())
            journal.flush()
            os.fsync(journal.fileno())
            for folder in new_folders:
                folder.mkdir()
            for target, content in targets.items():
                if content is not None:
                    _write_like(_temporary_path(target, "new"), content, Path(models.get(str(target), target)))
                if target.is_symlink():
                    _temporary_path(target, "old").symlink_to(os.readlink(target))
                elif target.exists():
                    _write_like(_temporary_path(target, "old"), target.read_bytes(), target)
            for target, content in targets.items():
                if content is None:
                    target.unlink()
                else:
                    os.replace(_temporary_path(target, "new"), target)
            journal.seek(0)
            journal.write(_DONE)
    except BaseException:
        recover(root)
        raise
    with contextlib.suppress(OSError):  # the change is in; the next command removes what this leaves
        recover(root)
