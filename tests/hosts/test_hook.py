"""The hook, started by the command that its manifest gives."""

import json
import subprocess

import pytest

import apps
from clients.sandbox import Sandbox

MANIFEST = json.loads((apps.REPO / ".claude-plugin" / "plugin.json").read_text())
((ENTRY,),) = json.loads((apps.REPO / MANIFEST["hooks"]).read_text())["hooks"].values()
TYPO = ".harness/spec.yaml:8:1: warning[unknown-key] the harness ignores `maxAttempt`; did you mean `maxAttempts`?"


@pytest.fixture
def machine(tmp_path):
    sandbox = Sandbox(tmp_path / "machine")
    (tmp_path / "the plugin").symlink_to(apps.REPO)
    sandbox.env["CLAUDE_PLUGIN_ROOT"] = str(tmp_path / "the plugin")
    return sandbox


@pytest.fixture
def hook(machine, app):
    """Fails on any exit status but 0, since 2 would block."""

    def run(path, event=None):
        written = {"cwd": str(app), "tool_name": "Write", "tool_input": {"file_path": str(path)}}
        return machine.run("sh", "-c", ENTRY["hooks"][0]["command"], stdin=json.dumps(written) if path else event)

    return run


def told(done):
    """The findings that reach the model."""
    assert done.stderr == ""
    if not done.stdout:
        return []
    ((key, output),) = json.loads(done.stdout).items()
    assert (key, output["hookEventName"]) == ("hookSpecificOutput", "PostToolUse")
    return output["additionalContext"].splitlines()[1:-1]


@pytest.mark.parametrize("name", ["spec.yaml", "prd.md", "validators/static.json", "check-spec.yaml"])
def test_a_write_to_any_file_of_the_recipe_reports_its_findings(hook, app, add_to_spec, name):
    add_to_spec("maxAttempt: 5\n")

    assert told(hook(app / ".harness" / name)) == [TYPO]
    assert told(hook(f".harness/{name}")) == [TYPO]


def test_a_sound_recipe_and_its_notes_are_silent(hook, launch, app, add_to_spec):
    add_to_spec("maxAttempts: 3\n")

    assert " note[" in launch("check").stdout
    assert told(hook(app / ".harness" / "spec.yaml")) == []


def test_a_prd_outside_the_folder_counts_and_a_gated_file_does_not(hook, app, add_to_spec):
    (app / ".harness" / "prd.md").rename(app / "機能.md")
    add_to_spec("maxAttempt: 5\nprd: ./機能.md\nrequiredFiles: [package.json]\n")

    assert told(hook(app / "機能.md")) == [TYPO]
    assert told(hook(app / "package.json")) == []


def test_of_several_recipes_only_those_that_name_the_file_are_checked(hook, app, add_to_spec):
    other = app / ".harness" / "other.yaml"
    other.write_text((app / ".harness" / "spec.yaml").read_text() + "maxAttempt: 5\n")

    assert told(hook(app / ".harness" / "spec.yaml")) == []
    assert told(hook(other)) == told(hook(app / ".harness" / "prd.md")) == [TYPO.replace("spec.yaml", "other.yaml")]


@pytest.mark.parametrize("path", ["app/page.tsx", ".harness/runs/1/spec.yaml", "../elsewhere/spec.yaml"])
def test_any_other_file_is_silent_and_imports_nothing_of_ours(hook, machine, app, add_to_spec, path):
    add_to_spec("maxAttempt: 5\n")
    machine.env["PYTHONPROFILEIMPORTTIME"] = "1"

    done = hook(app / path)

    assert done.stdout == ""
    assert "json" in done.stderr
    assert [name for name in ("harness_spec", "yaml", "subprocess", "Traceback") if name in done.stderr] == []


def test_doctor_is_never_started(hook, app, add_to_spec):
    doctor = apps.install_harness(app) / "node_modules" / ".bin" / "hedera-harness"
    doctor.write_text("#!/bin/sh\n: >started\n")
    add_to_spec("maxAttempt: 5\n")

    assert told(hook(app / ".harness" / "spec.yaml")) == [TYPO]
    assert not (app / "started").exists()


def test_a_flood_of_findings_is_cut_short(hook, app, add_to_spec):
    add_to_spec("".join(f"extra{number}: 1\n" for number in range(25)))

    assert told(hook(app / ".harness" / "spec.yaml"))[20:] == ["... and 5 more"]


@pytest.mark.parametrize(
    "event",
    [
        "",
        "[]",
        "{}",
        '{"tool_input": null}',
        '{"tool_input": {"file_path": 1}}',
        '{"tool_input": {"file_path": "\\u0000/a"}}',
    ],
)
def test_an_event_that_makes_no_sense_is_silent(hook, event):
    assert told(hook(None, event)) == []


def test_without_python_it_does_not_block(hook, machine, app):
    (machine.bin / "python3").unlink()

    assert hook(app / ".harness" / "spec.yaml").stdout == ""


def test_without_its_libraries_it_tells_the_user_and_not_the_model(hook, machine, app, tmp_path):
    subprocess.run([machine.bin / "python3", "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    machine.add("python3", tmp_path / "bare" / "bin" / "python")

    ((key, message),) = json.loads(hook(app / ".harness" / "spec.yaml").stdout).items()

    assert key == "systemMessage"
    assert message.startswith("harness-spec did not check the recipe: three libraries are missing")


def test_the_value_of_a_secret_variable_does_not_reach_the_model(hook, app, add_to_spec):
    (app / ".env.local").write_text("DB_PASSWORD=plumtreeharbour\n")
    add_to_spec("plumtreeharbour: 5\n")

    findings = "\n".join(told(hook(app / ".harness" / "spec.yaml")))

    assert "the harness ignores `[hidden]`" in findings
    assert "plumtreeharbour" not in findings
