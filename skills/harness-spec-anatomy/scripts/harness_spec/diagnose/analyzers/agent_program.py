"""Explain a failure of the agent's program itself, such as a usage limit. Its work is judged elsewhere."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.escaping import format_list
from ..artifacts.agent_log import AgentLog
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence, evidence_at, positive_number
from ..causes import AGENT, HARNESS, HOST, RECIPE, UNKNOWN, Cause, cause, format_duration
from ..run_context import RunContext
from .error_patterns import AGENT_PROGRAM, LIMIT, OVERFLOW, REGISTRY, error_line, host_cause

_NOT_STARTED = 127


def program_trouble(who: str, log: AgentLog, details: str = "") -> Cause | None:
    """Return the host's fault that stopped an agent's program, if its log shows one.

    `details` come from the harness. They hold the log itself if the program wrote no error.
    """
    if log.rate_limited:
        return cause(HOST, f"the {who} failed: {LIMIT.trouble}", LIMIT.remedy, log.cite(marker="rate_limit_event"))
    said = log.error_text or ("" if details.startswith("{") else details)
    found = host_cause(f"the {who} failed", [log.cite()._replace(quote=said)], AGENT_PROGRAM)
    return found and found._replace(evidence=(log.cite(found.evidence[0].quote),))


def _explain_timeout(context: RunContext, attempt: Attempt) -> Cause:
    log = attempt.generator
    evidence = log.cite(marker="timed out after")
    if log.fell_silent and log.awaited_a_tool:
        message = "the harness stopped the generator for silence while it waited for a tool"
        return cause(
            HARNESS, message, "raise `HARNESS_AGENT_IDLE_TIMEOUT_MS` above the slowest command's time", evidence
        )
    how = "printed nothing for too long and was stopped" if log.fell_silent else "was stopped at its time limit"
    took = format_duration(positive_number(attempt.generated["durationMs"]) / 1000)
    if context.agent_changed_nothing:
        remedy = "try its program once by hand, and raise `generator.timeoutMs` if that is short"
        limit = context.check_context.settings.root["generator"]["timeoutMs"]
        return cause(
            AGENT, f"the generator {how} after {took}, having changed nothing", remedy, evidence, evidence_at(limit)
        )
    return cause(
        AGENT, f"the generator {how} after {took}", "give it more time, or split the PRD into increments", evidence
    )


def _overflowed(attempt: Attempt) -> bool:
    return bool(re.search(OVERFLOW, attempt.generator.error_text))


def _program_blocker(context: RunContext, attempt: Attempt) -> Cause | None:
    """Return the full context or the account problem that ended the agent's program."""
    log = attempt.generator
    if not _overflowed(attempt):
        details = next((failure.details for failure in attempt.open if failure.stage == "GENERATE"), "")
        return program_trouble("generator", log, details)
    always = all(_overflowed(other) for other in context.run.attempts if other.increment == attempt.increment)
    message = "the generator's context overflowed" + (" in every attempt" if always else "")
    remedy = "avoid the context overflow: split the PRD into increments, and do not have it read large files"
    prd = [Evidence(path) for path in context.prd_paths[-1:]]
    return cause(RECIPE if always else AGENT, message, remedy, log.cite(error_line(log.error_text)), *prd)


def _stopped_from_working(context: RunContext, attempt: Attempt) -> Cause | None:
    """Return what kept the agent from working: its account, its context or the registry. It may still have exited 0."""
    log, exit_code = attempt.generator, attempt.generated["exitCode"]
    if not exit_code or exit_code.value == _NOT_STARTED or attempt.generated["timedOut"].value is True:
        return None
    changed_nothing = bool(attempt.after) and attempt.after == attempt.before
    ended_badly = exit_code.value != 0 or log.result["is_error"].value is True
    if (ended_badly or (changed_nothing and not log.result)) and (found := _program_blocker(context, attempt)):
        return found
    outputs = " ".join(attempt.output_of(failure) for failure in attempt.open)
    if changed_nothing or re.search(r"(?i)cannot find (?:module|package)|module not found", outputs):
        results = [Evidence(log.path, 1, log.last_tool_results)]
        if found := host_cause("the generator could not install a package", results, (REGISTRY,)):
            return found._replace(evidence=(log.cite(found.evidence[0].quote),))
    return None


def blockers(context: RunContext, attempts: list[Attempt]) -> list[Cause]:
    """Return what kept the agent from working in these attempts, the latest first."""
    return [found for attempt in reversed(attempts) if (found := _stopped_from_working(context, attempt))]


def _explain_exit(context: RunContext, attempt: Attempt) -> Cause | None:
    log, exit_code = attempt.generator, attempt.generated["exitCode"]
    timed_out, finished = attempt.generated["timedOut"].value is True, attempt.event("generator_finished").evidence
    if not exit_code or (exit_code.value == 0 and log.result["is_error"].value is not True):
        return None
    failure = next((failure for failure in attempt.open if failure.stage == "GENERATE"), None)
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
        return _explain_timeout(context, attempt)
    remedy = "run the command at the top of its log by hand, to see the whole error"
    return cause(UNKNOWN, "the generator's program ended with an error", remedy, log.cite(error_line(log.error_text)))


def generator_causes(context: RunContext, attempts: list[Attempt]) -> Iterator[Cause]:
    """Yield why the generator's program failed or changed nothing in the last of these attempts."""
    last = attempts[-1]
    if found := _explain_exit(context, last):
        yield found
    elif context.agent_changed_nothing and (denied := last.generator.result["permission_denials"].items):
        own = context.check_context.settings.root["generator"]
        tools = format_list(denial["tool_name"].string for denial in denied)
        message = f"the generator changed nothing, and was refused {tools}"
        remedy = "allow those tools in `generator.args`" if own else "allow those tools in the agent's own settings"
        evidence = last.generator.cite(marker="permission_denials")
        yield cause(
            RECIPE if own else HOST, message, remedy, evidence, evidence_at(own), remains=context.still_has(own)
        )
