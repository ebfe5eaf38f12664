"""Explain an assertion that stayed failed, and an evaluator that gave no usable verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ...recipe.checklist import Assertion
from ...recipe.side_file_keys import SEVERITIES
from ...rule_api.hits import NOTE
from ..artifacts.agent_log import AgentLog
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at, parse_json
from ..causes import AGENT, HARNESS, HOST, RECIPE, UNKNOWN, Cause, cause
from ..run_context import RunContext
from .agent_program import program_trouble
from .commands import out_of_funds
from .error_patterns import BROWSER, MISSING_TOOL, NETWORK, NO_FUNDS, error_line, host_cause

# What the harness takes for trouble outside the app. It says only that it found some, so they are told apart here.
_NO_BROWSER = r"(?i)\bmcp|playwright|browser|webfetch"

_OUTAGE = (
    r"(?i)(?:mirror[_ ]?node|testnet|hashio|json-?rpc|relay|signer).{0,70}?"
    r"(?:un(?:reach|avail)able|time[d ]*out|failed|missing|not found|REFUSED)"
)
_UNSURE = r"(?i)(?:cannot|can't|could not|unable to|not possible to|no way to) (?:be )?(?:confirm|verif|check|observ)"
SAID_NO_BROWSER = (  # in words that the harness does not know, so that it goes on to pay for repairs
    r"(?i)\b(?:no|without|not have)\b[^.]{0,30}(?:browser|playwright|mcp)[^.]{0,20}(?:tool|access|automation)"
    r"|(?:browser|playwright|mcp)[^.]{0,20}tools?\b[^.]{0,40}\b(?:not |un)(?:available|connected|loaded|exposed)"
)
_QUOTATION = r"\"[^\"\n]*\"|“[^”\n]*”|`[^`\n]*`|(?<!\w)'[^'\n]*'(?!\w)"
_CONTINUE = "continue the run: nothing shows that the app is at fault"
BROWSER_REMEDY = "give the evaluator its Playwright tools and a browser; the full `doctor` tests them"


def assertions_of(context: RunContext, attempt: Attempt) -> list[Assertion]:
    increments = context.recipe.increments[attempt.increment - 1 : attempt.increment]
    return [
        assertion for increment in increments if increment.checklist for assertion in increment.checklist.assertions
    ]


def assertion_of(context: RunContext, attempt: Attempt, failure: Failure) -> Assertion | None:
    return next((found for found in assertions_of(context, attempt) if found.id.upper() == failure.assertion), None)


def dropped_issues(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """Report the issues that the harness could not read. It records the verdict without them."""
    given = attempt.evaluator.verdict["issues"].items if attempt.evaluation["verdict"] else []
    if len(given) <= len(attempt.evaluation["verdict"]["issues"].items):
        return
    odd = [issue for issue in given if issue["severity"].value not in SEVERITIES] or given
    evidence = attempt.evaluator.cite(odd[0]["message"].string, '"result"')
    words = [issue["severity"].string for issue in odd if issue["severity"].value not in SEVERITIES]
    graded = parse_json(attempt.graded_checklist[0])["assertions"].items if attempt.graded_checklist else []
    entries = [assertion.node for assertion in assertions_of(context, attempt) if context.has_base] or graded
    if written := [entry["severity"] for entry in entries if entry["severity"].string in filter(None, words)]:
        message = f"the harness dropped a reported fault for the checklist's severity {format_list(words)}"
        remedy = "write `critical`, `major` or `minor`"
        found = cause(RECIPE, message, remedy, evidence, evidence_at(written[0]), remains=context.still_has(written[0]))
        known = (finding for finding in context.findings if finding.place == written[0].place)
        yield next((found._replace(finding=context.from_finding(finding).finding) for finding in known), found)
    else:
        why = f"with the severity {format_list(words)}" if any(words) else "without its id, message or severity"
        message = f"the evaluator reported a fault {why}, so the harness dropped it"
        yield cause(AGENT, message, "read the fault in its log, and grade again with `validate-semantic`", evidence)


def _checklist_fault(context: RunContext, attempt: Attempt, failure: Failure, assertion: Assertion) -> Cause | None:
    """Return the checklist's fault for an assertion that always failed. That confirms a guess of `check`."""
    check_context = context.check_context
    guesses = [
        finding
        for finding in context.findings_at([assertion.node["howToVerify"]], NOTE)
        if not context.agent_changed_nothing
    ]
    firsts = [
        check_context.first_with_route(route) for _, route in assertion.routes if not check_context.app_has(route)
    ]
    unknown_route = context.findings_at([assertion.node["route"]], NOTE) if firsts and not any(firsts) else []
    if findings := context.findings_at([assertion.node]) + guesses + unknown_route:
        return context.from_finding(findings[0], failure.cite())
    if firsts and min(firsts) > attempt.increment:
        message = (
            f"{format_code(assertion.id)} grades increment {attempt.increment} on a page of increment {min(firsts)}"
        )
        remedy, remains = "give each increment a checklist of its own", context.still_has(assertion.node)
        remains = remains and context.still_has(check_context.settings.root[check_context.settings.checklist_key])
        return cause(RECIPE, message, remedy, evidence_at(assertion.node), failure.cite(), remains=remains)
    if re.search(_UNSURE, failure.message) and not context.agent_changed_nothing:
        message = f"the evaluator failed {format_code(assertion.id)} because it could not check it"
        remedy = "follow its steps in a browser: if they cannot be followed, reword the assertion"
        return cause(UNKNOWN, message, remedy, failure.cite(), evidence_at(assertion.node))
    return None


def explain_assertion(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return None if neither the host, the harness nor a known fault of the checklist explains the failure."""
    words = f"{attempt.evaluation['verdict']['summary'].string}\n{failure.message}\n{failure.details}"
    if attempt.evaluator.lacked_a_browser or re.search(SAID_NO_BROWSER, words):
        message = "the evaluator had no browser tools, so the faults that it reported were never seen"
        return cause(HOST, message, BROWSER_REMEDY, Evidence(attempt.evaluator.path), failure.cite())
    said = failure.cite(f"{failure.message}\n{failure.details}")
    if found := host_cause("an assertion could not be checked", [said], (NETWORK, BROWSER)):
        return found
    if attempt.evaluation["verdict"]["passed"].value is True and not failure.assertion:
        message = "the evaluator passed the app and added a remark, and the harness counts any remark as a failure"
        remedy = "say in the checklist's `evaluationRules` that only a failed assertion may be listed as an issue"
        return cause(HARNESS, message, remedy, failure.cite())
    assertion = assertion_of(context, attempt, failure)
    graded = [other for other in context.run.attempts if other.increment == attempt.increment and other.evaluated]
    always = all(failure.key in other.keys for other in graded)
    return _checklist_fault(context, attempt, failure, assertion) if assertion and always else None


def _read_as_infrastructure(context: RunContext, attempt: Attempt) -> Cause:
    """Return why the harness took the verdict for trouble outside the app."""
    summary = attempt.evaluation["verdict"]["summary"]
    said = [
        failure.cite(f"{failure.message} {failure.details}") for failure in attempt.open if failure.stage == "EVALUATE"
    ]
    said.append(evidence_at(summary, summary.string))

    def saying(pattern: str, quoted: bool = False) -> Evidence | None:
        """Return the first sentence that matches. Words that it quotes from the page count only with `quoted`."""
        for sentence in said:
            if re.search(pattern, sentence.quote if quoted else re.sub(_QUOTATION, "", sentence.quote)):
                return sentence
        return None

    if (evidence := saying(NO_FUNDS, quoted=True)) and context.check_context.settings.chain_on:
        return out_of_funds(context, evidence)
    if evidence := saying(_OUTAGE) or saying(NO_FUNDS):
        return cause(
            HOST,
            "the evaluator could not use testnet, its relay or the mirror node",
            "continue the run when they answer again",
            evidence,
        )
    if evidence := saying(_OUTAGE, quoted=True):
        message = "the harness took an error that the evaluator quoted from the page for an outage, and made no repair"
        return cause(
            HARNESS, message, "open the page to see whether the fault is the app's, then continue the run", evidence
        )
    reason = attempt.event("validator_infra_aborted")
    evidence = saying(_NO_BROWSER, quoted=True) or reason.evidence._replace(quote=reason.fields["reason"].string)
    if re.search(_NO_BROWSER, evidence.quote):
        return cause(HOST, "the evaluator could not use a browser", BROWSER_REMEDY, evidence)
    return cause(
        UNKNOWN, "the harness took the verdict for trouble outside the app", "read the evaluator's log", evidence
    )


def _lacks_its_settings(context: RunContext, failure: Failure) -> Cause:
    message = "the evaluator is on, but the recipe has no checklist or no smoke file"
    remedy = "name a checklist and a smoke file, or turn `validator` off"
    entry, today = context.check_context.settings.root["validator"], context.today.settings
    remains = today.validator_on and not today.evaluate_on
    return cause(RECIPE, message, remedy, evidence_at(entry), failure.cite(), remains=remains)


def _did_not_start(failure: Failure) -> Cause:
    if found := host_cause("the evaluator could not be started", [failure.cite()], (MISSING_TOOL, BROWSER)):
        return found
    if re.search(r"ENOENT.*\.harness.(?:runtime|context)", failure.message):
        message = "the working copy of the checklist was deleted before it was graded"
        return cause(AGENT, message, _CONTINUE, failure.cite())
    return cause(UNKNOWN, "EVALUATE stopped with an error", "read the error's message", failure.cite())


def _no_usable_verdict(log: AgentLog, failure: Failure) -> Cause:
    if log.verdict and failure.kind == "validator-output-unparseable":
        message = "the evaluator gave a verdict, which the harness could not find among the text around it"
        return cause(HARNESS, message, "continue the run; releases from 2.0.0-rc.2 on read such a verdict", log.cite())
    if found := program_trouble("evaluator", log, failure.details if failure.kind == "validator-exit" else ""):
        return found
    if log.lacked_a_browser:
        return cause(HOST, "the evaluator had no browser tools", BROWSER_REMEDY, Evidence(log.path), failure.cite())
    said = log.cite(error_line(log.error_text) or log.result["result"].string)
    if failure.kind == "validator-exit" or not log.result:
        message = "the evaluator's program failed, ran out of time or gave no result"
        return cause(UNKNOWN, message, f"read the end of its log, then {_CONTINUE}", failure.cite(), said)
    what = "failed the app and named no fault" if failure.kind == "validator-empty-issues" else "gave no verdict"
    return cause(AGENT, f"the evaluator {what}", _CONTINUE, failure.cite(), said)


def explain_abort(context: RunContext, attempt: Attempt) -> list[Cause]:
    """Return why the harness gave up during EVALUATE."""
    about_the_evaluator = (failure for failure in attempt.open if failure.kind.startswith("validator-"))
    failure = next((found for found in about_the_evaluator if found.kind != "validator-inconsistent"), None)
    if not failure:
        return [_read_as_infrastructure(context, attempt)]
    if failure.kind == "validator-config":
        return [_lacks_its_settings(context, failure)]
    if failure.kind == "validator-runtime":
        return [_did_not_start(failure)]
    return list(dropped_issues(context, attempt)) or [_no_usable_verdict(attempt.evaluator, failure)]
