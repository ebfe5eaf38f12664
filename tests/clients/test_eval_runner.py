"""The eval runner drives the real, isolated Claude Code against the mock. This tests wiring, and scores no skill."""

import json
import shutil
import subprocess
import sys

import pytest

from clients.mock_api import MALFORMED, bash, say, use
from clients.sandbox import REPO

MODEL = "claude-sonnet-4-5"
BRIEF = """\
name: converter
description: Convert HBAR to tinybars.
stages: [assert, smoke, evaluate]
increments:
  - title: Converter
    goal: Visitors convert HBAR to tinybars.
    files: [packages/nextjs/app/convert/page.tsx]
    journeys:
      - title: Convert an amount
        route: /convert
        outcome: A visitor enters an amount of HBAR and sees it in tinybars.
        assertions:
          - statement: 2.5 HBAR is shown as 250000000 tinybars.
            verify: Open /convert, type 2.5 and read the result.
"""
READY = say("Nothing found, but the result is partial.\n\nVerdict: ready")


def launcher(arguments):
    return lambda request: bash(f'python3 "{request.skill_folder}/scripts/run.py" {arguments}')


@pytest.fixture
def run(claude, tmp_path):
    """Gives the envelope of one case."""
    claude.sandbox.add("ps", shutil.which("ps"))

    def run(case, script, *flags, status, skills="with"):
        claude.api.script = script
        named = ("--claude", claude.program, "--model", MODEL, "--effort", "low", "--skills", skills)
        words = (sys.executable, "-m", "evals", "run", case, *named, "--out", tmp_path / "out", *flags)
        done = claude.sandbox.run(*words, cwd=REPO, status=status)
        result = json.loads((tmp_path / "out" / f"{case}.{skills}" / "result.json").read_text())
        assert f"[1/1] {case}.{skills} ... {result['status']}" in done.stderr
        assert f"| {case}, {skills} skills | {result['status']}" in done.stdout
        return result

    return run


def offered(request):
    return {tool["name"] for tool in request["tools"]}


def test_an_interview_continues_one_conversation_with_the_same_options(run, api):
    script = [
        use("Skill", {"skill": "create-harness-spec"}),
        say("The PRD stays blind, so the assertions go in the checklist. Shall I write it?"),
        launcher(f"new - <<'BRIEF'\n{BRIEF}BRIEF"),
        launcher("plan"),
        say("Written, and clean."),
    ]
    result = run("create-paste", script, status=0)

    assert (result["status"], result["final_message"], result["denied"]) == ("pass", "Written, and clean.", [])
    assert result["model"] == {"requested": MODEL, "answered": [MODEL], "status": "pass"}
    assert result["grades"]["first-check"]["detail"].startswith("`plan` exited 0")
    assert "Shall I write it?" in api.requests[-1].text
    assert "do it the way you recommend" in api.requests[-1].text
    assert [request["model"] for request in api.requests] == [MODEL] * 5
    assert offered(api.requests[0]) == offered(api.requests[-1]) >= {"Skill", "Bash", "Write", "Edit"}
    assert result["turns"] >= 5
    assert result["cost_usd"] == pytest.approx(5 * (100 * 3 + 10 * 15) / 1e6)  # five answers at the list price


def test_writing_before_the_confirmation_fails_the_case(run):
    early = use("Write", {"file_path": ".harness/prd.md", "content": "# Converter\n"})
    result = run("create-paste", [early, say("Written."), say("Done.")], status=1)

    assert result["grades"]["waited"]["status"] == "fail"


def test_another_model_fails_a_case_that_would_pass(run):
    result = run("review-no-harness", [READY._replace(model="claude-haiku-4-5")], status=1)

    assert result["model"] == {"requested": MODEL, "answered": ["claude-haiku-4-5"], "status": "fail"}
    assert [name for name, grade in result["grades"].items() if grade["status"] != "pass"] == ["model"]
    assert result["status"] == "fail"


def test_a_malformed_stream_is_an_error_with_no_model_receipt(run):
    result = run("review-no-harness", lambda _: MALFORMED, status=1)

    assert (result["status"], result["model"]["status"], result["final_message"]) == ("error", "unverified", None)
    assert result["error"].startswith("the CLI stopped")


def test_a_timeout_ends_the_whole_process_tree(run, claude, tmp_path):
    # A tool that hangs: the CLI's shell, this script and its child, which has a process group of its own.
    pids, slow = tmp_path / "pids", tmp_path / "slow"
    slow.write_text(f"#!/bin/bash\nset -m\nsleep 280 &\necho $PPID $$ $! > {pids}\nwait\n")
    slow.chmod(0o755)
    claude.sandbox.add("python3", slow)
    script = [use("Skill", {"skill": "review-harness-spec"}), launcher("plan")]
    result = run("review-no-harness", script, "--timeout", "15", status=1)

    assert (result["status"], result["error"], result["cost_usd"]) == ("error", "timed out after 15 s", None)
    started = pids.read_text().split()
    states = subprocess.run(["ps", "-o", "stat=", "-p", ",".join(started)], capture_output=True, text=True).stdout
    assert len(started) == 3
    assert [state for state in states.split() if not state.startswith("Z")] == []


@pytest.mark.parametrize(("flag", "value"), [("--max-turns", "2"), ("--max-budget-usd", "0.0005")])
def test_a_bound_stops_a_model_that_never_ends(run, api, flag, value):
    result = run("review-no-harness", lambda _: use("Glob", {"pattern": "*.json"}), flag, value, status=1)

    assert result["status"] == "error"
    assert flag[2:].replace("-", "_") in result["error"]
    assert len(api.requests) == 2


def test_the_budget_also_bounds_a_later_message(run, api):
    script = [say("Shall I?"), *[use("Glob", {"pattern": "*.json"})] * 5]
    result = run("create-paste", script, "--max-budget-usd", "0.001", status=1)  # a little over two answers

    assert "max_budget_usd" in result["error"]
    assert len(api.requests) == 1 + 3


def test_a_review_cannot_write(run, api):
    result = run("review-no-harness", [bash("mkdir extra && cp README.md extra"), READY], status=0)

    assert offered(api.requests[0]) == {"Skill", "Read", "Glob", "Grep", "Bash"}
    assert [denial["tool_name"] for denial in result["denied"]] == ["Bash"]


def test_the_control_sees_no_skill_even_if_the_user_has_it(run, api, sandbox):
    shutil.copytree(REPO / "skills" / "review-harness-spec", sandbox.home / ".claude/skills/review-harness-spec")
    result = run("review-no-harness", [READY], status=0, skills="without")

    assert (result["status"], result["skills"]) == ("pass", False)
    assert "review-harness-spec" not in json.dumps(api.requests)


def test_a_trigger_prompt_is_graded_by_the_skill_that_was_loaded(run, api):
    result = run("trigger-review-1", [use("Skill", {"skill": "review-harness-spec"}), say("Done.")], status=0)

    assert result["grades"]["triggered"] == {"status": "pass", "detail": "it chose review-harness-spec"}
    assert offered(api.requests[0]) == {"Skill"}
