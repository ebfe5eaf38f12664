"""The action's script, run the way a GitHub runner runs a composite step."""

import json
import re

import pytest
import yaml

import apps
from clients.sandbox import Sandbox

ACTION = yaml.safe_load((apps.REPO / "action.yml").read_text())
(STEP,) = ACTION["runs"]["steps"]


@pytest.fixture
def act(tmp_path, app):
    """Gives the exit status, the log and the job summary."""
    runner, summary = Sandbox(tmp_path / "runner"), tmp_path / "summary.md"
    summary.touch()
    runner.env.update(GITHUB_ACTION_PATH=str(apps.REPO), GITHUB_STEP_SUMMARY=str(summary))

    def run(**given):
        inputs = {name: declared["default"] for name, declared in ACTION["inputs"].items()} | given
        for variable, expression in STEP["env"].items():
            runner.env[variable] = inputs[re.fullmatch(r"\$\{\{ inputs\.([\w-]+) \}\}", expression)[1]]
        done = runner.run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"], cwd=app, status=None)
        return done.returncode, done.stdout + done.stderr, summary.read_text()

    return run


def test_a_sound_recipe_passes_and_its_plan_is_the_summary(act, app):
    apps.install_harness(app)

    status, log, summary = act()

    assert (status, log.splitlines()[-1]) == (0, "check-spec: OK")
    assert summary.startswith("# Harness plan\n\n**check-spec: OK**")


def test_a_finding_fails_the_job_after_everything_is_written(act, app, add_to_spec):
    add_to_spec("maxAttempt: 5\n")

    status, log, summary = act(doctor="false", sarif="new/folder/out.sarif")

    assert status == 1
    assert log.startswith("::warning file=.harness/spec.yaml,line=8,col=1,title=unknown-key::")
    assert "| warning | unknown-key |" in summary
    assert [
        result["ruleId"] for result in json.loads((app / "new/folder/out.sarif").read_text())["runs"][0]["results"]
    ] == ["unknown-key"]


def test_a_finding_of_the_plan_alone_fails_the_job(act, app):
    (app / "notes.md").write_text(f"PRIVATE_KEY={'ab' * 32}\n")

    status, log, summary = act(doctor="false")

    assert (status, "see the job summary" in log, "secret-in-project" in summary) == (1, True, True)
    assert "ab" * 32 not in log + summary


def test_a_partial_result_is_not_a_pass(act):
    status, log, _ = act()

    assert status == 3
    assert log.splitlines()[-1].startswith("::error title=harness-spec::the result is partial")


def test_the_mildest_finding_that_fails_can_be_chosen(act, add_to_spec):
    add_to_spec("maxAttempt: 5\n")
    assert [act(doctor="false", **{"fail-on": level})[0] for level in ("error", "warning")] == [0, 1]


def test_the_schema_can_be_chosen(act):
    assert [act(doctor="false", schema=schema)[0] for schema in ("3", "2")] == [0, 1]


@pytest.mark.parametrize("name", ["root", "doctor", "schema", "fail-on"])
@pytest.mark.parametrize("value", ['"; : >ran; "', "$(: >ran)", "--fix", "x\n::warning::forged"])
def test_an_input_is_never_code_an_option_or_a_workflow_command(act, app, add_to_spec, name, value):
    add_to_spec("maxAttempt: 5\n")

    status, log, summary = act(**{name: value})

    assert (status, summary) == (2, "")
    assert not re.search(r"(?m)^::warning", log)
    assert not (app / "ran").exists()
    assert "maxAttempt: 5" in (app / ".harness" / "spec.yaml").read_text()


def test_the_script_holds_no_expression():
    assert "${{" not in STEP["run"]
