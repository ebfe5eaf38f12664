import json
import shutil

from recordings import LOG

from harness_spec.diagnose.artifacts.record_files import parse_time
from projects import SPEC, STATIC, git, run


def cut_after(project, kind, attempt):
    events = project.events
    last = max(index for index, event in enumerate(events) if (event["type"], event.get("attempt")) == (kind, attempt))
    project.events = events[: last + 1]


def test_a_crash_in_the_second_increment_is_not_the_pass_that_the_report_holds(recorded):
    project = recorded("v3/multi-pass")
    cut_after(project, "generator_finished", 2)
    found = project.diagnose()

    assert (found["ending"], found["trusted"]) == ("crashed", None)
    assert [(row["increment"], row["result"]) for row in found["attempts"]] == [(1, "passed"), (2, "unfinished")]


def test_the_end_of_the_first_increment_is_not_the_end_of_the_run(recorded):
    project = recorded("v3/multi-pass")
    project.events = project.events[: [event["type"] for event in project.events].index("run_finished") + 1]
    project.update("session.json", sliceIndex=0, lastAttempt=1)

    assert project.diagnose()["ending"] == "crashed"


def test_running_is_a_guess_that_lasts_while_the_status_is_fresh(recorded, clock):
    project = recorded("v1/ctrl-c")
    clock.now = parse_time(json.loads((project.folder / "status.json").read_text())["updatedAt"]) + 20
    found = project.diagnose()

    assert (found["ending"], found["causes"]) == ("running", [])
    assert "guess" in found["summary"]
    clock.now += 300
    assert project.diagnose()["ending"] == "interrupted"


def test_a_folder_without_a_session_was_stopped_in_the_baseline(recorded):
    project = recorded("v3/app-baseline-fails")
    (project.folder / "session.json").unlink()

    assert project.diagnose()["summary"] == "interrupted in the baseline"


def test_a_sound_baseline_and_no_event_means_the_operators_variables(recorded):
    project = recorded("v3/scaffold-stale-next-types")
    project.update("session.json", baselineResult={"passed": True, "commands": []})
    chain = "chainValidation:\n  network: testnet\n  operator: {accountIdEnv: OP_ID, privateKeyEnv: OP_KEY}\n"
    project.write({SPEC: (project.root / SPEC).read_text() + chain})

    assert (project.diagnose()["ending"], project.blames()) == ("crashed", ["host"])


def test_a_finding_whose_stage_did_not_run_is_not_called_fixed(recorded):
    rows = recorded("v1/agent-oscillates").diagnose()["attempts"]

    assert [(row["new"], row["fixed"], row["not_rechecked"]) for row in rows] == [
        (["command:build"], [], []),
        (["semantic:first-entry"], ["command:build"], []),
        (["command:build"], [], ["semantic:first-entry"]),
    ]


def test_a_repeated_failure_of_the_generator_is_neither_fixed_nor_new(recorded):
    last = recorded("v3/agent-timeout").diagnose()["attempts"][-1]

    assert (last["open"][0], last["fixed"], last["new"]) == ("generator-timeout:3", [], [])


def test_the_cost_is_that_of_both_agents_or_null(recorded):
    assert recorded("v1/assertion-never-met").diagnose()["cost_usd"] == 2 * (1.25 + 0.5)
    assert recorded("v3/right").diagnose()["cost_usd"] is None


def test_the_recipe_is_judged_as_it_was_when_the_run_started(recorded):
    lost, won = recorded("v3/B1"), recorded("v3/right")
    lost.write({STATIC: "{}"})
    won.write({STATIC: '{"notContains": []}'})

    assert [(known["blame"], known["remains"]) for known in lost.diagnose()["causes"]] == [("recipe", False)]
    assert won.diagnose()["trusted"] is True


def test_without_its_commits_no_pass_is_trusted(recorded):
    found = {}
    for name in ("v3/right", "v3/A1", "v3/A9", "v3/evaluator-severity-high-passed", "v1/empty-checklist"):
        project = recorded(name)
        shutil.rmtree(project.root / ".git")
        found[name] = project.diagnose()["pass"]
        assert "records alone" in project.text()

    assert list(found.values()) == ["unverified", "spoiled", "unverified", "spoiled", "spoiled"]


def test_a_project_below_the_top_of_its_repository(recorded, tmp_path):
    project = recorded("v3/agent-edits-validators")
    top, old = tmp_path / "top", git(project.root, "rev-list", "--reverse", "HEAD").split()
    git(tmp_path, "init", "-q", top)
    for commit in old:
        shutil.rmtree(top / "web", ignore_errors=True)
        git(project.root, "checkout", "-q", commit)
        shutil.copytree(project.root, top / "web", ignore=shutil.ignore_patterns(".git", "runs"))
        git(top, "add", "-A")
        git(top, "commit", "-qm", "step")
    shutil.copytree(project.root / ".harness/runs", top / "web/.harness/runs")
    for path in (top / "web" / LOG, *top.glob("web/.harness/runs/*/session.json")):
        for before, after in zip(old, git(top, "rev-list", "--reverse", "HEAD").split()):
            path.write_text(path.read_text().replace(before, after))
    project.root = top / "web"

    assert project.blames()[0] == "agent"


def test_the_newest_run_is_taken_unless_another_is_named(recorded):
    project, other = recorded("v3/noop"), recorded("v3/app-baseline-fails")
    later = shutil.copytree(other.folder, project.folder.with_name("2027-01-01T00-00-00-000Z-fee-table"))
    project.write({".harness/runs/zz-notes.txt": "", ".harness/runs/zz-folder/x": ""})

    assert project.diagnose()["run"] == later.name
    assert project.diagnose("--run", project.folder)["ending"] == "failed"
    assert project.diagnose("--run", "2026")["ending"] == "failed"
    for wanted in ("fee-table", "1999", "../.."):
        assert run("diagnose", project.root, "--run", wanted)[:2] == (2, "")

    opening = {**project.events[0], "type": "run_continued", "timestamp": "2027-02-01T00:00:00.000Z"}
    project.events = [*project.events, opening]
    assert project.diagnose()["run"] == project.folder.name


def test_a_recipe_file_as_root_takes_only_its_own_runs(recorded):
    project = recorded("v3/noop").write({".harness/other.yaml": "name: other\n"})

    assert run("diagnose", project.root / SPEC).status == 1
    assert run("diagnose", project.root / ".harness/other.yaml").status == 2


def test_the_names_of_1_2_are_read(recorded):
    project = recorded("v3/C10")
    for path in (project.root / LOG, *project.folder.glob("logs/validation-*.json")):
        text = path.read_text().replace('"eval:', '"semantic:').replace('"evaluation"', '"semanticValidation"')
        path.write_text(text.replace('"assertion"', '"contractAssertion"').replace("evalPath", "contractPath"))

    assert [cause["message"] for cause in project.diagnose()["causes"]] == [
        "the evaluator failed `E2` because it could not check it"
    ]


def test_an_isolated_run_of_1_1_is_found_through_its_own_log(recorded):
    project = recorded("v1/host-agent-not-logged-in")
    (project.folder / "session.json").unlink()
    project.update("layout.json", mode="isolated-run")
    (project.root / ".harness/runs").rename(project.root / "runs")
    project.replace(SPEC, ".harness/runs/", "runs/")
    found = project.diagnose()

    assert (found["ending"], len(found["attempts"]), found["causes"][0]["blame"]) == ("failed", 3, "host")
    assert not any("no events" in caveat for caveat in found["caveats"])


def test_the_console_of_another_run_is_not_used(recorded):
    project, other = recorded("v3/host-port-busy"), recorded("v3/B5-no-local-line")
    found = project.diagnose("--console", other.console)

    assert found["causes"][0]["blame"] == "unknown"
    assert any("another run" in caveat for caveat in found["caveats"])

    both = (other.console.read_text() + project.console.read_text() + other.console.read_text()).splitlines()
    project.console.write_bytes("".join(f"12:00:01 \x1b[2m{line}\x1b[0m\r\n" for line in both).encode())
    assert project.blames("--console", project.console) == ["host"]
    assert run("diagnose", project.root, "--console", project.root / "absent.txt")[:2] == (2, "")


def test_an_ignore_does_not_hide_the_cause(recorded):
    project = recorded("v3/scaffold-watcher-crash")
    project.events = [*project.events, {"type": "generator_finished", "attempt": 1, "exitCode": 0}]
    project.update("status.json", phase="cleanup_complete")
    ignore = "# check-spec: ignore[pattern-invalid] it works in Python"
    scan = f'secretScan:\n  patterns:\n    - {{name: any, pattern: "(?i)key"}}  {ignore}\n'
    project.write({SPEC: (project.root / SPEC).read_text() + scan})

    assert "pattern-invalid" not in project.rules()
    assert project.blames() == ["recipe"]


def test_a_gate_of_a_later_increment_is_the_recipes_fault(recorded):
    project = recorded("v3/multi-pass")
    shutil.rmtree(project.root / ".git")
    project.write({STATIC: '{"fileAssertions": {"required": ["app/rates/page.js"]}}', "app/rates/page.js": None})
    cut_after(project, "workspace_git_committed", 1)
    failed = [{**event, "passed": False} for event in project.events]
    project.events = [*failed, {"type": "run_finished", "passed": False}]
    project.update("logs/validation-attempt-1.json", findings=[{"id": "static-required:app/rates/page.js"}])
    cause = project.diagnose()["causes"][0]

    assert (cause["blame"], "increment 2" in cause["message"]) == ("recipe", True)


def test_an_evaluator_that_says_it_had_no_browser_has_not_seen_the_app(recorded):
    project = recorded("v3/progress-out-of-attempts")
    issue = {"id": "eval:fees", "assertion": "E1", "message": "No browser tools were offered, so the table is unseen."}
    project.update("logs/validation-attempt-3.json", findings=[issue])

    assert project.blames() == ["host"]
