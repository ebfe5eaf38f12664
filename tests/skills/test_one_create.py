"""One create, done with the skill's own commands and its example brief, works and stays within its reading limit."""

import os
import re
import shutil

import pytest

import apps
from apps import REPO
from projects import commit_all, run

SKILL = (REPO / "skills" / "create-harness-spec" / "SKILL.md").read_text(encoding="utf-8")
COMMANDS = re.findall(r'(?m)^python3 "\S+" ([^<\n]*[^<\s])', SKILL)
PROVE = "prove --sketch PAGE.html"
MAX_CHARACTERS = 20_000
MAX_SKETCH_REPORT = 1_200  # the quick test has no browser, so it counts this much for the output of PROVE

STEPS = """\
  const account = mirror.account({ transactions: values.rows + 2 });
  await page.goto("/tips");
  await page.getByLabel("Account id").fill(account.id);
  await page.getByRole("button", { name: "Load" }).click();
  await expect(page.getByTestId("tip")).toHaveCount(values.rows);
  await expect(page.getByTestId("tip").first()).toContainText(account.transactions.at(-1).memo);
"""
SKETCH = """\
<label>Account id <input></label><button>Load</button><ul></ul>
<script>
document.querySelector("button").onclick = async () => {
  const query = `account.id=${document.querySelector("input").value}&type=credit&result=success&limit=12`;
  const answer = await fetch(`https://testnet.mirrornode.hedera.com/api/v1/transactions?${query}`);
  for (const tip of (await answer.json()).transactions) {
    const row = document.querySelector("ul").appendChild(document.createElement("li"));
    row.dataset.testid = "tip";
    row.textContent = atob(tip.memo_base64);
  }
};
</script>
"""


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    """Follow the skill in a new app, and return the output of each command except PROVE."""
    app = apps.scaffold(tmp_path / "app")
    commit_all(app)
    apps.install_harness(app)
    monkeypatch.chdir(app)
    brief = tmp_path / "brief.yaml"
    brief.write_text(run("explain", "brief").out.split("```yaml\n")[1].partition("```")[0], encoding="utf-8")
    printed = {}
    for command in COMMANDS:
        if command == "update":
            replace_in(app / ".harness/brief.yaml", "rows: 10", "rows: 12")
            replace_in(app / ".harness/acceptance/01-tip-jar.spec.cjs", "  unwritten();\n", STEPS)
        if command != PROVE:
            result = run(*(brief if word == "-" else word for word in command.split()))
            assert result.status == 0, result
            printed[command] = result.out + result.err
    return printed


def test_one_create_reads_at_most_20000_characters(outputs):
    assert PROVE in COMMANDS
    assert {"explain brief", "explain acceptance", "explain cold-read", "new -"} <= set(outputs)
    characters = len(SKILL) + sum(map(len, outputs.values())) + MAX_SKETCH_REPORT
    print(f"one create reads {characters:,} characters")
    assert characters <= MAX_CHARACTERS


def test_the_last_command_gives_the_start_command_for_the_hand_off(outputs):
    assert "run .harness/spec.yaml" in outputs[COMMANDS[-1]]
    assert outputs[COMMANDS[-1]].endswith("check-spec: OK\n")


@pytest.mark.slow
@pytest.mark.usefixtures("outputs")
def test_the_sketch_passes_with_a_short_report(tmp_path, monkeypatch):
    packages = REPO / ".clients" / "browser" / "node_modules"
    if not (packages.is_dir() and shutil.which("chromium")):
        (pytest.fail if os.environ.get("BROWSER_TESTS") else pytest.skip)("run tests/prove/install-browser.sh first")
    monkeypatch.setenv("NODE_PATH", str(packages))
    sketch = tmp_path / "sketch.html"
    sketch.write_text(SKETCH, encoding="utf-8")

    result = run("prove", "--sketch", sketch)

    assert result.status == 0, result
    assert len(result.out + result.err) <= MAX_SKETCH_REPORT


@pytest.mark.slow
@pytest.mark.usefixtures("outputs")
def test_the_short_plan_says_each_thing_once(monkeypatch):
    shutil.rmtree("node_modules")
    monkeypatch.setenv("PATH", os.defpath)
    plan = run("plan", "--short").out

    assert plan.count("check-spec: partial") == 1
    assert re.search(r"Fails today.*", plan)[0].count("tips/page.tsx") == 1


def test_the_cold_read_comes_before_the_tests():
    assert COMMANDS.index("explain cold-read") < COMMANDS.index("explain acceptance")
