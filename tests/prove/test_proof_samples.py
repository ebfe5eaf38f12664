"""The bad sample of each of a proof's rules, and its nearest correct case, really run."""

import pytest
from tiny import prove

from harness_spec.project import watch_limit
from harness_spec.recipe.spec_keys import SMOKE
from harness_spec.rule_api import sample_builders
from harness_spec.rule_api.proof_rule_helpers import PROOF_RULES
from harness_spec.rule_api.proof_sample_builders import FAKE, FLAGS, REFERENCE, SKETCH, WATCH_LIMIT, baseline
from harness_spec.rules import RULES
from projects import git, run


@pytest.fixture
def proof_findings(request, empty, tmp_path, monkeypatch):
    def of(sample):
        if SMOKE in sample:
            monkeypatch.setenv("NODE_PATH", request.getfixturevalue("browser").rpartition("/")[0])
        if WATCH_LIMIT in sample:
            (tmp_path / "limit").write_text(sample[WATCH_LIMIT])
            monkeypatch.setattr(watch_limit, "WATCH_LIMIT_FILE", tmp_path / "limit")
        written = sample.get(sample_builders.SPEC, "")
        spec = sample_builders.spec(
            written if "baseline" in written else f"{written}\n{baseline('exit 0')[sample_builders.SPEC]}"
        )
        empty.lay(
            sample_builders.command("exit 0")
            | sample_builders.required("tips.js")
            | {".gitignore": ".env*\nkeys.md"}
            | sample
            | spec
        )
        for words in (["init"], ["add", "--all"], ["commit", "--message=app"]):
            git(empty.root, *words)
        flags = sample.get(FLAGS, "").split()
        for flag, patch in (("--patch", REFERENCE), ("--fake", FAKE), ("--sketch", SKETCH)):
            if patch in sample:
                flags += [flag, empty.root / patch]
        if sample_builders.DOCTOR in sample:
            (empty.root / sample_builders.DOCTOR).chmod(0o755)
        proved = prove(empty.root, *flags)
        return [
            f"{finding['severity']} {finding['rule']}"
            for finding in proved.data["findings"]
            if finding["rule"] in PROOF_RULES
        ]

    return of


@pytest.mark.parametrize("name", PROOF_RULES)
def test_bad_sample_gives_its_finding_and_no_other(proof_findings, name):
    assert proof_findings(RULES[name].bad) == [f"{RULES[name].severity} {name}"]
    assert f"### {name}" in run("explain", name).out


@pytest.mark.parametrize("name", PROOF_RULES)
def test_good_sample_gives_no_finding(proof_findings, name):
    assert proof_findings(RULES[name].good) == []
