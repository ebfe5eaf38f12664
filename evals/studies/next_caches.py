"""Fill the compile caches of Next.js once. Without them, each build of the study compiles all packages twice."""

from __future__ import annotations

import shlex
import time
from pathlib import Path

from .. import Refused, process
from .app import prepare_grading_copy
from .study import Study

_NEXT = "node_modules/.bin/next"
_MINUTES = 15


def _dev_cache_is_written(folder: Path) -> bool:
    return all(
        any(folder.glob(f".next/cache/webpack/{side}-development/index.pack.gz")) for side in ("client", "server")
    )


def fill_next_caches(study: Study, online: Path) -> None:
    """Build the unchanged app, and serve it until the dev server has written its cache. SMOKE ends before that."""
    folder = prepare_grading_copy(study, []) / "packages" / "nextjs"
    if not (folder / _NEXT).exists() or _dev_cache_is_written(folder):
        return
    process.output_of([str(online), _NEXT, "build"], folder)
    server, deadline = study.server("cache-filler"), time.monotonic() + _MINUTES * 60
    try:
        address = server.start(shlex.join([str(online), _NEXT, "dev"]), folder, _MINUTES)
        process.output_of([str(online), "curl", "--silent", "--show-error", address], folder)
        while not _dev_cache_is_written(folder):
            if time.monotonic() > deadline:
                raise Refused(f"the dev server wrote no cache; see {server.log}")
            time.sleep(1)
    finally:
        server.stop()
