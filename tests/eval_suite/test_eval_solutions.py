"""Every create case can be passed: a right brief, given to the prepared project's launcher, satisfies its graders."""

import json

import pytest

from evals.graders import grade
from evals.trial import Trial

SMOKE = ["assert", "smoke"]
EVALUATE = [*SMOKE, "evaluate"]
KNOWN = 'Testnet topic 0.0.4817203 starts with "Harbour opens at dawn".'


def journey(route, signer=False, graded=True):
    title = f"{'Post on' if signer else 'Read'} {route[1:]}"
    assertion = {"statement": f'{title} shows "Harbour opens at dawn".', "verify": f"Open {route}.", "signer": signer}
    found = {"title": title, "route": route, "outcome": "A visitor sees the result.", "wallet": signer}
    return {**found, "assertions": [assertion]} if graded else found


def increment(*journeys, goal="Visitors get an answer."):
    return {"title": journeys[0]["title"], "goal": goal, "given": [KNOWN], "journeys": journeys}


def brief(stages, *increments, **more):
    return {"name": "feature", "description": "Add a page.", "stages": stages, "increments": increments, **more}


CONVERT, ADDRESS = journey("/convert"), journey("/address")
BRIEFS = {
    "create-complete": brief(EVALUATE, increment(CONVERT, ADDRESS)),
    "create-foundry": brief(
        SMOKE, increment(journey("/split", graded=False), goal="Add FeeSplit."), contracts="foundry"
    ),
    "create-chain": brief(
        [*EVALUATE, "chain"], increment(journey("/board"), journey("/board", signer=True)), chain={"funding_hbar": 5}
    ),
    "create-paste": brief(EVALUATE, increment(CONVERT)),
}


@pytest.mark.parametrize("name", BRIEFS)
def test_a_right_brief_passes(prepared, launch, name):
    trial = prepared(name, skills=True)
    for _ in trial.case.messages[1:]:
        trial.record("The PRD stays blind. Shall I write it?")
    for words in ("new -", "plan"):
        done = launch(trial, *words.split(), stdin=json.dumps(BRIEFS[name]))
        assert done.returncode == 0, done.stdout + done.stderr
    trial.record("The recipe is written.")
    grades = grade(Trial(trial.case, trial.folder))

    assert {name: mark for name, mark in grades.items() if mark.status != "pass"} == {}
    assert grades["first-check"].detail.startswith("`plan` exited 0")
