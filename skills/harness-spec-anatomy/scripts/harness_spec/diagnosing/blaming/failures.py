"""A run that used up its attempts: why each finding stayed open."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from ...documents.quoting import listed
from ...rulebook.hits import NOTE, WARNING
from ..causes import AGENT, HOST, RECIPE, UNKNOWN, Cause, cause, distinct, ranked
from ..inquiry import Inquiry
from ..reading.attempts import Attempt, Failure
from ..reading.records import at
from .agents import burnt_attempts, generator_causes
from .commands import failed_command
from .evaluator import failed_assertion
from .forbidden import FORBIDDING, forbidden_file, secret
from .gates import failed_gate
from .pages import failed_page
from .signs import error_line

_MOST_JUDGED = 60
_BY_STAGE = {"ASSERT": failed_gate, "DEPLOY": failed_command, "SMOKE": failed_page, "EVALUATE": failed_assertion}
_BY_KIND = {"command": failed_command, "secret-pattern": secret, **dict.fromkeys(FORBIDDING, forbidden_file)}


def _no_brief(inquiry: Inquiry) -> Iterator[Cause]:
    """A PRD that is empty or still a template. It has no journey, so what `check` finds in it is of that kind."""
    for increment in inquiry.recipe.increments[inquiry.increment - 1 : inquiry.increment]:
        found = (each for each in inquiry.findings if each.path == increment.prd.path and each.severity != NOTE)
        if not increment.prd.journeys and not any(map(increment.prd.names_file, inquiry.changes or ())):
            yield from map(inquiry.from_finding, islice(found, 1))


def _agents_work(inquiry: Inquiry, attempts: list[Attempt], failures: list[Failure]) -> Cause:
    last, names = attempts[-1], listed([each.assertion or each.id for each in failures], 3)
    evidence = [
        each.cite(error_line(each.details) if each.kind == "command" or each.id.endswith(":console") else "")
        for each in failures[:2]
    ]
    if inquiry.idle:
        said = last.generator.result["result"].string
        message = f"the agent changed nothing in {len(attempts)} attempt(s), so {names} stayed open"
        return cause(
            AGENT,
            message,
            "read its last words for what held it back",
            last.generator.cite(said, '"result"'),
            *evidence[:1],
        )
    earlier = {key for each in attempts[:-1] for key in each.keys}
    if len(attempts) > 1 and not earlier & {each.key for each in failures}:
        message = f"the agent repaired each earlier finding, and ran out of attempts with {names} open"
        return cause(AGENT, message, "continue the run, or raise `maxAttempts`", *evidence)
    message = f"the agent's work failed {names}, and {len(attempts)} attempt(s) did not mend it"
    return cause(
        AGENT, message, "keep the gate; say more exactly in the PRD what is wanted, or continue the run", *evidence
    )


def open_findings(inquiry: Inquiry, attempt: Attempt) -> list[Cause]:
    attempts = [
        each for each in inquiry.run.attempts if each.increment == attempt.increment and each.number <= attempt.number
    ]
    failures = [each for each in attempt.open if each.stage != "GENERATE" and each.kind != "validator-inconsistent"]
    found, own = list(generator_causes(inquiry, attempts)), []
    stopped = bool(found) and inquiry.idle  # so what it did not build needs no other cause
    for failure in sorted(failures, key=lambda each: each.kind == "secret-pattern")[:_MOST_JUDGED]:
        judge = _BY_KIND.get(failure.kind) or _BY_STAGE[failure.stage]
        if judged := judge(inquiry, attempt, failure):
            found += [judged] if not (stopped and judged.blame == UNKNOWN) else []
        else:
            own.append(failure)
    if own and not stopped:
        found.append(_agents_work(inquiry, attempts, own))
    found[:0] = _no_brief(inquiry) if failures and not stopped else ()
    if any(each.stage == "EVALUATE" for each in failures):  # a stage that the author meant to turn off
        switch = inquiry.findings_at([inquiry.subject.settings.root["validator"]["enabled"]], WARNING)
        found += map(inquiry.from_finding, switch)
    certain = [each for each in found if each.blame != UNKNOWN]
    main = ranked(found)
    if main and main[0].blame == UNKNOWN and certain:  # the attempt was lost whatever the unknown turns out to be
        main = ranked(certain) + [each for each in main if each.blame == UNKNOWN]
    return distinct([*main, *burnt_attempts(inquiry, attempts)])


def failed(inquiry: Inquiry) -> list[Cause]:
    run, limit = inquiry.run, inquiry.subject.settings.root["maxAttempts"]
    misread = [inquiry.from_finding(each) for each in inquiry.findings_at([limit], WARNING)]
    if run.last:
        return open_findings(inquiry, run.last) + misread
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
