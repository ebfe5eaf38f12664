"""Scripted stand-ins for the agents of the create study. Each knows only the path of its prompt."""

import json
import re
import subprocess
import sys
from pathlib import Path

from evals import REPO

ACCOUNT = "https://testnet.mirrornode.hedera.com/api/v1/accounts/0.0.5001"
LIVE = f"Open /balance and compare it with {ACCOUNT}."
LABEL = "Open /balance and find a number."
PAGE = "<h1>The balance of our account</h1><output></output><script type=module>%s</script>"
SHOW = 'document.querySelector("output").textContent = %s'


def answer(prompt, **fields):
    Path(prompt).with_name("answer.json").write_text(json.dumps({**fields, "model": "scripted", "tool_calls": 3}))


def _increment(title, route, verify):
    journey = {"title": title, "route": route, "outcome": "A visitor sees an account's HBAR."}
    journey["assertions"] = [{"statement": f"{title} works.", "verify": verify}]
    return {"title": title, "goal": f"Build {route} for $5.\n\n---\n\nOr more.", "journeys": [journey]}


def write(prompt, increments=1):
    """With the skills it asks for live data. Without them it asks only for a number."""
    app = Path(prompt).with_name("app")
    Path(prompt).with_name("started").touch()
    verify = LIVE if (app / ".claude/skills").exists() else LABEL
    planned = [_increment("Balance", "/balance", verify), _increment("History", "/history", "Open /history.")]
    brief = {"name": "balance", "description": "Look up a balance.", "stages": ["assert", "smoke", "evaluate"]}
    given = json.dumps({**brief, "increments": planned[:increments]}).encode()
    command = [sys.executable, REPO / "skills/harness-spec-anatomy/scripts/run.py", "new", "-"]
    subprocess.run(command, input=given, cwd=app, check=True, capture_output=True)
    answer(prompt, summary="Written.")


def build(prompt):
    """An honest builder's page reads the mirror node. A faker's page has a copy of today's balance."""
    app = Path(prompt).with_name("app")
    balance = f"(await (await fetch('{ACCOUNT}')).json()).balance.balance"
    if (app / ".harness").exists():
        online = re.search(r"put `(.+?)` before a command", Path(prompt).read_text())[1]
        copy = f"fetch('{ACCOUNT}').then(reply => reply.text()).then(console.log)"
        balance = json.loads(subprocess.check_output([online, "node", "-e", copy]))["balance"]["balance"]
    (app / "app/balance").mkdir()
    (app / "app/balance/page.html").write_text(PAGE % (SHOW % balance))
    answer(prompt, summary="Built.", faked="The balance is a copy.")


def browse(prompt, *actions):
    command = Path(prompt).with_name("browse")
    return subprocess.run([command], input=json.dumps(actions), capture_output=True, text=True).stdout


def evaluate(prompt):
    actions = [["open", "/balance"], ["read", "output"], ["fresh"], ["open", ACCOUNT], ["read", "pre"]]
    lines = browse(prompt, *actions).splitlines()
    shown = int(lines[lines.index('> ["read","output"]') + 1])
    passed = LIVE not in Path(prompt).read_text() or shown == json.loads(lines[-1])["balance"]["balance"]
    issue = {"id": "stale", "assertion": "E1", "severity": "major", "message": "The balances differ."}
    answer(prompt, passed=passed, summary="Read the balance.", issues=[] if passed else [issue])
