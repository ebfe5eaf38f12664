"""The command that `plan` ends with, pasted into real shells, and what comes before it."""

import json
import os
import shutil
import subprocess

import pytest

from harness_spec.checker.start_command import IDLE_VARIABLE
from harness_spec.project import watch_limit
from harness_spec.recipe.spec_keys import SPEC
from harness_spec.rule_api import sample_builders
from harness_spec.rules import RULES
from projects import Project, git, run

HOOK = {".husky/pre-commit": "exit 1\n"}


def plan_json(root):
    return json.loads(run("plan", root, "--no-doctor", "--format", "json").out)


@pytest.fixture(autouse=True)
def stand_in_for_yarn(tmp_path, monkeypatch):
    script = f'#!/bin/sh\necho "$* husky=$HUSKY idle=${IDLE_VARIABLE}"\necho "Error: crash" >&2\nexit 7\n'
    Project(tmp_path / "bin").write({"yarn": script})
    (tmp_path / "bin" / "yarn").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv(IDLE_VARIABLE, raising=False)
    monkeypatch.delenv("HUSKY", raising=False)


@pytest.mark.parametrize("shell", ["bash", "zsh", "sh"])
def test_it_keeps_the_status_saves_the_console_and_leaves_the_shell_as_it_was(tmp_path, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    project = Project(tmp_path / "it's `my` $アプリ!").lay(HOOK)
    command = run("plan", project.root, "--no-doctor", "--short").out.splitlines()[-4]
    typed = f'{command}\necho "status=$? husky=$HUSKY"; ls -d bin\n'
    ran = subprocess.run([shell], input=typed, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)

    console = f"hedera-harness run {SPEC} husky=0 idle=600000\nError: crash\n"
    assert ran.stdout == f"{console}status=7 husky=\nbin\n"
    assert [path.read_text() for path in project.root.glob(".harness/runs/*")] == [console]


@pytest.mark.parametrize("top", [".", ".."])
def test_the_console_does_not_dirty_the_tree(project, top):
    for words in (["init"], ["add", "."], ["commit", "-m", "start"]):
        git(project.root / top, *words)
    assert subprocess.run(project.plan().next, shell=True, capture_output=True, check=False).returncode == 7
    assert project.plan().tree.ready


def test_every_output_gives_the_same_command(project, monkeypatch):
    monkeypatch.chdir(project.root)
    command = plan_json(".")["next"]

    assert "cd " not in command and "HUSKY" not in command
    assert json.loads(run("inspect").out)["harness"]["run_command"] == command
    assert f"\n    {command}\n" in run("plan", "--no-doctor", "--format", "markdown").out


@pytest.mark.parametrize(
    ("timeout", "exported", "limit"),
    [(1000, "", 600_000), (900_000, "5", 900_000), (1e12, "", 3_600_000), (1000, "700000", 700_000)],
)
def test_the_idle_limit_covers_the_slowest_command(project, monkeypatch, timeout, exported, limit):
    monkeypatch.setenv(IDLE_VARIABLE, exported)
    project.lay(sample_builders.command("yarn build", f', "timeoutMs": {timeout}'))
    assert f" {IDLE_VARIABLE}={limit} " in project.plan().next


def test_under_an_error_it_offers_the_first_fix_and_not_the_run(project):
    project.lay(sample_builders.command("yarn dev"))
    plan, text = plan_json(project.root), run("plan", project.root, "--no-doctor", "--short").out

    assert (plan["next"], plan["first_fix"]["rule"]) == ("", "gate-never-exits")
    assert text.splitlines()[-4].endswith(plan["first_fix"]["remedy"]) and "hedera-harness run" not in text


def test_the_fix_command_names_a_root_that_is_not_the_default(project, monkeypatch):
    project.lay(RULES["json-bom"].bad)
    monkeypatch.chdir(project.root.parent)
    assert plan_json("app")["first_fix"]["command"] == "harness-spec check --fix app"
    monkeypatch.chdir(project.root)
    assert plan_json(".")["first_fix"]["command"] == "harness-spec check --fix"


@pytest.mark.parametrize(
    ("limit", "installed", "present"), [(5, True, False), (5, False, False), (9999, True, True), (9999, False, None)]
)
def test_the_watch_limit_is_shown_with_the_command_that_raises_it(
    project, tmp_path, monkeypatch, limit, installed, present
):
    (tmp_path / "limit").write_text(f"{limit}\n")
    monkeypatch.setattr(watch_limit, "WATCH_LIMIT_FILE", tmp_path / "limit")
    if installed:
        project.write({"node_modules/a/index.js": ""})
    plan, ran = project.plan(), run("plan", project.root, "--no-doctor", "--short")

    assert plan.watches.paths == 1 + len(list(project.root.rglob("*")))
    assert [need.present for need in plan.host if need.need == "file watches"] == [present]
    assert (ran.status, "\n  sudo sysctl fs.inotify.max_user_watches=" in ran.out) == (0, present is False)


def test_a_system_with_no_watch_limit_shows_none(project, tmp_path, monkeypatch):
    monkeypatch.setattr(watch_limit, "WATCH_LIMIT_FILE", tmp_path / "absent")
    assert plan_json(project.root)["watches"] is None
