"""Find gates that ran without the packages that the graded commit declares.

The harness skips the command named `install` while `yarn.lock`, `package.json` and `packages/*/package.json`
are unchanged. So it misses a new dependency in any other manifest.
"""

from __future__ import annotations

import posixpath
import re

from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import Node
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at, parse_json
from ..causes import HARNESS, RECIPE, UNKNOWN, Cause, cause
from ..run_context import RunContext
from .error_patterns import host_cause, line_around

RUNS_THE_APP = ("command", "chain-deploy", "playwright")  # the kinds of finding that need packages
_GROUPS = ("dependencies", "devDependencies", "optionalDependencies")
_INSTALL = r"\b(?:npm|pnpm|bun|yarn)\b[^&|;]*\s(?:i|ci|install)(?!\S)|\byarn\s*(?:$|&|--)"


def _installs(context: RunContext, attempt: Attempt) -> list[Node]:
    """Return the results of an attempt's install commands."""
    named = [command.line for command in context.commands("validator") if command.entry["name"].value == "install"]
    results = ((result, result["command"].string) for result in attempt.commands)
    return [result for result, line in results if line in named or re.search(_INSTALL, line)]


def _installed_commit(context: RunContext, attempt: Attempt) -> str:
    """Return the last commit, up to this attempt, for which an install ran."""
    for other in reversed(context.run.attempts):
        if other.number <= attempt.number and any(not result["skipped"] for result in _installs(context, other)):
            return other.after or attempt.after
    return context.run.base


def _uninstalled(context: RunContext, attempt: Attempt) -> dict[str, Evidence]:
    """Return the packages that were declared, or given another version, after the last install."""
    found = {}
    for change in context.history.diff(_installed_commit(context, attempt), attempt.after):
        if posixpath.basename(change.path) != "package.json":
            continue
        old, new = parse_json(change.old), parse_json(change.new, change.path)
        for group in _GROUPS:
            for name, version in new[group].entries.items():
                if all(old[other][name].value != version.value for other in _GROUPS):
                    found[name] = evidence_at(version)
    return found


def explain_missing_package(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return the cause if a failure's output names a package that was declared and never installed."""
    if failure.kind not in RUNS_THE_APP:
        return None
    output = f"{attempt.output_of(failure)}\n{failure.message}"
    for name, declared in _uninstalled(context, attempt).items():
        named = re.search(rf"""['"]{re.escape(name)}['"/]|\b{re.escape(name)}: (?:command )?not found""", output)
        if not named:
            continue
        said = failure.cite(line_around(output, named.start()))
        what = f"{format_code(failure.id)} ran without {format_code(name)}, which {format_code(declared.path)} declares"
        if skipped := _installs(context, attempt):
            remedy = "run the install yourself. Rename the gate `install`, so that the harness always runs it"
            message = f"{what}: the harness skipped the install"
            return cause(HARNESS, message, remedy, said, declared, evidence_at(skipped[0]["skipped"]))
        remedy = "add the install as the first command of the command validator"
        return cause(RECIPE, f"{what}: no gate installs packages", remedy, said, declared)
    return None


def doubt_about_packages(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return the cause if a gate ran on other packages than the declared ones, although its output names none."""
    name, remedy = format_code(failure.id), "run the install and then the gate by hand"
    for result in _installs(context, attempt):
        outputs = [evidence_at(result[key], result[key].string) for key in ("stderr", "stdout")]
        if result["exitCode"].value != 0 and host_cause("", outputs):
            return cause(UNKNOWN, f"{name} ran after an install that the machine made fail", remedy, failure.cite())
    if packages := _uninstalled(context, attempt):
        message = f"{name} failed, and no install ran after the run declared {format_list(packages, 3)}"
        return cause(UNKNOWN, message, remedy, failure.cite(), *packages.values())
    return None
