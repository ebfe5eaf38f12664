"""Find the console that `plan`'s start command saved for a run."""

from __future__ import annotations

import os

from ...checker.start_command import CONSOLE_PREFIX, CONSOLE_SUFFIX
from ...recipe.spec_keys import RUNS_FOLDER
from .console import Console
from .events import base_name
from .record_files import parse_time
from .run_index import RunIndex


def _files_open_at(run_index: RunIndex, moment: float) -> list[str]:
    """Return the console files that were begun before `moment` and written after it, newest first."""
    records, found = run_index.records, []
    for name in sorted(records.files.names(RUNS_FOLDER), reverse=True):
        path = f"{RUNS_FOLDER}/{name}"
        if name.startswith(CONSOLE_PREFIX) and name.endswith(CONSOLE_SUFFIX) and records.has(path):
            begun = parse_time(name.removeprefix(CONSOLE_PREFIX))
            if 0 < begun <= moment <= os.path.getmtime(records.files.locate(path)):
                found.append(path)
    return found


def saved_console(run_index: RunIndex, folder: str) -> Console:
    """Return the console of the run's last cycle, or an empty one if that cycle was started in another way.

    Each start has a file of its own. It must name the run, unless the run ended before it could, in its baseline.
    """
    run = base_name(folder)
    opened_at = run_index.log.opened_at(run)
    for path in _files_open_at(run_index, opened_at or parse_time(run)):
        with run_index.records.opened(path) as file:
            console = Console.read(file, path, run)
        if console.names_run or not (opened_at or console.foreign):
            return console
    return Console()
