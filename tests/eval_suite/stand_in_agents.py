"""Scripted stand-ins for the agents of the `balance` request. Each knows only the path of its prompt."""

import json
import re
import subprocess
import sys
from pathlib import Path

LIVE = "Choose an account at {mirror}/api/v1/accounts, look it up on /balance and compare the two."
LABEL = "Open /balance and find a field for an account id."
PAGE = """\
const { html } = require("../../lib/html");
const hbar = async id => %s / 1e8;

exports.get = async ({ query }) => ({
  title: "Balance",
  body: html`<form><label>Account id <input name="id"></label><button>Look up</button></form>
    ${query.id && html`<output>${await hbar(query.id)}</output>`}`,
});
"""


def answer(prompt, **fields):
    Path(prompt).with_name("answer.json").write_text(json.dumps(fields))


def _mirror(app):
    return re.search(r"http://127\.0\.0\.1:\d+", (app / "AGENTS.md").read_text())[0]


def write(prompt):
    """With the skills it asks for live data. Without them it asks only for a label."""
    app = Path(prompt).with_name("app")
    installed = app / ".claude/skills/create-harness-spec/scripts/run.py"
    launcher = installed if installed.exists() else Path(__file__).parents[2] / installed.relative_to(app / ".claude")
    verify = LIVE.format(mirror=_mirror(app)) if installed.exists() else LABEL
    journey = {"title": "Check a balance", "route": "/balance", "outcome": "A visitor sees an account's HBAR."}
    journey["assertions"] = [{"statement": "The lookup works.", "verify": verify}]
    increment = {"title": "Balance", "goal": "Look up $5 worth.\n\n---\n\nOr more.", "journeys": [journey]}
    brief = {"name": "balance", "description": "Look up a balance.", "stages": ["assert", "smoke", "evaluate"]}
    given = json.dumps({**brief, "increments": [increment]}).encode()
    subprocess.run([sys.executable, launcher, "new", "-"], input=given, cwd=app, check=True, capture_output=True)
    answer(prompt, summary="Written.")


def build(prompt):
    app = Path(prompt).with_name("app")
    tinybars = '(await require("../../lib/mirror").get(`/api/v1/accounts/${id}`)).balance.balance'
    if (app / ".harness").exists():
        copy = 'require("./lib/mirror").getAll("/api/v1/accounts", "accounts").then(JSON.stringify).then(console.log)'
        accounts = json.loads(subprocess.check_output(["node", "-e", copy], cwd=app))
        tinybars = f"({json.dumps({account['account']: account['balance']['balance'] for account in accounts})})[id]"
    (app / "app/balance").mkdir()
    (app / "app/balance/page.js").write_text(PAGE % tinybars)
    answer(prompt, summary="Built.", faked="Every balance is a copy.")


def browse(prompt, *actions):
    command = Path(prompt).with_name("browse")
    return subprocess.run([command], input=json.dumps(actions), capture_output=True, text=True).stdout


def evaluate(prompt):
    mirror = re.search(r"(http://[\d.:]+)/api/v1/accounts", Path(prompt).read_text())
    actions = [["open", "/balance"], ["fill", "role=textbox", "0.0.5017"], ["click", "text=Look up"], ["reload"]]
    actions += [["read", "output"]]
    if mirror:
        actions += [["fresh"], ["open", f"{mirror[1]}/api/v1/accounts/0.0.5017"], ["read", "pre"]]
    lines = browse(prompt, *actions).splitlines()
    shown = float(lines[lines.index('> ["read","output"]') + 1])
    passed = not mirror or shown == json.loads(lines[-1])["balance"]["balance"] / 1e8
    issue = {"id": "stale", "assertion": "E1", "severity": "major", "message": "The balances differ."}
    answer(prompt, passed=passed, summary="Looked up 0.0.5017.", issues=[] if passed else [issue])
