"""Copy many files with several processes. Threads are no faster than one, because Python runs one at a time.

The same file is the program that each process runs.
"""

from __future__ import annotations

import contextlib
import json
import os
import stat
import sys
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

from ..process.child import Child
from .file_copy import copy_file
from .listing import signature

FILES_PER_PROCESS = 4000  # about a second of work, so Ctrl-C does not wait long
_PROCESSES = 6  # more than most machines have cores, because copying is partly waiting for the disk
_MAX_SECONDS = 600
_PACKAGE_PARENT = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))

Signatures = dict[str, list[int]]  # by path: the signature of the original, then that of its copy


def _copy_regular_files(mirror: str, paths: list[str]) -> Signatures:
    """Copy each regular file to `mirror` + its path. A file that cannot be copied is left out of the result."""
    copied = {}
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.lstat(path)
            if stat.S_ISREG(status.st_mode):
                copy_file(path, mirror + path)
                copied[path] = [signature(status), signature(os.lstat(mirror + path))]
    return copied


def _copy_in_process(mirror: str, paths: list[str]) -> Signatures:
    argv = [sys.executable, "-S", "-m", __name__]
    result = Child(argv, _PACKAGE_PARENT, _MAX_SECONDS, json.dumps([mirror, paths])).finish()
    copied: Signatures = json.loads(result.out) if result.code == 0 else {}
    return copied


def copy_in_parallel(mirror: str, paths: list[str]) -> Generator[Signatures, None, None]:
    """Copy the regular files among `paths`, and yield what each process copied. The caller must copy the rest."""
    pool = ThreadPoolExecutor(_PROCESSES)
    try:
        batches = [paths[at : at + FILES_PER_PROCESS] for at in range(0, len(paths), FILES_PER_PROCESS)]
        yield from pool.map(lambda batch: _copy_in_process(mirror, batch), batches)
    finally:
        pool.shutdown(cancel_futures=True)


if __name__ == "__main__":
    print(json.dumps(_copy_regular_files(*json.load(sys.stdin))))
