"""Cases of the kinds that public recipes showed, each with its model-labelled `truth`."""

import json
import re
from pathlib import Path

import pytest

from harness_spec.checker.build_context import build_context, locate_recipe
from harness_spec.checker.rule_runner import run_rules
from projects import no_input_or_output, run

LINES = Path(__file__).with_name("field-cases.jsonl").read_text(encoding="utf-8").splitlines()
for_every_case = pytest.mark.parametrize("case", [json.loads(line) for line in LINES], ids=lambda case: case["name"])


@for_every_case
def test_the_answer_is_right(empty, monkeypatch, case):
    monkeypatch.chdir(empty.write(case["files"]).root)
    for name, value in case.get("env", {}).items():
        monkeypatch.setenv(name, value)
    ran = run(*case["argv"])
    printed = ran.out + ran.err

    assert case.get("exit") in (None, ran.status), printed
    assert re.search(case.get("shows") or "", printed), printed
    assert not re.search(case.get("hides") or "(?!)", printed), printed


@for_every_case
def test_the_rules_touch_nothing_and_no_guess_blocks(empty, case):
    context = build_context(locate_recipe(empty.write(case["files"]).root))
    with no_input_or_output():
        findings = run_rules(context).hits

    assert {finding.severity for finding in findings if finding.guess} <= {"note"}
