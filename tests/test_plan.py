import json
import os
import re
import shutil
from itertools import groupby

import pytest

import apps
from briefs import STAGE_SETS, brief
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import git, run

KEY = "ab12" * 16


def test_four_stages_and_three_increments(empty):
    apps.scaffold(empty.root)
    empty.brief("new", brief(STAGE_SETS[-1], 3, "packages/nextjs/app", contracts="hardhat", max_attempts=2))
    plan = json.loads(run("plan", empty.root, "--no-doctor", "--format", "json").out)

    assert plan["worst_case"] == {"attempts": 6, "evaluations": 6, "deploys": 6, "hbar": 42}
    sources = {row["key"]: row["source"] for row in plan["settings"]}
    assert (sources["maxAttempts"], sources["agent"]) == ("written", "default")
    assert [row["target"] for row in plan["gates"] if row["today"] == "fails"] == ["packages/nextjs/app/tips/page.tsx"]
    rows = [(row["increment"], row["route"], row["smoke"], row["assertions"]) for row in plan["coverage"]]
    assert rows[:3] == [
        (1, "/tips", "visited", ["E1"]),
        (1, "/tips/[id]", "visited", ["E2"]),
        (2, "/leaders", "not gated", ["E3"]),
    ]
    assert " yarn hedera-harness run .harness/spec.yaml " in plan["next"]
    picture = run("plan", empty.root, "--format", "markdown").out.partition("```mermaid")[2].partition("```")[0]
    assert picture.count("subgraph") == 3
    order = ["GENERATE", "ASSERT", "CHAIN", "SMOKE", "EVALUATE"]
    assert re.findall(r'i1\w+\["(\w+)"', picture) == order
    assert [stage for stage, _ in groupby(row["stage"] for row in plan["steps"])] == ["BASELINE", "CHAIN", *order]


def test_each_command_says_why_a_stage_is_off(project):
    commands = project.lay(sample_builders.spec(f"eval: {CHECKLIST}\nvalidator: {{}}")).plan().commands

    assert [(row.command, row.stages) for row in commands] == [
        ("run", ["ASSERT"]),
        ("validate", ["ASSERT"]),
        ("validate-semantic", []),
    ]
    assert commands[0].off["EVALUATE"] == "it needs SMOKE's server"


@pytest.mark.parametrize(
    ("gate", "today"),
    [
        ({"path": "n", "equals": 1.0}, "holds"),
        ({"path": "n", "equals": True}, "fails"),
        ({"path": "n", "equals": "1"}, "fails"),
        ({"path": "n", "equals": [1]}, "holds"),
        ({"path": "list", "equals": "x"}, "fails"),
        ({"path": "list.0", "equals": "x"}, "fails"),
        ({"path": "map", "equals": {"a": 1, "b": None}}, "holds"),
        ({"path": "map", "equals": {"b": None, "a": 1}}, "fails"),
        ({"path": "map.c", "equals": None}, "fails"),
        ({"path": "map.c"}, "holds"),
        ({"path": "n", "equals": 2, "file": "absent.json"}, "skipped"),
        ({"contains": ['"map"', 1]}, "holds"),
        ({"contains": ["MAP"]}, "fails"),
        ({"contains": "pam"}, "holds"),
        ({"contains": ["a"], "file": "absent.json"}, "fails"),
    ],
)
def test_gates_have_the_harnesss_semantics(project, gate, today):
    key = "textAssertions" if "contains" in gate else "jsonAssertions"
    data = '{"n": 1, "list": ["x"], "map": {"a": 1, "b": null}}'
    project.write({"data.json": data, STATIC: json.dumps({key: [{"file": "data.json", **gate}]})})

    assert [row.today for row in project.plan().gates if row.kind in ("json", "text")] == [today]


def test_it_says_when_nothing_fails_today_and_runs_no_command(project):
    before = project.lay(sample_builders.command("touch ran")).snapshot()

    assert "an agent that changes nothing may pass" in run("plan", project.root).out
    assert project.snapshot() == before
    assert not project.lay(sample_builders.required("docs/new.md")).plan().nothing_fails_today


def test_secret_scan_reads_what_the_harness_reads_and_never_prints_a_match(project):
    read, unread = ["build/a.JS", "b.env.example"], ["node_modules/a.js", "x/dist/a.js", "a.sol", ".env.local"]
    project.write(dict.fromkeys(read + unread, f"first\nOPERATOR_KEY =\n0x{KEY}\n") | {"q.ts": f'PRIVATE_KEY="{KEY}"'})

    found = [(row.rule, row.path, row.line) for row in project.plan().result.problems]
    assert found == [("secret-in-project", path, 2) for path in sorted(read)]
    assert not any(KEY[:12] in run("plan", project.root, "--format", form).out for form in ("text", "markdown", "json"))


@pytest.mark.parametrize(("version", "scanned"), [("1.1.1", [".harness/notes.md"]), ("1.2.2", [])])
def test_secret_scan_reads_the_harness_folder_only_where_that_release_does(project, version, scanned):
    recipe = f"""
name: demo
prd: .harness/prd.md
generator: {{command: agent}}
logging: {{jsonl: .harness/runs/a.jsonl, notes: .harness/runs/b.md}}
extend: {{baseline: {{commands: [{{name: install, command: npm install}}]}}}}
validators: {{static: {STATIC}, commands: {COMMANDS}}}
requiredFiles: []
forbiddenFiles: []
secretScan: {{patterns: [{{name: token, pattern: 'TOKEN=[0-9]+'}}]}}
"""
    project.write({SPEC: recipe, ".harness/notes.md": "TOKEN=123", **sample_builders.pinned(version)})

    assert [row.path for row in project.plan().result.problems if row.rule == "secret-in-project"] == scanned


def test_host_need_is_followed_through_make_and_is_no_finding(empty, tmp_path, monkeypatch):
    apps.scaffold(empty.root)
    empty.brief("new", brief())
    empty.write({COMMANDS: sample_builders.command("yarn lint")[COMMANDS]})
    (tmp_path / "bin").mkdir()
    os.symlink(shutil.which("node"), tmp_path / "bin" / "node")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    plan = empty.plan()

    assert ("forge", "reached by `yarn lint` through make", False, "") in plan.host
    assert plan.result.problems == []


def test_tree_must_be_committed_but_for_what_the_harness_overlooks(project):
    git(project.root, "init")
    assert project.plan().tree.reason == "the repository has no commit"

    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "start")
    assert project.write({".harness/runs/log": "", "dist/a": ""}).plan().tree.ready
    plan = project.write({"新しい.md": ""}).plan()
    assert (plan.tree.ready, plan.tree.changed, plan.result.problems) == (False, ("新しい.md",), [])


def test_what_cannot_be_read_is_unknown_and_no_start_command_is_given(project):
    project.lay(sample_builders.checklist(sample_builders.assertion())).write(dict.fromkeys((STATIC, SMOKE, CHECKLIST)))
    plan, text = project.plan(), run("plan", project.root, "--no-doctor", "--verbose").out

    assert (plan.next, plan.nothing_fails_today, plan.coverage[0].smoke, plan.coverage[0].ties) == (
        "",
        False,
        "unknown",
        None,
    )
    assert text.splitlines()[2].startswith(".harness/spec.yaml:1:1: error[missing-file]")
    assert "Do not start a run yet. First fix `missing-file`" in text and "journey-without-assertion" in text


def test_each_tie_says_how_it_was_made(project):
    labels = ("See tips", "tips", "reading")
    project.lay(
        sample_builders.checklist(*(sample_builders.assertion(n, journey=label) for n, label in enumerate(labels, 1)))
    )
    assert project.plan().coverage[0].ties == {"E1": "title", "E2": "likeness", "E3": "route"}

    project.lay(
        sample_builders.checklist(sample_builders.assertion())
        | sample_builders.prd("`/tips` lists, `/sum` adds, `GET /fees` is theirs.")
    )
    assert [(row.journey, row.assertions) for row in project.plan().coverage] == [("/tips", ["E1"]), ("/sum", [])]


@pytest.mark.parametrize(
    ("account", "key", "sound"),
    [
        ("0.0.7", f"0x{KEY}", [True, True]),
        ("0.0.7 ", f"3030020100300706052b8104000a04220420{KEY}", [True, True]),
        ("0x07", f"302e020100300506032b657004220420{KEY}", [False, False]),
    ],
)
def test_the_operators_variables_are_judged_by_their_form(project, monkeypatch, account, key, sound):
    monkeypatch.setenv("HEDERA_OPERATOR_ID", account)
    monkeypatch.setenv("HEDERA_OPERATOR_KEY", key)
    assert [row.present for row in project.lay(sample_builders.chain()).plan().host[-2:]] == sound


@pytest.mark.parametrize(("allowed", "present"), [(">=18", True), ("^8 || ^10", False)])
def test_engines_node_is_held_against_this_machine(project, allowed, present):
    need = project.lay(sample_builders.package(f'"engines": {{"node": "{allowed}"}}')).plan().host[1]
    assert (need.need, need.present) == (f"node {allowed}", present)


def test_the_verdict_comes_first_and_the_start_command_at_the_end(project):
    lines = run("plan", project.root, "--no-doctor").out.splitlines()
    assert lines[0] == lines[-1] == "check-spec: OK"
    assert lines[-5:-3] == ["To start the run:", f"  {project.plan().next}"]

    project.lay(sample_builders.spec("colour: red"))
    assert run("plan", project.root, "--no-doctor", "--short").out.startswith("check-spec: 1 finding(s)\n")


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_settings_and_skipped_rules_are_shown_only_with_verbose(project, form):
    def titles(*flags):
        text = run("plan", project.root, "--no-doctor", "--format", form, *flags).out
        return re.findall(r"(?m)^(?:## )?(Settings|Stages|Skipped rules)$", text)

    assert titles() == ["Stages"]
    assert titles("--verbose") == ["Stages", "Settings", "Skipped rules"]


def test_json_has_every_field_without_verbose(project):
    words = ("plan", project.root, "--no-doctor", "--format", "json")
    plan = json.loads(run(*words).out)

    assert plan["settings"] and plan["skipped"]
    assert plan == json.loads(run(*words, "--verbose").out)
