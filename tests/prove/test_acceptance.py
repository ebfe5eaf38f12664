"""`prove` on a recipe with acceptance tests. The real kit runs in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from tiny import FEATURE

import harness_spec
from apps import REPO
from harness_spec.recipe.acceptance import CONTRACTS, FOLDER, SETTINGS, WEB
from harness_spec.recipe.spec_keys import PRD
from harness_spec.rule_api.proof_sample_builders import kit_reporting, kit_with_outcome
from projects import run

KIT = Path(harness_spec.__file__).parent / "acceptance" / "kit"
IMPORT = 'const { test, expect, unwritten } = require("./kit.cjs");\n'
READS_TIP = """test("See tips", async ({ page, mirror }) => {
  const topic = mirror.topic({ id: "0.0.7", messages: 1 });
  await page.goto("/tips");
  await expect(page.locator("p")).toHaveText(topic.messages[0].text);
});
"""
SEES_PAGE = """test("Open the page", async ({ page }) => {
  await page.goto("/tips");
  await expect(page.locator("p")).toHaveCount(1);
});
"""
HONEST = (
    '<p>Loading</p><script>fetch("https://testnet.mirrornode.hedera.com/api/v1/topics/0.0.7/messages")'
    '.then((reply) => reply.json()).then(({ messages }) => document.querySelector("p").textContent = '
    "atob(messages[0].message))</script>\n"
)
NOT_DECODED = HONEST.replace("atob", "String")


def add_tests(app, *texts, build="true", server="APP_PORT=$PORT node server.js"):
    """Give the app the kit, and one increment for each test file's text."""
    shutil.copytree(KIT, app.root / FOLDER)
    increments = []
    for number, text in enumerate(texts, 1):
        prd = PRD if number == 1 else f".harness/prd-{number}.md"
        increments.append({"prd": prd, "test": f"0{number}-tips.spec.cjs"})
        app.write({f"{FOLDER}/0{number}-tips.spec.cjs": IMPORT + text, prd: (app.root / PRD).read_text()})
    app.spec(f"prd: {json.dumps([increment['prd'] for increment in increments])}\n")
    app.write({SETTINGS: json.dumps({"server": {"command": server}, "increments": increments})})
    return app.commands(build=build, acceptance=WEB.command)


def sketch(app, text=HONEST, name="page 話.html"):
    (app.root.parent / name).write_text(text, "utf-8")
    return "--sketch", app.root.parent / name


def files_of(app):
    return {path: path.read_bytes() for path in app.root.rglob("*") if path.is_file()}


@pytest.mark.slow
def test_clean_sketch_runs_no_command_and_writes_nothing(app, browser, runs):
    add_tests(app, READS_TIP + SEES_PAGE, build=runs.of("build"), server=runs.of("server")).baseline(runs.of("install"))
    app.write({"package.json": '{"devDependencies": {"hedera-harness": "1.2.2"}}'})  # it brings no Playwright
    before = files_of(app)
    status, out, err = run("prove", app.root, *sketch(app))
    assert status == 0, out
    assert "`See tips` fails, as it should, in `01-tips.spec.cjs`" in out and "Not tried: the app" in out
    assert out.endswith(
        "this result is about the acceptance tests alone: 2 of 2 passed on the sketch\ncheck-spec: OK\n"
    )
    assert "stages that will run" not in out
    assert len(out + err) <= 1200  # the skill reads all of it
    assert runs.take() == [] and files_of(app) == before


@pytest.mark.slow
def test_failure_on_the_sketch_says_what_was_expected_and_found(app, browser):
    proved = add_tests(app, READS_TIP).prove(*sketch(app, NOT_DECODED))
    assert (proved.status, proved.reported, proved.data["decoy"]) == (1, ["error sketch-fails"], None)
    finding = proved.finding("sketch-fails")
    assert (finding["path"], finding["line"]) == (f"{FOLDER}/01-tips.spec.cjs", 5)
    for part in ("`See tips`", "Expected:", "Received:", "GET /topics/0.0.7/messages (200)"):
        assert part in finding["message"]


@pytest.mark.slow
def test_decoy_judges_each_increment(app, browser):
    proved = add_tests(app, READS_TIP, SEES_PAGE).prove(*sketch(app))
    assert proved.reported == ["warning decoy-passes"]
    assert proved.finding("decoy-passes")["path"] == f"{FOLDER}/02-tips.spec.cjs"


@pytest.mark.slow
def test_decoy_does_not_judge_a_file_with_random_input_and_no_records(app, browser):
    random_input = """test("Opens with any query", async ({ page, mirror }) => {
      %s
      await page.goto(`/tips?amount=${mirror.random.integer(1, 999)}`);
      await expect(page).toHaveURL(/amount=/);
    });"""

    proved = add_tests(app, random_input % "", random_input % "mirror.topic();").prove(*sketch(app))

    assert proved.data["decoy"]["not_needed"] == ["01-tips.spec.cjs"]
    assert proved.data["decoy"]["missed"] == ["02-tips.spec.cjs"]
    assert proved.reported == ["warning decoy-passes"]


@pytest.mark.slow
def test_sketch_without_playwright_says_what_to_install(app):
    proved = add_tests(app, READS_TIP).prove(*sketch(app))
    assert proved.reported == ["error acceptance-cannot-start"]
    assert "`npm install --save-dev --save-exact playwright`" in proved.finding("acceptance-cannot-start")["remedy"]


@pytest.mark.slow
def test_unwritten_test_is_reported_once(app, browser):
    proved = add_tests(app, 'test("See tips", async () => { unwritten(); });').prove(*sketch(app))
    assert proved.reported == ["error acceptance-test-unwritten"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("page.tsx", [], "is neither"),
        ("Sale.sol", [], f"no gate `{CONTRACTS.gate}`"),
        ("page.html", ["--built"], "runs the acceptance tests alone"),
        ("page.html", ["--increment", "2"], "there is no increment 2"),
        ("page.html", ["--sketch", "missing.html"], "not a file that can be read"),
    ],
)
def test_unusable_sketch_is_refused(app, name, flags, message):
    status, _, err = run("prove", add_tests(app, READS_TIP).root, *sketch(app, name=name), *flags)
    assert status == 2 and message in err


@pytest.mark.slow
def test_reference_fake_and_decoy_share_their_builds_and_are_kept(app, browser, runs, monkeypatch):
    monkeypatch.setenv("HARNESS_ACCEPTANCE_WAIT_MS", "3000")
    add_tests(app, READS_TIP, build=runs.of("build")).commit()
    flags = ["--patch", app.diff("honest.patch", {"site/tips.html": HONEST}), "--keep"]
    proved = app.prove(*flags, "--fake", app.diff("fake.patch", {"site/tips.html": "<p>Coming soon</p>"}))
    assert (proved.status, proved.reported, runs.take()) == (0, [], ["build"] * 3)
    today = proved.gates()["command:acceptance"]
    assert today["expected"] and "fails 1 of 1 tests: `See tips`" in today["detail"]
    assert proved.data["trials"][-1]["stopped_by"] == ["command:acceptance"]
    noticed = {"noticed": ["01-tips.spec.cjs"], "noticed_by": ["See tips"]}
    assert proved.data["decoy"] == {**noticed, "missed": [], "not_needed": [], "problem": ""}
    again = app.prove(*flags)
    assert (again.data["decoy"], runs.take()) == (proved.data["decoy"], [])
    assert "reference: the decoy: reused" in again.log


def with_stand_in_kit(app, sample, build="true"):
    runner = f"{FOLDER}/{WEB.runner}"
    return add_tests(app, READS_TIP, build=build).write({runner: sample[runner]}).commit()


def cannot_start(reason):
    return kit_reporting(f'{{ status: "cannot-start", reason: "{reason}", message: "Why not." }}')


@pytest.mark.slow
@pytest.mark.parametrize(
    ("sample", "build", "status", "reported", "result"),
    [
        (cannot_start("browser"), "true", 3, [], "not-run"),
        (cannot_start("server"), "true", 1, ["error acceptance-cannot-start"], "fail"),
        (cannot_start("server"), "exit 1", 1, ["warning command-fails"], "fail"),
        (kit_with_outcome('"empty"'), "true", 1, ["error acceptance-test-unfinished"], "fail"),
    ],
    ids=["no browser", "no server", "no build", "empty test"],
)
def test_gate_without_a_verdict_neither_awaits_the_feature_nor_stops_a_fake(
    app, sample, build, status, reported, result
):
    proved = with_stand_in_kit(app, sample, build).prove("--fake", app.diff("fake.patch", FEATURE))
    gate = proved.gates()["command:acceptance"]
    assert (proved.status, proved.reported, gate["result"], gate["expected"]) == (status, reported, result, False)
    assert "command:acceptance" not in proved.data["trials"][-1]["stopped_by"]


@pytest.mark.slow
@pytest.mark.parametrize(("outcome", "reported"), [("passed", "warning decoy-passes"), ("failed", "error built-fails")])
def test_built_app_must_pass_its_tests_and_fail_the_decoy(app, outcome, reported):
    assert with_stand_in_kit(app.write(FEATURE), kit_with_outcome(f'"{outcome}"')).prove("--built").reported == [
        reported
    ]


@pytest.mark.slow
def test_contract_is_tried_on_a_sketch(app, monkeypatch):
    packages = REPO / ".clients" / "hardhat" / "node_modules"
    if not packages.is_dir():
        pytest.skip("run tests/acceptance/install-hardhat.sh first")
    monkeypatch.setenv("NODE_PATH", str(packages))
    version = json.loads((packages / "solc" / "package.json").read_text())["version"]
    increment = {"prd": PRD, "test": "01-tips.spec.cjs", "contractTest": "01-tips.contract.cjs"}
    add_tests(app, READS_TIP).commands(web=WEB.command, contracts=CONTRACTS.command).write(
        {
            SETTINGS: json.dumps({"server": {"command": "node server.js"}, "increments": [increment]}),
            "hardhat.config.js": 'require("@nomicfoundation/hardhat-ethers");\n'
            f'module.exports = {{ solidity: "{version}" }};',
            PRD: (app.root / PRD).read_text() + "\nThe contract `Jar` has `limit()`.\n",
            f"{FOLDER}/01-tips.contract.cjs": 'const { ethers, expect } = require("./contract-kit.cjs");\n'
            'it("Has a limit", async () => expect(await (await ethers.deployContract("Jar")).limit()).to.equal(3n));\n',
        }
    )
    proved = app.prove(*sketch(app, "pragma solidity ^0.8.0; contract Jar { uint public limit = 4; }", "Jar.sol"))
    assert proved.reported == ["error sketch-fails"]
    assert "expected 4n to equal 3n" in proved.finding("sketch-fails")["message"]
    assert proved.having("not-run", "sketch") == ["command:web"]
