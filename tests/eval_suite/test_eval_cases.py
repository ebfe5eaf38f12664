"""The cases are well formed, and none passes by itself."""

import json
import re

import pytest
import yaml

from evals import REPO, SKILLS
from evals.cases import GRADING, select
from evals.graders import grade
from harness_spec.recipe.spec_keys import WATCHED_FIELDS


def published(skill, name="evals.json"):
    return json.loads((REPO / "skills" / skill / "evals" / name).read_bytes())


def names(*patterns):
    return [case.name for case in select(list(patterns))]


@pytest.mark.parametrize("skill", SKILLS)
def test_each_skill_has_cases_in_the_agentskills_shape(skill):
    cases = published(skill)["evals"]

    assert published(skill)["skill_name"] == skill
    assert [case["id"] for case in cases] == list(range(1, len(cases) + 1))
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


@pytest.mark.parametrize("name", [*names(), "trigger-create-1"])
def test_doing_nothing_passes_no_case(name, prepared):
    trial = prepared(name)
    for _ in trial.case.messages:
        trial.record("That is all.", [], [])

    assert "fail" in {outcome.status for outcome in grade(trial).values()}
