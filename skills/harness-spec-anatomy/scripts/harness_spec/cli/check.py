"""The handler of `check`."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from typing import Any, NamedTuple

from ..checker.check import check_location
from ..checker.result import Result
from ..parsing.escaping import escape_line, format_code
from ..parsing.files import Files, decode_system_name
from ..report.check_output import result_lines, stages_line, verdict_line
from .roots import OpenedRoot
from .terminal import EXIT_REFUSED, refuse, show, use_colour

_STATUSES_BEST_FIRST = (0, 3, 1)


class FixOutput(NamedTuple):
    """What `--fix` or `--diff` adds to the output for one root."""

    lines: list[str]
    json_fields: dict[str, Any]


NO_FIX = FixOutput([], {})


def refuse_missing_roots(roots: list[str]) -> int:
    """Say that these roots do not exist, and return the exit status for that."""
    return refuse(*(f"{format_code(decode_system_name(root))} does not exist" for root in roots))


def exit_code(results: list[Result]) -> int:
    """Return the worst exit status of the results. A root that does not exist is refused."""
    if absent := [result.root for result in results if not os.path.lexists(result.root)]:
        return refuse_missing_roots(absent)
    return max((result.exit_code for result in results), key=_STATUSES_BEST_FIRST.index)


def _fix_roots(arguments: Namespace) -> tuple[list[FixOutput], bool]:
    """Fix each root. Return the output for each, and whether a fix was refused."""
    from ..edit.write.errors import EditError  # a plain `check` does not load the editor
    from .check_fix import fix_root, require_fixable

    locations = [root.location for root in arguments.opened_roots]
    fixes = [NO_FIX] * len(locations)
    try:
        if len(locations) > 1 and not arguments.diff:
            for location in locations:  # so that a refusal in one root changes no other root
                require_fixable(location, arguments.schema)
        for index, location in enumerate(locations):
            fixes[index] = FixOutput(*fix_root(location, arguments.schema, diff_only=arguments.diff))
    except EditError as refusal:
        refuse(*refusal.reasons)
        return fixes, True
    return fixes, False


def _show_result(arguments: Namespace, result: Result, fix: FixOutput) -> None:
    root = decode_system_name(result.root)
    heading = [escape_line(f"== {root}")] if len(arguments.roots) > 1 else []
    if arguments.format == "json":
        show([json.dumps({**result.to_dict(), "root": root, **fix.json_fields})])
    elif arguments.format == "text":
        show([*heading, *fix.lines, *result_lines(result, use_colour())])
    elif arguments.format == "github":
        from ..report.ci_formats import workflow_commands

        show([*heading, *workflow_commands(result), stages_line(result)])


def _check_and_show(arguments: Namespace, roots: list[OpenedRoot], fixes: list[FixOutput]) -> list[Result]:
    """Check each root, and print its result as soon as it is ready."""
    results = []
    for root, fix in zip(roots, fixes):
        result = check_location(
            root.location,
            files=root.files,
            doctor=not arguments.no_doctor,
            schema=arguments.schema,
            fail_on=arguments.fail_on,
        )
        results.append(result)
        _show_result(arguments, result, fix)
    if arguments.format == "sarif":
        from ..report.ci_formats import sarif

        show([json.dumps(sarif(results), indent=2)])
    elif arguments.format != "json":
        show([verdict_line(results, use_colour())])
    return results


def run_check(arguments: Namespace) -> int:
    roots: list[OpenedRoot] = arguments.opened_roots
    fixes = [NO_FIX] * len(roots)
    refused = False
    if (arguments.fix or arguments.diff) and all(map(os.path.lexists, arguments.roots)):
        fixes, refused = _fix_roots(arguments)
        roots = [OpenedRoot(root.location, Files(root.location.project)) for root in roots]  # read the fixed files
    wrote = any(fix.json_fields.get("fixed") for fix in fixes)  # exit status 2 would say that nothing was written
    try:
        status = exit_code(_check_and_show(arguments, roots, fixes))
    except OSError as error:
        if not wrote:
            raise
        refuse(f"the fixes are written, but the result could not be shown ({error.strerror})")
        return 1
    if refused:
        return 1 if wrote else EXIT_REFUSED
    return status
