"""The JSON Schemas: current, quiet on sound files, and underlining what `check` reports."""

import json
import re
from fnmatch import fnmatch

import pytest
import yaml
from jsonschema import Draft7Validator

from apps import REPO
from clients.first_recipe import BRIEF
from harness_spec.recipe import spec_keys
from harness_spec.recipe.side_file_keys import IGNORES_FILE
from scripts.write_schemas import generated

FILES = {
    "spec": spec_keys.SPEC,
    "static": spec_keys.STATIC,
    "commands": spec_keys.COMMANDS,
    "smoke": spec_keys.SMOKE,
    "eval": spec_keys.CHECKLIST,
    "ignores": IGNORES_FILE,
    "brief": "brief.yaml",
}
SPEC = "schemaVersion: 3\nname: a\nbaseline: {commands: [{name: install, command: yarn}]}\n"
SMOKE = "server: {command: yarn dev, url: 'http://localhost:3000'}\n"


def schema(name):
    return json.loads((REPO / "schemas" / f"{name}.json").read_text())


def errors(name, text):
    found = Draft7Validator(schema(name)).iter_errors(yaml.safe_load(text))
    return sorted((error.json_path.removeprefix("$"), error.validator) for error in found)


def documented(path):
    """The schemas that the documented editor settings give a file."""
    page = (REPO / "docs" / "ci-and-editors.md").read_text()
    settings = json.loads(re.search(r'(?s)```json\n(\{\s*"yaml\.schemas".*?)```', page)[1])
    globs = {**settings["yaml.schemas"], **{entry["url"]: entry["fileMatch"] for entry in settings["json.schemas"]}}
    urls = [url for url, patterns in globs.items() if any(fnmatch(f"/{path}", pattern) for pattern in patterns)]
    return [re.search(r"/schemas/(\w+)\.json$", url)[1] for url in urls]


def test_the_committed_schemas_are_current():
    committed = {f"schemas/{path.name}": path.read_text() for path in (REPO / "schemas").iterdir()}

    assert committed == generated(), "run scripts/regenerate.py"


@pytest.mark.parametrize("name", FILES)
def test_each_is_draft_7_and_describes_every_key(name):
    def undescribed(part):
        keys = part.get("properties", {})
        children = [*keys.values(), *filter(None, [part.get("items")])]
        here = [key for key, child in keys.items() if "description" not in child and "not" not in child]
        return here + [key for child in children for key in undescribed(child)]

    Draft7Validator.check_schema(schema(name))
    assert undescribed(schema(name)) == []


@pytest.mark.parametrize(("name", "path"), FILES.items())
def test_the_documented_settings_give_each_file_its_schema(name, path):
    assert documented(path) == [name]


def test_a_new_recipe_of_several_increments_validates(launch, app):
    brief = yaml.safe_load(BRIEF)
    (first,) = brief["increments"]
    journey = {**first["journeys"][0], "title": "See old tips", "route": "/archive"}
    brief["increments"].append({"title": "Archive", "goal": "Visitors see old tips.", "journeys": [journey]})
    (app / "brief.yaml").write_text(json.dumps(brief))
    assert launch("new", "brief.yaml", "--force").returncode == 0

    files = [app / "brief.yaml", *(path for path in app.glob(".harness/**/*") if path.suffix in (".json", ".yaml"))]
    found = [(name, errors(name, path.read_text())) for path in files for name in documented(path.relative_to(app))]

    names = ("brief", "brief", "commands", "eval", "eval", "smoke", "spec", "static")  # one brief is the kept one
    assert sorted(found) == [(name, []) for name in names]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("spec", SPEC + "prd: [a.md, b.md]\neval: a.json\nvalidator: {enabled: true}"),
        ("spec", SPEC + "chainValidation: {enabled: false}"),
        ("spec", SPEC.replace("]}", ", yarn build]}")),
        ("spec", SPEC + "validator: {command: agent, args: [-p], env: {A: b}}"),
        ("static", "{$schema: x, description: y, textAssertions: null, jsonAssertions: [{file: a, path: b}]}"),
        ("commands", "commands: [{name: a, command: b, purpose: c}]"),
        ("smoke", SMOKE + "routes: [{path: /, name: 404}]"),
        ("eval", "{title: x, assertions: [{id: E1, journey: 1, statement: a, howToVerify: [b, c], hint: d}]}"),
        ("ignores", "ignore: [{rule: unknown-key, reason: Ours.}]"),
    ],
)
def test_loose_but_sound_files_validate(name, text):
    assert errors(name, text) == []


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("spec", SPEC + "maxAttempt: 5", ("", "additionalProperties")),
        ("spec", SPEC + "$schema: spec.json", ("", "additionalProperties")),
        ("spec", SPEC + "seed: {}", ("", "additionalProperties")),
        ("spec", SPEC + "contract: a.json", (".contract", "not")),
        ("spec", SPEC + "maxAttempts: '5'", (".maxAttempts", "type")),
        ("spec", SPEC + "agent: codex", (".agent", "enum")),
        ("spec", SPEC + "prd: []", (".prd", "minItems")),
        ("spec", SPEC + "prd: ' '", (".prd", "pattern")),
        ("spec", SPEC + "validators: {playright: a.yaml}", (".validators", "additionalProperties")),
        ("spec", SPEC + "validator: {enabled: 'no'}", (".validator.enabled", "type")),
        ("spec", SPEC + "validator: {args: [-p]}", (".validator", "dependencies")),
        ("spec", SPEC + "chainValidation: {network: testnet}", (".chainValidation", "required")),
        ("spec", SPEC.replace("3", "2"), (".schemaVersion", "enum")),
        ("static", "fileAssertions: {require: [a]}", (".fileAssertions", "additionalProperties")),
        ("static", "textAssertions: [{file: a, contains: b}]", (".textAssertions[0].contains", "type")),
        ("commands", "commands: [yarn build]", (".commands[0]", "type")),
        ("smoke", SMOKE + "routes: [{path: /, expect: a}]", (".routes[0]", "additionalProperties")),
        ("eval", "assertions: [{id: E1, statement: a, howToVerfy: b}]", (".assertions[0]", "required")),
        ("ignores", "ignore: [{rule: a, reason: b, line: 0}]", (".ignore[0].line", "exclusiveMinimum")),
        ("brief", BRIEF.replace("files:", "file:"), (".increments[0]", "additionalProperties")),
    ],
    ids=lambda value: value.splitlines()[-1] if isinstance(value, str) else "",
)
def test_a_mistake_is_underlined(name, text, expected):
    assert errors(name, text) == [expected]
