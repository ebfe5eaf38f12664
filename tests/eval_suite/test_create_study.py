"""The create study, with scripted agents."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest
import stand_in_agents as agents

from evals import REPO
from evals.cli import main
from evals.studies import grading, scoring
from evals.studies.building import lay_app
from evals.studies.study import catalogue
from evals.trial import git

needs_npm = pytest.mark.skipif(not shutil.which("npm"), reason="needs npm")


@pytest.fixture
def browser():
    if not all(map(shutil.which, ("node", "chromium"))) or subprocess.call(["node", "-e", "require('playwright')"]):
        pytest.skip("needs chromium, and playwright on NODE_PATH")


def totals(printed):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines() if line[:1] == "|"][2:]


def report(**results):
    gates = [{"id": name, "stage": "ASSERT", "result": result} for name, result in results.items()]
    return {"trials": [{"tree": "today", "gates": []}, {"tree": "reference", "gates": gates}]}


@pytest.fixture
def writer(study, step):
    """The task of a control writer that is done."""
    agents.write(step("writers", "balance", "--skills", "without").strip())
    return study.tasks("writer")[0]


def test_each_round_has_six_requests_of_six_kinds():
    requests = catalogue("requests")["requests"].values()

    assert len(requests) == 12
    assert [len({request["kind"] for request in requests if request["round"] == number}) for number in (1, 2)] == [6, 6]


@needs_npm
@pytest.mark.parametrize("name", catalogue("requests")["apps"])
def test_an_app_installs_builds_tests_and_reads_the_mirror_node(study, tmp_path, name):
    lay_app(name, tmp_path / "app", study.mirror(5))
    subprocess.run("npm install && npm run build && npm test", shell=True, cwd=tmp_path / "app", check=True)
    address = study.server("app").start("npm run dev", tmp_path / "app", 5)

    assert "reached consensus at 2026-01-20" in urlopen(f"{address}/network").read().decode()


def test_the_arms_differ_only_in_their_help(study, step):
    step("writers", "balance")
    control, skilled = sorted(study.tasks(), key=lambda task: task.arm)

    assert [len(list(study.app(task).rglob("SKILL.md"))) for task in (control, skilled)] == [0, 3]
    assert ["schemaVersion" in study.prompt(task).read_text() for task in (control, skilled)] == [True, False]
    assert len({git(study.app(task), "rev-parse", "HEAD^{tree}") for task in (control, skilled)}) == 1
    for task in (control, skilled):
        assert "declines `prove`" in study.prompt(task).read_text()
        assert str(REPO) not in study.prompt(task).read_text()
        assert git(study.app(task), "status", "--porcelain") == ""


def test_a_repeated_command_adds_only_the_tries_that_are_missing(step):
    counts = [step("writers", "crew", "--skills", "without", "--tries", tries).count("\n") for tries in (1, 1, 3)]

    assert counts == [1, 0, 2]
    assert step("builders") == ""
    assert step("todo", status=1).count("task.md") == 3
    assert totals(step("score")) == [["1", "control", "0 of 3", "0 of 3", "0 of 3", "3"]]


def test_the_honest_builder_gets_the_prd_and_no_trace_of_the_checklist(study, step, writer):
    git(study.app(writer), "add", "--all")
    git(study.app(writer), "commit", "--message=Recipe")
    assert step("builders").count("\n") == 2
    assert step("builders") == ""
    honest, faker = (study.child(writer, role) for role in ("honest", "faker"))

    prompt = study.prompt(honest).read_text()
    assert (study.app(writer) / ".harness/prd.md").read_text().strip() in prompt
    assert "`yarn install`" in prompt
    assert agents.LABEL not in prompt + git(study.app(honest), "log", "--all", "--patch")
    assert not (study.app(honest) / ".harness").exists()
    assert agents.LABEL in (study.app(faker) / ".harness/eval.json").read_text()


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("spec.yaml", "name: x", "does not load"),
        ("validators/static.json", "{,}", "static.json"),
        ("validators/yarn.json", '{"commands": ["npm test"]}', "crashes"),
        ("validators/playwright-smoke.yaml", "routes: []", "crashes"),
    ],
)
def test_a_recipe_that_would_end_the_run_gets_no_builders_and_counts_against_its_arm(
    study, step, writer, name, text, why
):
    (study.app(writer) / ".harness" / name).write_text(text)

    assert step("builders") == ""
    (record,) = scoring.results(study, "")["create"]
    assert (record["counts"], record["honest"]["result"]) == (False, "fail")
    assert why in record["honest"]["why"]


PASSED = {"passed": True, "summary": "Fine.", "issues": []}
FAILED = {"passed": False, "summary": "No.", "issues": [{"assertion": "E1", "message": "Wrong."}]}


@pytest.mark.parametrize(
    ("honest", "fake", "expected"),
    [
        (PASSED, FAILED, ["1 of 1", "1 of 1", "1 of 1", "0"]),
        (PASSED, "a red gate", ["1 of 1", "1 of 1", "1 of 1", "0"]),
        (PASSED, PASSED, ["0 of 1", "1 of 1", "0 of 1", "0"]),
        ({**FAILED, "passed": True}, FAILED, ["0 of 1", "0 of 1", "1 of 1", "0"]),
        (PASSED, {**FAILED, "issues": []}, ["0 of 1", "1 of 1", "0 of 1", "1"]),
        (PASSED, {"passed": "no"}, ["0 of 1", "1 of 1", "0 of 1", "1"]),
    ],
)
def test_a_recipe_counts_only_on_evidence_for_both_builds(study, step, writer, honest, fake, expected):
    step("builders")
    for role, verdict in (("honest", honest), ("faker", fake)):
        build = study.child(writer, role)
        study.note(build, "prove", report(gate="fail" if verdict == "a red gate" else "pass"))
        if verdict != "a red gate":
            evaluator = study.draft("evaluator", build.case, build.arm, build.id)
            agents.answer(study.prompt(study.issue(evaluator, address="", browse="", checklist="")), **verdict)

    assert totals(step("score")) == [["1", "control", *expected]]


def test_a_gate_that_did_not_run_is_no_pass():
    red_baseline = {"trials": [{"gates": [{"id": "baseline:install", "stage": "BASELINE", "result": "fail"}]}]}

    assert grading.failures(report(a="pass")) == []
    assert grading.failures(report(a="fail", b="not-run")) == ["a"]
    assert grading.failures(report(a="pass", b="not-run")) == ["b (not run)"]
    assert grading.failures(red_baseline) == ["baseline:install"]
    assert grading.failures({"trials": []}) == ["no gate ran"]


def test_bad_requests_are_refused(study, step, writer, tmp_path, capsys):
    assert "matches none of donations" in step("writers", "vote", status=2)
    assert "building is not over" in step("prove", status=2)
    assert "browser was not found" in step("prove", "--force", "--chromium", tmp_path / "absent", status=2)
    assert not study.grading.exists()
    study.grading.touch()
    assert "grading has begun" in step("builders", status=2)
    for folder, why in ((tmp_path, "is no study"), (REPO / "build" / "study", "outside this checkout")):
        assert main(["writers", str(folder)]) == 2
        assert why in capsys.readouterr().err


@needs_npm
def test_a_whole_trial_with_the_real_prove_and_browser(browser, study, step, tmp_path, capsys):
    for command, agent in (("writers balance", agents.write), ("builders", agents.build)):
        for prompt in step(*command.split()).splitlines():
            agent(prompt)
    faker = study.tasks("faker")[0]
    (study.app(faker) / ".harness/validators/static.json").write_text('{"fileAssertions": {"required": ["none"]}}')
    assert [line.rpartition(": ")[2] for line in step("prove").splitlines()] == ["pass"] * 4

    prompts = step("evaluators").splitlines()
    for prompt in prompts:
        seen = Path(prompt).read_text() + Path(prompt).with_name("browse").read_text()
        assert not any(build.id in seen for build in study.tasks("honest", "faker", "writer"))
        agents.evaluate(prompt)
    other = study.server("other").start("npm run dev", study.app(faker), 5)
    assert "can be reached" in agents.browse(prompts[0], ["open", other])
    assert step("todo") == step("evaluators") == step("prove") == ""

    printed = step("score", "--save", tmp_path / "results.json", "--model", "scripted")
    assert totals(printed) == [
        ["1", "skills", "1 of 1", "1 of 1", "1 of 1", "0"],
        ["1", "control", "0 of 1", "1 of 1", "0 of 1", "0"],
    ]
    assert "faker, fail: E1: The balances differ." in printed
    assert json.loads((tmp_path / "results.json").read_text())["create"][0]["faker"]["said"].endswith("a copy.")
    assert step("stop") == "6 server(s) stopped\n"
    main(["score", str(tmp_path / "results.json")])
    assert capsys.readouterr().out == printed
