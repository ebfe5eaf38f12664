"""Create a proof's temporary folder, check its disk, and remove what a killed proof left."""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator

from ..parsing.files import decode_system_name
from ..rule_api.proof_evidence import Trial
from .progress import Progress
from .project_copy import remove
from .reference import CannotProve

_PREFIX = "harness-spec-proof-"
IN_USE = "made-by-prove"  # written once the folder is locked
_FULL_BYTES = 1024**2
_LOW_BYTES = 2 * 1024**3  # a command that ran out of room may have deleted its partial output


def lock_folder(folder: str, stack: contextlib.ExitStack) -> None:
    """Locks the folder until the stack closes or this process dies. Raises OSError if another proof has it."""
    import fcntl  # Windows has none, and must still get as far as the refusal

    descriptor = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW)
    stack.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    if not os.path.samestat(os.fstat(descriptor), os.stat(folder)):
        raise BlockingIOError(f"another proof has replaced {folder}")


def remove_marker_last(folder: str) -> None:
    """Removes the folder so that, if this process is killed meanwhile, the next proof still recognises it."""
    with contextlib.suppress(OSError):
        for name in set(os.listdir(folder)) - {IN_USE}:
            remove(os.path.join(folder, name))
    remove(folder)


def _remove_abandoned(progress: Progress) -> None:
    for marker in glob.glob(os.path.join(glob.escape(tempfile.gettempdir()), f"{_PREFIX}*", IN_USE)):
        folder = os.path.dirname(marker)
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            if os.lstat(folder).st_uid == os.getuid():
                lock_folder(folder, stack)
                with progress.step("removing the copy that a killed proof left"):
                    remove_marker_last(folder)


@contextlib.contextmanager
def scratch_folder(progress: Progress) -> Iterator[str]:
    """Gives a new folder that only this user can read, and removes it afterwards."""
    _remove_abandoned(progress)
    folder = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX))
    with contextlib.ExitStack() as stack:
        try:
            with contextlib.suppress(OSError):  # without locks there is no marker, so no other proof removes it
                lock_folder(folder, stack)
                os.close(os.open(os.path.join(folder, IN_USE), os.O_CREAT | os.O_WRONLY, 0o600))
            yield folder
        finally:
            remove_marker_last(folder)


def require_executable(folder: str, variable: str) -> None:
    """Raises CannotProve if the folder's disk lets no program run. `variable` is the one that chose the folder."""
    with tempfile.NamedTemporaryFile(dir=folder) as probe:
        os.chmod(probe.name, 0o700)
        if not os.access(probe.name, os.X_OK):
            raise CannotProve(
                f"programs cannot run in {decode_system_name(os.path.dirname(folder))}, as it is mounted `noexec`; "
                f"set {variable} to a folder on another disk"
            )


def require_room(folder: str, trial: Trial, variable: str) -> None:
    """Raises CannotProve if a gate failed while the folder's disk was full, as that says nothing about the app."""
    failed = [gate for gate in trial.failed("command", "server", "route") if not gate.awaits_feature]
    reported = any("no space left on device" in line.lower() for gate in failed for line in gate.output)
    disk = os.statvfs(folder)
    out_of_files = disk.f_files > 0 and disk.f_favail == 0
    if failed and (out_of_files or shutil.disk_usage(folder).free < (_LOW_BYTES if reported else _FULL_BYTES)):
        raise CannotProve(
            f"the disk of {decode_system_name(os.path.dirname(folder))} ran out of room during {failed[0].id}; "
            f"free some space, or set {variable} to a folder with room for the project and its build"
        )
