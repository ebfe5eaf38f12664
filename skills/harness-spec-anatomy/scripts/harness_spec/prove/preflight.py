"""Tell the user what a proof will do, and all that is already known, before the first slow step."""

from __future__ import annotations

import os
import shutil

from ..checker.result import Result
from ..parsing.escaping import command_outline, format_list
from ..parsing.files import decode_system_name
from ..project.watch_limit import raise_limit_command
from ..report.check_output import finding_lines
from ..rule_api.proof_evidence import ASSERT, SMOKE, SideEffects, Trial
from .progress import Progress
from .request import Request
from .trials import Trials


def _place(request: Request) -> str:
    if request.in_place:
        return "the project itself"
    return "the kept copy" if request.keep else "a temporary copy"


def announce_commands(request: Request, trials: Trials, trees: list[Trial], progress: Progress) -> None:
    """Print the commands, the trees that they run on, and how many evaluations will be paid for."""
    progress.say(f"prove runs these commands in {_place(request)}:")
    for command in trials.baseline + (trials.commands if request.runs(ASSERT) else []):
        gate = command.gate
        progress.say(f"  {gate.stage:8}  {gate.target}  ({gate.at.path}:{gate.at.line}, limit {command.limit:g} s)")
    if trials.server and request.runs(SMOKE):
        progress.say(f"  {SMOKE:8}  {command_outline(trials.server)}")
    if others := [trial.title for trial in trees if trial.tree != "today"]:
        progress.say(f"and then the checks again, in a copy, for: {', '.join(others)}")
    if evaluated := [trial.title for trial in trees if trials.is_evaluated(trial)]:
        progress.say(f"--evaluate starts an agent, and pays for {len(evaluated)} evaluation(s): {', '.join(evaluated)}")


def announce_known_problems(checked: Result, host: SideEffects, progress: Progress) -> None:
    """Print the check's errors and warnings, and what on this host could end a run."""
    for line in finding_lines(checked.problems):
        progress.say(line)
    if host.paths > host.watch_limit > 0:
        progress.say(
            f"warning: the project has {host.paths:,} paths and this host can watch {host.watch_limit:,}, "
            f"so a run would crash; run `{raise_limit_command(host.paths)}`"
        )
    if host.hooks:
        progress.say(f"note: the commit hook {format_list(host.hooks)} is active, and could refuse a checkpoint")


def announce_disk_space(folder: str, needed_bytes: int, variable: str, progress: Progress) -> None:
    """Warn if a full copy does not fit. The proof goes on, because clones need almost no room."""
    free = shutil.disk_usage(folder).free
    if free < needed_bytes:
        progress.say(
            f"warning: the copy may need {needed_bytes / 1e6:,.0f} MB of disk space, and "
            f"{decode_system_name(os.path.dirname(folder))} has {free / 1e6:,.0f} MB free; "
            f"free some space, or set {variable} to a folder on another disk"
        )
