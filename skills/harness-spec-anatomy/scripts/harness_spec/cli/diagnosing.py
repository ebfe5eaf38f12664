"""The `diagnose` command."""

from __future__ import annotations

import json
import os
import sys
from argparse import Namespace

from ..authoring.refusal import Refused
from ..checking.gather import locate
from ..diagnosing.causes import Diagnosis, Verdict
from ..diagnosing.diagnosis import diagnose
from ..diagnosing.reading.console import Console
from ..diagnosing.reading.events import last_step
from ..diagnosing.reading.shelf import RUNS, Shelf
from ..diagnosing.rendering import markdown_lines, text_lines
from ..documents.files import from_system
from ..documents.quoting import code, listed, markdown, redacted, safe
from ..project.git import TreeProbe
from .reading import refuse_absent
from .terminal import colour, refuse, show

_EXIT_STATUS: dict[Verdict | None, int] = {"trusted": 0, "unverified": 3}


def _folder(shelf: Shelf, wanted: str | None) -> str:
    if not shelf.folders:
        tree = TreeProbe(shelf.location.project).tree()
        reasons = [
            f"there is no run in {code(RUNS)}. The harness leaves none when the recipe, preflight or git stops it"
        ]
        reasons += [f"today {tree.reason}: {listed(tree.changed)}"] if tree.changed else []
        raise Refused(*reasons, "`harness-spec plan` shows what would stop it")
    found = shelf.folders[:1] if wanted is None else shelf.matching(from_system(wanted))
    if len(found) != 1:
        names = listed(map(last_step, found or shelf.folders))
        raise Refused(f"{code(wanted)} fits {'several runs:' if found else 'no run; there are'} {names}")
    return found[0]


def _console(path: str | None, folder: str) -> Console:
    if path is None:
        return Console()
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            return Console.read(file, "console" if path == "-" else from_system(path), last_step(folder))
    except OSError as error:
        raise Refused(f"{code(from_system(path))} cannot be read ({error.strerror})") from None


def _mend(shelf: Shelf, folder: str, diagnosis: Diagnosis, only_show: bool) -> tuple[list[str], dict[str, object]]:
    """Lines to print, and the fields that JSON gains."""
    from ..authoring.change import Change
    from ..diagnosing.fixing import mend

    with Change(shelf.location_of(folder)) as change:
        mend(change, diagnosis.causes)
        if only_show:
            return (diff := change.diff()), {"diff": "".join(f"{line}\n" for line in diff)}
        change.write()
    lines = [*(change.done or ["no remedy could be made safely"]), *change.copy_lines]
    copies = {"copies": change.kept} if change.kept else {}
    return list(map(safe, lines)), {"fixed": redacted(change.done), **copies}


def run(arguments: Namespace) -> int:
    if not os.path.lexists(arguments.root):
        return refuse_absent([arguments.root])
    shelf = Shelf(locate(arguments.root))
    try:
        folder = _folder(shelf, arguments.run)
        console = _console(arguments.console, folder)
        diagnosis = diagnose(shelf, folder, console)
        lines, extra = _mend(shelf, folder, diagnosis, arguments.diff) if arguments.fix or arguments.diff else ([], {})
    except Refused as refusal:
        return refuse(*refusal.reasons)
    if extra.get("fixed"):  # the next commands depend on the tree
        diagnosis = diagnose(Shelf(shelf.location), folder, console)
    if arguments.format == "json":
        show([json.dumps({**diagnosis.to_dict(), **extra})])
    elif arguments.format == "markdown":
        edits = [f"    {line}" if arguments.diff else f"- {markdown(line)}" for line in lines]
        show([*markdown_lines(diagnosis), *(["", "## Edits", "", *edits] if edits else [])])
    else:
        show([*lines, *text_lines(diagnosis, colour())])
    return _EXIT_STATUS.get(diagnosis.verdict, 1)
