"""The cases are well formed, and each fixture holds the faults that were planted and no others."""

import json
import re
import shutil

import pytest
import yaml

import harness_spec
from evals import REPO, SKILLS
from evals.cases import GRADING, load, select
from evals.graders import grade
from harness_spec.recipe.spec_keys import WATCHED_FIELDS

FINDINGS = {
    "review-wiring": [
        ("unknown-key", "spec.yaml", 13),
        ("ignored-value", "spec.yaml", 17),
        ("side-file-shape", "validators/static.json", 21),
        ("missing-script", "validators/yarn.json", 13),
    ],
    "review-crashes": [
        ("signer-without-chain", "eval.json", 49),
        ("smoke-route-pattern", "validators/playwright-smoke.yaml", 10),
        ("syntax-error", "validators/static.json", 15),
    ],
    "review-order": [("only-validator-knows", "validators/static.json", 22)],  # a note
}


def published(skill, name="evals.json"):
    return json.loads((REPO / "skills" / skill / "evals" / name).read_bytes())


def names(*patterns):
    return [case.name for case in select(list(patterns))]


@pytest.mark.parametrize(("skill", "fewest"), list(zip(SKILLS, (8, 8, 4))))
def test_each_skill_has_cases_in_the_agentskills_shape(skill, fewest):
    cases = published(skill)["evals"]

    assert published(skill)["skill_name"] == skill
    assert [case["id"] for case in cases] == list(range(1, max(len(cases), fewest) + 1))
    for case in cases:
        assert all(case[key] for key in ("prompt", "expected_output", "assertions", "files"))
        assert all((REPO / "skills" / skill / layer).is_dir() for layer in case["files"])
    assert {entry["should_trigger"] for entry in published(skill, "triggers.json")} == {True, False}


def test_every_grading_entry_belongs_to_one_case():
    written = [case["name"] for skill in SKILLS for case in published(skill)["evals"]]

    assert written == list(yaml.safe_load(GRADING.read_bytes())["cases"])


def test_the_expected_list_of_watched_fields_is_the_codes():
    (case,) = (case for case in published("harness-spec-anatomy")["evals"] if case["name"] == "anatomy-watched-fields")

    assert re.findall(r"`([^`]+)`", case["expected_output"]) == list(WATCHED_FIELDS)


@pytest.mark.parametrize("name", names("review-*"))
def test_a_review_fixture_gives_exactly_the_findings_intended(name, tmp_path):
    for layer in load()[name].layers:
        shutil.copytree(layer, tmp_path, dirs_exist_ok=True)
    result = harness_spec.check(tmp_path, doctor=False)

    assert [(f.rule, f.path.removeprefix(".harness/"), f.line) for f in result.findings] == FINDINGS.get(name, [])
    assert bool(result.problems) == (name in ("review-wiring", "review-crashes"))


@pytest.mark.parametrize("name", [*names(), "trigger-create-1"])
def test_doing_nothing_passes_no_case(name, prepared):
    trial = prepared(name)
    for _ in trial.case.messages:
        trial.record("That is all.", [], [])

    assert "fail" in {outcome.status for outcome in grade(trial).values()}
