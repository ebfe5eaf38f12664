"""Input that is past a limit, or not what it should be, gives a located finding: never a traceback, never a pass."""

import os

import pytest

from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from hostile import HOSTILE
from projects import BASE_SPEC, run

FILES = [SPEC, PRD, STATIC, COMMANDS, SMOKE, CHECKLIST, "package.json"]
WRITERS = [("set", "agent", "cursor"), ("unset", "agent"), ("enable", "chain"), ("disable", "smoke")]


@pytest.fixture
def graded(empty):
    return empty.lay(sample_builders.checklist(sample_builders.assertion()))


def assert_every_command_copes(project):
    assert run("plan", project.root, "--no-doctor", "--format", "markdown").status == 1
    assert run("inspect", project.root).status == 0
    assert run("migrate", project.root, "--diff").status in (0, 2)
    assert {project.edit(*words, "--diff").status for words in WRITERS} <= {0, 2}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_file(graded, name):
    path, make = HOSTILE[name]
    problems = graded.write({path: make()}).check().problems

    assert [(finding.severity, finding.path) for finding in problems] == [("error", path)]
    assert_every_command_copes(graded)


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("content", [bytes(range(256)), "名前: テスト".encode("shift_jis"), "a: b".encode("utf-16")])
def test_bytes_that_are_not_utf8_name_the_cause(graded, path, content):
    (problem,) = graded.write({path: content}).check().problems

    assert (problem.path, problem.remedy) == (path, "save it as UTF-8")
    assert_every_command_copes(graded)


@pytest.mark.parametrize("path", FILES)
@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("/dev/zero", path)])
def test_folder_pipe_or_device_in_place_of_a_file(graded, path, make):
    make(graded.write({path: None}).root / path)

    assert [finding.rule for finding in graded.check().problems] in (["unreadable-file"], ["broken-manifest"])
    assert_every_command_copes(graded)


@pytest.mark.parametrize("name", [r"a\0b", r"\ud800", "x" * 5000, "a/" * 3000])
@pytest.mark.parametrize("key", ['prd: "%s"', 'validators: {static: "%s"}', 'validators: {playwright: "%s"}'])
def test_impossible_path_of_a_recipe_file(project, key, name):
    assert project.write({SPEC: BASE_SPEC + key % name}).rules() == ["missing-file"]
    assert_every_command_copes(project)


def test_nul_in_an_asserted_path_is_a_finding(project):
    (problem,) = project.lay(sample_builders.required(r"a\u0000b")).check().problems
    assert (problem.rule, problem.path) == ("impossible-path", STATIC)


def test_check_lists_no_folder_but_those_of_pages_and_recipe(graded, monkeypatch):
    graded.write({"node_modules/a/b.js": "", "app/node_modules/c/page.tsx": "", "docs/deep/a.md": ""})
    listed, real = [], os.listdir
    monkeypatch.setattr(
        os, "listdir", lambda folder: listed.append(os.path.relpath(folder, graded.root)) or real(folder)
    )

    assert graded.rules() == []
    assert "app" in listed and not [name for name in listed if "node_modules" in name or name.startswith("docs")]
