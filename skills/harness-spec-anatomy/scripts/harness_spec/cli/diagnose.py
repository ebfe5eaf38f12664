"""The `diagnose` command."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace

from ..checker.own_commands import own_command
from ..diagnose.artifacts.console import Console
from ..diagnose.artifacts.events import base_name
from ..diagnose.artifacts.run_index import RUNS, RunIndex
from ..diagnose.artifacts.saved_console import saved_console
from ..diagnose.causes import Diagnosis, Verdict
from ..diagnose.diagnosis import diagnose
from ..diagnose.lessons import lessons_of
from ..diagnose.report import markdown_lines, text_lines
from ..edit.write.errors import EditError
from ..parsing.escaping import escape_markdown, format_code, format_list, redact_json, safe_line
from ..parsing.files import decode_system_name
from ..project.git import TreeProbe
from .check import refuse_missing_roots
from .terminal import refuse, show, use_colour

_EXIT_STATUS: dict[Verdict | None, int] = {"trusted": 0, "unverified": 3}


def _choose_run(run_index: RunIndex, wanted: str | None) -> str:
    """Return the folder of the run that `wanted` names, or of the newest run."""
    if not run_index.folders:
        tree = TreeProbe(run_index.location.project).tree()
        reasons = [
            f"there is no run in {format_code(RUNS)}. The harness leaves none when the recipe, "
            "preflight or git stops it"
        ]
        if tree.changed:
            reasons.append(f"today {tree.reason}: {format_list(tree.changed)}")
        raise EditError(*reasons, f"`{own_command(run_index.location, 'plan')}` shows what would stop it")
    found = run_index.folders[:1] if wanted is None else run_index.matching(decode_system_name(wanted))
    if len(found) != 1:
        names = format_list(map(base_name, found or run_index.folders))
        raise EditError(f"{format_code(wanted)} fits {'several runs:' if found else 'no run. The runs are'} {names}")
    return found[0]


def _read_console(run_index: RunIndex, path: str | None, folder: str) -> Console:
    if path is None:
        return saved_console(run_index, folder)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            return Console.read(file, "console" if path == "-" else decode_system_name(path), base_name(folder))
    except OSError as error:
        raise EditError(f"{format_code(decode_system_name(path))} cannot be read ({error.strerror})") from None


def _fix(
    run_index: RunIndex, folder: str, diagnosis: Diagnosis, only_show: bool
) -> tuple[list[str], dict[str, object]]:
    """Make the safe edits, or only show them. Return the lines to print, and the fields that JSON gains."""
    from ..diagnose.safe_fixes import apply_safe_fixes
    from ..edit.write.change import Change

    with Change(run_index.location_of(folder)) as change:
        apply_safe_fixes(change, diagnosis.causes)
        if only_show:
            return (diff := change.diff()), {"diff": "".join(f"{line}\n" for line in diff)}
        change.write()
    lines = [*(change.done or ["no cause has a safe fix"]), *change.copy_messages]
    copies = {"copies": change.kept} if change.kept else {}
    return list(map(safe_line, lines)), {"fixed": redact_json(change.done), **copies}


def run(arguments: Namespace) -> int:
    """Diagnose one run, print the answer, and return the exit status."""
    if not os.path.lexists(arguments.root):
        return refuse_missing_roots([arguments.root])
    run_index = RunIndex(arguments.opened_roots[0].location)
    lines: list[str] = []
    extra: dict[str, object] = {}
    try:
        folder = _choose_run(run_index, arguments.run)
        console = _read_console(run_index, arguments.console, folder)
        diagnosis = diagnose(run_index, folder, console)
        if arguments.fix or arguments.diff:
            lines, extra = _fix(run_index, folder, diagnosis, only_show=arguments.diff)
    except EditError as refusal:
        return refuse(*refusal.reasons)
    if extra.get("fixed"):  # the next commands depend on the tree
        diagnosis = diagnose(RunIndex(run_index.location), folder, console)
    diagnosis = diagnosis._replace(lessons=lessons_of(run_index))
    if arguments.format == "json":
        show([json.dumps({**diagnosis.to_dict(), **extra})])
    elif arguments.format == "markdown":
        edits = [f"    {line}" if arguments.diff else f"- {escape_markdown(line)}" for line in lines]
        show([*markdown_lines(diagnosis), *(["", "## Edits", "", *edits] if edits else [])])
    else:
        show([*lines, *text_lines(diagnosis, use_colour())])
    return _EXIT_STATUS.get(diagnosis.verdict, 1)
