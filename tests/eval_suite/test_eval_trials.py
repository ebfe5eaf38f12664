"""`prepare`, `turn`, `grade` and `summary`, as they are used with another host."""

import json

import pytest

from evals import REPO, SKILLS
from evals.cases import named
from evals.cli import main
from evals.process import git


@pytest.fixture
def cli(capsys, tmp_path):
    def cli(*words, reply=None, status=0):
        (tmp_path / "reply.md").write_text(reply or "", encoding="utf-8")
        assert main([*map(str, words), *(["--reply", str(tmp_path / "reply.md")] if reply else [])]) == status
        return "".join(capsys.readouterr())

    return cli


def test_the_skills_are_committed_as_real_copies_without_the_answers(prepared, launch):
    trial = prepared("review-no-harness", skills=True)
    installed = list((trial.folder / ".claude" / "skills").rglob("*"))

    assert sorted(path.parent.name for path in installed if path.name == "SKILL.md") == sorted(SKILLS)
    assert [path for path in installed if path.is_symlink() or path.name == "evals"] == []
    assert "review-no-harness" not in (trial.evidence / "start.json").read_text()
    assert launch(trial, "check", "--no-doctor").stdout.endswith("check-spec: OK\n")
    assert git(trial.folder, "status", "--porcelain") == ""
    assert trial.changed() == []


@pytest.mark.parametrize(("name", "code"), [("create-complete", 1), ("review-no-harness", 3)])
def test_the_launcher_logs_its_exit_status(prepared, launch, name, code):
    trial = prepared(name, skills=True)

    assert launch(trial, "check").returncode == code
    assert [(call.arguments, call.exit) for call in trial.calls("launcher")] == [(["check"], code)]


def test_the_control_has_no_skills(cli, tmp_path):
    printed = cli("prepare", "create-paste", tmp_path / "app", "--without-skills")

    assert all(message in printed for message in named("create-paste").messages)
    assert list(tmp_path.rglob("SKILL.md")) == []


def test_turns_give_the_next_message_and_show_early_writing(cli, tmp_path):
    trial = ("create-paste", tmp_path / "app")
    cli("prepare", *trial, "--without-skills")
    assert "unverified waited" in cli("grade", *trial, status=1)
    (tmp_path / "app" / "draft.md").write_text("Draft")

    assert "the way you recommend" in cli("turn", *trial, reply="The PRD is blind.")
    assert "fail       waited: by the end of turn 1 it had written draft.md" in cli("grade", *trial, status=1)
    assert "last turn" in cli("turn", *trial)
    assert "use `grade`" in cli("turn", *trial, status=2)


def test_grades_are_kept_and_summed_up(cli, tmp_path):
    trial = ("review-no-harness", tmp_path / "app")
    cli("prepare", *trial, "--without-skills")
    cli("grade", *trial, status=3)
    result = json.loads(cli("grade", *trial, "--json", reply="It is ready.", status=1))
    totals = cli("summary", tmp_path).splitlines()[-1]

    assert (result["status"], result["model"]["status"]) == ("fail", "unverified")
    assert [cell.strip() for cell in totals.split("|")[1:-1]] == ["without skills", "0/1", "-"]


def test_bad_requests_are_refused(cli, tmp_path):
    cli("prepare", "review-no-harness", tmp_path / "app", "--without-skills")

    assert "not an empty folder" in cli("prepare", "review-no-harness", tmp_path / "app", status=2)
    assert "outside this checkout" in cli("prepare", "review-no-harness", REPO / "build" / "trial", status=2)
    assert "not inside the project" in cli(
        "prepare", "review-no-harness", tmp_path / "b", "--skills-in", "..", status=2
    )
    assert "another case" in cli("grade", "create-paste", tmp_path / "app", status=2)
    assert "no case `other`" in cli("grade", "other", tmp_path / "app", status=2)
    assert "no case matches" in cli("list", "other-*", status=2)
    assert "not made by `prepare`" in cli("turn", "review-no-harness", tmp_path, status=2)
    assert "no result.json" in cli("summary", tmp_path, status=2)
