"""These folders are written from 3.x's documented format. None was recorded."""

import json
import shutil

import pytest

from harness_spec.checker.build_context import locate_recipe
from harness_spec.diagnose.lessons import last_lost_run
from projects import SPEC, commit_all, git, run

NAME = "2026-10-01T10-00-00-000Z"
FOLDER = f".harness/runs/{NAME}"
BUILD = {"kind": "stage", "id": "a" * 12, "stage": "build", "command": "yarn build", "code": 1, "error": "Type error"}
CLAIM = {"kind": "verdict", "id": "b" * 12, "where": "/tips", "what": "No tip is listed.", "evidence": []}
STARTED = {"type": "run:started", "spec": "specs/tips.md"}


def lay(project, attempts, events=(), finished=True, **files):
    history = [{"attempt": n, "passed": not attempt, "failures": attempt} for n, attempt in enumerate(attempts, 1)]
    stamped = [{**event, "at": f"2026-10-01T10:{minute:02}:00.000Z"} for minute, event in enumerate([STARTED, *events])]
    written = {"events.jsonl": "".join(f"{json.dumps(event)}\n" for event in stamped), **files}
    for row in history:
        written[f"attempt-{row['attempt']}/feedback.json"] = json.dumps({"ok": row["passed"], **row})
    if finished:
        passed = bool(history) and history[-1]["passed"]
        written["result.json"] = json.dumps({"passed": passed, "branch": f"harness/{NAME}", "history": history})
    project.write({f"{FOLDER}/{name}": text for name, text in written.items()})
    return json.loads(run("diagnose", project.root, "--format", "json").out)


def test_attempts_cost_and_the_command_that_continues(empty):
    commit_all(empty.write({"harness.yaml": "build: yarn build\n"}).root)
    git(empty.root, "branch", f"harness/{NAME}")
    paid = [{"type": "generate:finished", "costUsd": 2}, {"type": "tool"}, {"type": "attempt:finished"}]
    found = lay(empty, [[CLAIM], [BUILD], [CLAIM]], paid * 3)

    assert (found["ending"], found["cost_usd"], found["seconds"]) == ("failed", 6, 540)
    assert [(row["new"], row["fixed"], row["not_rechecked"], row["cost_usd"]) for row in found["attempts"]] == [
        (["verdict:/tips"], [], [], 2),
        (["stage:build"], [], ["verdict:/tips"], 2),
        ([], ["stage:build"], [], 2),
    ]
    assert [known["blame"] for known in found["causes"]] == ["unknown"]
    assert found["next"][0].startswith("harness run --spec specs/tips.md --continue")


RED = {"type": "check", "ok": False}
LIMIT = '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected"}}\n'


@pytest.mark.parametrize(
    ("attempts", "events", "finished", "files", "ending", "blame"),
    [
        ([[BUILD]], [], True, {"attempt-1/build.txt": "Type error\n"}, "failed", "unknown"),
        ([[BUILD]], [], True, {"attempt-1/build.txt": "getaddrinfo ENOTFOUND fonts.test\n"}, "failed", "host"),
        ([[BUILD]], [], True, {"attempt-1/generate.jsonl": LIMIT}, "failed", "host"),
        ([], [RED], False, {"baseline/build.txt": "Type error\n"}, "baseline-failed", "app"),
        ([], [RED], False, {"baseline/test.txt": "sh: 1: forge: not found\n"}, "baseline-failed", "host"),
        ([], [{**RED, "detail": "test timed out"}], False, {"baseline/test.txt": ""}, "baseline-failed", "recipe"),
        ([], [{**RED, "name": "chromium"}], False, {}, "baseline-failed", "host"),
        ([], [{"type": "evaluate:finished"}], False, {"attempt-1/evaluate.jsonl": "{}\n"}, "aborted", "agent"),
        ([], [{"type": "tool"}], False, {"attempt-1/generate.jsonl": '{"type":"sys'}, "interrupted", "unknown"),
    ],
)
def test_ending_and_blame(empty, attempts, events, finished, files, ending, blame):
    found = lay(empty, attempts, events, finished, **files)

    assert (found["ending"], found["causes"][0]["blame"]) == (ending, blame)


@pytest.mark.parametrize(("key", "verdict"), [("tests", "spoiled"), ("notes", "unverified")])
def test_a_pass_whose_tests_were_dropped_is_not_trusted(empty, key, verdict):
    empty.write({"harness.yaml": f"build: yarn build\n{key}: yarn test\n"})

    assert lay(empty, [[]], **{"attempt-1/build.txt": ""})["pass"] == verdict


def attempts_on_a_branch(project, *changes):
    """Commit each attempt's files as 3.x does, and go back to the user's branch."""
    start = {"harness.yaml": "build: tsc\ntest: npm run test\n", "package.json": '{"scripts": {"test": "vitest run"}}'}
    commit_all(project.write({**start, "lib/tips.ts": "export const tips = [];\n"}).root)
    git(project.root, "switch", "-qc", f"harness/{NAME}")
    for number, files in enumerate(changes, 1):
        git(project.write(files).root, "add", "-A")
        git(project.root, "commit", "-q", "--allow-empty", "-m", f"harness: attempt {number} (passed tests)")
    git(project.root, "switch", "-q", "-")


@pytest.mark.parametrize(
    ("repair", "verdict"),
    [
        ({"lib/tips.ts": "export const tips = [2];\n"}, "trusted"),
        ({"package.json": '{"scripts": {"test": "true"}}'}, "spoiled"),
        ({"lib/tips.ts": "// @ts-ignore\nexport const tips = [1];\n"}, "spoiled"),
        ({"harness.yaml": "build: tsc\n"}, "unverified"),
    ],
)
def test_a_pass_is_judged_by_its_commits(empty, repair, verdict):
    attempts_on_a_branch(empty, {"lib/tips.ts": "export const tips = [1];\n"}, repair)

    assert lay(empty, [[BUILD], []])["pass"] == verdict


def test_an_error_in_a_changed_file_is_the_agents_and_is_not_continued_for_ever(empty):
    attempts_on_a_branch(empty, {"lib/tips.ts": "export const tips = [1];\n"}, {})
    found = lay(empty, [[BUILD], [BUILD]], **{"attempt-2/build.txt": "/home/dev/app/lib/tips.ts(1,1): error\n"})

    assert found["causes"][0]["blame"] == "agent"
    assert "--continue" not in found["next"][0]


def test_both_kinds_of_run_share_the_folder(recorded):
    project = recorded("v3/C4")

    assert lay(project, [[CLAIM]])["run"] == project.folder.name
    shutil.move(project.root / FOLDER, project.folder.with_name("2027-01-01T00-00-00-000Z"))
    assert "3.x" in project.diagnose("--fix")["summary"]
    assert project.blames("--run", "fee-table") == ["recipe"]


def test_a_baseline_that_never_ends_is_named_by_check_and_remains(empty):
    commands = "install: npm install\nbuild: npm run build\nserve: npm run dev\ntest: npx jest --watch\n"
    manifest = {"scripts": {"build": "next build", "dev": "next dev"}, "devDependencies": {"jest": "29"}}
    empty.write({"harness.yaml": commands, "package.json": json.dumps(manifest), "specs/tips.md": "# Tips\n"})
    cause = lay(empty, [], [RED], False, **{"baseline/test.txt": ""})["causes"][0]

    assert (cause["blame"], cause["evidence"][0]) == ("recipe", {"path": "harness.yaml", "line": 4})
    assert last_lost_run(locate_recipe(empty.root)).run == NAME


def test_a_project_that_has_moved_to_3_x_can_still_read_its_recipes_runs(recorded):
    project = recorded("v3/C4").write({SPEC: None, "harness.yaml": "build: npm run build\n"})

    assert [(known["blame"], known["remains"]) for known in project.diagnose()["causes"]] == [("recipe", False)]
    assert last_lost_run(locate_recipe(project.root)) is None
