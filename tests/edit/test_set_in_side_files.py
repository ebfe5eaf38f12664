"""`set` and `unset` reach the smoke file, and keep a command's two time limits equal."""

import pytest

from harness_spec.recipe.spec_keys import COMMANDS, SMOKE, SPEC
from harness_spec.rule_api import sample_builders

BASELINE = "baseline:\n  commands:\n    - {name: install, command: yarn install}\n    - %s\n"


@pytest.fixture
def smoked(project):
    project.lay(sample_builders.spec(sample_builders.SMOKE_ON))
    return project.write({SMOKE: "# mine\n" + project.read(SMOKE)})


def test_a_smoke_setting_is_set_and_unset_in_the_smoke_file(smoked):
    smoke, spec = smoked.read(SMOKE), smoked.read(SPEC)

    assert SMOKE in smoked.edit("set", "defaults.failOnConsoleError", "false").out
    assert "failOnConsoleError: false" in smoked.read(SMOKE)
    assert smoked.edit("unset", "defaults.failOnConsoleError").status == 0

    assert (smoked.read(SMOKE), smoked.read(SPEC)) == (smoke, spec)


def test_a_smoke_setting_is_set_while_the_stage_is_disabled(smoked):
    smoked.edit("disable", "smoke")
    spec = smoked.read(SPEC)

    assert smoked.edit("set", "server.timeoutMs", "200000").status == 0
    assert "timeoutMs: 200000" in smoked.read(SMOKE)
    assert smoked.read(SPEC) == spec


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        (("set", "defaults.failOnConsoleError", "no"), "failOnConsoleError"),
        (("set", "defaults.timeoutMS", "5000"), "did you mean `defaults.timeoutMs`"),
        (("set", "failOnConsoleError", "false"), "did you mean `defaults.failOnConsoleError`"),
        (("set", "server.timeoutMs", "60"), "milliseconds"),
        (("set", "routes", "[]"), "routes"),
        (("unset", "server.command"), "command"),
        (("set", "commands.0.timeoutMs", "5m"), "milliseconds"),
    ],
)
def test_a_wrong_side_file_setting_is_refused(smoked, words, reason):
    before, ran = smoked.snapshot(), smoked.edit(*words)

    assert (ran.status, smoked.snapshot()) == (2, before)
    assert reason in ran.err


def test_a_smoke_setting_needs_a_smoke_file(project):
    assert "enable smoke" in project.edit("set", "defaults.timeoutMs", "5000").err


@pytest.mark.parametrize("key", ["baseline.commands.1.timeoutMs", "commands[0].timeoutMs"])
def test_a_time_limit_changes_in_both_files(project, key):
    project.lay(sample_builders.spec(BASELINE % "{name: compile, command: yarn build}"))
    before = project.read(SPEC), project.read(COMMANDS)

    project.edit("set", key, "900000")
    assert project.json(COMMANDS)["commands"][0]["timeoutMs"] == 900000
    assert "command: yarn build, timeoutMs: 900000}" in project.read(SPEC)

    project.edit("unset", key)
    assert (project.read(SPEC), project.read(COMMANDS)) == before


def test_a_plain_baseline_command_gets_the_time_limit_too(project):
    project.lay(sample_builders.spec(BASELINE % "yarn build")).edit("set", "commands.0.timeoutMs", "900000")

    assert "timeoutMs: 900000" in project.read(SPEC)
    assert project.check().problems == []


def test_another_command_with_the_same_name_keeps_its_time_limit(project):
    project.lay(sample_builders.spec(BASELINE % "{name: build, command: yarn lint}"))
    project.edit("set", "baseline.commands.1.timeoutMs", "900000")

    assert "timeoutMs" not in project.read(COMMANDS)
