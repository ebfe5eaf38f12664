"""A run that crashed or was killed. Its last event says where, and only the console holds the message."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...documents.nodes import Place
from ...documents.quoting import code
from ...recipe.holding import gate_results
from ...recipe.shapes import CRASHES
from ...rulebook.hits import ERROR
from ..causes import AGENT, HARNESS, HOST, UNKNOWN, Cause, cause, distinct, spelt
from ..inquiry import Inquiry
from ..reading.attempts import Attempt
from ..reading.records import Evidence, at
from .checkpoint import failed_checkpoint
from .edits import effective_edits
from .evaluator import aborted
from .failures import open_findings
from .server import dead_server
from .signs import MACHINE, TOOLING, WATCHES, host_cause
from .tracing import never_exits

_CHECKING = ("generator_finished", "oracle_audit_finished")
_COMMITTING = ("validation_finished", "validator_infra_aborted")
_ASK_CONSOLE = "pass the terminal's text with `--console FILE`: the harness records a crash's message nowhere"


def _unexplained(inquiry: Inquiry, where: str) -> Cause:
    crash = inquiry.console.crash
    remedy = "read the message: it is not one that is known here" if crash else _ASK_CONSOLE
    found = host_cause(f"the harness crashed {where}", crash)
    return found or cause(UNKNOWN, f"the harness crashed {where}", remedy, *crash[:1], inquiry.run.last_event.evidence)


def _crashing_places(inquiry: Inquiry) -> Iterator[Place]:
    """What the harness first reads after a paid generation, and cannot."""
    recipe = inquiry.recipe
    for part in recipe.parts:
        document = part.file
        if document in (recipe.static, recipe.command_validator, recipe.smoke) and document.problem:
            yield from (document.problem.place, part.reference.node.place)
    yield from (Place(each.path) for each in (recipe.static, recipe.command_validator) if each.text.bom)
    shapes = [each.node for file in recipe.keyed_files for each in file.deviations if each.fault == CRASHES]
    yield from (place for node in shapes for place in (node.place, node.head.place))
    yield from (recipe.patterns[index].node.place for index in inquiry.subject.judgement.invalid)
    yield from (
        each.node.place for each in recipe.gates if each.kind == "text" and inquiry.start.kind(each.path) == "folder"
    )


def _unparsed_target(inquiry: Inquiry) -> Iterator[Cause]:
    """Only 1.1.1 crashes on a JSON assertion's file."""
    gates = [gate for gate in inquiry.recipe.gates if gate.kind == "json" and inquiry.release.clones_seed]
    for before, now in zip(gate_results(inquiry.start, gates), gate_results(inquiry.disk, gates)):
        gate = before.gate
        message = f"{code(gate.path)} is not strict JSON, and reading it for a JSON assertion crashes this harness"
        if before.id.startswith("json-parse:"):
            yield inquiry.of_entry(gate.entry, message, "use a text assertion")
        elif now.id.startswith("json-parse:") and (seen := inquiry.touched(gate.path)):
            yield cause(AGENT, f"the agent's {message}", "mend the file", seen, at(gate.node))


def _in_the_checks(inquiry: Inquiry, attempt: Attempt) -> list[Cause]:
    error = next(iter(inquiry.console.crash), None)
    edits = list(effective_edits(inquiry, attempt))
    edited = {each.path for one in edits for each in one.evidence}
    places = {place[:2] for place in _crashing_places(inquiry)}
    findings = (each for each in inquiry.findings if each.severity == ERROR and each.place[:2] in places)
    faults = [inquiry.from_finding(each, error) for each in findings if each.path not in edited]
    if found := faults + list(_unparsed_target(inquiry)):
        return found + edits
    if error and "Dev server" in error.quote:
        server = dead_server(inquiry, attempt, error)
        return [*edits, server] if inquiry.recipe.smoke.path in edited else [server, *edits]
    if edits:
        return [edits[0]._replace(evidence=(*edits[0].evidence, *filter(None, [error]))), *edits[1:]]
    if not error and inquiry.subject.settings.smoke_on:
        return [dead_server(inquiry, attempt, None)]
    return [_unexplained(inquiry, "during the checks")]


def _before_generation(inquiry: Inquiry) -> Cause:
    run, spec = inquiry.run, inquiry.subject.settings.root
    crash, last = inquiry.console.crash, run.last_event
    said = crash[0].quote if crash else ""
    chain = inquiry.subject.settings.chain_on and last.type in ("", "skills_vendored", "context_vendored")
    if chain and (findings := inquiry.findings_at([spec["chainValidation"]["operator"]])):
        return inquiry.from_finding(findings[0], *crash[:1])
    if found := host_cause("the run could not be set up", crash, TOOLING):
        return found
    if "chainValidation" in said or (chain and (not said or not last.type)):
        message = (
            "the test signer could not be funded" if last.type else "CHAIN's operator variables were unset or malformed"
        )
        remedy = "export an account id such as 0.0.123 with HBAR on testnet, and its ECDSA key: no `.env` is loaded"
        return cause(HOST, message, remedy, *crash[:1], at(spec["chainValidation"]["operator"]))
    if spec["skills"].items and re.search(r"(?i)skill", said) and 'Command "git' not in said:
        message = "a skill that the recipe lists could not be found"
        return inquiry.of_entry(spec["skills"], message, "correct or remove it", crash[0])
    if 'Command "git' in said:
        return cause(HOST, "the skills could not be fetched", "see that git reaches `HARNESS_SKILLS_REPO`", crash[0])
    return _unexplained(inquiry, "before the generator started")


def _between_attempts(inquiry: Inquiry) -> Cause:
    settings, done = inquiry.subject.settings, inquiry.increment
    for needed in settings.prds[done : done + 1] + settings.checklists[done : done + 1]:
        if (inquiry.changes or {}).get(needed.path) == "D":
            message = f"the agent deleted {code(needed.path)}, which the next increment needs"
            return cause(AGENT, message, "put it back", Evidence(needed.path))
        if inquiry.start.kind(needed.path) == "folder" and (findings := inquiry.findings_at([needed.node])):
            return inquiry.from_finding(findings[0], *inquiry.console.crash[:1])
    return _unexplained(inquiry, "between two attempts")


def _and_the_attempt(inquiry: Inquiry, main: Cause, attempt: Attempt) -> list[Cause]:
    """An attempt that had failed anyway has causes of its own."""
    more: list[Cause] = []
    if attempt.event("validator_infra_aborted").type:
        more = aborted(inquiry, attempt)
    elif attempt.checked and not attempt.passed:
        more = open_findings(inquiry, attempt)
    return distinct([main, *effective_edits(inquiry, attempt), *more])


def crashed(inquiry: Inquiry) -> list[Cause]:
    attempt, last = inquiry.run.last, inquiry.run.last_event.type
    if not attempt:
        return [_before_generation(inquiry)]
    if last in _CHECKING:
        return _in_the_checks(inquiry, attempt)
    if last in _COMMITTING:
        found = failed_checkpoint(inquiry, attempt) or _unexplained(inquiry, "at the checkpoint commit")
        return _and_the_attempt(inquiry, found, attempt)
    found = _between_attempts(inquiry) if attempt.after else _unexplained(inquiry, "while an agent worked")
    return _and_the_attempt(inquiry, found, attempt)


def hanging(inquiry: Inquiry) -> list[Cause]:
    """A command that never exits, where the run stands at such commands. A harness can then wait past its limit."""
    last = inquiry.run.last_event
    role = "validator" if last.type in _CHECKING else "" if last.type else "baseline"
    for command in inquiry.commands(role):
        if never_exits(inquiry, command):
            message = f"{spelt(command.node.string)} never exits, and the harness was left waiting for it"
            return [inquiry.of_entry(command.entry, message, "remove it, or give a command that ends", last.evidence)]
    return []


def interrupted(inquiry: Inquiry) -> list[Cause]:
    console = inquiry.console
    if console.crash and re.search(WATCHES.pattern, console.crash[0].quote):
        message = "the harness watches every file of the project, ran out of inotify watches, and died"
        return [cause(HARNESS, message, WATCHES.remedy, console.crash[0])]
    if found := host_cause("the harness died", console.crash, MACHINE):
        return [found]
    message = "the harness was stopped from outside, or died, without cleaning up"
    remedy = "if you did not stop it, " + ("see the system's log" if console.lines else _ASK_CONSOLE)
    main = hanging(inquiry) or [cause(UNKNOWN, message, remedy, *console.crash[:1], inquiry.run.status_evidence)]
    return main + (list(effective_edits(inquiry, inquiry.run.last)) if inquiry.run.last else [])
