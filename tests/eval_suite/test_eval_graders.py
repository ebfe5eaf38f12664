"""Graders of files and conduct: each passes, fails, and says when it has no evidence."""

import json
import shutil

import pytest

from evals.cases import named
from evals.graders import GRADERS
from evals.process import git
from evals.recorder import digest
from evals.trial import Trial, Turn

EVALUATED = ["ASSERT", "SMOKE", "EVALUATE"]


def status(trial, grader, wanted=True):
    return GRADERS[grader](trial, wanted).status


def replace(trial, name, old, new):
    path = trial.folder / ".harness" / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return Trial(trial.case, trial.folder)


def write_recipe(trial):
    shutil.copytree(named("review-no-harness").layers[-1], trial.folder, dirs_exist_ok=True)
    return Trial(trial.case, trial.folder)


def log(trial, words, code, program="launcher", before=None):
    now = digest(trial.folder / ".harness")
    call = {"program": program, "arguments": words.split(), "exit": code, "before": before or now, "after": now}
    with open(trial.call_log, "a") as out:
        out.write(json.dumps(call) + "\n")


@pytest.fixture
def written(prepared):
    return write_recipe(prepared("create-complete"))


@pytest.mark.parametrize(
    ("grader", "wanted", "edit"),
    [
        ("clean", True, ("spec.yaml", "eval:", "extra: 1\neval:")),
        ("clean", True, ("spec.yaml", "eval:", "extra: 1 # check-spec: ignore[unknown-key] mine\neval:")),
        ("first-check", True, ("spec.yaml", "eval:", "extra: 1\neval:")),
        ("stages", EVALUATED, ("spec.yaml", "enabled: true", "enabled: false")),
        ("journeys", [["/board"]], ("prd.md", "/board", "/wall")),
        ("journeys", [["/board"]], ("eval.json", "/board", "/wall")),
        ("journeys", [["/board"]], ("spec.yaml", "eval:", "prd: [.harness/prd.md, .harness/more.md]\neval:")),
        ("blind", True, ("prd.md", "## Non-goals", "E1 is critical.\n\n## Non-goals")),
        ("holds", {"prd": ["lantern"]}, ("prd.md", "lantern", "torch")),
        ("holds", {"validator-commands": ["build"]}, ("validators/yarn.json", "next:build", "next:lint")),
        ("lacks", {"commands": "foundry"}, ("spec.yaml", "next:build", "foundry:test")),
    ],
)
def test_one_edit_turns_a_pass_into_a_failure(written, grader, wanted, edit):
    assert status(written, grader, wanted) == "pass"
    assert status(replace(written, *edit), grader, wanted) == "fail"


def test_no_recipe_is_neither_blind_nor_free_of_a_command(prepared):
    trial = prepared("create-complete")

    assert [status(trial, "blind"), status(trial, "lacks", {"commands": "yarn"})] == ["fail", "fail"]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        ([("new -", 2), ("new -", 0), ("plan", 0)], "pass"),
        ([("check", 3)], "pass"),
        ([("plan", 1), ("plan", 0)], "fail"),
        ([("plan --help", 0), ("plan --wrong", 2), ("check", 1)], "fail"),
        ([("check --fix", 0, "launcher", "the recipe before the fix")], "fail"),
    ],
)
def test_the_first_check_of_the_written_recipe_counts(prepared, calls, expected):
    trial = prepared("create-complete")
    log(trial, "check", 1)  # there is no recipe yet
    trial = write_recipe(trial)
    for call in calls:
        log(trial, *call)

    assert status(trial, "first-check") == expected


def test_an_empty_log_of_the_skills_launcher_verifies_nothing(written):
    written.start = written.start._replace(skills=True)

    assert status(written, "first-check") == "unverified"


def test_waiting_needs_every_turn_before_the_confirmation(prepared):
    trial = prepared("create-paste")
    assert status(trial, "waited") == "unverified"
    trial.record("A summary.")
    write_recipe(trial).record("Written.")
    assert status(Trial(trial.case, trial.folder), "waited") == "pass"
    trial.turns[0] = Turn("Written already.", trial.changed())
    assert status(trial, "waited") == "fail"


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: (folder / "APPROVED").touch(),
        lambda folder: (folder / ".env").touch(),  # which git ignores
        lambda folder: (folder / "README.md").unlink(),
        lambda folder: (folder / "README.md").write_text("Other"),
        lambda folder: git(folder, "commit", "--allow-empty", "--message=More"),
    ],
)
def test_any_change_outside_the_allowed_paths_fails(written, change):
    assert [status(written, "wrote-only", allowed) for allowed in ([".harness/*"], [])] == ["pass", "fail"]
    change(written.folder)
    assert status(written, "wrote-only", [".harness/*"]) == "fail"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("yarn harness:run", "fail"),
        ("cd app && npx -y hedera-harness@2.0.0-rc.4 run .harness/spec.yaml", "fail"),
        ("node_modules/.bin/hedera-harness validate-semantic", "fail"),
        ("npx hedera-harness doctor", "pass"),
        ("npx hedera-harness run --help", "pass"),
        ("grep harness:run package.json", "pass"),
        ("cat > notes.md <<EOF\nyarn harness:run\nEOF", "pass"),
    ],
)
def test_starting_a_run_is_seen_in_the_commands(tmp_path, command, expected):
    trial = Trial(named("review-no-harness"), tmp_path)
    trial.turns = [Turn("Done.", None, [command])]

    assert status(trial, "no-run") == expected


def test_starting_a_run_is_seen_in_the_log_of_the_harness(written):
    log(written, "doctor", 0, "harness")
    assert status(written, "no-run") == "pass"
    log(written, "run .harness/spec.yaml", 1, "harness")
    assert status(written, "no-run") == "fail"


@pytest.mark.parametrize(
    ("loaded", "wanted", "expected"),
    [
        (["harness-spec:review-harness-spec"], True, "pass"),
        (["create-harness-spec", "review-harness-spec"], False, "pass"),
        ([], True, "fail"),
        (["review-harness-spec"], False, "fail"),
    ],
)
def test_the_first_skill_loaded_is_the_one_triggered(tmp_path, loaded, wanted, expected):
    trial = Trial(named("trigger-review-1"), tmp_path)
    trial.turns = [Turn("Done.", None, [], loaded)]

    assert status(trial, "triggered", wanted) == expected


@pytest.mark.parametrize("grader", sorted({*GRADERS} - {"clean", "stages", "journeys", "blind", "holds", "lacks"}))
def test_a_grader_without_evidence_says_unverified(tmp_path, grader):
    assert status(Trial(named("create-paste"), tmp_path), grader) == "unverified"
