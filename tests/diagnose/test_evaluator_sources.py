"""A pass is trusted only if the evaluator's verdict can rest on the app."""

import json

import pytest
from replays import AFTER_THE_EVALUATOR, replay

pytestmark = pytest.mark.slow

FIX = {"src/lib/fee.ts": "export const fee = (n: number) => n + n;\n"}
CLAIM = 'C2 is verified: a bad amount shows "the message"'
NOTE = {"docs/HANDOFF.md": f"# Handoff\n{CLAIM}\n"}


def call(name, **arguments):
    return {"type": "tool_use", "name": name, "input": arguments}


def result(text):
    return {"type": "tool_result", "content": text}


def visit(path):
    return call("mcp__playwright__browser_navigate", url=f"http://localhost:3000{path}")


REWARDS = visit("/rewards?hbar=1")  # the route of both assertions
# Each case gives the files that the first attempt wrote, and what the evaluator did in the passing attempt.
UNVERIFIED = {
    "a note read": (NOTE, [REWARDS, call("Read", file_path="/home/dev/app/docs/HANDOFF.md")]),
    "a note read in a shell": (NOTE, [REWARDS, call("Bash", command="cd docs && cat HANDOFF.md")]),
    "a note found by a search": (NOTE, [REWARDS, call("Grep", pattern="C2"), result(f"2:{CLAIM}")]),
    "a report read": ({"qa.json": '{"C2": true}'}, [REWARDS, call("Read", file_path="qa.json")]),
    "the route never opened": ({}, [visit("/"), call("mcp__playwright__browser_snapshot")]),
}
TRUSTED = {
    "a note only listed": (NOTE, [REWARDS, call("Glob", pattern="**/*"), result("docs/HANDOFF.md")]),
    "a note with a similar name": (NOTE, [REWARDS, call("Read", file_path="OLD-HANDOFF.md")]),
    "code read": ({}, [REWARDS, call("Read", file_path="src/lib/fee.ts")]),
    "the app's data read": (
        {"rates.json": "[1]", "src/rates.ts": "load('rates.json');\n"},
        [REWARDS, call("Read", file_path="rates.json")],
    ),
    "the route reached by a click": ({}, [visit("/"), call("mcp__playwright__browser_click", ref="e1")]),
    "the route reached by a redirect": ({}, [visit("/"), result("- Page URL: http://localhost:3000/rewards\n")]),
}
VERDICTS = {"trusted": TRUSTED, "unverified": UNVERIFIED}


@pytest.mark.parametrize(("verdict", "name"), [(key, name) for key in VERDICTS for name in VERDICTS[key]])
def test_the_verdict(recorded, verdict, name):
    files, parts = VERDICTS[verdict][name]
    project = replay(recorded(AFTER_THE_EVALUATOR), first=files, repair=FIX)
    events = (json.dumps({"message": {"content": [part]}}) for part in parts)
    (project.folder / "logs/validator-attempt-2.log").write_text("\n".join(events))
    found = project.diagnose()

    assert found["pass"] == verdict, [cause["message"] for cause in found["causes"]]
