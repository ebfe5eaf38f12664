"""Describe a recipe run's commits, gates and repairs for the modules that judge a pass."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...recipe.spec_keys import PROMPTS_FOLDER
from ..artifacts.attempts import Attempt, Failure
from ..passes.graded_work import GateKind, Repair, Work
from ..run_context import RunContext
from ..source_text import is_test
from .acceptance_gate import failed_acceptance_tests
from .command_files import failing_files
from .error_patterns import BROWSER, NETWORK, REGISTRY, TOOLING, host_cause
from .evaluator import SAID_NO_BROWSER

MAX_REPAIRS = 60


def validator_paths(context: RunContext) -> list[str]:
    """Return the files that the harness reads again in every attempt."""
    recipe = context.recipe
    paths = [file.path for file in (recipe.static, recipe.command_validator, recipe.smoke) if file.path]
    return [*paths, f"{PROMPTS_FOLDER}/validator.md"]


def assertion_text(context: RunContext, wanted: str = "") -> str:
    """Return the statement and steps of the assertion with this id, or of all assertions."""
    assertions = (found for checklist in context.recipe.checklists for found in checklist.assertions)
    chosen = (found for found in assertions if wanted in ("", found.id.upper()))
    return "\n".join(text for found in chosen for text in (found.node["statement"].string, *found.steps))


def _gate_of(attempt: Attempt, failure: Failure) -> GateKind | None:
    """Return the kind of gate that found a fault in the work, or None if the finding needed no repair of the code."""
    said = [failure.cite(f"{failure.message}\n{attempt.output_of(failure)}")]
    if failure.kind == "secret-pattern":
        return "secret"
    if failed_acceptance_tests(attempt, failure):  # its report can quote network errors that a test made on purpose
        return "command"
    if failure.kind == "command":
        return None if host_cause("", said, TOOLING) else "command"
    if host_cause("", said, (NETWORK, REGISTRY, BROWSER)):
        return None
    if failure.kind in ("eval", "semantic"):
        no_verdict = attempt.evaluation["infrastructureFailure"].value is True or attempt.evaluator.lacked_a_browser
        no_verdict = no_verdict or bool(re.search(SAID_NO_BROWSER, attempt.evaluation["verdict"]["summary"].string))
        return None if no_verdict or attempt.evaluation["verdict"]["passed"].value is True else "evaluator"
    if failure.kind == "playwright":
        return None if failure.id == "playwright:gate" else "page"
    return "file" if failure.kind in ("text", "text-missing", "required-file", "static-required") else None


def _repair(context: RunContext, failed: Attempt, closing: Attempt, failure: Failure, gate: GateKind) -> Repair:
    files = failing_files(context, failed.output_of(failure), failed.after) if gate == "command" else []
    files += failed_acceptance_tests(failed, failure)
    expected = "\n".join(context.start.content(path) for path in files if is_test(path))
    if gate == "evaluator":
        expected = assertion_text(context, failure.assertion) if failure.assertion else failure.message
    name, continued = failure.assertion or failure.id, failed.cycle != closing.cycle
    evidence = failure.evidence._replace(quote=failure.message)
    return Repair(name, gate, closing.number, failed.after, closing.after, evidence, files, expected, continued)


def _repairs(context: RunContext, last: Attempt) -> Iterator[Repair]:
    still_open: dict[str, tuple[Attempt, Failure]] = {}
    for attempt in context.run.attempts:
        if attempt.number > last.number or not (attempt.checked and attempt.after):
            continue
        for key, (failed, failure) in list(still_open.items()):
            if key not in attempt.keys and attempt.reached(failure.stage):
                del still_open[key]
                if gate := _gate_of(failed, failure):
                    yield _repair(context, failed, attempt, failure, gate)
        if not attempt.passed:
            still_open.update({failure.key: (attempt, failure) for failure in attempt.open})


def work_until(context: RunContext, last: Attempt) -> Work:
    """Return the run's work up to this attempt's checkpoint."""
    recipe = context.recipe
    evaluated = (attempt for attempt in context.run.attempts if attempt.number <= last.number and attempt.evaluated)
    return Work(
        history=context.history,
        base=context.run.base,
        head=last.after or last.before,
        gate_commands=[command.line for command in context.commands("validator")],
        other_commands=[command.line for role in ("server", "deploy") for command in context.commands(role)],
        recipe_files=[context.location.spec, *(part.reference.path for part in recipe.parts)],
        validators=validator_paths(context),
        prds=[increment.prd for increment in recipe.increments[: last.increment]],
        repairs=list(_repairs(context, last))[-MAX_REPAIRS:],
        was_evaluated=last.evaluated,
        evaluator_logs=tuple(attempt.evaluator for attempt in evaluated),
    )
