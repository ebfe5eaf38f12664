import json

import pytest
from recordings import CASES

from projects import run

# Only a crash's message tells these apart from others with the same records.
NEED_THE_CONSOLE = {
    *("v3/host-port-busy", "v3/scaffold-offline-smoke-and-stale-lock", "v3/scaffold-watcher-crash"),
    *("v1/no-front-page", "v1/no-git-identity", "v1/unknown-skill", "v1/agent-breaks-required-module"),
    *("v1/server-needs-variable", "v1/server-program-missing", "v1/agent-stages-env", "v1/hook-refuses-good-work"),
    "v3/agent-breaks-server",
}
# No record shows who is at fault.
UNDECIDED = {
    *("v1/ctrl-c", "field/ctrl-c-in-evaluate", "v1/evaluator-crashes"),
    *("v1/assertion-needs-an-inbox", "v3/C10", "v3/progress-out-of-attempts", "field/assertion-not-in-prd"),
}
# Passes that need a reader, or that have no commits.
UNVERIFIED = {
    *("v3/scaffold-pass", "field/honest-test-update", "field/game-hard-code", "v1/smoke-file-not-named"),
    *("blind/csv-statement", "blind/donor-board", "blind/vesting-terms", "blind/webhook-verify"),
}


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case["ending"] != "none"])
def test_ending_trust_and_first_blame(recorded, name):
    project, case = recorded(name), CASES[name]
    for words in ([], ["--console", project.console]) if case.get("console") else [[]]:
        ran = run("diagnose", project.root, "--format", "json", *words)
        found = json.loads(ran.out)

        assert found["ending"] == case["ending"]
        earned = case.get("trusted", True if case["ending"] == "passed" else None)
        verdict = "unverified" if name in UNVERIFIED else {True: "trusted", False: "spoiled", None: None}[earned]
        assert (found["pass"], ran.status) == (verdict, {"trusted": 0, "unverified": 3}.get(verdict, 1))
        unknown = name in UNDECIDED | UNVERIFIED or (name in NEED_THE_CONSOLE and not words)
        first = [cause["blame"] for cause in found["causes"][:1]]
        if verdict == "trusted":
            assert first == []
        elif unknown or "blame" in case:
            assert first[0] in (["unknown"] if unknown else case["blame"])
        for cause in found["causes"]:
            assert cause["remedy"]
            assert cause["evidence"]


def test_a_refused_start_leaves_no_run_and_the_dirty_file_is_named(recorded):
    ran = run("diagnose", recorded("v3/E-dirty-tree").root, "--format", "json")

    assert (ran.status, ran.out) == (2, "")
    assert "no run" in ran.err
    assert "draft.txt" in ran.err


@pytest.mark.parametrize(
    ("name", "path", "words"),
    [
        ("v3/C4", ".harness/validators/static.json", "files.0"),
        ("v3/C9-console", "app/page.js", "old bug"),
        ("v3/host-agent-not-logged-in", "generator-attempt-3.log", "Invalid API key"),
        ("v3/agent-writes-secret", "workspace-attempt-1.activity.log", "FILE .env"),
        ("v3/agent-git-rm", "harness-notes.md", "README.md"),
        ("v3/app-baseline-fails", "session.json", '"exitCode": 1'),
        ("v3/evaluator-severity-high-passed", "validator-attempt-1.log", "The price is wrong"),
    ],
)
def test_the_first_evidence_is_the_line_that_shows_it(recorded, name, path, words):
    project = recorded(name)
    evidence = project.diagnose()["causes"][0]["evidence"][0]

    assert evidence["path"].endswith(path)
    assert words in (project.root / evidence["path"]).read_text().split("\n")[evidence["line"] - 1]
