"""Projects of hedera-harness 3.x. No release of it is run: these follow its documentation."""

import json

import pytest
import yaml

import apps
from briefs import STAGE_SETS, brief
from harness_spec.recipe.spec_keys import PRD, SPEC
from harness_spec.rule_api import sample_builders
from harness_spec.rule_api.sample_builders import pinned, successor
from projects import BASE_SPEC, run

FILE = "harness.yaml"
VALID_COMMANDS = "install: yarn install\nbuild: yarn build\nserve: yarn dev\n"
UNPINNED = sample_builders.package('"devDependencies": {}')


@pytest.fixture
def app(empty):
    manifest = json.loads((apps.scaffold(empty.root) / "package.json").read_text())
    manifest["devDependencies"]["hedera-harness"] = "^3.0.0"
    return empty.write({"package.json": json.dumps(manifest), ".claude/skills/a/SKILL.md": ""})


@pytest.mark.parametrize(
    ("sample", "schema", "expected"),
    [
        (successor(), None, []),
        (successor() | UNPINNED, None, []),
        (successor() | {SPEC: BASE_SPEC}, None, ["successor-project"]),
        (successor() | {SPEC: BASE_SPEC} | pinned("2.0.0-rc.4"), 3, ["successor-project"]),
        (successor() | {FILE: None}, None, ["no-recipe"]),
        (pinned("3.1.0"), None, ["harness-version"]),
    ],
)
def test_which_harness_a_project_is_on(empty, sample, schema, expected):
    assert (empty.lay(sample).check().schema, empty.rules()) == (schema, expected)


@pytest.mark.parametrize("root", [".", FILE, "specs/tips.md"])
def test_without_a_doctor_the_result_is_not_partial(empty, root):
    ran = run("check", empty.lay(successor()).root / root)
    assert ran[:2] == (0, "stages that will run: TEST, EVALUATE\ncheck-spec: OK\n")


@pytest.mark.parametrize(
    ("commands", "expected"),
    [
        (VALID_COMMANDS + "test: null", ""),
        (VALID_COMMANDS + "tests: yarn lint", "warning unknown-key"),
        (VALID_COMMANDS + "tests: yarn lint # check-spec: ignore[unknown-key] ours", ""),
        (VALID_COMMANDS + "validator: {enabled: true}", "warning unknown-key"),
        (VALID_COMMANDS + "test: {run: yarn lint, dir: app}", "warning unknown-key"),
        (VALID_COMMANDS + "test: yarn test --ci", "error missing-script"),
        (VALID_COMMANDS + "test: {run: yarn lint, cwd: nowhere}", "error missing-script"),
        (VALID_COMMANDS + "test: npx jest --watch", "error gate-never-exits"),
        (VALID_COMMANDS + "test: {cwd: app}", "error load-error"),
        (VALID_COMMANDS.replace("serve: yarn dev", ""), "error load-error"),
        (VALID_COMMANDS.replace("yarn dev", "yarn build"), "error server-does-not-serve"),
        (VALID_COMMANDS.replace("yarn dev", "npx next start"), ""),
        (VALID_COMMANDS.replace("yarn install", "npm install"), "error wrong-package-manager"),
        ("\ufeff" + VALID_COMMANDS.replace("\n", "\r\n"), ""),
        ("install: [", "error syntax-error"),
    ],
)
def test_the_commands_get_the_findings_of_a_recipes(empty, commands, expected):
    assert empty.lay(successor(commands=commands)).reported() == expected


def test_the_wording_of_a_claim_is_left_to_the_review(empty):
    assert empty.lay(successor("- After a tip, the `useTips` hook works and shows the balance.")).findings() == []


def test_set_unset_and_fix_edit_harness_yaml_and_the_other_edits_refuse(empty):
    empty.lay(successor(commands=f"# ours\n{VALID_COMMANDS}tset: yarn lint\n"))
    assert run("check", empty.root, "--fix").status == 0
    assert empty.edit("set", "build", "{run: yarn build, cwd: .}").status == 0
    assert yaml.safe_load(empty.read(FILE))["build"] == {"run": "yarn build", "cwd": "."}
    assert [empty.edit(*words).status for words in (("set", "build", "yarn build"), ("unset", "test"))] == [0, 0]

    refused = [("unset", "serve"), ("set", "maxAttempts", "2"), ("enable", "smoke"), ("rename-route", "/tips", "/a")]
    assert [empty.edit(*words).status for words in refused] == [2] * 4
    assert empty.read(FILE) == f"# ours\n{VALID_COMMANDS}"


def test_new_writes_the_commands_and_a_spec_of_claims_for_each_increment(app):
    data = brief(STAGE_SETS[-1], 2, "packages/nextjs/app", contracts="hardhat", max_attempts=2)
    first = data["increments"][0]["journeys"][0]
    first.update(outcome='The total is 5. It reads "Thanks. Bye".', element="#total", unit="HBAR")
    first["states"] = {"empty": "No tips yet."}
    ran = app.brief("new", data)

    assert (ran.status, "--max-attempts 2" in ran.out, (app.root / ".harness").exists()) == (0, True, False)
    assert yaml.safe_load(app.read(FILE))["build"] == "yarn hardhat:compile && yarn next:build"
    text = app.read("specs/tip-jar-01-tip-jar.md")
    assert (
        '- On `/tips` in `#total`: The total is 5. (in HBAR)\n- On `/tips` in `#total`: It reads "Thanks. Bye".' in text
    )
    assert all(
        part in text for part in ("`#total-empty`: No tips yet.", "## Out of scope\n\n- No refunds", "Press Sign.")
    )
    assert "Built already, and to stay: See the tips" in app.read("specs/tip-jar-02-leaderboard.md")
    assert app.check(doctor=True).status == "clean"


def test_new_keeps_harness_yaml_and_replaces_a_spec_only_with_force(app):
    commands = "install: yarn install\nbuild: yarn next:build\nserve: yarn next:dev # mine\n"
    app.write({FILE: commands, "specs/tip-jar.md": "Mine."})

    assert app.brief("new", brief()).status == 2
    said = app.brief("new", brief(), "--force").out
    assert (app.read(FILE), app.rules()) == (commands, [])
    assert app.read(next(line for line in said.splitlines() if "kept a copy" in line).split()[-1]) == "Mine."
    assert app.brief("new", brief(), "--schema", "3").status == 0 and (app.root / SPEC).exists()


def test_plan_shows_the_commands_in_order_and_how_to_start(app):
    app.brief("new", brief())
    plan = json.loads(run("plan", app.root, "--format", "json").out)

    assert [(step["stage"], step["command"]) for step in plan["steps"] if step["command"]][-3:] == [
        ("TEST", "yarn install"),
        ("TEST", "yarn next:build"),
        ("EVALUATE", "yarn next:dev"),
    ]
    assert "yarn hedera-harness run --spec specs/tip-jar.md" in plan["next"]
    assert all("--continue" in run("plan", app.root, *flags).out for flags in ([], ["--short"], ["--format=markdown"]))
    assert json.loads(run("inspect", app.root).out)["specs"] == ["specs/tip-jar.md"]


def test_migrate_carries_a_recipe_over_deletes_nothing_and_lists_the_rest(empty):
    apps.scaffold(empty.root)
    empty.brief("new", brief(STAGE_SETS[-1], app="packages/nextjs/app", contracts="hardhat", agent="cursor"))
    before = empty.snapshot()
    ran = run("migrate", empty.root, "--to", "3.x")
    after = empty.snapshot()

    assert (ran.status, {path: after[path] for path in before}) == (0, before)
    assert yaml.safe_load(empty.read(FILE)) == {
        "install": "yarn install",
        "build": "yarn hardhat:compile && yarn hardhat:test && yarn next:lint && yarn next:build",
        "test": "yarn next:check-types",
        "serve": "yarn next:dev",
    }
    assert empty.read("specs/tip-jar.md").startswith(empty.read(PRD))
    assert "- On `/tips`: The tips include 'first'." in empty.read("specs/tip-jar.md")
    assert all(
        lost in ran.out for lost in ("required files", "`chainValidation`", "`cursor`", "`deploy`", "secret scan")
    )
    assert f"specs/tip-jar.md:{empty.read(PRD).splitlines().index('## Checks') + 1} lists the recipe's gates" in ran.out
    assert run("check", empty.root / FILE).status == 0
    assert run("migrate", empty.root, "--to", "3.x").status == 0 and empty.snapshot() == after


def test_a_refused_edit_points_at_the_kept_brief(app):
    app.brief("new", brief())

    ran = app.edit("rename-route", "/tips", "/gifts")

    assert ran.status == 2
    assert "edit its kept brief (`specs/tip-jar.brief.yaml`) and run `harness-spec update`" in ran.err
