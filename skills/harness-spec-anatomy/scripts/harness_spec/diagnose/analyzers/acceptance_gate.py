"""Explain a failed acceptance gate, by the kit's exit status and its report."""

from __future__ import annotations

import re

from ...parsing.escaping import format_code
from ...recipe.acceptance import FOLDER, suite_run_by
from ...rule_api.hits import ERROR
from ..artifacts.attempts import Attempt, Failure
from ..causes import UNKNOWN, Cause, cause
from ..run_context import RunContext
from .error_patterns import PORT, TOOLING, error_line, host_cause, line_around

_TEST_FAILED = 1  # the kit's exit status
# Two fixed forms in the kit's report: a failed test with its file, and a request that the fake cannot answer.
_FAILED_TEST = r"(?m)^FAILED .* \(([^():\n]+)(?::\d+)?\)\r?$"
_UNSUPPORTED = "NOT SUPPORTED"


def is_acceptance_gate(attempt: Attempt, failure: Failure) -> bool:
    return suite_run_by(attempt.result_of(failure)["command"].string) is not None


def failed_acceptance_tests(attempt: Attempt, failure: Failure) -> list[str]:
    """Return the files of the tests that ran and failed."""
    if not is_acceptance_gate(attempt, failure) or attempt.result_of(failure)["exitCode"].value != _TEST_FAILED:
        return []
    return [f"{FOLDER}/{name}" for name in re.findall(_FAILED_TEST, attempt.output_of(failure))]


def explain_acceptance_gate(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return None if the tests ran, and nothing shows that they were unfair."""
    name, output = format_code(failure.id), attempt.output_of(failure)
    tests = failed_acceptance_tests(attempt, failure)
    errors = [found for found in context.findings if found.rule.startswith("acceptance-") and found.severity == ERROR]
    if not tests:
        said, what = failure.cite(output.partition("\n")[0]), f"the tests of {name} could not start"
        if errors:
            return context.from_finding(errors[0], said)
        remedy = "run the gate by hand. If the app's server does not start, see whether it did before the run"
        why = failure.cite(error_line(output))
        unknown = cause(UNKNOWN, what, remedy, *([said] if why == said else [said, why]))
        return host_cause(what, [failure.cite(output)], (*TOOLING, PORT)) or unknown
    said = failure.cite(error_line(output))
    if in_the_tests := [found for found in errors if found.path in tests]:
        return context.from_finding(in_the_tests[0], said)
    if _UNSUPPORTED in output:
        message = f"{name} failed, and the app made a request that the fake mirror node does not serve"
        remedy = "if the real mirror node serves that request, answer it in the test with `mirror.reply`"
        return cause(UNKNOWN, message, remedy, said, failure.cite(line_around(output, output.index(_UNSUPPORTED))))
    return None
