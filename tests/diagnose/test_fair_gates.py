"""The agent is blamed only for a gate that was fair. Also `--fix` on a recipe with a kept brief."""

import json

import pytest
from replays import THREE_FAILURES, manifest, replay_failure

from projects import COMMANDS, Project, run

pytestmark = pytest.mark.slow

IN_THE_PAGE = "\n at src/pages/rewards.ts:1:1"
NO_MODULE = f"Error: Cannot find module 'ms'{IN_THE_PAGE}"
DECLARED = {"apps/cli/package.json": '{"dependencies": {"ms": "2.1.3"}}'}
TEST, IMPORT = "test/a.test.js", 'import "../src/pages/rewards";\n'
ACCEPTANCE, ACCEPTANCE_TEST = "node .harness/acceptance/run.cjs", ".harness/acceptance/01-rewards.spec.cjs"
FAILED = "FAILED See the reward (01-rewards.spec.cjs:4)"
CANNOT_START = "The acceptance tests could not start."


def gates(**commands):
    entries = [{"name": name, "command": line} for name, line in {"install": "npm install", **commands}.items()]
    return {**manifest(), COMMANDS: json.dumps({"commands": entries})}


def failing_tests(recorded, start, second, output):
    start = {**gates(test="npm test"), **start}
    return replay_failure(recorded(THREE_FAILURES), start, second, "test", command="npm test", stdout=output)


@pytest.mark.parametrize(
    ("start", "second", "output", "blame"),
    [
        ({}, DECLARED, NO_MODULE, "harness"),
        ({}, DECLARED, "sh: 1: ms: not found", "harness"),
        ({}, DECLARED, f"AssertionError{IN_THE_PAGE}", "unknown"),
        ({}, {}, NO_MODULE, "agent"),
        ({TEST: f"{IMPORT}need(process.env.API_URL);"}, {}, f"Error: API_URL is empty\n at {TEST}:2", "unknown"),
        ({TEST: f"{IMPORT}need(process.env.API_URL);"}, {}, f"AssertionError\n at {TEST}:2", "agent"),
        ({TEST: 'import "../dist/pages/rewards.js";'}, {}, f"AssertionError\n at {TEST}:2", "unknown"),
    ],
)
def test_the_blame_for_a_failed_test(recorded, start, second, output, blame):
    assert failing_tests(recorded, start, second, output).blames() == [blame]


def test_a_package_that_no_gate_installs_is_the_recipes_fault(recorded):
    project = failing_tests(recorded, {}, DECLARED, NO_MODULE)
    for attempt in (1, 2, 3):
        results = [{"command": "npm test", "exitCode": 1, "stdout": NO_MODULE}]
        project.update(f"logs/validation-attempt-{attempt}.json", commandResults=results)

    assert project.blames() == ["recipe"]


def test_a_gate_that_passed_on_the_same_code_is_not_the_agents_fault(recorded):
    project = failing_tests(recorded, {}, {"src/a.ts": "a();"}, f"AssertionError{IN_THE_PAGE}")
    project.update(
        "logs/validation-attempt-2.json", findings=[], commandResults=[{"command": "npm test", "exitCode": 0}]
    )

    assert project.blames() == ["unknown"]


def brief(**more):
    journey = {"title": "See the reward", "route": "/rewards", "outcome": "A visitor sees the reward."}
    increment = {"title": "Rewards", "goal": "Show rewards.", "files": ["src/pages/rewards.ts"], "journeys": [journey]}
    return {"name": "rewards", "description": "Show rewards.", "stages": ["assert"], "increments": [increment], **more}


def generated(tmp_path, **more):
    """Return the files of an app with the recipe that `new` writes."""
    project = Project(tmp_path / "generated")
    project.write({**manifest(devDependencies={"playwright": "1.61.1"}), "package-lock.json": "{}"})
    ran = project.brief("new", brief(**more))
    assert ran.status in (0, 1), ran.err
    paths = (path for path in project.root.rglob("*") if path.is_file() and "runs" not in path.parts)
    return {path.relative_to(project.root).as_posix(): path.read_text(encoding="utf-8") for path in paths}


@pytest.mark.parametrize(
    ("is_written", "status", "report", "blame", "quote"),
    [
        (True, 1, f"0 of 1 tests passed.\n\n{FAILED}\nPage error: getaddrinfo ENOTFOUND", "agent", FAILED),
        (True, 1, f"{FAILED}\nMirror calls: NOT SUPPORTED by the fake mirror node GET", "unknown", FAILED),
        (False, 1, f"{FAILED}\nThis test is not written yet.", "recipe", FAILED),
        (True, 2, f"{CANNOT_START} Run: npx playwright install chromium", "host", CANNOT_START),
        (True, 2, f"{CANNOT_START} The server stopped.{IN_THE_PAGE}", "unknown", CANNOT_START),
    ],
)
def test_the_blame_for_the_acceptance_gate(recorded, tmp_path, is_written, status, report, blame, quote):
    start = generated(tmp_path, acceptance=True)
    if is_written:
        start[ACCEPTANCE_TEST] = start[ACCEPTANCE_TEST].replace("unwritten();", "await expect(page).toHaveURL(/./);")
    result = {"command": ACCEPTANCE, "exitCode": status, "stderr": report}
    first = replay_failure(recorded(THREE_FAILURES), start, {}, "acceptance", **result).diagnose()["causes"][0]

    assert first["blame"] == blame, first
    assert any(quote in seen.get("quote", "") for seen in first["evidence"])


def test_a_later_update_keeps_a_fix(recorded, tmp_path):
    result = {"command": "npm run lint", "exitCode": None, "timedOut": True, "durationMs": 600_000}
    project = replay_failure(recorded(THREE_FAILURES), generated(tmp_path), {}, "lint", **result)
    before = (project.root / COMMANDS).read_text()

    found = project.diagnose("--fix")
    assert found["fixed"], found["causes"]
    fixed = (project.root / COMMANDS).read_text()
    project.replace(".harness/brief.yaml", "Show rewards.", "Show all rewards.")
    ran = run("update", project.root)
    assert ran.status == 0, ran.err
    assert "Show all rewards." in (project.root / ".harness/prd.md").read_text()
    assert (project.root / COMMANDS).read_text() == fixed != before
