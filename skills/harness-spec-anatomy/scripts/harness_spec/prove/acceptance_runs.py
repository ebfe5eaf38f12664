"""Run the acceptance kit, as a gate or with the decoy, and read its result file."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..parsing.escaping import clip, format_list
from ..parsing.files import Files
from ..parsing.nodes import Node
from ..recipe.acceptance import WEB
from ..rule_api.proof_evidence import FAIL, NOT_RUN, Decoy, GateOutcome, KitResult, TestResult
from .command_runner import CommandResult, CommandRunner

SWITCH_PREFIX = "HARNESS_ACCEPTANCE_"
_MAX_TEXT = 600
_MAX_START_MESSAGE = 1200  # as in the kit's report, so that the server's output is shown whole
_MAX_CALLS = 6
_MAX_NAMED_TESTS = 30
# By the kit's reason. The recipe is not at fault for these, so the proof is only partial.
_HOST_PROBLEMS = {
    "browser": "no browser starts for the acceptance tests; run `npx playwright install chromium`",
    "compiler": "Hardhat could not get the Solidity compiler; go online, or install npm's `solc` in that version",
}


class KitRun(NamedTuple):
    finished: CommandResult
    result: KitResult | None  # None if the kit did not get as far as a result


def _describe_calls(calls: list[Node]) -> str:
    """List different mirror calls once each, with the unsupported ones first."""
    lines = []
    for call in sorted((node.plain() for node in calls), key=lambda call: not call.get("unsupported")):
        answer = "NOT SUPPORTED by the fake, so use `mirror.reply`" if call.get("unsupported") else call.get("status")
        lines.append(f"{call.get('method')} {str(call.get('url')).split('/api/v1')[-1]} ({answer})")
    lines = list(dict.fromkeys(lines))
    more = f" and {len(lines) - _MAX_CALLS} more" if len(lines) > _MAX_CALLS else ""
    return ", ".join(lines[:_MAX_CALLS]) + more or "none"


def _read_test(test: Node, clean: Callable[[str], str]) -> TestResult:
    details = [test["error"].string]
    if test["calls"].type == "list":
        details.append(f"Mirror calls: {_describe_calls(test['calls'].items)}")
    for label, key in (("Page error", "pageErrors"), ("Blocked outside servers", "blockedHosts")):
        if test[key].items:
            details.append(f"{label}: {', '.join(item.string for item in test[key].items[:3])}")
    if page := test["page"].string:
        details.append(f"Page: {clip(page, 200)}")
    line = int(test["line"].plain()) if test["line"].type == "number" else 1
    detail = " | ".join(clean(text) for text in details if text)
    return TestResult(
        file=test["file"].string,
        line=line,
        title=clean(test["title"].string),
        outcome=test["outcome"].string,
        detail=detail,
        has_records=test["hasRecords"].value is True,
        has_random_input=test["hasRandomInput"].value is True,
    )


def _read_result(root: Node, scrub: Callable[[str], str]) -> KitResult:
    def clean(text: str, length: int = _MAX_TEXT) -> str:
        return clip(" | ".join(line.strip() for line in scrub(text).splitlines() if line.strip()), length)

    tests = tuple(_read_test(test, clean) for test in root["tests"].items)
    message = clean(root["message"].string, _MAX_START_MESSAGE)
    return KitResult(tests, root["seed"].string, root["reason"].string, message)


def run_kit(runner: CommandRunner, line: str, seconds: float, switches: Mapping[str, str]) -> KitRun:
    """Run a command line that starts the kit. `switches` are named without their prefix."""
    with tempfile.TemporaryDirectory(dir=runner.scratch) as folder:
        named = {**switches, "RESULT": os.path.join(folder, "result.json")}
        finished = runner.run(line, seconds, **{SWITCH_PREFIX + name: value for name, value in named.items()})
        root = Files(folder).json("result.json").root
    has_result = root["status"].string and not finished.timed_out
    return KitRun(finished, _read_result(root, runner.scrub) if has_result else None)


def explain_failed_gate(gate: GateOutcome, result: KitResult) -> GateOutcome:
    """Return a failed gate with the kit's own account of it. If the kit passed, the gate stays as it is."""
    if result.start_problem in _HOST_PROBLEMS:
        reason = _HOST_PROBLEMS[result.start_problem]
        return gate._replace(result=NOT_RUN, cause="outage", reason=reason, output=(result.message,))
    if result.start_problem:
        return gate._replace(cause="kit", reason="could not start", output=(result.message,), kit=result)
    not_passed = [*result.failed, *result.unfinished]
    if not not_passed:
        return gate
    titles = format_list((test.title for test in not_passed), _MAX_NAMED_TESTS)
    return gate._replace(
        result=FAIL,
        cause="tests" if result.failed else "unfinished",
        reason=f"fails {len(not_passed)} of {len(result.tests)} tests: {titles}",
        output=tuple(f"{test.title} ({test.file}:{test.line}): {test.detail or test.outcome}" for test in not_passed),
        kit=result,
    )


def _uses_only_random_input(result: KitResult, file: str) -> bool:
    """Return whether a file tests a page such as a calculator. Other mirror data cannot change its result."""
    tests = [test for test in result.tests if test.file == file]
    return any(test.has_random_input for test in tests) and not any(test.has_records for test in tests)


def run_decoy(runner: CommandRunner, title: str, passed: GateOutcome, seconds: float, **switches: str) -> Decoy:
    """Run the web tests that have just passed once more, while the mirror node serves other content."""
    switches.update(DECOY="1", FIRST_FAILURE="1", SEED=passed.kit.seed if passed.kit else "")
    with runner.progress.step(f"{title}: the decoy"):
        finished, result = run_kit(runner, WEB.command, seconds, switches)
    if result is None:
        return Decoy(problem="it timed out" if finished.timed_out else "the kit gave no result")
    if result.start_problem:
        return Decoy(problem=result.message)
    noticed = {test.file: test.title for test in result.failed}
    others = dict.fromkeys(test.file for test in result.tests if test.file not in noticed)
    not_needed = [file for file in others if _uses_only_random_input(result, file)]
    missed = [file for file in others if file not in not_needed]
    return Decoy(list(noticed), missed, noticed_by=list(noticed.values()), not_needed=not_needed)
