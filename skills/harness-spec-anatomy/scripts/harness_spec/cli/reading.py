"""`check`."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from typing import Any

from ..checking.check import check as check_root
from ..checking.gather import locate
from ..checking.result import Result
from ..documents.files import from_system
from ..documents.quoting import code, inert
from ..report.text import last_line, result_lines
from .terminal import USAGE, colour, refuse, show


def refuse_absent(roots: list[str]) -> int:
    return refuse(*(f"{code(from_system(root))} does not exist" for root in roots))


def exit_code(results: list[Result]) -> int:
    if absent := [result.root for result in results if not os.path.lexists(result.root)]:
        return refuse_absent(absent)
    return max((result.exit_code for result in results), key=(0, 3, 1).index)


def _fix(root: str, arguments: Namespace) -> tuple[list[str], dict[str, Any], bool]:
    """What to print, what to add to the JSON, and whether a fix was refused."""
    from ..authoring.fix import fix
    from ..authoring.refusal import Refused

    try:
        change = fix(locate(root), arguments.schema)
        diff = change.diff()
        if not arguments.diff:
            change.write()
    except Refused as refusal:
        return [], {}, bool(refuse(*refusal.reasons))
    if arguments.diff:
        return diff, {"diff": "".join(f"{line}\n" for line in diff)}, False
    return [inert(line) for line in change.done], {"fixed": change.done}, False


def check(arguments: Namespace) -> int:
    results, refused = [], False
    for root in arguments.roots:
        lines, extra, failed = _fix(root, arguments) if arguments.fix or arguments.diff else ([], {}, False)
        result = check_root(root, doctor=not arguments.no_doctor, schema=arguments.schema, fail_on=arguments.fail_on)
        results.append(result)
        refused = refused or failed
        heading = [inert(f"== {from_system(root)}")] if len(arguments.roots) > 1 else []
        if arguments.format == "json":
            show([json.dumps({**result.to_dict(), "root": from_system(root), **extra})])
        elif arguments.format == "text":
            show([*heading, *lines, *result_lines(result, colour())])
        elif arguments.format == "github":
            from ..report.ci import workflow_commands

            show([*heading, *workflow_commands(result), result_lines(result)[-1]])
    if arguments.format == "sarif":
        from ..report.ci import sarif

        show([json.dumps(sarif(results), indent=2)])
    elif arguments.format != "json":
        show([last_line(results, colour())])
    return USAGE if refused else exit_code(results)
