import json
import os
import subprocess
import sys

import pytest

import apps
from harness_spec.recipe.spec_keys import SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC, Project, run


def test_text_is_findings_then_stages_then_the_verdict(project):
    project.lay(sample_builders.required("app/tips/page.tsx"))
    assert run("check", project.root, "--no-doctor") == (0, "stages that will run: ASSERT\ncheck-spec: OK\n", "")

    ran = run("check", project.write({SPEC: BASE_SPEC + "maxAttempt: 2\n"}).root, "--no-doctor")
    assert ran.status == 1
    assert ran.out.splitlines() == [
        ".harness/spec.yaml:10:1: warning[unknown-key] the harness ignores `maxAttempt`; did you mean `maxAttempts`?"
        " (fixable with --fix)",
        "stages that will run: ASSERT",
        "check-spec: 1 finding(s)",
    ]


def test_one_cause_is_one_finding_with_its_places_and_notes_fold(project):
    routes = sample_builders.smoke("/tips", "/")[SMOKE].replace("\n  - path", "\n  - expect: a\n    path")
    needles = '"textAssertions": [{"file": "a.md", "contains": ["One"]}]'
    lines = run(
        "check", project.lay(sample_builders.smoke() | {SMOKE: routes} | sample_builders.static(needles)).root
    ).out.splitlines()

    assert [line.partition("] ")[0] for line in lines[:3]] == [
        f"{SMOKE}:5:5: warning[unknown-key",
        f"    also at {SMOKE}:7:5",
        f"{STATIC}:1:30: note[only-validator-knows",
    ]
    assert lines[2].endswith(f"(a guess) (1 more like it: {STATIC}:1:51)")
    assert [len(finding.also) for finding in project.check().findings] == [1, 0, 0]


@pytest.mark.parametrize("command", ["check", "plan"])
def test_fail_on_chooses_what_counts(project, command):
    def statuses():
        return [
            run(command, project.root, "--no-doctor", "--fail-on", level).status
            for level in ("error", "warning", "note")
        ]

    assert statuses() == [0, 0, 1]
    assert project.lay(sample_builders.spec("colour: red")) and statuses() == [0, 1, 1]


def test_findings_and_results_unpack_as_they_always_did(project):
    *_, findings, _, _ = result = project.check()

    assert (len(result), len(findings[0]), findings[0]._replace(line=2).guess) == (10, 8, True)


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
