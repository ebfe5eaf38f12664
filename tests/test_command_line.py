import json
import os
import subprocess
import sys

import pytest

import apps
from harness_spec.recipe.spec_keys import SPEC
from projects import BASE_SPEC, Project, run


def test_text_is_findings_then_stages_then_the_verdict(project):
    assert run("check", project.root, "--no-doctor") == (0, "stages that will run: ASSERT\ncheck-spec: OK\n", "")

    ran = run("check", project.write({SPEC: BASE_SPEC + "maxAttempt: 2\n"}).root, "--no-doctor")
    assert ran.status == 1
    assert ran.out.splitlines() == [
        ".harness/spec.yaml:10:1: warning[unknown-key] the harness ignores `maxAttempt`; did you mean `maxAttempts`?"
        " (fixable with --fix)",
        "stages that will run: ASSERT",
        "check-spec: 1 finding(s)",
    ]


def test_json_is_one_object_for_each_root_and_a_bad_one_stops_no_other(project, tmp_path):
    broken = Project(tmp_path / "broken").write({SPEC: b"\xff"})
    ran = run("check", broken.root, tmp_path / "absent", project.root, "--no-doctor", "--format", "json")
    first, second, third = map(json.loads, ran.out.splitlines())

    assert (ran.status, first["status"], second["status"], third["status"]) == (2, "findings", "findings", "clean")
    assert {"root", "status", "schema", "doctor", "loads", "resolved", "stages", "findings", "skipped"} <= set(third)
    assert list(first["findings"][0]) == [
        *("rule", "severity", "path", "line", "column", "message", "remedy", "fixable"),
        "certainty",
        "also",
    ]


def test_root_may_be_another_recipe_file(project):
    other = project.write({".harness/other.yaml": BASE_SPEC}).root / ".harness" / "other.yaml"

    assert run("set", "agent", "cursor", "--root", other).status == 0
    assert json.loads(run("check", other, "--format", "json").out)["resolved"]["agent"] == "cursor"
    assert project.read() == BASE_SPEC


@pytest.mark.parametrize(
    "words", [(), ("check", "--schema", "4"), ("enable", "all"), ("explain", "nothing"), ("new", "absent")]
)
def test_bad_usage_exits_2(words):
    ran = run(*words)
    assert (ran.status, ran.out, bool(ran.err)) == (2, "", True)


def test_explain_prints_rules_and_topics():
    assert "Bad, `.harness/spec.yaml`" in run("explain", "unknown-key").out
    assert run("explain", "stage-strategy").out.startswith("# ")
    assert "did you mean `unknown-key`" in run("explain", "unkown-key").err


def test_shim_checks_without_importing_the_editor(project):
    shim = apps.REPO / "skills" / "harness-spec-anatomy" / "scripts" / "check-spec.sh"
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    environment = {**os.environ, "PATH": path, "PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run(["bash", shim, project.root, "--no-doctor"], env=environment, capture_output=True, text=True)

    assert (ran.returncode, ran.stdout.splitlines()[-1]) == (0, "check-spec: OK")
    assert "harness_spec.rules" in ran.stderr and "ruamel.yaml" not in ran.stderr
