"""Every rule's bad sample, and its nearest correct case.

`places/` has a file for each module of rules. A line there is a rule, where its bad sample is reported, and the text
that starts at that place.
"""

from pathlib import Path

import pytest

from harness_spec.checker.build_context import build_context, locate_recipe
from harness_spec.checker.check import run_checks
from harness_spec.checker.rule_runner import run_rules
from harness_spec.rule_api import sample_builders
from harness_spec.rule_api.proof_rule_helpers import PROOF_RULES
from harness_spec.rule_api.registry import rule
from harness_spec.rules import RULES
from projects import UNGRADED, graded, no_input_or_output

LINES = [line for file in Path(__file__).with_name("places").iterdir() for line in file.read_text("utf-8").splitlines()]
PLACES = {line.split()[0]: line for line in LINES}
# Those of `prove` need a running project, and those of `plan --online` a mirror node. They have tests of their own.
RULES_WITHOUT_PROVE = [
    name for name in RULES if name not in PROOF_RULES and not RULES[name].check.__module__.endswith(".mirror_node")
]


def needs_scan(name, sample):
    """Tell whether the secret scan matters for this sample. The scan starts node, which is slow."""
    rule_reads_scan = any(need.name in ("scan", "node") for need in RULES[name].needs)
    return rule_reads_scan or "secretScan" in str(sample)


def read_sample(empty, name, sample):
    """Write the sample and read it. A blank line opens each file, so that a rule which always says line 1 fails."""
    location = locate_recipe(empty.lay(sample).root)
    for file in empty.root.rglob("*"):
        if file.suffix in (".yaml", ".json", ".md") and not file.read_bytes().startswith(b"\xef"):
            file.write_bytes(b"\n" + file.read_bytes())
    context = build_context(location, doctor=sample_builders.DOCTOR in sample, scan=needs_scan(name, sample))
    context.facts = context.facts._replace(windows=sample_builders.HOST in sample)
    return location, context


def relevant_rules(found, name):
    """Return the rules of the findings, without the notes that a small sample cannot avoid."""
    return [hit.rule for hit in found if hit.rule == name or hit.rule not in ("old-schema", *UNGRADED)]


def place_line(empty, finding):
    file = empty.root / finding.path
    lines = file.read_text("utf-8-sig").split("\n") if file.exists() else [""]
    text = lines[finding.line - 1][finding.column - 1 :][:24]
    return f"{finding.rule} {finding.path}:{finding.line}:{finding.column} {text}".rstrip()


def test_the_project_under_the_samples_has_no_finding(project):
    assert project.rules() == []


def test_the_secret_scan_finds_nothing_in_the_project_under_the_samples(project):
    location = locate_recipe(project.root)

    assert graded(run_checks(location, build_context(location, scan=True)).result) == []


@pytest.mark.parametrize("name", RULES_WITHOUT_PROVE)
def test_bad_sample_gives_its_finding_at_its_place_and_no_other_and_no_rule_touches_the_system(empty, name):
    location, context = read_sample(empty, name, RULES[name].bad)
    with no_input_or_output():
        hits = run_rules(context).hits
    found = run_checks(location, context).result.findings

    assert name == "ignore-unused" or name in {finding.rule for finding in hits}
    assert relevant_rules(found, name) == [name]
    (finding,) = (hit for hit in found if hit.rule == name)
    assert place_line(empty, finding) == PLACES.get(name)
    assert (finding.severity, finding.guess) == (RULES[name].severity, RULES[name].guess)
    assert finding.message and finding.remedy


@pytest.mark.parametrize("name", RULES_WITHOUT_PROVE)
def test_good_sample_gives_no_finding(empty, name):
    found = run_checks(*read_sample(empty, name, RULES[name].good)).result.findings

    assert relevant_rules(found, name) == []


@pytest.mark.parametrize("name", RULES)
def test_rule_has_a_summary_and_a_reason(name):
    assert len(RULES[name].paragraphs) == 2


@pytest.mark.parametrize("needs", ["statik", "validator.enable", "node?"])
def test_a_misspelt_need_is_refused(needs):
    with pytest.raises(ValueError, match="cannot need"):
        rule("new", "note", needs, bad={}, good={})(lambda context: iter(()))
    assert "new" not in RULES
