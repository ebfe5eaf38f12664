"""A file, needle or JSON value that was demanded, and did not come."""

from __future__ import annotations

import posixpath

from ...documents.quoting import code
from ...recipe.holding import FAILS, HOLDS, GateResult, needle_text
from ...recipe.shapes import FAILS as NEVER_PASSES
from ...rulebook.hits import WARNING
from ..causes import AGENT, UNKNOWN, Cause, cause
from ..inquiry import Inquiry
from ..reading.attempts import Attempt, Failure


def misshapen(inquiry: Inquiry, failure: Failure, *keys: str) -> Cause | None:
    """A value under one of the keys that can never pass, such as a string that is taken letter by letter."""
    deviations = (each for file in inquiry.recipe.keyed_files for each in file.deviations)
    nodes = [each.node for each in deviations if each.fault == NEVER_PASSES and set(keys) & set(each.trail)]
    findings = inquiry.findings_at(nodes, WARNING)
    return inquiry.from_finding(findings[0], failure.cite()) if findings else None


def _at_start(inquiry: Inquiry, failure: Failure) -> GateResult | None:
    """The gate behind a finding, tried on the tree that the run started from."""
    results = inquiry.subject.facts.gates
    exact = (each for each in results if each.id == failure.id)
    family = failure.kind.partition("-")[0]  # a file that came or went in between gives another id
    same_file = (
        each
        for each in results
        if each.gate.kind == family and f"{failure.target}:".startswith(f"{each.gate.written}:")
    )
    return next(exact, None) or next(same_file, None)


def _first_asked(inquiry: Inquiry, failure: Failure, result: GateResult) -> tuple[str, int]:
    """What the gate wants, and the first increment whose PRD asks for that, or 0."""
    subject, gate = inquiry.subject, result.gate
    if failure.kind == "text":
        needle = needle_text(result.needle) if result.needle else failure.target[len(gate.written) + 1 :]
        holders = (each.number for each in inquiry.recipe.increments if needle.casefold() in each.prd.folded)
        return f"{code(needle)} in {code(gate.path)}", next(holders, 0)
    if failure.kind == "json":
        path, wanted = gate.entry["path"].string, gate.entry["equals"]
        name = posixpath.basename(path.replace(".", "/", 1))
        firsts = (
            subject.first_with_words(wanted.string),
            subject.first_with_words(name),
            subject.first_with_script(name),
        )
        return f"{code(path)} in {code(gate.path)}", min(filter(None, firsts), default=0)
    return code(gate.path), subject.first_to_deliver(gate.path) or int(gate.origin == "requiredFiles")


def failed_gate(inquiry: Inquiry, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return None if the gate was fair: a PRD asks for it, or it held in some attempt."""
    if not (result := _at_start(inquiry, failure)):
        message = f"{code(failure.id)} stayed open, and no gate of the starting recipe matches it"
        unknown = cause(UNKNOWN, message, "compare the finding with the validators", failure.cite())
        return misshapen(inquiry, failure, "fileAssertions", "textAssertions", "jsonAssertions") or unknown
    gate, said = result.gate, failure.cite()
    entry = gate.entry or gate.node
    if findings := inquiry.findings_at([entry]):
        return inquiry.from_finding(findings[0], said)
    if not inquiry.has_base:
        return None
    if failure.kind == "json-parse":
        message = f"{code(gate.path)} was not strict JSON before the run, so its JSON assertion cannot pass"
        return inquiry.of_entry(entry, message, "use a text assertion", said) if result.id == failure.id else None
    if result.state == HOLDS and inquiry.was_tracked(gate.path):  # a git-ignored file is seen as it is today
        message = f"{code(failure.id)} held before the run, and the agent broke it"
        return cause(AGENT, message, "say in the PRD that this must stay", inquiry.touched(gate.path), said)
    once_closed = any(failure.key not in each.keys for each in inquiry.run.attempts if each.checked)
    if once_closed and (result.id == failure.id or result.state != FAILS):
        return None
    wanted, increment = _first_asked(inquiry, failure, result)
    if increment > inquiry.increment:
        message = f"{wanted} is first asked for in increment {increment}, but gates increment {inquiry.increment} too"
        remedy = "assert it in that increment's checklist instead"
    elif increment or inquiry.idle:
        return None
    else:
        message = f"a gate demands {wanted}, which no PRD asks for, and it failed before the run and in every attempt"
        remedy = "ask for it in the PRD, or remove the gate"
    return inquiry.of_entry(entry, message, remedy, said, unless_changed=inquiry.prd_paths)
