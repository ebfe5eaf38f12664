"""Explain why each finding stayed open in a run that used up its attempts."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ...rule_api.hits import NOTE, WARNING
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at
from ..causes import AGENT, HOST, RECIPE, UNKNOWN, Cause, cause, merge_same, sort_by_blame
from ..run_context import RunContext
from .agent_blame import agents_failure, trace_to_the_agent
from .agent_program import blockers, generator_causes
from .commands import explain_command
from .evaluator import explain_assertion
from .file_gates import explain_file_gate
from .forbidden_files import FORBIDDING, explain_forbidden_file, explain_secret
from .missing_packages import explain_missing_package
from .pages import explain_page

MAX_JUDGED = 60
_BY_STAGE = {
    "ASSERT": explain_file_gate,
    "DEPLOY": explain_command,
    "SMOKE": explain_page,
    "EVALUATE": explain_assertion,
}
_BY_KIND = {
    "command": explain_command,
    "secret-pattern": explain_secret,
    **dict.fromkeys(FORBIDDING, explain_forbidden_file),
}


def _empty_prd(context: RunContext) -> Iterator[Cause]:
    """Report a PRD that is empty or still a template. It has no journey, so any finding in it says that."""
    for increment in context.recipe.increments[context.increment - 1 : context.increment]:
        found = (
            finding for finding in context.findings if finding.path == increment.prd.path and finding.severity != NOTE
        )
        if not increment.prd.journeys and not any(map(increment.prd.names_file, context.changes or ())):
            yield from map(context.from_finding, islice(found, 1))


def _causes_of_findings(context: RunContext, attempts: list[Attempt], failures: list[Failure]) -> list[Cause]:
    attempt = attempts[-1]
    found: list[Cause] = []
    traced: list[tuple[Failure, Evidence]] = []
    for failure in sorted(failures, key=lambda failure: failure.kind == "secret-pattern")[:MAX_JUDGED]:
        judge = _BY_KIND.get(failure.kind) or _BY_STAGE[failure.stage]
        explained = explain_missing_package(context, attempt, failure) or judge(context, attempt, failure)
        judged = explained or trace_to_the_agent(context, attempt, failure)
        if isinstance(judged, Cause):
            found.append(judged)
        else:
            traced.append((failure, judged))
    if traced:
        found.append(agents_failure(context, attempts, traced))
    if any(failure.stage == "EVALUATE" for failure in failures):  # a stage that the author meant to turn off
        switch = context.findings_at([context.check_context.settings.root["validator"]["enabled"]], WARNING)
        found += map(context.from_finding, switch)
    return found


def _in_order(context: RunContext, attempts: list[Attempt], blocked: list[Cause], found: list[Cause]) -> list[Cause]:
    """Return the causes of the last attempt in the order to show them, with what blocked the attempts before it."""
    outside = [known for known in found if known.blame not in (AGENT, UNKNOWN)]
    # An attempt that failed through the agent's work was lost whatever an unknown cause turns out to be.
    rest = sorted((known for known in found if known not in outside), key=lambda known: known.blame == UNKNOWN)
    earlier = blockers(context, [other for other in attempts[:-1] if other.cycle == attempts[-1].cycle])
    return merge_same([*blocked, *outside, *earlier, *rest])


def explain_attempt(context: RunContext, attempt: Attempt) -> list[Cause]:
    """Return why an attempt failed. Whatever kept the agent from working comes first."""
    same_increment = (other for other in context.run.attempts if other.increment == attempt.increment)
    attempts = [other for other in same_increment if other.number <= attempt.number]
    failures = [found for found in attempt.open if found.stage != "GENERATE" and found.kind != "validator-inconsistent"]
    blocked = blockers(context, [attempt])
    program = [] if blocked else list(generator_causes(context, attempts))
    found = _causes_of_findings(context, attempts, failures)
    if (blocked or program) and context.agent_changed_nothing:  # what it did not build needs no other cause
        return merge_same(
            [*blocked, *sort_by_blame([*program, *(known for known in found if known.blame in (RECIPE, HOST))])]
        )
    empty_prd = list(_empty_prd(context)) if failures else []
    return _in_order(context, attempts, blocked, sort_by_blame([*empty_prd, *program, *found]))


def explain_failed_run(context: RunContext) -> list[Cause]:
    """Return the causes of a run that used up its attempts."""
    run, limit = context.run, context.check_context.settings.root["maxAttempts"]
    misread = [context.from_finding(finding) for finding in context.findings_at([limit], WARNING)]
    if run.last:
        return explain_attempt(context, run.last) + misread
    remedy = "correct `maxAttempts`, `--max-attempts` or `HARNESS_MAX_ATTEMPTS`"
    return misread or [
        cause(
            RECIPE if limit else HOST,
            "the limit on attempts allowed no attempt",
            remedy,
            evidence_at(limit),
            run.last_event.evidence,
        )
    ]
