"""What hosts read before they run anything: manifests, frontmatter and the skills' folders."""

import json
import re

import pytest
import yaml

import harness_spec
from apps import REPO
from harness_spec import bootstrap

SKILLS = sorted(path.parent for path in REPO.glob("skills/*/SKILL.md"))
ACTION_SKILLS = [skill for skill in SKILLS if skill.name != "harness-spec-anatomy"]


def for_skills(skills):
    return pytest.mark.parametrize("skill", skills, ids=lambda skill: skill.name)


def manifest(path):
    return json.loads((REPO / path).read_text())


def read(skill):
    _, front, body = (skill / "SKILL.md").read_text(encoding="utf-8").split("---\n", 2)
    return yaml.safe_load(front), body


def test_one_version_serves_every_manifest():
    found = {
        f"{path.parent.name}/{path.name}": re.findall(r'"version": "(.*)"', path.read_text())
        for path in REPO.glob(".*-plugin/*.json")
    }

    assert found == {
        ".claude-plugin/plugin.json": [harness_spec.__version__],
        ".claude-plugin/marketplace.json": [],
        ".cursor-plugin/plugin.json": [harness_spec.__version__],
        ".cursor-plugin/marketplace.json": [],
    }
    assert 'version = { attr = "harness_spec.__version__" }' in (REPO / "pyproject.toml").read_text()


@pytest.mark.parametrize("host", ["claude", "cursor"])
def test_the_marketplace_offers_the_plugin_at_its_root(host):
    plugin = manifest(f".{host}-plugin/plugin.json")

    assert manifest(f".{host}-plugin/marketplace.json")["plugins"] == [
        {"name": plugin["name"], "source": "./", "description": plugin["description"]}
    ]
    assert f'description = "{plugin["description"]}"' in (REPO / "pyproject.toml").read_text()


def test_cursor_gets_only_keys_that_it_knows_and_not_claudes_hook():
    plugin, market = manifest(".cursor-plugin/plugin.json"), manifest(".cursor-plugin/marketplace.json")

    assert set(plugin) <= {"name", "version", "description", "author", "license", "keywords", "skills", "repository"}
    assert set(market) <= {"name", "owner", "metadata", "plugins"}
    assert sorted((REPO / plugin["skills"]).iterdir()) == SKILLS
    assert not (REPO / "hooks" / "hooks.json").exists()


def test_the_three_skills_have_one_launcher_and_one_package():
    launchers = [skill / "scripts" / "run.py" for skill in SKILLS]

    assert [launcher.is_symlink() for launcher in launchers] == [False] * 3
    assert len({launcher.read_bytes() for launcher in launchers}) == 1
    assert len({(skill / "scripts" / "harness_spec").resolve(strict=True) for skill in SKILLS}) == 1


def test_the_launcher_installs_what_the_package_requires():
    declared = re.search(r"(?m)^dependencies = (.*)", (REPO / "pyproject.toml").read_text())[1]

    assert json.loads(declared) == bootstrap.REQUIREMENTS


@for_skills(SKILLS)
def test_frontmatter_keeps_to_the_agent_skills_spec(skill):
    front, _ = read(skill)

    assert set(front) <= {"name", "description", "license", "metadata", "allowed-tools"}
    assert front["name"] == skill.name
    assert re.fullmatch(r"[^<>]{1,1024}", front["description"])


@for_skills(SKILLS)
def test_the_body_works_where_nothing_is_substituted(skill):
    _, body = read(skill)

    assert set(re.findall(r"\$\{\w+\}|\$\d|\$ARGUMENTS", body)) <= {"${CLAUDE_SKILL_DIR}"}
    assert "${CLAUDE_SKILL_DIR}" not in body or "it means this file's folder" in body
    assert not re.search(r"CLAUDE\.md|AGENTS\.md|\.cursorrules", body), "Hermes rates these words as dangerous"


@for_skills(SKILLS)
def test_the_only_grant_is_the_skills_own_launcher_and_never_for_prove(skill):
    front, body = read(skill)
    launcher = "${CLAUDE_SKILL_DIR}/scripts/run.py"
    grant = rf'Bash\(python3 "?{re.escape(launcher)}"? ([a-z-]+)(?:\*|(?: --[a-z]+)*)\) ?'

    assert re.sub(grant, "", front["allowed-tools"]) == ""
    assert not any("prove".startswith(start) for start in re.findall(grant, front["allowed-tools"]))
    assert set(re.findall(r"(?m)^python3 (\S+)", body)) == {f'"{launcher}"'}


@for_skills(SKILLS)
def test_codex_gets_an_interface(skill):
    interface = yaml.safe_load((skill / "agents" / "openai.yaml").read_text())["interface"]

    assert set(interface) == {"display_name", "short_description", "default_prompt"}
    assert 25 <= len(interface["short_description"]) <= 64
    assert f"${skill.name} " in interface["default_prompt"]
