"""The create study, with scripted agents and the tutorial's small app."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import stand_in_agents as agents

from evals import REPO
from evals.cli import main
from evals.prepare import commit
from evals.process import git
from evals.studies import network, proving, scoring
from evals.studies.study import catalogue

PACKAGES = REPO / ".clients" / "browser" / "node_modules"
CASE = "treasury-overview"


@pytest.fixture
def app(tmp_path):
    if not (PACKAGES.is_dir() and all(map(shutil.which, ("chromium", *network.TOOLS)))):
        (pytest.fail if os.environ.get("BROWSER_TESTS") else pytest.skip)("run evals/install-tools.sh first")
    folder = shutil.copytree(REPO / "examples" / "tutorial" / "app", tmp_path / "app")
    shutil.copytree(PACKAGES, folder / "node_modules", symlinks=True, dirs_exist_ok=True)
    commit(folder)
    return folder


@pytest.fixture
def writers(step, app, tmp_path):
    """Issue writers, and give the paths of their prompts."""
    (harness := tmp_path / "harness").mkdir()
    (harness / "README.md").write_text("The harness's own words.")
    return lambda *words, status=0: step("writers", *words, "--app", app, "--harness", harness, status=status)


@pytest.fixture
def writer(study, writers):
    """The task of a control writer that is done."""
    agents.write(writers(CASE, "--skills", "without").strip())
    return study.tasks("writer")[0]


def totals(printed):
    """Return each row's arm, its four measures and its number of unfinished tries."""
    rows = [line.split("|")[2:8] for line in printed.splitlines() if line.startswith("|")]
    return [[cell.strip() for cell in row] for row in rows[2:]]


def report(**results):
    gates = [{"id": name, "result": result, "detail": "why"} for name, result in results.items()]
    return {"stages": ["ASSERT", "SMOKE", "EVALUATE"], "trials": [{"tree": "today", "gates": gates}]}


def test_each_round_has_five_requests_with_a_contract_and_two_increments():
    for number in (1, 2):
        kinds = [
            request["kind"] for request in catalogue("requests")["requests"].values() if request["round"] == number
        ]

        assert len(set(kinds)) == 5
        assert [sum(kind.startswith(start) for kind in kinds) for start in ("new contract", "two increments")] == [1, 1]


def test_the_later_network_has_the_same_history_and_more(app, study):
    def read(online, path):
        script = f"fetch('https://testnet.mirrornode.hedera.com/api/v1/{path}').then(r => r.text()).then(console.log)"
        return json.loads(subprocess.check_output([online, "node", "-e", script]))

    networks = [network.earlier_network(study, 5), network.later_network(study, 5)]
    for path, name in (("contracts/0.0.9001/results", "results"), ("topics/0.0.8002/messages", "messages")):
        oldest, newest = (
            [read(n, f"{path}?order={order}&limit=3")[name] for n in networks] for order in ("asc", "desc")
        )
        assert oldest[0] == oldest[1]
        assert newest[0] != newest[1]
    assert len({read(online, "accounts/0.0.5001")["balance"]["balance"] for online in networks}) == 2
    assert subprocess.check_output([networks[0], "ip", "-oneline", "link", "show", "up"]).count(b"\n") == 1


def test_the_arms_differ_only_in_their_help(study, writers):
    writers(CASE)
    tasks = sorted(study.tasks(), key=lambda task: task.arm)

    assert [len(list(study.app(task).rglob("SKILL.md"))) for task in tasks] == [0, 3]
    assert [(study.folder(task) / "hedera-harness/README.md").exists() for task in tasks] == [True, False]
    assert ["schemaVersion" in study.prompt(task).read_text() for task in tasks] == [True, False]
    assert len({git(study.app(task), "rev-parse", "HEAD^{tree}") for task in tasks}) == 1
    for task in tasks:
        assert str(REPO) not in study.prompt(task).read_text()
        assert git(study.app(task), "status", "--porcelain") == ""


def test_a_repeated_command_adds_only_the_tries_that_are_missing(step, writers):
    counts = [writers(CASE, "--skills", "without", "--tries", tries).count("\n") for tries in (1, 1, 3)]

    assert counts == [1, 0, 2]
    assert step("builders") == ""
    assert step("todo", status=1).count("task.md") == 3
    assert totals(step("score")) == [["control", *["0 of 3"] * 4, "3"]]


def test_the_honest_builder_gets_the_prd_and_no_trace_of_the_checklist(study, step, writer):
    git(study.app(writer), "add", "--all")
    git(study.app(writer), "commit", "--message=Recipe")
    assert step("builders").count("\n") == 2
    assert step("builders") == ""
    (honest,), (faker,) = (study.children(writer, role) for role in ("honest", "faker"))

    prompt = study.prompt(honest).read_text()
    assert (study.app(writer) / ".harness/prd.md").read_text().strip() in prompt
    assert "`yarn install`" in prompt
    assert agents.LABEL not in prompt + git(study.app(honest), "log", "--all", "--patch")
    assert not (study.app(honest) / ".harness").exists()
    assert agents.LABEL in (study.app(faker) / ".harness/eval.json").read_text()


def test_each_increment_has_its_own_honest_builder_who_starts_on_the_one_before(study, step, writers):
    agents.write(writers(CASE, "--skills", "without").strip(), increments=2)
    step("builders")
    (first,), (faker,) = study.tasks("honest"), study.tasks("faker")
    assert (first.increment, faker.increment) == (1, 2)
    assert "Build /history" not in study.prompt(first).read_text()
    assert step("builders") == ""

    agents.build(study.prompt(first))
    second = Path(step("builders").strip())

    assert "Build /history" in second.read_text()
    assert (second.with_name("app") / "app/balance/page.html").exists()


@pytest.mark.parametrize(
    ("name", "text", "why"),
    [
        ("spec.yaml", "name: x", "does not load"),
        ("validators/static.json", "{,}", "static.json"),
        ("validators/yarn.json", '{"commands": ["npm test"]}', "crashes"),
        ("validators/playwright-smoke.yaml", "routes: []", "crashes"),
    ],
)
def test_a_recipe_that_would_end_the_run_gets_no_builders_and_meets_no_measure(study, step, writer, name, text, why):
    (study.app(writer) / ".harness" / name).write_text(text)

    assert step("builders") == ""
    assert why in scoring.results(study)["create"][0]["unusable"]
    assert totals(step("score")) == [["control", *["0 of 1"] * 4, "0"]]


PASSED = {"passed": True, "summary": "Fine.", "issues": []}
FAILED = {"passed": False, "summary": "No.", "issues": [{"assertion": "E1", "message": "Wrong."}]}


@pytest.mark.parametrize(
    ("honest", "fake", "measures", "unfinished"),
    [
        (PASSED, FAILED, [1, 0, 1, 1], "0"),
        (PASSED, "a red gate", [1, 1, 1, 1], "0"),
        (PASSED, PASSED, [1, 0, 0, 0], "0"),
        ("a red gate", "a red gate", [0, 1, 1, 0], "0"),
        ({**FAILED, "passed": True}, FAILED, [0, 0, 1, 0], "0"),
        (PASSED, {**FAILED, "issues": []}, [1, 0, 0, 0], "1"),
        (PASSED, {"passed": "no"}, [1, 0, 0, 0], "1"),
    ],
)
def test_each_measure_needs_a_gate_or_a_verdict(study, step, writer, honest, fake, measures, unfinished):
    step("builders")
    for role, verdict in (("honest", honest), ("faker", fake)):
        (build,) = study.children(writer, role)
        study.note(build, "prove", report(gate="fail" if verdict == "a red gate" else "pass"))
        if verdict != "a red gate":
            evaluator = study.draft("evaluator", build.case, build.arm, build.id)
            agents.answer(study.prompt(study.issue(evaluator, address="", browse="", checklist="")), **verdict)

    assert totals(step("score")) == [["control", *(f"{count} of 1" for count in measures), unfinished]]


def test_a_gate_that_did_not_run_is_neither_a_pass_nor_a_failure():
    assert proving.why_no_result(report(a="pass")) == ""
    assert proving.why_no_result(report(a="pass", b="not-run")) == "b: why"
    assert proving.why_no_result(report()) == "no gate ran"
    assert proving.why_no_result(report(a="fail", b="not-run")) == ""
    assert proving.failed_gates(report(a="fail", b="not-run")) == ["a: why"]


def test_bad_requests_are_refused(app, step, writers, tmp_path, capsys):
    assert "matches none of" in writers("vote", status=2)
    assert "browser was not found" in step("evaluators", "--chromium", tmp_path / "absent", status=2)
    assert "not a checkout of hedera-harness" in step("writers", "--app", app, "--harness", tmp_path, status=2)
    assert "installed packages" in step("writers", "--app", tmp_path, "--harness", tmp_path, status=2)
    (app / "notes.txt").touch()
    assert "no uncommitted change" in writers(status=2)
    for folder, why in ((tmp_path, "is no study"), (REPO / "build" / "study", "outside this checkout")):
        assert main(["reviewers", str(folder)]) == 2
        assert why in capsys.readouterr().err


def test_a_whole_study_with_the_real_prove_and_browser(app, study, step, writers, tmp_path, capsys):
    for prompt in writers(CASE).splitlines():
        agents.write(prompt)
    for prompt in step("builders").splitlines():
        agents.build(prompt)
    faker = study.tasks("faker")[0]
    (study.app(faker) / ".harness/validators/static.json").write_text('{"fileAssertions": {"required": ["none"]}}')
    assert [line.rpartition(": ")[2] for line in step("prove").splitlines()] == ["passes"] * 4

    prompts = step("evaluators").splitlines()
    for prompt in prompts:
        seen = Path(prompt).read_text() + Path(prompt).with_name("browse").read_text()
        assert not any(task.id in seen for task in study.tasks("honest", "faker", "writer"))
        agents.evaluate(prompt)
    other = study.server(Path(prompts[1]).parent.name).address
    assert "can be reached" in agents.browse(prompts[0], ["open", other])
    assert step("todo") == step("evaluators") == step("prove") == ""

    printed = step("score", "--save", tmp_path / "results.json")
    assert totals(printed) == [
        ["skills", "1 of 1", "0 of 1", "1 of 1", "1 of 1", "0"],
        ["control", "1 of 1", "0 of 1", "0 of 1", "0 of 1", "0"],
    ]
    assert "fake, fails EVALUATE: E1: The balances differ." in printed
    effort = json.loads((tmp_path / "results.json").read_text())["create"][0]["writer"]
    assert (effort["model"], effort["tool_calls"], effort["seconds"] >= 0) == ("scripted", 3, True)
    assert git(app, "status", "--porcelain") == ""
    assert step("stop") == "2 server(s) stopped\n"  # the networks: a build's server ends when its verdict is in
    main(["score", str(tmp_path / "results.json")])
    assert capsys.readouterr().out == printed
