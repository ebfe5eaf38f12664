"""Which harness the project has, and what its doctor says. The doctor here is the stand-in."""

import os

import pytest

import apps
from harness_spec.project import doctor
from harness_spec.recipe.spec_keys import OLD_CHECKLIST, SPEC
from harness_spec.releases.version_ranges import choose_release
from harness_spec.rule_api import sample_builders
from harness_spec.rule_api.sample_builders import package, pinned, spec
from projects import BASE_SPEC, graded, run

V2 = spec("schemaVersion: 2")


def script(line):
    return package(f'"devDependencies": {{}}, "scripts": {{"harness:run": "{line}"}}')


@pytest.mark.parametrize(
    ("sample", "schema", "expected"),
    [
        ({}, 3, []),
        (pinned("^2.0.0-rc.1"), 3, []),
        (pinned("github:someone/fork"), 3, []),
        (pinned("^1.2.0"), 2, ["harness-version"]),
        (script("npx hedera-harness@latest run"), 2, ["harness-version"]),
        (V2 | pinned("~1.2.1"), 2, ["old-schema"]),
        (V2 | script("npx --yes hedera-harness@1.2.2 run"), 2, ["old-schema"]),
        (V2, 3, ["harness-version"]),
        (V2 | package('"devDependencies": {}'), 2, ["harness-unpinned"]),
        (V2 | pinned("*"), 2, ["harness-unpinned"]),
        (script("npx hedera-harness run"), 3, ["harness-unpinned"]),
        (pinned("^2.0.0"), 3, ["harness-version"]),
        (pinned(">2"), None, ["harness-version"]),
        (
            pinned("*") | {"yarn.lock": 'a@1:\n  version "1"\n"hedera-harness@npm:*":\n  version: 1.1.1\n'},
            1,
            ["harness-version"],
        ),
        (
            pinned("next") | {"package-lock.json": '{"node_modules/hedera-harness": {\n "version": "1.2.2"}}'},
            2,
            ["harness-version"],
        ),
        (pinned("^2.0.0-rc.1") | {"yarn.lock": 'hedera-harness@^1:\n  version "1.2.2"\n'}, 3, []),
        (V2 | pinned("1.1.1"), 1, ["harness-version"]),
        (V2 | pinned("2.0.0-rc.4"), 3, ["harness-version"]),
    ],
)
def test_pin_decides_the_schema(empty, sample, schema, expected):
    result = empty.lay(sample).check()

    assert (result.schema, [finding.rule for finding in graded(result)]) == (schema, expected)
    assert not any("@latest" in finding.remedy for finding in graded(result))


@pytest.mark.parametrize(
    ("version", "requests"),
    [
        ("1.1.1", ["1.1", "~1.1.0", "<1.2", "<=1.1", "1.1.x", "1.1.7", ">=1 <1.2.0"]),
        ("1.2.0", ["1.2.0", "=v1.2.0", "<1.2.1", "1.1 - 1.2.0"]),
        (
            "1.2.2",
            [
                "^1.1.0",
                "1",
                "~1.2",
                ">= 1.2.0",
                "*",
                "",
                "latest",
                "<2",
                "<=2",
                "1.2.2 || 2.0.0-rc.4",
                "npm:hedera-harness@1",
            ],
        ),
        ("2.0.0-rc.2", ["2.0.0-rc.2", ">=2.0.0-rc.1 <2.0.0-rc.3"]),
        ("2.0.0-rc.4", ["next", "^2.0.0-rc.1", "~2.0.0-0", "^2.0.0-beta"]),
        ("3.x", [">1.2.2", ">2", ">=2", ">1", "^3.2.1", "3", "4.0.1", ">=2.0.0-rc.1"]),
        ("nothing", ["^2.0.0", "2", "2.x", "2.0.0", "~1.3", "^0.9", ">1.2.2 <3"]),
        ("undecided", ["github:a/b", "file:../h", "workspace:*", "beta", "catalog:"]),
    ],
)
def test_a_range_gives_what_npm_would_install(version, requests):
    chosen = {request: choose_release(request) for request in requests}
    names = {r: c.release.version if c.release else "nothing" if c.nothing else "undecided" for r, c in chosen.items()}
    assert names == dict.fromkeys(requests, version)


def test_schema_2_has_its_own_keys_ids_and_agent(empty):
    keys = f"schemaVersion: 2\nskills: [hts]\ncontract: {OLD_CHECKLIST}\nvalidator: {{}}\n{sample_builders.SMOKE_ON}"
    files = {OLD_CHECKLIST: f'{{"assertions": [{sample_builders.assertion(id="C1")}]}}'}
    peers = package('"devDependencies": {"hedera-harness": "1.2.2", "playwright": "1.61.1"}')
    result = empty.lay(spec(keys) | files | peers).check()

    assert (result.problems, result.resolved["agent"], result.stages[-1]) == ([], "cursor", "EVALUATE")


def test_disagreement_is_one_error_and_the_other_rules_still_run(empty):
    assert empty.lay(spec("schemaVersion: 2\nskills: []\nmaxAttempt: 2")).rules() == ["harness-version", "unknown-key"]


def test_schema_flag_overrides_and_the_pin_is_not_judged(empty):
    assert empty.lay(pinned("1.2.2")).rules(schema=3) == []
    assert empty.lay(V2 | pinned("2.0.0-rc.4")).rules(schema=2) == ["old-schema"]


def test_installed_version_beats_the_pin_and_its_refusal_is_the_same_finding(empty):
    apps.install_harness(empty.lay(pinned("2.0.0-rc.4")).root, "1.2.2")
    assert empty.rules(doctor=True) == ["harness-version"]


@pytest.mark.parametrize(
    ("more", "state", "expected"),
    [("", "ok", []), ("colour: red\n", "warned", ["unknown-key"]), ("logging: {}\n", "failed", ["retired-key"])],
)
def test_fault_that_doctor_sees_too_is_reported_once(project, more, state, expected):
    apps.install_harness(project.write({SPEC: BASE_SPEC + more}).root)
    result = project.check(doctor=True)

    assert (result.doctor, [finding.rule for finding in graded(result)]) == (state, expected)


def test_doctor_has_the_last_word_on_loading(project):
    result = apps.install_harness(project.lay(spec("agent: codex")).root) and project.check(doctor=True)
    assert (result.loads, result.status, result.findings[0].severity) == (True, "clean", "note")


def test_projects_own_install_comes_before_the_one_on_path(project, tmp_path, monkeypatch):
    elsewhere = apps.install_harness(tmp_path / "global", "1.1.1") / "node_modules" / ".bin"
    monkeypatch.setenv("PATH", f"{elsewhere}{os.pathsep}{os.environ['PATH']}")
    assert project.check(doctor=True).doctor == "too-old"

    apps.install_harness(project.root)
    assert project.check(doctor=True).doctor == "ok"


@pytest.mark.parametrize(
    ("body", "state"),
    [(None, "missing"), ("echo hello", "unreadable"), ("kill -9 $$", "unreadable"), ("sleep 600 & wait", "hung")],
)
def test_unusable_doctor_gives_a_partial_result(project, monkeypatch, body, state):
    if state == "hung":
        monkeypatch.setattr(doctor, "SECONDS", 0.3)
    project.lay({sample_builders.DOCTOR: f"#!/bin/sh\n{body}\n"} if body else {})
    ran = run("check", project.root)

    assert (ran.status, project.check(doctor=True).doctor) == (3, state)
    assert ran.out.splitlines()[-1].startswith("check-spec: partial")
    assert run("check", project.root, "--no-doctor").status == 0
