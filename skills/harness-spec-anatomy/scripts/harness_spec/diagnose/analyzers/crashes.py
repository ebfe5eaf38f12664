"""Explain a run that crashed or was killed. Its last event says where, and only the console holds the message."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.escaping import format_code
from ...parsing.nodes import Position
from ...recipe.gate_results import gate_results
from ...recipe.schema import CRASHES
from ...rule_api.hits import ERROR
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence, evidence_at
from ..causes import AGENT, HARNESS, HOST, UNKNOWN, Cause, cause, format_command, merge_same
from ..run_context import RunContext
from .checkpoint import explain_checkpoint
from .dev_server import explain_dead_server
from .error_patterns import MACHINE, TOOLING, WATCHES, host_cause
from .evaluator import explain_abort
from .open_findings import explain_attempt
from .recipe_edits import effective_edits
from .timeouts import never_exits

_CHECKING = ("generator_finished", "oracle_audit_finished")
_COMMITTING = ("validation_finished", "validator_infra_aborted")
_ASK_CONSOLE = "pass the terminal's text with `--console FILE`: the harness does not record a crash's message"


def _unexplained(context: RunContext, where: str) -> Cause:
    crash = context.console.crash
    remedy = "read the error message: `diagnose` does not know it" if crash else _ASK_CONSOLE
    found = host_cause(f"the harness crashed {where}", crash)
    return found or cause(UNKNOWN, f"the harness crashed {where}", remedy, *crash[:1], context.run.last_event.evidence)


def _crashing_places(context: RunContext) -> Iterator[Position]:
    """Yield the recipe's faults that crash the harness when it first reads them, after a paid generation."""
    recipe = context.recipe
    for part in recipe.parts:
        document = part.file
        if document in (recipe.static, recipe.command_validator, recipe.smoke) and document.problem:
            yield from (document.problem.place, part.reference.node.place)
    yield from (Position(file.path) for file in (recipe.static, recipe.command_validator) if file.text.bom)
    shapes = [
        violation.node for file in recipe.validated_files for violation in file.violations if violation.fault == CRASHES
    ]
    yield from (place for node in shapes for place in (node.place, node.key_or_self.place))
    yield from (recipe.patterns[index].node.place for index in context.check_context.scan_result.invalid)
    yield from (
        gate.node.place for gate in recipe.gates if gate.kind == "text" and context.start.kind(gate.path) == "folder"
    )


def _unparsed_target(context: RunContext) -> Iterator[Cause]:
    """Report a JSON assertion whose file is not strict JSON. Only 1.1.1 crashes on that."""
    gates = [gate for gate in context.recipe.gates if gate.kind == "json" and context.release.clones_seed]
    for before, now in zip(gate_results(context.start, gates), gate_results(context.disk, gates)):
        gate = before.gate
        message = (
            f"{format_code(gate.path)} is not strict JSON, and reading it for a JSON assertion crashes this harness"
        )
        if before.id.startswith("json-parse:"):
            yield context.blame_entry(gate.entry, message, "use a text assertion")
        elif now.id.startswith("json-parse:") and (seen := context.touched(gate.path)):
            yield cause(AGENT, f"the agent's {message}", "fix the file", seen, evidence_at(gate.node))


def _crash_in_the_checks(context: RunContext, attempt: Attempt) -> list[Cause]:
    error = next(iter(context.console.crash), None)
    edits = list(effective_edits(context, attempt))
    edited = {seen.path for edit in edits for seen in edit.evidence}
    places = {place[:2] for place in _crashing_places(context)}
    findings = (finding for finding in context.findings if finding.severity == ERROR and finding.place[:2] in places)
    faults = [context.from_finding(finding, error) for finding in findings if finding.path not in edited]
    if found := faults + list(_unparsed_target(context)):
        return found + edits
    if error and "Dev server" in error.quote:
        server = explain_dead_server(context, attempt, error)
        return [*edits, server] if context.recipe.smoke.path in edited else [server, *edits]
    if edits:
        return [edits[0]._replace(evidence=(*edits[0].evidence, *filter(None, [error]))), *edits[1:]]
    if not error and context.check_context.settings.smoke_on:
        return [explain_dead_server(context, attempt, None)]
    return [_unexplained(context, "during the checks")]


def _crash_before_generation(context: RunContext) -> Cause:
    run, spec = context.run, context.check_context.settings.root
    crash, last = context.console.crash, run.last_event
    said = crash[0].quote if crash else ""
    chain = context.check_context.settings.chain_on and last.type in ("", "skills_vendored", "context_vendored")
    if chain and (findings := context.findings_at([spec["chainValidation"]["operator"]])):
        return context.from_finding(findings[0], *crash[:1])
    if found := host_cause("the run could not be set up", crash, TOOLING):
        return found
    if "chainValidation" in said or (chain and (not said or not last.type)):
        message = (
            "the test signer could not be funded" if last.type else "CHAIN's operator variables were unset or malformed"
        )
        remedy = "export an account id such as 0.0.123 with HBAR on testnet, and its ECDSA key: no `.env` is loaded"
        return cause(HOST, message, remedy, *crash[:1], evidence_at(spec["chainValidation"]["operator"]))
    if spec["skills"].items and re.search(r"(?i)skill", said) and 'Command "git' not in said:
        message = "a skill that the recipe lists could not be found"
        return context.blame_entry(spec["skills"], message, "correct or remove it", crash[0])
    if 'Command "git' in said:
        return cause(HOST, "the skills could not be fetched", "see that git reaches `HARNESS_SKILLS_REPO`", crash[0])
    return _unexplained(context, "before the generator started")


def _crash_between_attempts(context: RunContext) -> Cause:
    settings, done = context.check_context.settings, context.increment
    for needed in settings.prds[done : done + 1] + settings.checklists[done : done + 1]:
        if (context.changes or {}).get(needed.path) == "D":
            message = f"the agent deleted {format_code(needed.path)}, which the next increment needs"
            return cause(AGENT, message, "put it back", Evidence(needed.path))
        if context.start.kind(needed.path) == "folder" and (findings := context.findings_at([needed.node])):
            return context.from_finding(findings[0], *context.console.crash[:1])
    return _unexplained(context, "between two attempts")


def _with_attempt_causes(context: RunContext, main: Cause, attempt: Attempt) -> list[Cause]:
    """Return the crash's cause, followed by the causes of an attempt that had failed anyway."""
    more: list[Cause] = []
    if attempt.event("validator_infra_aborted").type:
        more = explain_abort(context, attempt)
    elif attempt.checked and not attempt.passed:
        more = explain_attempt(context, attempt)
    return merge_same([main, *effective_edits(context, attempt), *more])


def explain_crash(context: RunContext) -> list[Cause]:
    attempt, last = context.run.last, context.run.last_event.type
    if not attempt:
        return [_crash_before_generation(context)]
    if last in _CHECKING:
        return _crash_in_the_checks(context, attempt)
    if last in _COMMITTING:
        found = explain_checkpoint(context, attempt) or _unexplained(context, "at the checkpoint commit")
        return _with_attempt_causes(context, found, attempt)
    found = _crash_between_attempts(context) if attempt.after else _unexplained(context, "while an agent worked")
    return _with_attempt_causes(context, found, attempt)


def endless_commands(context: RunContext) -> list[Cause]:
    """Report a command that never exits, if the run is at that step. A harness can then wait past its limit."""
    last = context.run.last_event
    if last.type and last.type not in _CHECKING:
        return []
    for command in context.commands("validator" if last.type else "baseline"):
        if never_exits(context, command):
            message = f"{format_command(command.node.string)} never exits, and the harness was left waiting for it"
            return [
                context.blame_entry(command.entry, message, "remove it, or give a command that ends", last.evidence)
            ]
    return []


def explain_interruption(context: RunContext) -> list[Cause]:
    console = context.console
    if console.crash and re.search(WATCHES.pattern, console.crash[0].quote):
        message = "the harness watches every file of the project, ran out of inotify watches, and died"
        return [cause(HARNESS, message, WATCHES.remedy, console.crash[0])]
    if found := host_cause("the harness died", console.crash, MACHINE):
        return [found]
    message = "the harness was stopped from outside, or died, without cleaning up"
    remedy = "if you did not stop it, " + ("see the system's log" if console.lines else _ASK_CONSOLE)
    main = endless_commands(context) or [
        cause(UNKNOWN, message, remedy, *console.crash[:1], context.run.status_evidence)
    ]
    return main + (list(effective_edits(context, context.run.last)) if context.run.last else [])
