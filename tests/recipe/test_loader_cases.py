"""Verdicts that were recorded from the loader of hedera-harness 2.0.0-rc.4."""

import json
from pathlib import Path

import pytest

from harness_spec.parsing.files import Files
from harness_spec.recipe.model import Recipe
from harness_spec.recipe.spec_keys import SPEC
from harness_spec.releases.known_releases import CURRENT

LINES = Path(__file__).with_name("loader-cases.jsonl").read_text(encoding="utf-8").split("\n")
CASES = [json.loads(line) for line in LINES if line]


def test_all_cases_are_here():
    assert len(CASES) == 210


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_model_agrees_with_the_loader(empty, case):
    result = empty.write({SPEC: case["yaml"]}).check(schema=3)

    assert (result.loads, result.resolved) == (case["loads"], case["resolved"])
    if case["error_about"]:
        assert case["error_about"] in Recipe(Files(str(empty.root)), SPEC, CURRENT).settings.refused_keys
    if case["warns"]:
        assert {"unknown-key", "seed-ignored"} & {finding.rule for finding in result.problems}
    if not case["loads"]:
        assert {"load-error", "retired-key", "syntax-error", "empty-recipe"} & {
            finding.rule for finding in result.problems
        }
