#!/usr/bin/env python3
"""Runs a Python program unchanged, and logs the call. A prepared project gets copies, each ending in `record(...)`."""

import contextlib
import hashlib
import json
import runpy
import sys
from pathlib import Path


def digest(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return hashlib.sha256(repr([(str(path), path.read_bytes()) for path in files]).encode()).hexdigest()


def record(program: str, real: str, project: str, log: str) -> None:
    recipe = Path(project, ".harness")
    call = {"program": program, "arguments": sys.argv[1:], "exit": 1, "before": digest(recipe)}
    try:
        runpy.run_path(real, run_name="__main__")
        call["exit"] = 0
    except SystemExit as stop:
        call["exit"] = stop.code if isinstance(stop.code, int) else int(stop.code is not None)
        raise
    finally:
        with contextlib.suppress(OSError), open(log, "a", encoding="utf-8") as out:  # a sandbox may forbid it
            out.write(json.dumps({**call, "after": digest(recipe)}) + "\n")
