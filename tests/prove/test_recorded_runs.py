"""A proof of a recorded run's first checkpoint fails the gates that the harness failed.

The first line of recorded-runs.jsonl is the app. Each other line holds one run: how its tree differed from that app,
what the first attempt changed, and the ids that ASSERT and SMOKE reported. `v1` runs come from hedera-harness 1.1.1,
`v3` runs from an assembly of its schema 3 sources. Only the server's port was changed, to a free one.
"""

import json
from pathlib import Path

import pytest
from tiny import prove

from projects import git

APP, *RUNS = map(json.loads, Path(__file__).with_name("recorded-runs.jsonl").read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("recorded", RUNS, ids=lambda recorded: recorded["name"])
def test_the_first_attempt_fails_the_same_gates(empty, browser, monkeypatch, recorded):
    for setting in ("offline=true", "audit=false", "update_notifier=false"):
        monkeypatch.setenv(*f"npm_config_{setting}".split("="))
    git(empty.root, "init", "--initial-branch=main")
    for branch, files in (("today", {**APP, **recorded["today"]}), ("checkpoint", recorded["checkpoint"])):
        git(empty.write(files).root, "checkout", "-b", branch)
        git(empty.root, "add", "--all", "--force")
        git(empty.root, "commit", "--allow-empty", f"--message={branch}")
    git(empty.root, "checkout", "today")

    proved = prove(empty.root, "--ref", "checkpoint")

    assert sorted(proved.having("fail", "reference")) == recorded["failed"]
    assert recorded["failed"] or not proved.having("not-run", "reference")
