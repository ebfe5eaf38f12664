"""A run that used up its attempts: why each finding stayed open."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ...rule_api.hits import NOTE, WARNING
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.records import Evidence, at
from ..causes import AGENT, HOST, RECIPE, UNKNOWN, Cause, cause, distinct, ranked
from ..run_context import RunContext
from .agents import blockers, generator_causes
from .agents_work import agents_failure, trace_to_the_agent
from .commands import failed_command
from .evaluator import failed_assertion
from .forbidden import FORBIDDING, forbidden_file, secret
from .gates import failed_gate
from .pages import failed_page

_MOST_JUDGED = 60
_BY_STAGE = {"ASSERT": failed_gate, "DEPLOY": failed_command, "SMOKE": failed_page, "EVALUATE": failed_assertion}
_BY_KIND = {"command": failed_command, "secret-pattern": secret, **dict.fromkeys(FORBIDDING, forbidden_file)}


def _no_brief(context: RunContext) -> Iterator[Cause]:
    """A PRD that is empty or still a template. It has no journey, so what `check` finds in it is of that kind."""
    for increment in context.recipe.increments[context.increment - 1 : context.increment]:
        found = (each for each in context.findings if each.path == increment.prd.path and each.severity != NOTE)
        if not increment.prd.journeys and not any(map(increment.prd.names_file, context.changes or ())):
            yield from map(context.from_finding, islice(found, 1))


def _causes_of_findings(context: RunContext, attempts: list[Attempt], failures: list[Failure]) -> list[Cause]:
    attempt = attempts[-1]
    found: list[Cause] = []
    traced: list[tuple[Failure, Evidence]] = []
    for failure in sorted(failures, key=lambda failure: failure.kind == "secret-pattern")[:_MOST_JUDGED]:
        judge = _BY_KIND.get(failure.kind) or _BY_STAGE[failure.stage]
        judged = judge(context, attempt, failure) or trace_to_the_agent(context, attempt, failure)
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


def open_findings(context: RunContext, attempt: Attempt) -> list[Cause]:
    """Return why an attempt failed. Whatever kept the agent from working comes first."""
    same_increment = (other for other in context.run.attempts if other.increment == attempt.increment)
    attempts = [other for other in same_increment if other.number <= attempt.number]
    failures = [found for found in attempt.open if found.stage != "GENERATE" and found.kind != "validator-inconsistent"]
    blocked = blockers(context, [attempt])
    program = [] if blocked else list(generator_causes(context, attempts))
    found = _causes_of_findings(context, attempts, failures)
    if (blocked or program) and context.idle:  # what it did not build needs no other cause
        return distinct([*blocked, *ranked([*program, *(known for known in found if known.blame in (RECIPE, HOST))])])
    found = ranked([*(_no_brief(context) if failures else ()), *program, *found])
    outside = [known for known in found if known.blame not in (AGENT, UNKNOWN)]
    # An attempt that failed through the agent's work was lost whatever an unknown cause turns out to be.
    rest = sorted((known for known in found if known not in outside), key=lambda known: known.blame == UNKNOWN)
    earlier = blockers(context, [other for other in attempts[:-1] if other.cycle == attempt.cycle])
    return distinct([*blocked, *outside, *earlier, *rest])


def failed(context: RunContext) -> list[Cause]:
    run, limit = context.run, context.check_context.settings.root["maxAttempts"]
    misread = [context.from_finding(each) for each in context.findings_at([limit], WARNING)]
    if run.last:
        return open_findings(context, run.last) + misread
    remedy = "correct `maxAttempts`, `--max-attempts` or `HARNESS_MAX_ATTEMPTS`"
    return misread or [
        cause(
            RECIPE if limit else HOST,
            "the limit on attempts allowed none",
            remedy,
            at(limit),
            run.last_event.evidence,
        )
    ]
