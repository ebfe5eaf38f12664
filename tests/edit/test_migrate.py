import json
import os

import pytest

from harness_spec.recipe.spec_keys import OLD_CHECKLIST, PROMPTS_FOLDER, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import WHEN_NAMED, run

OLD = f"""# Our recipe.

name: tip-jar
description: Tips.
prd: .harness/prd.md
generator: # the usual
  provider: command
  command: agent
  # never ask
  args: [-p, --force, --workspace, "{{workspace}}"]

skills:
  - hts

# Health first.
extend: # in place
  baseline:
    commands:
      # cached
      - name: install
        command: "yarn install"

validators:
  playwright: {SMOKE}
contract: {OLD_CHECKLIST} # graded
validator:
  enabled: true
maxAttempts: 3
logging:
  notes: notes.md
"""
NEW = f"""# Our recipe.

schemaVersion: 3
name: tip-jar
description: Tips.
prd: .harness/prd.md
agent: cursor # the usual

# Health first.
# in place
baseline:
  commands:
    # cached
    - name: install
      command: "yarn install"

validators:
  playwright: {SMOKE}
eval: {OLD_CHECKLIST} # graded
validator:
  enabled: true
maxAttempts: 3
"""
CHECKLIST_TEXT = """{"assertions": [
\t{"id": "%s1", "journey": "See tips", "statement": "Seat \\"C2\\" at /seats/C1 is listed.", "howToVerify": "Look."},
\t{"id": "%s2", "journey": "See tips", "statement": "ERC20 and C3 too.", "howToVerify": ["After %s1-%s2,\\n%s1を確認"]}
]}"""


@pytest.fixture
def old(project):
    prompts = {
        f"{PROMPTS_FOLDER}/repair-semantic.md": "Fix {{contract}}.\r\n",
        f"{PROMPTS_FOLDER}/validator.md": "{{ contract }}",
    }
    files = {SPEC: OLD, OLD_CHECKLIST: CHECKLIST_TEXT % (("C",) * 5), SMOKE: WHEN_NAMED[SMOKE], **prompts}
    return project.lay(sample_builders.pinned("1.2.2")).write(files)


def migrated(project, text):
    ran = run("migrate", project.lay(sample_builders.spec(f"schemaVersion: 2\n{text}")).root)
    assert (ran.status, project.check().loads) == (0, True)
    return project.read()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_whole_recipe(old, newline):
    (old.root / PROMPTS_FOLDER / "repair-semantic.md").chmod(0o600)
    before = old.write({SPEC: OLD.replace("\n", newline)}).check()
    ran = run("migrate", old.root)

    assert old.read() == NEW.replace("\n", newline)
    assert old.read(OLD_CHECKLIST) == CHECKLIST_TEXT % (("E",) * 5)
    assert sorted(os.listdir(old.root / PROMPTS_FOLDER)) == ["repair-eval.md", "validator.md"]
    assert old.read(f"{PROMPTS_FOLDER}/repair-eval.md") == "Fix {{eval}}.\r\n"
    assert (old.root / PROMPTS_FOLDER / "repair-eval.md").stat().st_mode & 0o777 == 0o600
    assert "# never ask" in ran.out
    assert "yarn add --dev --exact hedera-harness@2.0.0-rc.4" in ran.out
    after = old.check(schema=3)
    assert (after.problems, after.stages, after.resolved["agent"]) == ([], before.stages, before.resolved["agent"])


def test_second_migration_and_a_diff_change_nothing(old):
    before = old.snapshot()
    assert "+eval: " in run("migrate", old.root, "--diff").out
    assert old.snapshot() == before

    run("migrate", old.root)
    once = old.snapshot()
    assert run("migrate", old.root).out.startswith("nothing to change")
    assert old.snapshot() == once


@pytest.mark.parametrize(
    ("text", "agent", "generator_stays"),
    [
        ("", "cursor", False),
        ("agent: claude", "claude", False),
        ("generator: {command: claude, args: [-p, '{prompt}']}", "claude", False),
        ("agent: cursor\ngenerator: {command: agent}", "cursor", False),
        ("generator: {command: agent, args: [--model, other]}", "cursor", True),
        ("generator: {command: claude, env: {A: b}}", "cursor", True),
        ("generator: {command: agent, timeoutMs: 5000}", "cursor", True),
        ("agent: claude\ngenerator: {command: agent}", "claude", True),
        ("generator: {command: claude}\nvalidator: {enabled: true}", "cursor", True),
    ],
)
def test_agent_stays_the_same(project, text, agent, generator_stays):
    assert ("generator" in migrated(project, text)) == generator_stays
    assert project.check().resolved["agent"] == agent


def test_stock_validator_becomes_a_switch_and_a_custom_one_stays(project):
    assert "validator:\n  enabled: true\n" in migrated(project, "validator:\n  command: agent\n  args: [-p]")
    assert "command: mine" in migrated(project, "validator:\n  command: mine")


@pytest.mark.parametrize(
    "seed",
    [
        "seed:\n  repo: a\n  preflight:\n    commands:\n      - name: seed-install\n        command: yarn install\n",
        "seed: {preflight: {commands: [yarn install]}}\n",
        "seed: {repo: a}\n",
    ],
)
def test_isolated_recipe_gets_a_baseline(project, seed):
    run("migrate", project.write({SPEC: f"name: a\ndescription: b\n{seed}"}).root)

    assert project.check().problems == []
    assert "seed" not in project.read() and "command: yarn install" in project.read()


def test_recipe_bumped_by_hand_is_finished_and_keeps_its_agent(project):
    run("migrate", project.lay(sample_builders.spec("skills: []\nextend: {}")).root)
    assert (project.rules(), project.check().resolved["agent"]) == ([], "claude")


def test_gates_that_the_migration_breaks_are_left_to_the_user(old):
    gates = {
        "fileAssertions": {"required": [f"{PROMPTS_FOLDER}/repair-semantic.md"]},
        "jsonAssertions": [{"file": "package.json", "path": "devDependencies.hedera-harness", "equals": "1.2.2"}],
    }
    out = run("migrate", old.write({STATIC: json.dumps(gates)}).root).out

    assert "repair-semantic.md` fails after these changes" in out
    assert "asserts the old harness's pin" in out


@pytest.mark.parametrize(("module", "function"), [(os, "replace"), (os, "fsync")])
@pytest.mark.parametrize("failing_call", [1, 2, 3, 4])
def test_failed_write_leaves_every_file_as_it_was(old, monkeypatch, module, function, failing_call):
    before, real, calls = old.snapshot(), getattr(module, function), []

    def failing(*arguments, **options):
        calls.append(arguments)
        if len(calls) >= failing_call:
            raise OSError(28, "No space left on device")
        return real(*arguments, **options)

    monkeypatch.setattr(module, function, failing)
    ran = run("migrate", old.root)

    assert (ran.status, old.snapshot()) == (2, before)
    assert "No space left on device" in ran.err


@pytest.mark.parametrize("text", ["Open /?seat=C1.", "Seat 'C1' shows.", "Seat `C1` shows.", "座席「C1」が見える。"])
def test_app_data_that_looks_like_an_id_is_kept_and_named(old, text):
    assertions = [{"id": "C1", "statement": text}, {"id": "C2", "statement": "It's as in C1, the user's list."}]
    out = run("migrate", old.write({OLD_CHECKLIST: json.dumps({"assertions": assertions}, indent=1)}).root).out

    statements = [assertion["statement"] for assertion in old.json(OLD_CHECKLIST)["assertions"]]
    assert statements == [text, "It's as in E1, the user's list."]
    assert "mentions on line(s) 9" in out and "on line(s) 5 of" in out


def test_it_counts_the_findings_that_remain_and_none_is_about_a_renamed_prompt(old):
    out = run("migrate", old.write({".harness/prd.md": None}).root).out

    assert "prompt-override" not in out
    assert f"the {len(old.check(schema=3).problems)} finding(s)" in out
