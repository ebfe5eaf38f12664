"""`--evaluate`, with a stand-in for the harness that answers as hedera-harness 1.1.1 does."""

import json
import sys

import pytest
from tiny import FEATURE

from harness_spec.rule_api.sample_builders import DOCTOR

pytestmark = pytest.mark.slow
# The judge fails E2 unless the page says "newest". It records what it was given.
HARNESS = """#!{python}
import json, os, sys
_, verb, spec_path, _, workspace = sys.argv
spec = json.load(open(spec_path))
ids = [assertion["id"] for assertion in json.load(open(spec["eval"]))["assertions"]]
with open("{log}", "a") as log:
    print(",".join([verb, *ids, *spec.get("chainValidation", []), os.environ.get("MY_SIGNER", "no-key")]), file=log)
page = open("site/tips.html").read() if os.path.exists("site/tips.html") else ""
issues = [] if "newest" in page else [dict(id="tips", assertion="E2", message="No tips are listed.")]
result = dict(passed=not issues, verdict=dict(passed=not issues, summary="", issues=issues))
if "outage" in page:
    result.update(infrastructureFailure=True, infrastructureFailureReason="Playwright MCP was unavailable")
if "unnamed" in page:
    del issues[0]["assertion"]
if "crash" not in page:
    os.makedirs(".harness-semantic/logs")
    json.dump(result, open(".harness-semantic/logs/evaluation-attempt-1.json", "w"))
sys.exit(bool(issues))
"""
ONE_EVALUATION = "validate-semantic,E1,E2,no-key"


@pytest.fixture(autouse=True)
def judged(app, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_SIGNER", "made-up-operator-value")
    assertions = [{"id": f"E{n}", "journey": "See tips", "executableWithTestSigner": n == 3} for n in (1, 2, 3)]
    app.write({".harness/eval.json": json.dumps({"assertions": assertions})})
    app.write({DOCTOR: HARNESS.format(python=sys.executable, log=tmp_path / "runs.log")})
    (app.root / DOCTOR).chmod(0o755)
    app.smoke().spec(
        "eval: .harness/eval.json\nvalidator: {enabled: true}\nchainValidation:\n  enabled: true\n  network: testnet\n"
        "  operator: {accountIdEnv: MY_ID, privateKeyEnv: MY_SIGNER}\n"
    ).commit()


def results(proved, tree):
    return [gate["result"] for gate in proved.gates(tree).values() if gate["stage"] == "EVALUATE"]


def rules(proved):
    return {finding["rule"] for finding in proved.data["findings"]} & {
        *("reference-fails", "built-fails", "fake-passes", "checklist-too-weak")
    }


def test_no_judge_starts_without_the_flag(app, runs):
    app.prove("--fake", app.diff("fake.patch", FEATURE))

    assert runs.take() == []


def test_the_reference_passes_and_the_fake_fails_without_chain(app, runs):
    reference, fake = app.diff("a.patch", FEATURE), app.diff("b.patch", {"site/tips.html": "Coming soon"})
    before = app.snapshot()

    proved = app.prove("--evaluate", "--patch", reference, "--fake", fake)

    assert (rules(proved), runs.take(), app.snapshot()) == (set(), [ONE_EVALUATION] * 2, before)
    assert "pays for 2 evaluation(s)" in proved.log.partition("copying the project")[0]
    assert (results(proved, "today"), results(proved, "reference")) == ([], ["pass", "pass", "not-run"])
    assert (proved.data["trials"][2]["stopped_by"], proved.data["not_tried"]) == (["evaluate:E2"], ["CHAIN"])


def test_alone_it_expects_todays_tree_to_fail_and_never_reuses_a_verdict(app, runs):
    for _ in range(2):
        proved = app.prove("--evaluate", "--keep")
        assert (rules(proved), proved.gates()["evaluate:E2"]["expected"]) == (set(), True)
        assert runs.take() == [ONE_EVALUATION]

    assert rules(app.write(FEATURE).prove("--evaluate")) == {"checklist-too-weak"}
    assert rules(app.prove("--evaluate", "--built")) == set()


@pytest.mark.parametrize(
    ("flag", "page", "expected", "is_outage"),
    [
        ("--patch", "Coming soon", {"reference-fails"}, False),
        ("--patch", "unnamed", {"reference-fails"}, False),
        ("--fake", "newest", {"fake-passes"}, False),
        ("--patch", "outage", set(), True),
        ("--fake", "outage", set(), True),
        ("--fake", "crash!", set(), True),
    ],
)
def test_an_outage_is_no_verdict(app, flag, page, expected, is_outage):
    proved = app.prove("--evaluate", flag, app.diff("a.patch", {"site/tips.html": page}))

    assert (rules(proved), any("no verdict" in reason for reason in proved.data["partial"])) == (expected, is_outage)
