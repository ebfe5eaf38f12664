import json
import re
import subprocess

import pytest

from harness_spec.project.git import TreeProbe
from projects import COMMANDS, SMOKE, SPEC, STATIC, git


def commands(project):
    """Return the commands of `next`. The one that starts a run is given without the shell around it."""
    steps = [step.partition("  # ")[0] for step in project.diagnose()["next"] if not step.startswith("#")]
    return [re.sub(r"^bash .*(npx hedera-harness.*) 2>&1 \| tee .*", r"\1", step) for step in steps]


def follow_git_steps(project):
    git(project.root, "config", "user.name", "test")
    git(project.root, "config", "user.email", "test@example.invalid")
    steps = commands(project)
    for step in steps:
        if step.startswith("git "):
            subprocess.run(step, shell=True, cwd=project.root, check=True, capture_output=True)
    assert TreeProbe(str(project.root)).tree().ready
    assert project.folder.exists()
    return steps[-1]


def test_a_limit_that_was_too_tight_is_raised_and_nothing_else_changes(recorded):
    project = recorded("v3/C8-timeout-too-tight")
    before = (project.root / COMMANDS).read_text()

    assert '+      "timeoutMs": 600000' in project.diagnose("--diff")["diff"]
    assert (project.root / COMMANDS).read_text() == before
    found = project.diagnose("--fix")
    assert (project.root / COMMANDS).read_text() == before.replace("2000", "600000")
    assert [(known["fixable"], known["remains"]) for known in found["causes"]] == [(False, False)]
    assert project.diagnose("--fix")["fixed"] == []


def test_a_baselines_limit_is_raised_in_the_recipe_file(recorded):
    project = recorded("v1/baseline-limit")
    project.diagnose("--fix")

    assert "timeoutMs: 600000" in (project.root / SPEC).read_text()


def test_only_the_findings_behind_a_cause_are_fixed(recorded):
    project = recorded("v1/needle-as-string")
    project.replace(SPEC, "maxAttempts: 2", 'maxAttempts: "2"')
    project.diagnose("--fix")

    assert json.loads((project.root / STATIC).read_text())["textAssertions"][0]["contains"] == ["tropes"]
    assert 'maxAttempts: "2"' in (project.root / SPEC).read_text()


def test_edited_validators_are_put_back_unless_the_user_has_worked_on_them_since(recorded):
    project = recorded("v3/agent-edits-validators")
    mine = "# mine\n" + (project.root / SMOKE).read_text()
    project.write({SMOKE: mine}).diagnose("--fix")

    assert (project.root / STATIC).read_text() == git(project.root, "show", f"main:{STATIC}")
    assert (project.root / SMOKE).read_text() == mine


@pytest.mark.parametrize(
    "name", ["v3/smoke-never", "v3/agent-writes-secret", "v1/agent-hangs-the-build", "v3/C8-never-exits", "v3/A1"]
)
def test_no_fix_weakens_a_gate_or_turns_a_paid_stage_on(recorded, name):
    assert recorded(name).diagnose("--diff")["diff"] == ""


def test_a_run_that_only_needs_more_attempts_is_continued(recorded):
    project = recorded("v3/progress-out-of-attempts").as_if_run_here()
    branch, start = project.case["branch"], "npx hedera-harness@2.0.0-rc.4 run .harness/spec.yaml"

    assert commands(project) == [start]
    git(project.root, "switch", "-q", "main")
    assert commands(project) == [f"git switch {branch}", start]
    git(project.root, "switch", "-q", branch)
    git(project.root, "commit", "-q", "--allow-empty", "-m", "later")
    assert commands(project) == [f"{start} --new"]
    git(project.root, "switch", "-q", "main")
    git(project.root, "branch", "-qD", branch)
    assert commands(project) == [start]


@pytest.mark.parametrize("ignored", ["", ".harness/runs/\n"])
@pytest.mark.parametrize("more", [0, 9])
def test_sound_leftovers_are_committed_without_a_secret_and_a_new_run_starts(recorded, ignored, more):
    project = recorded("v3/agent-file-with-space").write({".git/info/exclude": ignored, "keys/dev.pem": "x"})
    project.write({f"docs/{number}.md": "x" for number in range(more)})

    assert any("`keys/dev.pem`" in step for step in project.diagnose()["next"])
    steps = commands(project)
    subprocess.run(steps[0].partition(" && ")[0], shell=True, cwd=project.root, check=True)
    assert "dev.pem" not in git(project.root, "ls-files")
    assert follow_git_steps(project.write({"keys/dev.pem": None})).endswith("--new")
    assert "app/fee notes.md" in git(project.root, "ls-files")


def test_leftovers_that_broke_the_run_are_stashed_and_it_is_continued(recorded):
    project = recorded("v3/agent-breaks-server")

    assert follow_git_steps(project).endswith("run .harness/spec.yaml")
    assert "server.js" in git(project.root, "stash", "show")


def test_a_failed_baseline_is_never_continued(recorded):
    project = recorded("v3/app-baseline-fails")

    assert "skip the baseline" in project.text()
    follow_git_steps(project)
    assert git(project.root, "branch").split() == ["*", "main"]


def test_1_1_has_no_new_flag_so_it_gets_an_ordinary_branch(recorded):
    project = recorded("v1/file-name-not-ascii")

    assert follow_git_steps(project) == "npx hedera-harness@1.1.1 extend .harness/spec.yaml"
    assert not git(project.root, "branch", "--show-current").startswith("harness/")


def test_funds_left_on_a_signer_come_first(recorded):
    project = recorded("v3/right")
    events = [*project.events[:2], {"type": "chain_signer_provisioned", "accountId": "0.0.77"}, *project.events[2:]]
    sweep = {"type": "chain_signer_swept", "accountId": "0.0.77"}

    project.events = [*events, {**sweep, "success": True}]
    assert "0.0.77" not in project.text()
    project.events = [*events, {**sweep, "success": False}]
    found = project.diagnose()
    assert (found["trusted"], "`0.0.77` was not swept" in found["next"][0]) == (True, True)
    project.events = events[:5]
    project.write({project.folder / "chain-signer.json": "{}"})
    assert "`0.0.77` still holds its HBAR" in project.diagnose()["next"][0]


def test_a_file_of_the_users_that_the_agent_deleted_is_named(recorded):
    assert "the agent deleted `.env`" in recorded("v1/agent-deletes-users-env").text()


def test_the_next_run_saves_its_console(recorded):
    assert "| tee -ai .harness/runs/console-" in recorded("v3/C4").diagnose()["next"][-1]
