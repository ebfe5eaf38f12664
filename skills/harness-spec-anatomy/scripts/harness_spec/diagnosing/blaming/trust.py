"""Whether a pass proves anything. Each cause is a reason why it does not."""

from __future__ import annotations

from collections.abc import Iterator

from ...documents.quoting import code, listed
from ...recipe.holding import SKIPPED, gate_results
from ...recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SMOKE
from ...rulebook.hits import Trait
from ..causes import AGENT, RECIPE, UNKNOWN, Cause, cause, distinct, spelt
from ..inquiry import Inquiry
from ..reading.attempts import Attempt
from ..reading.records import Evidence, at, parsed
from .edits import effective_edits
from .evaluator import dropped_issues
from .failures import open_findings


def _skipped_by_the_recipe(inquiry: Inquiry) -> Iterator[Cause]:
    """A JSON assertion on an absent file is judged by the tree that passed, since the agent may have made the file."""
    json_gates = [gate for gate in inquiry.recipe.gates if gate.kind == "json"]
    absent = {each.gate.node.place for each in inquiry.subject.facts.gates if each.state == SKIPPED}
    for finding in inquiry.findings:
        if finding.traits & Trait.SKIPS_GRADING and not finding.guess and finding.place not in absent:
            yield inquiry.from_finding(finding)
    if json_gates and inquiry.history.has(inquiry.head):
        for result in gate_results(inquiry.history.files(inquiry.head), json_gates):
            if result.state == SKIPPED:
                message = f"the JSON assertion on {code(result.gate.path)} was skipped, as that file did not exist"
                remedy = "correct the path, or require the file as well"
                remains = inquiry.kept(result.gate.entry) and not inquiry.disk.kind(result.gate.path)
                yield cause(RECIPE, message, remedy, at(result.gate.node), remains=remains)


def _unnamed_files(inquiry: Inquiry) -> Iterator[Cause]:
    """A smoke file or checklist that the recipe never names, not even in a comment by which a stage is turned off."""
    recipe = inquiry.recipe
    unnamed = {path for path in (SMOKE, CHECKLIST, OLD_CHECKLIST) if path not in recipe.spec.text.content}
    unnamed -= {part.reference.path for part in recipe.parts}
    yield from (inquiry.from_finding(each) for each in inquiry.findings if each.path in unnamed)


def _skipped_by_the_records(inquiry: Inquiry, attempt: Attempt) -> Iterator[Cause]:
    start, today = attempt.events[0].time, inquiry.today
    opened = [each for each in inquiry.run.events if each.type == "context_vendored" and each.time <= start]
    if opened and (opened[-1].fields["evalPath"] or opened[-1].fields["contractPath"]).string and not attempt.evaluated:
        message = "the recipe named a checklist, but EVALUATE never ran"
        remedy = "EVALUATE needs the checklist, `validator.enabled: true` and `validators.playwright`: set all three"
        remains = bool(today.settings.checklists) and not today.settings.evaluate_on
        yield cause(RECIPE, message, remedy, opened[-1].evidence, remains=remains)
    if attempt.graded_checklist:
        text, evidence = attempt.graded_checklist
        checklist = parsed(text)
        if not any(node.items for node in checklist.walk() if node.head.value != "routes"):
            message = f"the checklist that was graded {'had no assertions' if checklist else 'was not JSON'}"
            remains = any(not each.assertions for each in today.recipe.checklists)
            yield cause(RECIPE, message, "write it as JSON, with `assertions`", evidence, remains=remains)


def _stopped_commands(inquiry: Inquiry, attempt: Attempt) -> Iterator[Cause]:
    for result in attempt.commands:
        if result["timedOut"].value is True:
            line = result["command"].string
            entries = [each.entry for each in inquiry.commands("validator") if each.node.string == line]
            message = f"{spelt(line)} was stopped at its time limit, and passed only because it then exited 0"
            remedy = "raise its `timeoutMs`, or make it end by itself"
            yield cause(RECIPE, message, remedy, at(result["timedOut"]), remains=any(map(inquiry.kept, entries)))


def doubts(inquiry: Inquiry) -> list[Cause]:
    """Where the run's commits are gone, today's recipe says nothing of it, and the records alone decide."""
    run = inquiry.run
    passes = list({attempt.increment: attempt for attempt in run.attempts if attempt.passed}.values())
    found = [each for attempt in passes for each in effective_edits(inquiry, attempt)]
    failures = [attempt for attempt in run.attempts if attempt.checked and not attempt.passed]
    if found and failures:  # the gate that the agent edited away may be one that could not pass
        found += (each for each in open_findings(inquiry, failures[-1]) if each.blame not in (AGENT, UNKNOWN))
    found += (*_skipped_by_the_recipe(inquiry), *_unnamed_files(inquiry)) if inquiry.has_base else []
    if not found:  # else these would say the same again, less exactly
        found += (each for attempt in passes for each in _skipped_by_the_records(inquiry, attempt))
    for attempt in passes:
        found += (*dropped_issues(inquiry, attempt), *_stopped_commands(inquiry, attempt))
    if passes and inquiry.changes == {}:
        gates = listed([inquiry.recipe.static.path, inquiry.recipe.command_validator.path])
        message = "the run changed no file, so every gate held before the agent began"
        remedy = f"add a gate that only the feature can pass, to {gates} or a checklist"
        found.append(cause(RECIPE, message, remedy, run.last_event.evidence, Evidence(inquiry.location.spec)))
    return distinct(found)
