"""What `prove` saw of the acceptance tests: whether they start, pass an honest page, and fail a wrong one."""

from __future__ import annotations

from collections.abc import Iterator

from ..parsing.escaping import format_code
from ..parsing.nodes import Position
from ..project.installed_harness import add_command
from ..recipe.acceptance import FOLDER, SETTINGS
from ..releases.known_releases import PLAYWRIGHT
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, WARNING, Hit
from ..rule_api.proof_evidence import PASS, Evidence, KitResult, TestResult, Trial
from ..rule_api.proof_rule_helpers import describe_failure, proof_rule, remedy_for
from ..rule_api.proof_sample_builders import ON_SKETCH, kit_reporting, kit_with_outcome

_TREES = {"today": "today's tree", "reference": "the reference", "sketch": "the sketch"}
# By the kit's reason.
_START_REMEDIES = {
    "settings": f"correct {SETTINGS}",
    "tests": "fix the test file",
    "server": f"make `server.command` in {SETTINGS} serve the built app on the port in `PORT`",
    "hardhat": f"install the project's packages, and check the Hardhat config in `contracts.folder` of {SETTINGS}",
}
_UNFINISHED = {
    "unwritten": ("is not written yet", "replace `unwritten()` with the test's steps"),
    "skipped": ("is skipped", "let the test run, or delete it"),
    "empty": ("checks nothing", "give each file a test, and each test an `expect`"),
}


def _place_of(test: TestResult) -> Position:
    return Position(f"{FOLDER}/{test.file}", test.line, 1)


def _start_remedy(context: CheckContext, trial: Trial, result: KitResult) -> str:
    if result.start_problem != "playwright":
        return _START_REMEDIES.get(result.start_problem, "to restore the kit, run `harness-spec enable acceptance`")
    remedy = f"run `{add_command(context.project, [PLAYWRIGHT])}`"
    if trial.tree == "sketch":
        remedy += (
            "; or, to leave the project as it is, run `npm install --prefix ~/.cache/harness-spec/sketch playwright` "
            "and prove again with `NODE_PATH=~/.cache/harness-spec/sketch/node_modules`"
        )
    return remedy


@proof_rule(
    "acceptance-cannot-start",
    ERROR,
    bad=kit_reporting('{ status: "cannot-start", reason: "tests", message: "SyntaxError" }'),
    good=kit_with_outcome('"failed"'),
)
def acceptance_cannot_start(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """An acceptance gate cannot start its tests.

    A test file is broken, Playwright or Hardhat is missing, or the app's server does not listen. Every attempt fails,
    whatever the agent builds. If this host only lacks a browser or the Solidity compiler, the proof is partial instead.
    """
    reported = set()
    for trial in evidence.honest_trials:
        build_failed = any(not gate.kit for gate in trial.failed("command"))
        for gate in trial.failed("command"):
            if not gate.kit or not gate.kit.start_problem or (gate.id, gate.kit.start_problem) in reported:
                continue
            if gate.kit.start_problem == "server" and build_failed:
                continue
            reported.add((gate.id, gate.kit.start_problem))
            why = gate.kit.message.rstrip(".")
            message = f"on {_TREES[trial.tree]}, {format_code(gate.target)} could not start: {why}"
            yield Hit(gate.at, message, _start_remedy(context, trial, gate.kit))


@proof_rule("acceptance-test-unfinished", ERROR, bad=kit_with_outcome('"skipped"'), good=kit_with_outcome('"failed"'))
def acceptance_test_unfinished(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """When the acceptance tests ran, one was skipped, checked nothing, or was not written yet.

    Such a test never passes, so its gate does not await the feature: it fails every attempt.
    """
    results = [gate.kit for trial in evidence.honest_trials for gate in trial.gates if gate.kit]
    for test in {(test.file, test.title): test for result in results for test in result.unfinished}.values():
        problem, remedy = _UNFINISHED[test.outcome]
        message = f"the test {format_code(test.title)} {problem}, so every attempt fails"
        yield Hit(_place_of(test), message, remedy)


@proof_rule("acceptance-passes-today", WARNING, bad=kit_with_outcome('"passed"'), good=kit_with_outcome('"failed"'))
def acceptance_passes_today(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """All acceptance tests in an increment's file pass before the feature is built.

    They grade nothing, because an agent that changes nothing passes them. With `--built`, this is not reported.
    """
    if evidence.built:
        return
    acceptance = context.recipe.acceptance
    gates = {gate.at: gate for gate in evidence.today.gates}
    for file in acceptance.tests:
        gate = gates.get(acceptance.gates[file.suite].node.place)
        if not gate or file.increment != evidence.increment:
            continue
        outcomes = {test.outcome for test in gate.kit.tests if test.file == file.node.string} if gate.kit else set()
        if gate.result == PASS or outcomes == {"passed"}:
            yield Hit(
                Position(file.path, 1, 1),
                f"the tests of increment {file.increment} pass before any change, so they grade nothing",
                "assert on what only the feature does; if it is already built, pass --built or a later --increment",
            )


@proof_rule(
    "sketch-fails",
    ERROR,
    bad=kit_with_outcome('"failed"') | ON_SKETCH,
    good=kit_with_outcome('decoy ? "failed" : "passed"') | ON_SKETCH,
)
def sketch_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """An acceptance test fails on the sketch.

    If the sketch does what the PRD says, the test would fail an honest build too, and the paid run would be lost.
    """
    for gate in evidence.sketch.failed() if evidence.sketch else []:
        if not gate.kit:
            remedy = remedy_for([gate], "to restore the kit, run `harness-spec enable acceptance`")
            yield Hit(gate.at, f"on the sketch, {format_code(gate.target)} {describe_failure([gate])}", remedy)
            continue
        for test in gate.kit.failed:
            yield Hit(
                _place_of(test),
                f"the test {format_code(test.title)} fails on the sketch: {test.detail}",
                "if the sketch does what the PRD says, fix the test or have the PRD ask for it; else fix the sketch",
            )


@proof_rule(
    "decoy-passes",
    WARNING,
    bad=kit_with_outcome('"passed"') | ON_SKETCH,
    good=kit_with_outcome('decoy ? "failed" : "passed"') | ON_SKETCH,
)
def decoy_passes(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """No test of an increment fails when the mirror node serves other content than the tests expect.

    The tests would pass a page with hard-coded content. The decoy runs after the tests have passed on a sketch, a
    reference or a built app. It keeps ids and counts. It does not judge a file whose tests make no mirror node record
    and take their input from `mirror.random`, as the tests of a calculator do.
    """
    for file in evidence.decoy.missed if evidence.decoy else []:
        yield Hit(
            Position(f"{FOLDER}/{file}", 1, 1),
            "no test in this file fails when the mirror node serves other content, so a hard-coded page would pass",
            "assert on content that the mirror drew, such as a message's `text` or an amount's `pattern`; "
            "if the page shows no mirror data, type values from `mirror.random` and assert on the result",
        )
