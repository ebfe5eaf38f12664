"""The folder in the user's cache where `--keep` keeps a project's copy and its passing results."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import time
import uuid
from typing import Any

from .fingerprint import digest
from .progress import Progress
from .project_copy import remove
from .reference import CannotProve
from .temporary_folder import IN_USE, lock_folder, remove_marker_last
from .workspace import CopyIndex

_MAX_AGE_SECONDS = 24 * 60 * 60  # no key covers the network, or files outside the project


def proofs_folder() -> str:
    """Return the folder that holds the kept folders of all projects."""
    cache = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(cache):
        cache = os.path.expanduser("~/.cache")
    return os.path.realpath(os.path.join(cache, "harness-spec", "proofs"))


def _folder_for(root: str) -> str:
    return os.path.join(proofs_folder(), digest(os.path.realpath(root))[:16])


def remove_killed_proofs(progress: Progress) -> None:
    """Remove each kept folder whose proof was killed. It may still hold `.env` files."""
    for marker in glob.glob(os.path.join(glob.escape(proofs_folder()), "*", IN_USE)):
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            lock_folder(os.path.dirname(marker), stack)
            if os.path.exists(marker):
                with progress.step("removing the copy that a killed proof left"):
                    remove_marker_last(os.path.dirname(marker))


def remove_kept(root: str) -> bool:
    """Remove what was kept for a project, and return whether there was anything."""
    folder = _folder_for(root)
    with contextlib.ExitStack() as stack:
        try:
            lock_folder(folder, stack)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            raise CannotProve("another proof is using the kept copy; try again when it has ended") from None
        open(os.path.join(folder, IN_USE), "wb").close()
        remove_marker_last(folder)
    return True


class KeptFolder:
    """One project's kept folder, locked until `stack` closes. Raises BlockingIOError if another proof is using it.

    The folder is removed when the stack closes, unless `save` has finished.
    """

    def __init__(self, root: str, stack: contextlib.ExitStack, progress: Progress) -> None:
        self.path = _folder_for(root)
        self.mirror = os.path.join(self.path, "copy")
        self._progress = progress
        os.makedirs(proofs_folder(), mode=0o700, exist_ok=True)
        os.makedirs(self.path, mode=0o700, exist_ok=True)
        lock_folder(self.path, stack)
        self._saved = False
        stack.callback(self._remove_unless_saved)
        os.chmod(self.path, 0o700)
        open(os.path.join(self.path, IN_USE), "wb").close()
        self._project_key = ""
        self._results: dict[str, dict[str, Any]] = {}  # by step, such as the second command on the reference

    def _remove_unless_saved(self) -> None:
        if not self._saved:
            with self._progress.step("removing the kept copy"):
                remove_marker_last(self.path)

    def _read(self, name: str) -> dict[str, Any]:
        """Return a JSON file's object. It is empty if the file is missing or damaged."""
        with contextlib.suppress(OSError, ValueError), open(os.path.join(self.path, name), encoding="ascii") as file:
            return data if isinstance(data := json.load(file), dict) else {}
        return {}

    def _write(self, name: str, data: dict[str, Any]) -> None:
        with open(os.path.join(self.path, name), "w", encoding="ascii") as file:
            file.write(json.dumps(data))

    def load_index(self) -> CopyIndex:
        data = self._read("index.json")
        return CopyIndex(data.get("sources", {}), data.get("seen", {}))

    def load_results(self, project_key: str) -> None:
        """Load the recent results, if they were found for the same files, variables and tools."""
        self._project_key = project_key
        data = self._read("results.json")
        if data.get("project") == project_key:
            oldest = time.time() - _MAX_AGE_SECONDS
            self._results = {step: result for step, result in data["results"].items() if result["time"] > oldest}
        elif data:
            self._progress.say("no kept result is reused, because a file, a variable or a tool has changed")
        self._remove_unused_stores()

    def new_store(self) -> str:
        """Return a path for a folder that saves what one command wrote."""
        return os.path.join(self.path, "outputs", uuid.uuid4().hex)

    def find(self, step: str, key: str) -> dict[str, Any] | None:
        result = self._results.get(step)
        if not result or result["key"] != key or not os.path.isdir(result.get("store", self.path)):
            return None
        return result

    def put(self, step: str, key: str, **result: object) -> None:
        self._results[step] = {**result, "key": key, "time": time.time()}

    def forget(self, step: str) -> None:
        self._results.pop(step, None)

    def forget_all(self) -> None:
        self._results.clear()

    def _remove_unused_stores(self) -> None:
        used = {result.get("store") for result in self._results.values()}
        for store in glob.glob(os.path.join(glob.escape(self.path), "outputs", "*")):
            if store not in used:
                remove(store)

    def save(self, index: CopyIndex) -> None:
        """Write the index and the results for the next proof. Raises OSError, as on a full disk."""
        self._remove_unused_stores()
        self._write("index.json", index._asdict())
        self._write("results.json", {"project": self._project_key, "results": self._results})
        os.unlink(os.path.join(self.path, IN_USE))
        self._saved = True
