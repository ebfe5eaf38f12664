"""Every rule's bad sample, and its nearest correct case."""

import pytest

from harness_spec.checking.check import examine
from harness_spec.checking.gather import gather, locate
from harness_spec.rulebook import samples
from harness_spec.rules import RULES


def findings(empty, sample):
    location = locate(empty.lay(sample).root)
    subject = gather(location, doctor=samples.DOCTOR in sample, scan=True)
    subject.facts = subject.facts._replace(windows=samples.HOST in sample)
    return examine(location, subject).result.findings


def others(found, name):
    """A schema 2 sample cannot help the note about its schema."""
    return [each.rule for each in found if each.rule != "old-schema" or name == "old-schema"]


def test_the_project_under_the_samples_has_no_finding(project):
    assert project.rules() == []


@pytest.mark.parametrize("name", RULES)
def test_bad_sample_gives_its_finding_and_no_other(empty, name):
    found = findings(empty, RULES[name].bad)

    assert others(found, name) == [name]
    (finding,) = (each for each in found if each.rule == name)
    assert finding.severity == RULES[name].severity
    assert finding.message and finding.remedy


@pytest.mark.parametrize("name", RULES)
def test_good_sample_gives_no_finding(empty, name):
    assert others(findings(empty, RULES[name].good), name) == []


@pytest.mark.parametrize("name", RULES)
def test_rule_has_a_summary_and_a_reason(name):
    assert len(RULES[name].paragraphs) == 2
