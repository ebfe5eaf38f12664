"""A project of hedera-harness 3.x. No release of it is run: these follow its documentation."""

import json

import pytest
from tiny import FEATURE, SERVER

from harness_spec.prove import successor_trials
from harness_spec.recipe.spec_keys import PRD, SPEC
from harness_spec.rule_api.proof_rule_helpers import PROOF_RULES


@pytest.fixture
def on_successor(app):
    def write(**commands):
        usual = {"install": "exit 0", "build": {"run": "test -f index.html", "cwd": "site"}, "serve": "node server.js"}
        files = {"package.json": "{}", "specs/tips.md": "# Tips\n", SPEC: None, PRD: None}
        return app.write({**files, "harness.yaml": json.dumps({**usual, **commands}, indent=1)})

    return write


def own(proved):
    return [finding for finding in proved.reported if finding.split()[1] in PROOF_RULES]


def test_the_commands_run_on_both_trees_and_any_address_and_answer_will_do(on_successor):
    server = SERVER.replace("Local:", "\\x1b[1mListening on").replace("/index", "/none")
    app = on_successor(test="exit 0").write({"server.js": server})

    proved = app.prove(*app.branch(FEATURE))

    assert (own(proved), proved.data["partial"]) == ([], [])
    assert (
        proved.having("pass")
        == list(proved.gates())
        == ["baseline:install", "baseline:build", "baseline:test", "serve"]
    )
    assert proved.having("pass", "reference") == ["command:install", "command:build", "command:test", "serve"]


def test_the_reference_stops_at_its_first_failure(on_successor):
    app = on_successor(test="exit 0")

    proved = app.prove(*app.branch({"site/index.html": None}))

    assert own(proved) == ["error reference-fails"]
    assert proved.having("not-run", "reference") == ["command:test", "serve"]


@pytest.mark.parametrize(
    ("commands", "rule", "said"),
    [
        ({"test": "sleep 60"}, "baseline-fails", "the harness fixes this limit"),
        ({"serve": "sleep 60"}, "server-fails", "printed no localhost address within 2 s"),
    ],
)
def test_a_fixed_limit_is_not_blamed_on_a_key(on_successor, monkeypatch, commands, rule, said):
    monkeypatch.setattr(successor_trials, "COMMAND_SECONDS", 2)
    monkeypatch.setattr(successor_trials, "SERVER_SECONDS", 2)

    finding = on_successor(**commands).prove().finding(rule)

    assert (finding["path"], said in finding["text"], "timeoutMs" in finding["text"]) == ("harness.yaml", True, False)
