"""Explain a file, needle or JSON value that a gate demanded and did not get."""

from __future__ import annotations

import posixpath

from ...parsing.escaping import format_code
from ...recipe.gate_results import FAILS, HOLDS, GateResult, needle_text
from ...recipe.schema import FAILS as NEVER_PASSES
from ...rule_api.hits import WARNING
from ..artifacts.attempts import Attempt, Failure
from ..causes import AGENT, UNKNOWN, Cause, cause
from ..run_context import RunContext


def wrong_type_cause(context: RunContext, failure: Failure, *keys: str) -> Cause | None:
    """Return the cause if a value under these keys can never pass, such as a string in place of a list."""
    violations = (violation for file in context.recipe.validated_files for violation in file.violations)
    nodes = [
        violation.node
        for violation in violations
        if violation.fault == NEVER_PASSES and set(keys) & set(violation.key_path)
    ]
    findings = context.findings_at(nodes, WARNING)
    return context.from_finding(findings[0], failure.cite()) if findings else None


def _result_at_start(context: RunContext, failure: Failure) -> GateResult | None:
    """Return the result of the finding's gate on the commit that the run started from."""
    results = context.check_context.facts.gates
    exact = (result for result in results if result.id == failure.id)
    family = failure.kind.partition("-")[0]  # a file that came or went in between gives another id
    same_file = (
        result
        for result in results
        if result.gate.kind == family and f"{failure.target}:".startswith(f"{result.gate.written}:")
    )
    return next(exact, None) or next(same_file, None)


def _first_asked(context: RunContext, failure: Failure, result: GateResult) -> tuple[str, int]:
    """Return what the gate wants, and the first increment whose PRD asks for that, or 0."""
    check_context, gate = context.check_context, result.gate
    if failure.kind == "text":
        needle = needle_text(result.needle) if result.needle else failure.target[len(gate.written) + 1 :]
        places_with = (
            increment.number for increment in context.recipe.increments if needle.casefold() in increment.prd.folded
        )
        return f"{format_code(needle)} in {format_code(gate.path)}", next(places_with, 0)
    if failure.kind == "json":
        path, wanted = gate.entry["path"].string, gate.entry["equals"]
        name = posixpath.basename(path.replace(".", "/", 1))
        firsts = (
            check_context.first_with_words(wanted.string),
            check_context.first_with_words(name),
            check_context.first_with_script(name),
        )
        return f"{format_code(path)} in {format_code(gate.path)}", min(filter(None, firsts), default=0)
    return format_code(gate.path), check_context.first_to_deliver(gate.path) or int(gate.origin == "requiredFiles")


def explain_file_gate(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return None if the gate was fair: a PRD asks for it, or it held in some attempt."""
    if not (result := _result_at_start(context, failure)):
        message = f"{format_code(failure.id)} stayed open, and no gate of the starting recipe matches it"
        unknown = cause(UNKNOWN, message, "compare the finding with the validators", failure.cite())
        return wrong_type_cause(context, failure, "fileAssertions", "textAssertions", "jsonAssertions") or unknown
    gate, said = result.gate, failure.cite()
    entry = gate.entry or gate.node
    if findings := context.findings_at([entry]):
        return context.from_finding(findings[0], said)
    if not context.has_base:
        return None
    if failure.kind == "json-parse":
        message = f"{format_code(gate.path)} was not strict JSON before the run, so its JSON assertion cannot pass"
        return context.blame_entry(entry, message, "use a text assertion", said) if result.id == failure.id else None
    if result.state == HOLDS and context.was_tracked(gate.path):  # a git-ignored file is seen as it is today
        message = f"{format_code(failure.id)} passed before the run, and the agent broke it"
        return cause(AGENT, message, "say in the PRD that this must stay", context.touched(gate.path), said)
    once_closed = any(failure.key not in other.keys for other in context.run.attempts if other.checked)
    if once_closed and (result.id == failure.id or result.state != FAILS):
        return None
    wanted, increment = _first_asked(context, failure, result)
    if increment > context.increment:
        message = f"{wanted} is first asked for in increment {increment}, but gates increment {context.increment} too"
        remedy = "assert it in that increment's checklist instead"
    elif increment or context.agent_changed_nothing:
        return None
    else:
        message = f"a gate demands {wanted}, which no PRD asks for, and it failed before the run and in every attempt"
        remedy = "ask for it in the PRD, or remove the gate"
    return context.blame_entry(entry, message, remedy, said, unless_changed=context.prd_paths)
