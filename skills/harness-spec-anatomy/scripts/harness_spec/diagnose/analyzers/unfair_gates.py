"""Signs that a gate failed for a reason outside the agent's work. Each one keeps the blame from the agent."""

from __future__ import annotations

import posixpath
import re

from ...parsing.escaping import format_code
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence
from ..causes import UNKNOWN, Cause, cause
from ..imports import Imports
from ..run_context import RunContext
from ..source_text import is_note, is_test
from .command_files import failing_files
from .error_patterns import line_around
from .missing_packages import RUNS_THE_APP, doubt_about_packages

# The operating system refused something. The code can be at fault, but so can the machine.
_SYSTEM_ERROR = r"\b(?:connect E[A-Z]+ [\d.:]+\d|listen E[A-Z]+:|E(?:ACCES|PERM|ROFS): \w)"
_BUILT_FILE = r"""["'](\.{1,2}/(?:[\w.-]+/)*?(?:dist|build|out))/[\w./-]+["']"""


def _system_error(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    output = attempt.output_of(failure)
    refused = re.search(_SYSTEM_ERROR, output)
    if not refused or context.history.places_with(context.head, refused[0]):  # a test can make up such an error
        return None
    message = f"{format_code(failure.id)} failed on a port, a service or a permission, which may be the machine's fault"
    remedy = "start the service or free the port that the error names, and run the command by hand"
    return cause(UNKNOWN, message, remedy, failure.cite(line_around(output, refused.start())))


def _gates_fail_in_turn(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    earlier = [other for other in context.run.attempts if other.checked and other.number < attempt.number]
    if len(earlier) < 2 or earlier[-2].keys != attempt.keys:
        return None
    between = earlier[-1]
    both_ran = between.reached(failure.stage) and all(attempt.reached(other.stage) for other in between.open)
    if not (between.open and both_ran and between.keys.isdisjoint(attempt.keys)):
        return None
    names = f"{format_code(failure.id)} and {format_code(between.open[0].id)}"
    message = f"{names} failed in turn, so the two gates may contradict each other"
    return cause(UNKNOWN, message, "see whether any code can pass both", failure.cite(), between.open[0].cite())


def _passed_on_the_same_code(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    line = attempt.result_of(failure)["command"].string
    for other in context.run.attempts:
        passed = any(result["command"].string == line and result["exitCode"].value == 0 for result in other.commands)
        changes = context.history.changes(other.after, attempt.after) if line and passed else None
        if changes is not None and all(is_note(path) and path not in attempt.output_of(failure) for path in changes):
            message = f"{format_code(failure.id)} passed in attempt {other.number}, and failed on the same code"
            return cause(UNKNOWN, message, "run it a few times by hand: it may be unreliable", failure.cite())
    return None


def _needs_a_variable(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return the cause if the output names an environment variable that the failing files read before the run."""
    output, commit = attempt.output_of(failure), attempt.after or attempt.before
    for path in Imports(context.history.files(commit)).reached_from(failing_files(context, output, commit)):
        for variable in re.findall(r"\bprocess\.env\.([A-Z]\w*_\w+)", context.start.content(path)):
            if named := re.search(rf"(?<![\w.]){variable}\b", output):
                message = f"{format_code(failure.id)} names {format_code(variable)}, which the machine must set"
                said = failure.cite(line_around(output, named.start()))
                return cause(UNKNOWN, message, "set that variable, and run the command by hand", said, Evidence(path))
    return None


def _tests_an_old_build(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return the cause if a failed test of the app imports git-ignored build output, and no gate builds."""
    resolutions = [context.resolution(command) for command in context.commands("validator")]
    words = {word for found in resolutions for program in found.programs for word in program.words}
    scripts = [name for found in resolutions for name in found.scripts]
    if words & {"build", "tsc", "make", "tsup", "esbuild"} or any("build" in name for name in scripts):
        return None
    for test in filter(is_test, failing_files(context, attempt.output_of(failure), attempt.after or attempt.before)):
        for written in re.findall(_BUILT_FILE, context.start.content(test)):
            folder = posixpath.normpath(posixpath.join(posixpath.dirname(test), written))
            if not context.was_tracked(folder):
                message = f"{format_code(test)} imports from {format_code(folder)}, and no gate is known to build that"
                return cause(UNKNOWN, message, "put the build before the tests", failure.cite(), Evidence(test))
    return None


def doubt_about_the_gate(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return the cause if there is a sign that no change of the agent's could have passed this gate."""
    checks = [_system_error, _gates_fail_in_turn]
    if failure.kind in RUNS_THE_APP:
        checks += [doubt_about_packages, _passed_on_the_same_code, _needs_a_variable, _tests_an_old_build]
    return next(filter(None, (check(context, attempt, failure) for check in checks)), None)
