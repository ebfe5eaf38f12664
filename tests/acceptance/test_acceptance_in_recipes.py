"""What `new` and the edit steps write for acceptance tests, and what `check` says about it."""

import json
import shutil

import pytest

import apps
from briefs import brief, pin
from harness_spec.checker.build_context import locate_recipe
from harness_spec.edit.generate.acceptance import disable_acceptance, enable_acceptance, sync_acceptance
from harness_spec.edit.generate.acceptance_files import kit_files
from harness_spec.edit.write.change import Change
from harness_spec.edit.write.errors import EditError
from harness_spec.parsing.files import Files
from harness_spec.project.gate_commands import dev_server
from harness_spec.project.production_server import acceptance_server
from harness_spec.project.workspaces import Project
from harness_spec.recipe.acceptance import CONTRACTS, FOLDER, SETTINGS, SUITES, WEB
from harness_spec.recipe.spec_keys import COMMANDS, PRD, SPEC
from harness_spec.rule_api.sample_builders import ACCEPTANCE_TEST, TWO_PRDS, acceptance
from projects import run

STEPS = """const topic = mirror.topic({ messages: 25 });
  await page.goto("/tips");
  await page.getByLabel("Topic id").fill(topic.id);
  await page.getByRole("button", { name: "Load" }).click();
  await expect(page.getByTestId("message").first()).toContainText(topic.messages.at(-1).text);"""
CONTRACT_STEPS = 'const jar = await ethers.deployContract("TipJar");\n  await expect(jar.tip()).to.be.reverted;'
FIRST_PRD = ".harness/prds/01-tip-jar.md"
SAMPLE_TEST = f"{FOLDER}/01-tips.spec.cjs"


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return pin(empty, "2.0.0-rc.4")


def accepted_brief(**more):
    data = brief(count=2, app="packages/nextjs/app", acceptance=True, values={"limit": 3}, **more)
    data["increments"][0]["journeys"][0]["names"] = ['the field "Topic id"', "Load", "test id `message`"]
    return data


def fill_tests(project):
    for suite, steps in ((WEB, STEPS), (CONTRACTS, CONTRACT_STEPS)):
        for file in (project.root / FOLDER).glob(f"*{suite.suffix}"):
            file.write_text(file.read_text("utf-8").replace("unwritten();", steps), "utf-8")


def apply(project, step):
    with Change(locate_recipe(project.root)) as change:
        step(change)
        change.write()
    return change


def gate_names(project):
    return [command["name"] for command in project.json(COMMANDS)["commands"]]


@pytest.mark.parametrize("version", ["1.2.2", "2.0.0-rc.4"])
def test_new_writes_a_recipe_that_is_clean_once_its_tests_are_filled(app, version):
    data = accepted_brief(contracts="hardhat")
    data["increments"][0]["interface"] = "contract TipJar {\n  function tip() external payable;\n}\n"
    ran = pin(app, version).brief("new", data)

    assert ran.status == 0
    assert "left to you: replace each `unwritten()`" in ran.out
    assert [finding.rule for finding in app.check().problems] == ["acceptance-test-unwritten"] * 3
    assert gate_names(app)[-4:] == ["build", "types", "acceptance", "acceptance-contracts"]
    assert FOLDER + "/" not in app.read(SPEC)
    assert app.json(SETTINGS) == {
        "server": {"command": "yarn next:serve"},
        "contracts": {"folder": "packages/hardhat"},
        "increments": [
            {"prd": FIRST_PRD, "test": "01-tip-jar.spec.cjs", "contractTest": "01-tip-jar.contract.cjs"},
            {"prd": ".harness/prds/02-leaderboard.md", "test": "02-leaderboard.spec.cjs"},
        ],
        "values": {"limit": 3},
    }
    for words in ('the field "Topic id"', "function tip() external payable;", WEB.command, CONTRACTS.command):
        assert words in app.read(FIRST_PRD)
    fill_tests(app)
    assert [finding.rule for finding in app.check().findings if finding.rule != "old-schema"] == []


def test_new_with_force_keeps_written_tests(app):
    app.brief("new", accepted_brief())
    fill_tests(app)

    assert app.brief("new", accepted_brief(), "--force").status == 0
    assert STEPS in app.read(f"{FOLDER}/01-tip-jar.spec.cjs")


def test_update_changes_nothing_after_the_tests_are_written(app):
    app.brief("new", accepted_brief())
    fill_tests(app)
    before = app.snapshot()

    assert run("update", app.root).status == 0
    assert app.snapshot() == before


def test_the_pin_command_asks_for_playwright(app):
    app.write({"package.json": json.dumps({**app.json("package.json"), "devDependencies": {}})})

    assert "hedera-harness@1.2.2 playwright`" in app.brief("new", accepted_brief(), "--schema", "2").out


def test_the_secret_scan_finds_nothing_in_the_kit(project):
    project.write(kit_files(SUITES))

    assert "acceptance/" not in str(project.plan())


@pytest.mark.parametrize(
    ("scripts", "expected"),
    [
        ({"dev": "next dev", "build": "next build", "start": "next start"}, "npm run start"),
        ({"build": "next build", "start": "next start -p 4000"}, "npx next start --port $PORT"),
        ({"dev": "vite", "build": "vite build", "preview": "vite preview"}, "npx vite preview --port $PORT"),
        ({"dev": "vite --port=5000"}, "npx vite --port $PORT"),
        ({"dev": "next dev", "start": "next start"}, "npm run dev"),
        ({"start": "node server.js"}, "npm run start"),
        ({}, ""),
    ],
)
def test_the_server_is_the_production_one_and_listens_on_the_given_port(empty, scripts, expected):
    empty.write({"package.json": json.dumps({"scripts": scripts}), "package-lock.json": "{}"})
    project = Project(Files(str(empty.root)))

    assert acceptance_server(project, dev_server(project)[0]) == expected


def test_enable_adds_everything_once_and_disable_keeps_the_tests(project):
    prd, validator = project.read(PRD), project.json(COMMANDS)
    apply(project, enable_acceptance)

    assert project.rules() == ["acceptance-test-unwritten"]
    assert gate_names(project) == ["build", "acceptance"]
    assert WEB.command in project.read(PRD)
    assert not apply(project, enable_acceptance).pending

    apply(project, disable_acceptance)
    assert (project.read(PRD), project.json(COMMANDS), project.rules()) == (prd, validator, [])
    assert 'test("See tips"' in project.read(f"{FOLDER}/01-increment.spec.cjs")


def test_enable_adds_the_build_that_a_production_server_needs(empty):
    empty.lay({"package.json": '{"scripts": {"start": "next start"}}', COMMANDS: '{"commands": []}'})
    apply(empty, enable_acceptance)

    assert gate_names(empty) == ["build", "acceptance"]


def test_enable_restores_the_kit_and_the_settings_and_finds_the_written_tests(app):
    app.brief("new", accepted_brief())
    fill_tests(app)
    shutil.rmtree(app.root / FOLDER / "mirror")
    app.write({SETTINGS: None})
    assert sorted(app.rules()) == ["acceptance-kit-missing", "acceptance-settings"]

    apply(app, enable_acceptance)
    assert app.rules() == []
    assert app.json(SETTINGS)["values"] == {"limit": 3}


@pytest.mark.slow
def test_every_missing_file_that_the_gates_load_is_reported(app):
    app.brief("new", accepted_brief(contracts="hardhat"))
    loaded = kit_files(SUITES)
    del loaded[f"{FOLDER}/web/sketch-server.cjs"]

    for path, text in loaded.items():
        app.write({path: None})
        found = [finding.rule for finding in app.findings() if path in finding.message]
        assert found == ["acceptance-kit-missing"], path
        app.write({path: text})


def test_sync_gives_a_new_prd_a_test_and_removes_it_with_the_prd(empty):
    empty.lay(acceptance() | {SPEC: TWO_PRDS, ".harness/next.md": "# Totals\n\nShow totals."})
    assert empty.rules() == ["acceptance-settings"]
    apply(empty, sync_acceptance)
    assert [entry["test"] for entry in empty.json(SETTINGS)["increments"]] == ["01-tips.spec.cjs", "02-totals.spec.cjs"]

    def remove_first(change):
        change.edit_spec("remove", ("prd", 0))
        change.put(PRD, None)
        sync_acceptance(change)

    change = apply(empty, remove_first)
    assert empty.json(SETTINGS)["increments"] == [{"prd": ".harness/next.md", "test": "02-totals.spec.cjs"}]
    assert empty.read(change.kept[SAMPLE_TEST]) == ACCEPTANCE_TEST


def test_a_renamed_prd_keeps_its_test(empty):
    apply(empty.lay(acceptance(prd_path=".harness/old.md")), sync_acceptance)

    assert empty.json(SETTINGS)["increments"] == [{"prd": PRD, "test": "01-tips.spec.cjs"}]


def test_broken_settings_are_refused_and_not_replaced(empty):
    with pytest.raises(EditError, match=r"settings\.json:1"):
        apply(empty.lay(acceptance() | {SETTINGS: "{oops"}), enable_acceptance)


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({SAMPLE_TEST: None}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: ""}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: b"\xff\xfe"}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: f"/* {ACCEPTANCE_TEST} */"}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: 'test("See tips", async () => {});'}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: f'{ACCEPTANCE_TEST}\ntest("Later", async () => {{}});'}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: ACCEPTANCE_TEST.replace("test(", "test.skip(")}, "acceptance-test-unwritten"),
        ({SAMPLE_TEST: ACCEPTANCE_TEST.replace("test(", "test.only(")}, "acceptance-test-unwritten"),
        ({SETTINGS: "[]"}, "acceptance-settings"),
        (acceptance(server="yarn serve"), "acceptance-settings"),
        (acceptance(server=""), "acceptance-settings"),
        (
            {SPEC: f"baseline:\n  commands:\n    - name: install\n      command: yarn install && {WEB.command}"},
            "acceptance-too-early",
        ),
    ],
)
def test_what_would_fail_every_attempt_is_an_error(empty, files, rule):
    empty.lay(acceptance() | files)

    assert {(finding.severity, finding.rule) for finding in empty.findings()} == {("error", rule)}


def test_a_comment_about_unwritten_tests_is_no_finding_and_the_gate_counts_as_grading(empty):
    empty.lay(acceptance(f"// Replace each unwritten()\n{ACCEPTANCE_TEST}"))

    assert empty.check().findings == []
