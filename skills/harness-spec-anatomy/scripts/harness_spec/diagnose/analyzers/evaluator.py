"""EVALUATE: an assertion that stayed failed, and an evaluator that gave no usable verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.escaping import code, format_list
from ...recipe.checklist import Assertion
from ...rule_api.hits import NOTE
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.records import Evidence, at, parsed
from ..causes import AGENT, HARNESS, HOST, RECIPE, UNKNOWN, Cause, cause
from ..run_context import RunContext
from .agents import program_trouble
from .commands import out_of_funds
from .error_patterns import BROWSER, MISSING_TOOL, NETWORK, NO_FUNDS, error_line, host_cause

_SEVERITIES = ("critical", "major", "minor")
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
BROWSER_REMEDY = "give the evaluator its Playwright tools and a browser; the full `doctor` tests them"


def _assertions(context: RunContext, attempt: Attempt) -> list[Assertion]:
    increments = context.recipe.increments[attempt.increment - 1 : attempt.increment]
    return [each for increment in increments if increment.checklist for each in increment.checklist.assertions]


def assertion_of(context: RunContext, attempt: Attempt, failure: Failure) -> Assertion | None:
    return next((found for found in _assertions(context, attempt) if found.id.upper() == failure.assertion), None)


def dropped_issues(context: RunContext, attempt: Attempt) -> Iterator[Cause]:
    """The harness discards an issue that it cannot read, and records the verdict without it."""
    given = attempt.evaluator.verdict["issues"].items if attempt.evaluation["verdict"] else []
    if len(given) <= len(attempt.evaluation["verdict"]["issues"].items):
        return
    odd = [issue for issue in given if issue["severity"].value not in _SEVERITIES] or given
    evidence = attempt.evaluator.cite(odd[0]["message"].string, '"result"')
    words = [issue["severity"].string for issue in odd if issue["severity"].value not in _SEVERITIES]
    graded = parsed(attempt.graded_checklist[0])["assertions"].items if attempt.graded_checklist else []
    entries = [each.node for each in _assertions(context, attempt) if context.has_base] or graded
    if written := [entry["severity"] for entry in entries if entry["severity"].string in filter(None, words)]:
        message = f"the harness dropped a reported fault for the checklist's severity {format_list(words)}"
        remedy = "write `critical`, `major` or `minor`"
        found = cause(RECIPE, message, remedy, evidence, at(written[0]), remains=context.kept(written[0]))
        known = (each for each in context.findings if each.place == written[0].place)
        yield next((found._replace(finding=context.from_finding(each).finding) for each in known), found)
    else:
        why = f"with the severity {format_list(words)}" if any(words) else "without its id, message or severity"
        message = f"the evaluator reported a fault {why}, so the harness dropped it"
        yield cause(AGENT, message, "read the fault in its log, and grade again with `validate-semantic`", evidence)


def _of_the_checklist(context: RunContext, attempt: Attempt, failure: Failure, assertion: Assertion) -> Cause | None:
    """For one that failed whenever it was graded. So the run bears out what `check` only guessed of its steps."""
    check_context = context.check_context
    guesses = [each for each in context.findings_at([assertion.node["howToVerify"]], NOTE) if not context.idle]
    firsts = [
        check_context.first_with_route(route) for _, route in assertion.routes if not check_context.app_has(route)
    ]
    unknown_route = context.findings_at([assertion.node["route"]], NOTE) if firsts and not any(firsts) else []
    if findings := context.findings_at([assertion.node]) + guesses + unknown_route:
        return context.from_finding(findings[0], failure.cite())
    if firsts and min(firsts) > attempt.increment:
        message = f"{code(assertion.id)} grades increment {attempt.increment} on a page of increment {min(firsts)}"
        remedy, remains = "give each increment a checklist of its own", context.kept(assertion.node)
        remains = remains and context.kept(check_context.settings.root[check_context.settings.checklist_key])
        return cause(RECIPE, message, remedy, at(assertion.node), failure.cite(), remains=remains)
    if re.search(_UNSURE, failure.message) and not context.idle:
        message = f"the evaluator failed {code(assertion.id)} because it could not check it"
        remedy = "follow its steps in a browser: if they cannot be followed, reword the assertion"
        return cause(UNKNOWN, message, remedy, failure.cite(), at(assertion.node))
    return None


def failed_assertion(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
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
    graded = [each for each in context.run.attempts if each.increment == attempt.increment and each.evaluated]
    always = all(failure.key in each.keys for each in graded)
    return _of_the_checklist(context, attempt, failure, assertion) if assertion and always else None


def _read_as_infrastructure(context: RunContext, attempt: Attempt) -> Cause:
    summary = attempt.evaluation["verdict"]["summary"]
    said = [each.cite(f"{each.message} {each.details}") for each in attempt.open if each.stage == "EVALUATE"]
    said.append(at(summary, summary.string))

    def saying(pattern: str, quoted: bool = False) -> Evidence | None:
        return next(
            (each for each in said if re.search(pattern, each.quote if quoted else re.sub(_QUOTATION, "", each.quote))),
            None,
        )

    if (evidence := saying(NO_FUNDS, quoted=True)) and context.check_context.settings.chain_on:
        return out_of_funds(context, evidence)
    if evidence := saying(_OUTAGE) or saying(NO_FUNDS):
        return cause(
            HOST,
            "the evaluator could not use testnet, its relay or the mirror node",
            "continue once they answer",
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


def aborted(context: RunContext, attempt: Attempt) -> list[Cause]:
    stream = attempt.evaluator
    failure = next(
        (each for each in attempt.open if each.kind.startswith("validator-") and each.kind != "validator-inconsistent"),
        None,
    )
    again = "continue the run: nothing shows that the app is at fault"
    if not failure:
        return [_read_as_infrastructure(context, attempt)]
    if failure.kind == "validator-config":
        settings = context.check_context.settings
        remedy = "name a checklist and a smoke file, or turn `validator` off"
        remains = context.today.settings.validator_on and not context.today.settings.evaluate_on
        return [
            cause(
                RECIPE,
                "the evaluator is on without what it needs",
                remedy,
                at(settings.root["validator"]),
                failure.cite(),
                remains=remains,
            )
        ]
    if failure.kind == "validator-runtime":
        found = host_cause("the evaluator could not be started", [failure.cite()], (MISSING_TOOL, BROWSER))
        if not found and re.search(r"ENOENT.*\.harness.(?:runtime|context)", failure.message):
            found = cause(
                AGENT, "the working copy of the checklist was deleted before it was graded", again, failure.cite()
            )
        return [found or cause(UNKNOWN, "EVALUATE broke off", "its message may say why", failure.cite())]
    if dropped := list(dropped_issues(context, attempt)):
        return dropped
    if stream.verdict and failure.kind == "validator-output-unparseable":
        message = "the evaluator gave a verdict, which the harness could not find among the text around it"
        return [
            cause(HARNESS, message, "continue the run; releases from 2.0.0-rc.2 on read such a verdict", stream.cite())
        ]
    if found := program_trouble("evaluator", stream, failure.details if failure.kind == "validator-exit" else ""):
        return [found]
    if stream.lacked_a_browser:
        return [
            cause(HOST, "the evaluator had no browser tools", BROWSER_REMEDY, Evidence(stream.path), failure.cite())
        ]
    said = stream.cite(error_line(stream.complaint) or stream.result["result"].string)
    if failure.kind == "validator-exit" or not stream.result:
        message = "the evaluator's program failed, ran out of time or gave no result"
        return [cause(UNKNOWN, message, f"read the end of its log, then {again}", failure.cite(), said)]
    what = "failed the app and named no fault" if failure.kind == "validator-empty-issues" else "gave no verdict"
    return [cause(AGENT, f"the evaluator {what}", again, failure.cite(), said)]
