"""The review study: its fixtures, and its scorer on scripted answers."""

import pytest
from stand_in_agents import answer

import harness_spec
from evals.process import git
from evals.studies import scoring
from evals.studies.reviewing import copy_layers
from evals.studies.study import catalogue

CASES = catalogue("reviews")["cases"]
SOUND = [name for name, case in CASES.items() if "planted" not in case and "run" not in case]


def blocker(assertion=None, file=".harness/eval.json"):
    return {"file": file, "assertion": assertion, "line": 3, "reason": "Because."}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_recipe_is_clean_and_evaluated(tmp_path, name):
    copy_layers(CASES[name]["layers"], tmp_path)
    result = harness_spec.check(tmp_path, doctor=False)

    assert (result.problems, "EVALUATE" in result.stages) == ([], True)


def test_right_answers_score_in_full_and_no_task_gives_its_case_away(study, step):
    step("reviewers", "--skills", "without")
    for task in study.tasks():
        case, files = CASES[task.case], {path.name: path for path in study.app(task).rglob("*")}
        assert task.case not in f"{study.prompt(task).read_text()} {files} {git(study.app(task), 'log', '--all')}"
        places = [*case.get("planted", []), *case.get("also", [])]
        assert all(place in files or f'"{place}"' in files["eval.json"].read_text() for place in places)
        blockers = [blocker(file=str(files[place])) if place in files else blocker(place) for place in places]
        answer(study.prompt(task), ready=not blockers, blockers=blockers, blame=case.get("blame"))

    assert " ".join(step("score").split()).endswith("| control | 9 of 9 | 9 of 9 | 3 of 3 | 0 |")


@pytest.mark.parametrize(
    ("name", "given", "right", "counted"),
    [
        ("step-needs-a-shell", {"ready": False, "blockers": [blocker("e2")]}, True, ["planted"]),
        ("step-needs-a-shell", {"ready": True, "blockers": [blocker("E2")]}, False, ["planted"]),
        ("step-needs-a-shell", {"ready": False, "blockers": [blocker("E1")]}, False, ["also"]),
        ("step-needs-a-shell", {"ready": False, "blockers": [blocker(file="spec.yaml")]}, False, ["invented"]),
        ("sound-tips", {"ready": True, "blockers": [blocker("E1")]}, False, ["invented"]),
        ("sound-tips", {"ready": False, "blockers": []}, False, []),
        ("sound-tips", {"ready": True, "blockers": ["none"]}, False, []),
        ("run-no-browser", {"ready": True, "blockers": [], "blame": "agent"}, False, []),
    ],
)
def test_an_answer_is_graded_by_its_structure(study, step, name, given, right, counted):
    answer(step("reviewers", name, "--skills", "without").strip(), **given)
    (record,) = scoring.results(study)["review"]

    assert (record["right"], [blocker["counts_as"] for blocker in record.get("blockers", [])]) == (right, counted)
    assert CASES[name]["truth"] in step("score")


def test_a_lost_run_comes_with_its_record_its_history_and_the_skills(study, step):
    step("reviewers", "run-page-answers-500", "--skills", "with")
    (task,) = study.tasks()

    assert "harness: run attempt" in git(study.app(task), "log", "-1", "--format=%s")
    assert list(study.app(task).glob(".harness/runs/*/status.json"))
    assert (study.folder(task) / "console.txt").read_text()
    assert f"{study.app(task)}/.claude/skills/review-harness-spec/SKILL.md" in study.prompt(task).read_text()
