"""An agent's program that failed, as opposed to work of the agent's that did."""

from __future__ import annotations

from collections.abc import Iterator

from ...documents.quoting import listed
from ..causes import AGENT, HARNESS, HOST, RECIPE, UNKNOWN, Cause, cause, spoken
from ..inquiry import Inquiry
from ..reading.attempts import Attempt
from ..reading.records import amount, at
from ..reading.streams import Stream
from .signs import AGENT_PROGRAM, LIMIT, error_line, host_cause

_NOT_STARTED = 127


def program_trouble(who: str, stream: Stream, details: str = "") -> Cause | None:
    """`details` are the harness's, which hold the stream itself when the program wrote no error."""
    if stream.rate_limited:
        return cause(HOST, f"the {who} failed: {LIMIT.trouble}", LIMIT.remedy, stream.cite(marker="rate_limit_event"))
    said = stream.complaint or ("" if details.startswith("{") else details)
    found = host_cause(f"the {who} failed", [stream.cite()._replace(quote=said)], AGENT_PROGRAM)
    return found and found._replace(evidence=(stream.cite(found.evidence[0].quote),))


def _timed_out(inquiry: Inquiry, attempt: Attempt) -> Cause:
    stream = attempt.generator
    evidence = stream.cite(marker="timed out after")
    if stream.fell_silent and stream.awaited_a_tool:
        message = "the harness stopped the generator for silence while it waited for a tool"
        return cause(
            HARNESS, message, "raise `HARNESS_AGENT_IDLE_TIMEOUT_MS` above the slowest command's time", evidence
        )
    how = "fell silent and was stopped" if stream.fell_silent else "was stopped at its time limit"
    took = spoken(amount(attempt.generated["durationMs"]) / 1000)
    if inquiry.idle:
        remedy = "try its program once by hand, and raise `generator.timeoutMs` if that is short"
        limit = inquiry.subject.settings.root["generator"]["timeoutMs"]
        return cause(AGENT, f"the generator {how} after {took}, having changed nothing", remedy, evidence, at(limit))
    return cause(
        AGENT, f"the generator {how} after {took}", "continue the run, or split the PRD into increments", evidence
    )


def _failed(inquiry: Inquiry, attempt: Attempt) -> Cause | None:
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
    if not timed_out and (found := program_trouble("generator", stream, failure.details if failure else "")):
        return found
    if failure and attempt.open == [failure]:
        message = "every check that ran was clean, but this harness fails an attempt whose generator does not exit 0"
        remedy = "continue the run, or use hedera-harness 2, which grades the work all the same"
        return cause(HARNESS, message, remedy, failure.cite())
    if timed_out:
        return _timed_out(inquiry, attempt)
    remedy = "run the command at the top of its log by hand, to see the whole error"
    if stream.complaint or stream.result or not inquiry.idle:
        return cause(
            AGENT, "the generator's program ended with an error", remedy, stream.cite(error_line(stream.complaint))
        )
    return cause(UNKNOWN, "the generator's program failed without a word", remedy, stream.cite())


def generator_causes(inquiry: Inquiry, attempts: list[Attempt]) -> Iterator[Cause]:
    """Of the last attempt."""
    last = attempts[-1]
    if found := _failed(inquiry, last):
        yield found
    elif inquiry.idle and (denied := last.generator.result["permission_denials"].items):
        own = inquiry.subject.settings.root["generator"]
        message = (
            f"the generator changed nothing, and was refused {listed(each['tool_name'].string for each in denied)}"
        )
        remedy = "allow those tools in `generator.args`" if own else "allow those tools in the agent's own settings"
        evidence = last.generator.cite(marker="permission_denials")
        yield cause(RECIPE if own else HOST, message, remedy, evidence, at(own), remains=inquiry.kept(own))


def burnt_attempts(inquiry: Inquiry, attempts: list[Attempt]) -> Iterator[Cause]:
    """Earlier attempts that the host cost, and that the agent would have had for repairs."""
    yield from (found for each in attempts[:-1] if (found := _failed(inquiry, each)) and found.blame == HOST)
