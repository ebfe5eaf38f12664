"""The makers' own validators and schemas."""

import json
import re

import pytest

from clients.sandbox import CLIENTS, SKILLS, client


@pytest.mark.parametrize("target", [".", ".claude-plugin/plugin.json"])
def test_claude_accepts_the_marketplace_and_the_plugin(claude, published, target):
    assert "Validation passed" in claude.run("plugin", "validate", published / target, "--strict").stdout


@pytest.mark.parametrize("name", SKILLS)
def test_agentskills_accepts_each_skill(sandbox, published, name):
    assert "Valid skill" in sandbox.run(client("agentskills"), "validate", published / "skills" / name).stdout


@pytest.mark.parametrize(("example", "flags", "status"), [("broken", ["--no-doctor"], 1), ("sound", [], 3)])
def test_sarif_is_valid(sandbox, published, tmp_path, example, flags, status):
    launcher = published / "skills" / "harness-spec-anatomy" / "scripts" / "run.py"
    words = ("check", f"examples/{example}", "--format", "sarif", *flags)
    log = sandbox.run("python3", "-B", launcher, *words, cwd=published, status=status).stdout
    (tmp_path / "log.json").write_text(log)
    schema = CLIENTS / "sarif" / "sarif-2.1.0-rtm.5.json"

    # Its patterns are not valid in JavaScript's Unicode mode.
    sandbox.run(client("check-jsonschema"), "--regex-variant=nonunicode", "--schemafile", schema, tmp_path / "log.json")

    assert json.loads(log)["runs"][0]["results"] or example == "sound"


def test_the_action_and_the_hook_list_have_their_hosts_shapes(sandbox, published):
    done = sandbox.run(
        client("check-jsonschema"), "--builtin-schema", "vendor.github-actions", published / "action.yml"
    )

    assert "validation done" in done.stdout
    sandbox.run(client("pre-commit"), "validate-manifest", published / ".pre-commit-hooks.yaml")


def test_actionlint_accepts_the_documented_workflows_and_their_inputs(sandbox, published, tmp_path):
    page = (published / "docs" / "ci-and-editors.md").read_text()
    workflows = re.findall(r"(?s)```yaml\n(# \.github/workflows/.*?)```", page)
    repository = tmp_path / "repository"
    (repository / ".github" / "workflows").mkdir(parents=True)
    (repository / "action.yml").write_bytes((published / "action.yml").read_bytes())
    sandbox.commit(repository)

    def lint(text, status):
        (repository / ".github" / "workflows" / "recipe.yml").write_text(text)
        return sandbox.run(client("actionlint"), cwd=repository, status=status).stdout

    assert workflows
    for workflow in workflows:
        local = re.sub(r"OWNER/harness-spec@\S+", "./", workflow)  # only then does actionlint read the action
        assert lint(workflow, 0) == lint(local, 0) == ""
        assert 'input "docter" is not defined' in lint(local.replace("doctor:", "docter:"), 1)
