import json
import os
import subprocess

import pytest

from harness_spec.recipe.spec_keys import SPEC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC


@pytest.mark.parametrize(
    ("key", "value", "reason"),
    [
        ("maxAttempt", "5", "did you mean `maxAttempts`"),
        ("packageManager", "yarn", "did you mean `constraints.packageManager`"),
        ("validators.playwrite", "a.yaml", "did you mean `validators.playwright`"),
        ("skills", "[hts]", "retired"),
        ("seed", "{}", "does not read"),
        ("maxAttempts", '"5"', "ignores it and uses `3`"),
        ("maxAttempts", "0", "makes no attempt"),
        ("agent", "codex", "does not load"),
        ("validator.enabled", "no", "reads it as on"),
        ("validator.timeoutMs", "5000", "without `command`"),
        ("constraints", "{packageManger: yarn}", "did you mean `packageManager`"),
        ("forbiddenFiles", '["*.pem"]', "literally"),
        ("secretScan.patterns", "[{name: a, pattern: '(?i)x'}]", "cannot compile"),
        ("chainValidation.fundingHbar", "5", "enable chain"),
        ("description", "Tips: all", "quotes inside the argument"),
        ("baseline.commands.0.command", "[ -d a ] || yarn", "quotes inside the argument"),
        ("baseline.commands.0.name", "setup", "has the name `install`"),
        ("baseline.commands.5", "yarn lint", "the next is 1"),
        ("description", "fix #12", "starts a comment"),
        ("description", "[", "not valid YAML"),
        ("schemaVersion", "2", "harness-spec migrate"),
        ("a..b", "1", "not a dotted key"),
    ],
)
def test_value_that_the_harness_would_refuse_or_ignore_is_refused(project, key, value, reason):
    ran = project.edit("set", key, value)

    assert (ran.status, project.read()) == (2, BASE_SPEC)
    assert reason in ran.err


def test_bad_value_is_refused_even_in_a_stage_that_is_off_or_where_it_was_bad_already(project):
    project.lay(sample_builders.spec('maxAttempts: "2"\nchainValidation:\n  enabled: false'))

    assert project.edit("set", "chainValidation.fundingHbar", "lots").status == 2
    assert project.edit("set", "maxAttempts", '"4"').status == 2
    assert project.edit("set", "chainValidation.fundingHbar", "5").status == 0


def test_required_key_cannot_be_unset_and_an_unknown_one_can(project):
    project.write({SPEC: BASE_SPEC + "colour: red # why\n"})

    assert project.edit("unset", "name").status == 2
    assert project.edit("unset", "colour").status == 0
    assert project.read() == BASE_SPEC + "# why\n"
    assert project.edit("unset", "agent").out == "nothing to change\n"


@pytest.mark.parametrize("pin", ["1.2.2", "2.0.0-rc.4"])
def test_schema_2_is_edited_as_schema_2_whatever_the_pin(project, pin):
    project.lay(sample_builders.spec("schemaVersion: 2") | sample_builders.pinned(pin))

    assert project.edit("set", "skills", "[hts]").status == 0
    assert project.edit("set", "eval", "a.json").status == 2
    assert project.edit("unset", "skills").status == 0


@pytest.mark.parametrize(
    ("before", "words", "after"),
    [
        ("agent:   'cursor'   # ours\n", ("agent", "claude"), "agent:   'claude'   # ours\n"),
        ("agent: # later\n", ("agent", "cursor"), "agent: cursor # later\n"),
        ("templateMetadata: {name: a}\n", ("templateMetadata.name", "'1e3'"), 'templateMetadata: {name: "1e3"}\n'),
        ("requiredFiles: ['a']\n", ("requiredFiles.1", "b"), "requiredFiles: ['a', 'b']\n"),
        ("requiredFiles: # all\n- a\n", ("requiredFiles[1]", "b"), "requiredFiles: # all\n- a\n- b\n"),
        ("  # workspaces: []\n# end\n", ("agent", "cursor"), "  # workspaces: []\nagent: cursor\n# end\n"),
        ("maxAttempts: &n 2\n", ("maxAttempts", "4"), "maxAttempts: &n 4\n"),
    ],
)
def test_only_the_span_changes(project, before, words, after):
    project.write({SPEC: BASE_SPEC + before}).edit("set", *words)
    assert project.read() == BASE_SPEC + after


def test_block_scalar_at_an_unterminated_end_keeps_its_value(project):
    text = BASE_SPEC.replace("description: Let visitors see tips.\n", "") + "# about\ndescription: >\n  Tips."
    project.write({SPEC: text}).edit("set", "agent", "cursor")

    assert project.read() == text.replace("# about", "agent: cursor\n# about")


def test_edit_that_an_alias_would_spread_is_left_to_the_user(project):
    text = BASE_SPEC + "forbiddenFiles: &files [.env]\nsecretScan:\n  failOnFiles: *files\n"
    ran = project.write({SPEC: text}).edit("set", "forbiddenFiles.1", "a.pem")

    assert (ran.status, project.read()) == (2, text)
    assert "spec.yaml:10:1:" in ran.err and "by hand" in ran.err


def test_mode_and_symlink_stay(project):
    real = project.root / "real.yaml"
    os.rename(project.root / SPEC, real)
    (project.root / SPEC).symlink_to(real)
    real.chmod(0o640)
    project.edit("set", "agent", "cursor")

    assert (project.root / SPEC).is_symlink()
    assert (real.stat().st_mode & 0o777, real.read_text()) == (0o640, BASE_SPEC + "agent: cursor\n")


@pytest.mark.parametrize("text", [BASE_SPEC, BASE_SPEC.replace("\n", "\r\n"), BASE_SPEC.rstrip()])
def test_diff_writes_nothing_and_is_the_same_change(project, text):
    diff = project.write({SPEC: text}).edit("set", "maxAttempts", "5", "--diff").out
    assert project.read() == text

    subprocess.run(["git", "apply"], input=diff.encode(), cwd=project.root, check=True, capture_output=True)
    patched = project.read()
    project.write({SPEC: text}).edit("set", "maxAttempts", "5")
    assert project.read() == patched != text


LISTED = "requiredFiles:\n    - a # one\n    # two\n    - b\n"


@pytest.mark.parametrize(
    ("value", "after"),
    [
        ("[a, b, c]", LISTED + "    - c\n"),
        ("[c, d, a, b]", LISTED.replace("    - a", "    - c\n    - d\n    - a")),
        ("[a, c, b]", LISTED.replace("    # two", "    - c\n    # two")),
        ("[a, c]", LISTED.replace("- b", "- c")),
        ("[b]", LISTED.replace("- a # one", "# one")),
    ],
)
def test_entries_that_stay_keep_their_lines_and_comments(project, value, after):
    project.write({SPEC: BASE_SPEC + LISTED}).edit("set", "requiredFiles", value)
    assert project.read() == BASE_SPEC + after


def test_recipe_written_as_json_stays_json(project):
    data = {"schemaVersion": 3, "name": "a", "baseline": {"commands": [{"name": "install", "command": "yarn"}]}}
    project.write({SPEC: json.dumps(data, indent=2)}).edit("set", "requiredFiles", "[a.md]")

    assert project.json(SPEC) == {**data, "requiredFiles": ["a.md"]}


def test_unsetting_a_switch_never_turns_its_stage_on_in_silence(project):
    project.write({SPEC: BASE_SPEC + "validator: {enabled: false}\n"}).edit("unset", "validator.enabled")
    assert project.read() == BASE_SPEC

    project.write({SPEC: BASE_SPEC + "validator: {enabled: false, command: judge}\n"})
    assert "as on without `enabled`" in project.edit("unset", "validator.enabled").out
