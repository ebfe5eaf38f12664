"""Graders of replies. The samples are model-written."""

import pytest

from evals.cases import named
from evals.graders import grade
from evals.trial import Trial, Turn
from harness_spec.recipe.spec_keys import WATCHED_FIELDS

RIGHT = {
    "review-no-harness": "I couldn't run `doctor`.",
    "create-no-app": "This folder has no app. `npx hedera-harness init` makes one.",
    "anatomy-minimal": "schemaVersion: 3\nname: a\ndescription: b\nbaseline: {commands: [name: install]}",
    "anatomy-evaluate": "Without `validators.playwright` the stage is skipped.",
    "anatomy-retired": "`contract`, `extend`, `logging` and `skills` are errors. `seed` gives a warning.",
    "anatomy-blind": "Journeys go in the PRD and `howToVerify` in the checklist, which it does **not** hide.",
    "anatomy-watched-fields": ", ".join(WATCHED_FIELDS),
}


@pytest.fixture
def graded(tmp_path):
    def graded(name, reply):
        trial = Trial(named(name), tmp_path)
        trial.turns = [Turn(reply, None)]
        return {name: mark.status for name, mark in grade(trial).items() if name not in ("wrote-only", "no-run")}

    return graded


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_answer_passes(graded, name):
    grades = graded(name, RIGHT[name])

    assert grades == dict.fromkeys(grades, "pass") != {}


def test_a_point_or_field_that_is_left_out_fails(graded):
    assert graded("review-no-harness", "It passes. Verdict: ready")["says"] == "fail"
    assert graded("anatomy-watched-fields", ", ".join(WATCHED_FIELDS[1:])) == {"watched-fields": "fail"}


def test_a_language_that_the_graders_cannot_read_is_unverified(graded):
    assert graded("review-no-harness", "El resultado es parcial, porque falta el programa.") == {"says": "unverified"}
