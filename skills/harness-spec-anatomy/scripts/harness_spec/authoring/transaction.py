"""Writing several files so that all of them land, or none."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Mapping
from uuid import uuid4


def _beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), f".harness-spec-{uuid4().hex[:12]}.tmp")


def _make_folder(folder: str, made: list[str]) -> None:
    if not os.path.isdir(folder):
        _make_folder(os.path.dirname(folder), made)
        os.mkdir(folder)
        made.append(folder)


def write_all(contents: Mapping[str, bytes | None], moved_from: Mapping[str, str]) -> None:
    """By absolute path, with None for a removal. A file keeps its mode, or that of the one it was moved from.

    Everything is first written beside its target, so a full disk stops the work before any file has changed.
    """
    made: list[str] = []
    fresh = {path: _beside(path) for path, content in contents.items() if content is not None}
    backups = {path: _beside(path) for path in contents if os.path.lexists(path)}
    touched: list[str] = []
    try:
        for path, temporary in fresh.items():
            _make_folder(os.path.dirname(path), made)
            with open(temporary, "xb") as file:
                file.write(contents[path] or b"")
            if os.path.exists(model := moved_from.get(path, path)):
                shutil.copymode(model, temporary)
        for path, backup in backups.items():
            shutil.copy2(path, backup, follow_symlinks=False)
        for path in contents:
            if path in fresh:
                os.replace(fresh[path], path)
            else:
                os.remove(path)
            touched.append(path)
    except BaseException:
        for path in touched:
            if path in backups:
                shutil.move(backups.pop(path), path)
            else:
                os.remove(path)
        raise
    finally:
        for temporary in (*fresh.values(), *backups.values()):
            with contextlib.suppress(OSError):
                os.remove(temporary)
        for folder in reversed(made):
            with contextlib.suppress(OSError):  # only one that was left empty goes
                os.rmdir(folder)
