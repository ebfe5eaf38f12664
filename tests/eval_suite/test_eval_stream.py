"""The runner's parts that need no client: the stream, the model receipt, the bounds and the time limit."""

import json
import subprocess
import sys

import pytest

from evals import process
from evals.cases import named
from evals.cli import main
from evals.runner import Options, command, run_case
from evals.stream import parse, receipt
from evals.trial import Trial

RESULT = {"type": "result", "subtype": "success", "result": "Done.", "modelUsage": {"usage-label": {}}}


def assistant(model, *content, parent=None):
    return {"type": "assistant", "parent_tool_use_id": parent, "message": {"model": model, "content": content}}


def lines(*events):
    return "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)


def test_only_primary_assistant_events_name_the_model():
    init = {"type": "system", "subtype": "init", "model": "init-label"}
    heard = parse(lines(init, assistant("<synthetic>"), assistant("helper", parent="t1"), assistant("real"), RESULT))

    assert (heard.models, heard.problem) == (["real"], "")


def test_commands_and_skills_are_collected():
    uses = [("Bash", {"command": "echo \u2028"}), ("Skill", {"skill": "review-harness-spec"}), ("Read", {})]
    heard = parse(lines(assistant("m", *({"type": "tool_use", "name": n, "input": given} for n, given in uses))))

    assert (heard.commands, heard.skills) == (["echo \u2028"], ["review-harness-spec"])


@pytest.mark.parametrize(
    ("output", "problem"),
    [
        ("", "without a result"),
        ('{"type": "assis\n' + lines(RESULT), "line 1 of the stream is malformed"),
        (lines(RESULT, [1]), "line 2 of the stream is malformed"),
        (lines({"type": "assistant", "message": "text"}, RESULT), "malformed"),
        (lines({**RESULT, "is_error": True, "result": "Not logged in"}), "Not logged in"),
        (lines({"type": "result", "subtype": "error_max_turns"}), "error_max_turns"),
        (lines({**RESULT, "result": " "}), "empty"),
    ],
)
def test_a_broken_stream_has_a_problem(output, problem):
    assert problem in parse(output).problem


@pytest.mark.parametrize(
    ("requested", "models", "expected"),
    [
        ("m-4", ["m-4", "m-4"], "pass"),
        ("m-4", ["m-4-20250101"], "pass"),
        ("m-4[1m]", ["m-4"], "pass"),
        ("m-4", ["m-4-5"], "fail"),
        ("m-4", ["m-4", "other"], "fail"),
        ("m-4", ["", "other"], "fail"),
        ("m-4", [], "unverified"),
        ("m-4", ["m-4", ""], "unverified"),
    ],
)
def test_the_receipt(requested, models, expected):
    assert receipt(requested, models).status == expected


@pytest.fixture
def run(tmp_path):
    """The CLI is always named, so that none is looked for on PATH."""
    return ["run", "--claude", str(tmp_path / "absent"), "--model", "m", "--effort", "low"]


@pytest.mark.parametrize("flag", ["--max-turns", "--max-budget-usd", "--timeout"])
@pytest.mark.parametrize("value", ["0", "-1", "inf", "nan", "1e999", "soon"])
def test_bounds_are_positive_and_finite(run, flag, value, capsys):
    with pytest.raises(SystemExit, match="2"):
        main([*run, f"{flag}={value}"])

    assert f"argument {flag}" in capsys.readouterr().err


def test_the_model_and_effort_have_no_default(run, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(run[:3])

    assert "required: --model, --effort" in capsys.readouterr().err


def test_a_missing_cli_is_a_clear_error(run, capsys):
    assert main(run) == 2
    assert "Claude Code was not found" in capsys.readouterr().err


def test_options_are_passed_on_unchanged_with_permission_checks_on(tmp_path):
    words = command(Trial(named("review-no-harness"), tmp_path), Options("cli", "Odd[1m]", "xhigh", 7, 0.25, 9))
    flags = ("--model", "--effort", "--max-turns", "--max-budget-usd", "--permission-mode")

    assert [words[words.index(flag) + 1] for flag in flags] == ["Odd[1m]", "xhigh", "7", "0.25", "default"]
    assert "--strict-mcp-config" in words


@pytest.mark.parametrize(
    ("script", "error"),
    [
        ("exit 0", "the stream ended without a result"),
        ("echo unknown option >&2; exit 1", "the CLI exited 1: unknown option"),
        (f"echo '{json.dumps(RESULT)}'", "the CLI did not continue the conversation"),
        (
            f"printf '{lines({'type': 'system', 'subtype': 'init', 'skills': ['p:review-harness-spec']}, RESULT)}'",
            "the control was offered the skills",
        ),
    ],
)
def test_a_process_that_merely_ends_is_not_a_pass(tmp_path, script, error):
    (cli := tmp_path / "cli").write_text(f"#!/bin/sh\n{script}\n")
    cli.chmod(0o755)
    result = run_case(named("review-no-harness"), Options(str(cli), "m", "low", 1, 1, 60), False, tmp_path / "out")

    assert (result["status"], result["error"]) == ("error", error)


def test_a_timeout_ends_a_child_in_another_session(tmp_path, monkeypatch):
    parent = "import pathlib, subprocess as s; c = s.Popen(['sleep', '200'], start_new_session=True)\n"
    parent += "pathlib.Path('pid').write_text(str(c.pid)); c.wait()"
    pid, wait = tmp_path / "pid", subprocess.Popen.wait

    def until_the_child_runs(self, timeout=None):
        while timeout and not (pid.exists() and pid.read_text()):
            assert self.poll() is None
        return wait(self, timeout)

    monkeypatch.setattr(subprocess.Popen, "wait", until_the_child_runs)

    assert process.run([sys.executable, "-c", parent], "", tmp_path, 0.01).code is None
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid.read_text()], capture_output=True, text=True).stdout
    assert state.strip()[:1] in ("", "Z")
