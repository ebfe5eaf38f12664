"""Every rule's bad sample, and its nearest correct case.

`places/` has a file for each module of rules. A line there is a rule, where its bad sample is reported, and the text
that starts at that place.
"""

from pathlib import Path

import pytest

from harness_spec.checking.check import examine
from harness_spec.checking.engine import run_rules
from harness_spec.checking.gather import gather, locate
from harness_spec.rulebook import samples
from harness_spec.rulebook.registry import rule
from harness_spec.rules import RULES
from projects import UNGRADED, no_input_or_output

LINES = [line for file in Path(__file__).with_name("places").iterdir() for line in file.read_text("utf-8").splitlines()]
PLACES = {line.split()[0]: line for line in LINES}
# Those of `prove` are found by running a project, and have tests of their own.
READ = [name for name, each in RULES.items() if not each.check.__module__.endswith(".proof")]


def gathered(empty, sample):
    """A blank line opens each file, so that a rule which always says line 1 fails."""
    location = locate(empty.lay(sample).root)
    for file in empty.root.rglob("*"):
        if file.suffix in (".yaml", ".json", ".md") and not file.read_bytes().startswith(b"\xef"):
            file.write_bytes(b"\n" + file.read_bytes())
    subject = gather(location, doctor=samples.DOCTOR in sample, scan=True)
    subject.facts = subject.facts._replace(windows=samples.HOST in sample)
    return location, subject


def findings(empty, sample):
    return examine(*gathered(empty, sample)).result.findings


def others(found, name):
    """A schema 2 sample cannot help the note about its schema."""
    return [each.rule for each in found if each.rule == name or each.rule not in ("old-schema", *UNGRADED)]


def described(empty, finding):
    file = empty.root / finding.path
    lines = file.read_text("utf-8-sig").split("\n") if file.exists() else [""]
    text = lines[finding.line - 1][finding.column - 1 :][:24]
    return f"{finding.rule} {finding.path}:{finding.line}:{finding.column} {text}".rstrip()


def test_the_project_under_the_samples_has_no_finding(project):
    assert project.rules() == []


@pytest.mark.parametrize("name", READ)
def test_bad_sample_gives_its_finding_at_its_place_and_no_other(empty, name):
    found = findings(empty, RULES[name].bad)

    assert others(found, name) == [name]
    (finding,) = (each for each in found if each.rule == name)
    assert described(empty, finding) == PLACES.get(name)
    assert (finding.severity, finding.guess) == (RULES[name].severity, RULES[name].guess)
    assert finding.message and finding.remedy


@pytest.mark.parametrize("name", READ)
def test_good_sample_gives_no_finding(empty, name):
    assert others(findings(empty, RULES[name].good), name) == []


@pytest.mark.parametrize("name", READ)
def test_rules_run_with_all_input_and_output_forbidden(empty, name):
    _, subject = gathered(empty, RULES[name].bad)
    with no_input_or_output():
        hits = run_rules(subject).hits

    assert name == "ignore-unused" or name in {finding.rule for finding in hits}


@pytest.mark.parametrize("name", RULES)
def test_rule_has_a_summary_and_a_reason(name):
    assert len(RULES[name].paragraphs) == 2


@pytest.mark.parametrize("needs", ["statik", "validator.enable", "node?"])
def test_a_misspelt_need_is_refused(needs):
    with pytest.raises(ValueError, match="cannot need"):
        rule("new", "note", needs, bad={}, good={})(lambda subject: iter(()))
    assert "new" not in RULES
