"""What the gates decide before any test runs, and the fake mirror node's own tests."""

import json
import os
import subprocess
import time

import pytest
from kit_project import FIXTURES, KIT

COPY = ".harness/runtime/context/prd.md"
SECOND_PRD = "# Increment 2\n\n話題を読む\n"


def due(kit):
    script = """
        const { increments } = require("./gate/settings.cjs").readSettings();
        console.log(JSON.stringify(require("./gate/due.cjs").dueIncrements(increments)));
    """
    found = json.loads(subprocess.check_output(["node", "-e", script], cwd=kit.kit))
    return found["last"], found["basis"]


def set_age(kit, paths, hours):
    for path in paths:
        os.utime(kit.root / path, (time.time() - hours * 3600,) * 2)


@pytest.fixture
def three(kit):
    return kit.set_up("", "", "")


def test_outside_a_run_all_increments_are_due(three):
    assert due(three) == (3, "no-run")


@pytest.mark.parametrize("copy", [SECOND_PRD, "\ufeff" + SECOND_PRD.replace("\n", "\r\n")])
def test_the_copied_prd_names_the_last_increment_that_is_due(three, copy):
    three.write(COPY, copy)

    assert due(three) == (2, "run")


def test_an_edited_prd_is_told_by_the_manifest_or_else_the_first_is_due(three):
    three.write(COPY, "edited")
    assert due(three) == (1, "unknown")

    source = {"prd": {"sourcePath": str(three.root.resolve() / ".harness/prd-2.md")}}
    three.write(".harness/runtime/context/manifest.json", json.dumps(source))
    assert due(three) == (2, "run")


@pytest.mark.parametrize(
    ("phase", "status_hours", "copy_hours", "expected"),
    [
        ("finished", 1, 2, (3, "left-over")),
        ("finished", 2, 1, (2, "run")),  # the increment before this one finished
        ("generator_running", 0, 20, (2, "run")),
        ("generator_running", 19, 20, (3, "left-over")),
    ],
)
def test_a_copy_from_a_run_that_is_over_does_not_count(three, phase, status_hours, copy_hours, expected):
    three.write(COPY, SECOND_PRD)
    status = three.write(".harness/runs/one/status.json", json.dumps({"phase": phase}))
    set_age(three, [COPY, os.path.dirname(COPY)], copy_hours)
    set_age(three, [status], status_hours)

    assert due(three) == expected


@pytest.mark.parametrize(("branch", "expected"), [("harness/run", (2, "run")), ("main", (3, "left-over"))])
def test_a_copy_from_a_run_on_another_branch_does_not_count(three, branch, expected):
    three.write(COPY, SECOND_PRD)
    three.write(".harness/runs/one/status.json", '{"phase": "validated"}')
    three.write(".harness/runs/one/session.json", '{"branch": "harness/run"}')
    subprocess.run(["git", "init", "--quiet", "--initial-branch", branch], cwd=three.root, check=True)

    assert due(three) == expected


def test_a_gate_whose_tests_all_come_later_passes_and_says_so(kit):
    run = kit.set_up(None, "").run(increment=1)

    assert (run.status, run.result["status"]) == (0, "nothing-due")
    assert "No test is due yet" in run.stdout


@pytest.mark.parametrize(
    ("tests", "switches", "reason"),
    [
        ([], {}, "settings"),
        ([None], {}, "tests"),
        ([""], {"increment": 2}, "settings"),
        ([""], {"sketch": "missing.html"}, "sketch"),
        ([""], {}, "playwright"),
    ],
)
def test_a_gate_that_cannot_start_exits_with_2(kit, tests, switches, reason):
    run = kit.set_up(*tests).run(**switches)

    assert (run.status, run.result["reason"]) == (2, reason)
    assert run.stderr.startswith("The acceptance tests could not start.")


def test_the_short_report_keeps_what_was_expected_and_found_when_every_line_is_long(kit):
    long = "word " * 200
    error = f"expect(locator).toHaveText(expected) failed\nLocator: {long}\nExpected: new {long}\nReceived: old {long}"
    url = "https://testnet.mirrornode.hedera.com/api/v1/topics/0.0.7"
    calls = [{"from": "server", "method": "GET", "url": f"{url}?n={n}", "status": 200} for n in range(50)]
    test = {"file": "a.spec.cjs", "title": "Read", "outcome": "failed", "error": error, "calls": calls, "page": long}
    result = {"status": "failed", "command": "run", "seed": "1", "tests": [test] * 5}
    script = 'process.stdout.write(require("./gate/report.cjs").shortReport(JSON.parse(process.argv[1])))'

    report = subprocess.check_output(["node", "-e", script, json.dumps(result)], cwd=kit.kit, encoding="utf-8")

    assert len(report) <= 1200
    for part in ("Expected: new", "Received: old", "200 GET testnet /topics/0.0.7", "Also failed: Read"):
        assert part in report


@pytest.mark.slow
def test_the_fake_mirror_node():
    environment = {**os.environ, "KIT": str(KIT)}

    done = subprocess.run(["node", FIXTURES / "mirror.test.cjs"], env=environment, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr


def test_the_short_report_of_a_gate_that_cannot_start_keeps_both_ends_of_the_output(kit):
    message = "\n".join(["first line", *["noise"] * 500, "Error: the cause", *["    at frame (a.js:1:1)"] * 100])
    result = {"status": "cannot-start", "message": message}
    script = 'process.stdout.write(require("./gate/report.cjs").shortReport(JSON.parse(process.argv[1])))'

    report = subprocess.check_output(["node", "-e", script, json.dumps(result)], cwd=kit.kit, encoding="utf-8")

    assert len(report) <= 1200
    assert report.startswith("The acceptance tests could not start. first line")
    assert report.endswith("Error: the cause")


def test_the_error_of_a_long_list_shows_both_what_was_expected_and_what_was_found(kit):
    rows = [*(f'-   "{n}.5",' for n in range(230)), *(f'+   "{n}50",' for n in range(230))]
    error = "\n".join(["Error: failed", "Locator: row", "- Expected  - 230", "+ Received  + 230", "  Array [", *rows])
    script = 'process.stdout.write(require("./web/error-text.cjs").describeError(process.argv[1]))'

    lines = subprocess.check_output(["node", "-e", script, error], cwd=kit.kit, encoding="utf-8").splitlines()

    assert lines[2].startswith('Expected: Array [ "0.5", "1.5",')
    assert lines[3].startswith('Received: Array [ "050", "150",')
