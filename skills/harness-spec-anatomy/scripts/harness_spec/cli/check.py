"""`check`."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from typing import Any

from ..checker.check import check as check_root
from ..checker.result import Result
from ..parsing.escaping import code, inert
from ..parsing.files import from_system
from ..report.check_output import last_line, result_lines, stages_line
from .terminal import USAGE, colour, refuse, show

Fixed = tuple[list[str], dict[str, Any]]  # for one root: what to print, and what to add to the JSON


def refuse_absent(roots: list[str]) -> int:
    return refuse(*(f"{code(from_system(root))} does not exist" for root in roots))


def exit_code(results: list[Result]) -> int:
    if absent := [result.root for result in results if not os.path.lexists(result.root)]:
        return refuse_absent(absent)
    return max((result.exit_code for result in results), key=(0, 3, 1).index)


def _results(arguments: Namespace, fixes: list[Fixed]) -> list[Result]:
    """Shown as each is ready."""
    results = []
    for root, (lines, extra) in zip(arguments.roots, fixes):
        result = check_root(root, doctor=not arguments.no_doctor, schema=arguments.schema, fail_on=arguments.fail_on)
        results.append(result)
        heading = [inert(f"== {from_system(root)}")] if len(arguments.roots) > 1 else []
        if arguments.format == "json":
            show([json.dumps({**result.to_dict(), "root": from_system(root), **extra})])
        elif arguments.format == "text":
            show([*heading, *lines, *result_lines(result, colour())])
        elif arguments.format == "github":
            from ..report.ci_formats import workflow_commands

            show([*heading, *workflow_commands(result), stages_line(result)])
    if arguments.format == "sarif":
        from ..report.ci_formats import sarif

        show([json.dumps(sarif(results), indent=2)])
    elif arguments.format != "json":
        show([last_line(results, colour())])
    return results


def check(arguments: Namespace) -> int:
    fixes: list[Fixed] = [([], {})] * len(arguments.roots)
    refused = False
    if (arguments.fix or arguments.diff) and all(map(os.path.lexists, arguments.roots)):
        from .check_fix import fix_roots

        fixes, refused = fix_roots(arguments)
    wrote = any(extra.get("fixed") for _, extra in fixes)  # then the status cannot be 2
    try:
        status = exit_code(_results(arguments, fixes))
    except OSError as error:
        if not wrote:
            raise
        refuse(f"the fixes are written, but the result could not be shown ({error.strerror})")
        return 1
    return (1 if wrote else USAGE) if refused else status
