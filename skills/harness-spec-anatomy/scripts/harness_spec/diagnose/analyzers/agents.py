"""An agent's program that failed, as opposed to work of the agent's that did."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.escaping import format_list
from ..artifacts.attempts import Attempt
from ..artifacts.records import Evidence, amount, at
from ..artifacts.streams import Stream
from ..causes import AGENT, HARNESS, HOST, RECIPE, UNKNOWN, Cause, cause, format_duration
from ..run_context import RunContext
from .error_patterns import AGENT_PROGRAM, LIMIT, OVERFLOW, REGISTRY, error_line, host_cause

_NOT_STARTED = 127


def program_trouble(who: str, stream: Stream, details: str = "") -> Cause | None:
    """`details` are the harness's, which hold the stream itself when the program wrote no error."""
    if stream.rate_limited:
        return cause(HOST, f"the {who} failed: {LIMIT.trouble}", LIMIT.remedy, stream.cite(marker="rate_limit_event"))
    said = stream.complaint or ("" if details.startswith("{") else details)
    found = host_cause(f"the {who} failed", [stream.cite()._replace(quote=said)], AGENT_PROGRAM)
    return found and found._replace(evidence=(stream.cite(found.evidence[0].quote),))


def _timed_out(context: RunContext, attempt: Attempt) -> Cause:
    stream = attempt.generator
    evidence = stream.cite(marker="timed out after")
    if stream.fell_silent and stream.awaited_a_tool:
        message = "the harness stopped the generator for silence while it waited for a tool"
        return cause(
            HARNESS, message, "raise `HARNESS_AGENT_IDLE_TIMEOUT_MS` above the slowest command's time", evidence
        )
    how = "fell silent and was stopped" if stream.fell_silent else "was stopped at its time limit"
    took = format_duration(amount(attempt.generated["durationMs"]) / 1000)
    if context.idle:
        remedy = "try its program once by hand, and raise `generator.timeoutMs` if that is short"
        limit = context.check_context.settings.root["generator"]["timeoutMs"]
        return cause(AGENT, f"the generator {how} after {took}, having changed nothing", remedy, evidence, at(limit))
    return cause(
        AGENT, f"the generator {how} after {took}", "give it more time, or split the PRD into increments", evidence
    )


def _overflowed(attempt: Attempt) -> bool:
    return bool(re.search(OVERFLOW, attempt.generator.complaint))


def _stopped_from_working(context: RunContext, attempt: Attempt) -> Cause | None:
    """Return what kept the agent from working: its account, its context or the registry. It may still have exited 0."""
    stream, exit_code = attempt.generator, attempt.generated["exitCode"]
    if not exit_code or exit_code.value == _NOT_STARTED or attempt.generated["timedOut"].value is True:
        return None
    changed_nothing = bool(attempt.after) and attempt.after == attempt.before
    ended_badly = exit_code.value != 0 or stream.result["is_error"].value is True
    if ended_badly or (changed_nothing and not stream.result):
        if _overflowed(attempt):
            always = all(_overflowed(other) for other in context.run.attempts if other.increment == attempt.increment)
            message = "the generator's context overflowed" + (" in every attempt" if always else "")
            remedy = "avoid the context overflow: split the PRD into increments, and do not have it read large files"
            prd = [Evidence(path) for path in context.prd_paths[-1:]]
            return cause(RECIPE if always else AGENT, message, remedy, stream.cite(error_line(stream.complaint)), *prd)
        details = next((failure.details for failure in attempt.open if failure.stage == "GENERATE"), "")
        if found := program_trouble("generator", stream, details):
            return found
    outputs = " ".join(attempt.output_of(failure) for failure in attempt.open)
    if changed_nothing or re.search(r"(?i)cannot find (?:module|package)|module not found", outputs):
        results = [Evidence(stream.path, 1, stream.last_tool_results)]
        if found := host_cause("the generator could not install a package", results, (REGISTRY,)):
            return found._replace(evidence=(stream.cite(found.evidence[0].quote),))
    return None


def blockers(context: RunContext, attempts: list[Attempt]) -> list[Cause]:
    """Return what kept the agent from working in these attempts, the latest first."""
    return [found for attempt in reversed(attempts) if (found := _stopped_from_working(context, attempt))]


def _failed(context: RunContext, attempt: Attempt) -> Cause | None:
    stream, exit_code = attempt.generator, attempt.generated["exitCode"]
    timed_out, finished = attempt.generated["timedOut"].value is True, attempt.event("generator_finished").evidence
    if not exit_code or (exit_code.value == 0 and stream.result["is_error"].value is not True):
        return None
    failure = next((each for each in attempt.open if each.stage == "GENERATE"), None)
    if exit_code.value == _NOT_STARTED:
        remedy = "install its program, or correct `generator.command`"
        return cause(
            HOST,
            "the generator's program could not be started",
            remedy,
            failure.cite(failure.details) if failure else finished,
        )
    if failure and attempt.open == [failure]:
        message = "every check that ran was clean, but this harness fails an attempt whose generator does not exit 0"
        remedy = "run again, or use hedera-harness 2, which grades the work all the same"
        return cause(HARNESS, message, remedy, failure.cite())
    if timed_out:
        return _timed_out(context, attempt)
    remedy = "run the command at the top of its log by hand, to see the whole error"
    return cause(
        UNKNOWN, "the generator's program ended with an error", remedy, stream.cite(error_line(stream.complaint))
    )


def generator_causes(context: RunContext, attempts: list[Attempt]) -> Iterator[Cause]:
    """Of the last attempt."""
    last = attempts[-1]
    if found := _failed(context, last):
        yield found
    elif context.idle and (denied := last.generator.result["permission_denials"].items):
        own = context.check_context.settings.root["generator"]
        message = (
            f"the generator changed nothing, and was refused {format_list(each['tool_name'].string for each in denied)}"
        )
        remedy = "allow those tools in `generator.args`" if own else "allow those tools in the agent's own settings"
        evidence = last.generator.cite(marker="permission_denials")
        yield cause(RECIPE if own else HOST, message, remedy, evidence, at(own), remains=context.kept(own))
