"""Random sequences of edits on generated recipes. ruamel.yaml, which also reads YAML 1.2, judges the data."""

import copy
import difflib

from hypothesis import given, strategies
from ruamel.yaml import YAML

from generated import WORDS, Writer, chance, notes, recipe_data
from harness_spec.checker.build_context import locate_recipe
from harness_spec.edit.check_fix import apply_safe_fixes
from harness_spec.edit.migrate import migrate
from harness_spec.edit.set_key import set_key
from harness_spec.edit.unset_key import unset_key
from harness_spec.edit.write.change import Change
from harness_spec.recipe.spec_keys import SPEC
from projects import Project

RANDOM = strategies.randoms(use_true_random=False)  # Hypothesis makes each choice, so it can shrink a failure


def data_of(text):
    return YAML(typ="safe", pure=True).load(text.lstrip("\ufeff"))


def apply(project, command, *words):
    change = Change(locate_recipe(project.root))
    command(change, *words)
    change.write()
    return change


def new_project(tmp_path_factory):
    """Make a project for one example. The `project` fixture would be shared by all the examples of a test."""
    return Project(tmp_path_factory.mktemp("app")).lay({})


def start(project, rng):
    data = recipe_data(rng)
    text = Writer(rng).file(data)
    assert data_of(text) == data
    project.write({SPEC: text})
    return data, text


def choices(rng, data):
    word, commands = rng.choice(WORDS), len(data["baseline"]["commands"])
    return {
        ("description",): word,
        ("maxAttempts",): rng.randint(1, 9),
        ("agent",): "claude",
        ("requiredFiles",): [word, "README.md"],
        ("constraints", "packageManager"): "yarn",
        ("constraints", "forbiddenWorkspaces"): [word],
        ("templateMetadata",): {"frontend": word},
        ("templateMetadata", "name"): word,
        ("secretScan", "failOnFiles"): [],
        ("baseline", "commands", 0, "timeoutMs"): 5000,
        ("baseline", "commands", commands): {"name": word, "command": "yarn lint"},
        **({("baseline", "commands", 1): {"command": word}} if commands > 1 else {}),
    }


def put(data, key_path, value):
    for step in key_path[:-1]:
        data = data[step] if isinstance(data, list) else data.setdefault(step, {})
    if isinstance(data, list):
        data[key_path[-1] : key_path[-1] + 1] = [value]
    else:
        data[key_path[-1]] = value


def take(data, key_path):
    for step in key_path[:-1]:
        data = data[step] if isinstance(data, list) else data.get(step, {})
    if isinstance(data, list):
        del data[key_path[-1] : key_path[-1] + 1]
    else:
        data.pop(key_path[-1], None)


def without_empty(data):
    return {key: value for key, value in data.items() if value != {}}


def assert_same_conventions(before, after):
    assert notes(after) == notes(before)
    assert after.startswith("\ufeff") == before.startswith("\ufeff")
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)


@given(rng=RANDOM)
def test_edit_sequence_gives_the_intended_data_and_keeps_every_comment(tmp_path_factory, rng):
    project = new_project(tmp_path_factory)
    data, original = start(project, rng)
    for _ in range(8):
        key_path, value = rng.choice(list(choices(rng, data).items()))
        if chance(rng, 55):
            apply(project, set_key, ".".join(map(str, key_path)), Writer(rng).flow(value, 0, False))
            put(data, key_path, copy.deepcopy(value))
        else:
            apply(project, unset_key, ".".join(map(str, key_path)))
            take(data, key_path)
        assert without_empty(data_of(project.read())) == without_empty(data)
        assert_same_conventions(original, project.read())


@given(rng=RANDOM)
def test_set_of_a_scalar_changes_one_line_and_unset_undoes_a_new_key(tmp_path_factory, rng):
    project = new_project(tmp_path_factory)
    _, original = start(project, rng)
    for key, value in [
        ("forbiddenFiles", "[.env, 鍵.pem]"),
        ("secretScan.failOnFiles", "[.env]"),
        ("constraints.workspaces", "[app]"),
        ("baseline.commands.1.timeoutMs", "9000"),
        ("baseline.commands.2", "{name: lint, command: yarn lint}"),
    ]:
        apply(project, set_key, key, value)
        assert project.read() != original
        apply(project, unset_key, key)
        assert project.read() == original

    apply(project, set_key, "name", "other")
    changed = [line[0] for line in difflib.ndiff(original.split("\n"), project.read().split("\n")) if line[0] in "+-"]
    assert sorted(changed) == ["+", "-"]


@given(rng=RANDOM)
def test_fix_is_idempotent_and_adds_no_finding(tmp_path_factory, rng):
    project = new_project(tmp_path_factory)
    meant = {**recipe_data(rng), "maxAttempts": 5, "requiredFiles": ["README.md"], "validator": {"enabled": False}}
    slips = {
        "maxAttempts": rng.choice([("maxAttempts", "5"), ("maxAttempt", 5)]),
        "requiredFiles": ("requiredFiles", "README.md"),
        "validator": ("validator", rng.choice([{"enabled": "no"}, {"enabled": 0}, {"enable": False}])),
        "description": ("descripton", meant["description"]),
    }
    slips = dict(rng.sample(list(slips.items()), rng.randint(1, len(slips))))
    original = Writer(rng).file(dict(slips.get(key, (key, value)) for key, value in meant.items()))
    before = {finding.rule for finding in project.write({SPEC: original}).check().problems}

    apply(project, apply_safe_fixes)

    meant["constraints"] = {"packageManager": "yarn@3.2.3", **meant.get("constraints", {})}  # a fix of its own
    assert data_of(project.read()) == meant
    assert before and project.check().problems == []
    assert_same_conventions(original, project.read())
    assert apply(project, apply_safe_fixes).pending == {}


@given(rng=RANDOM)
def test_migration_keeps_or_prints_every_comment(tmp_path_factory, rng):
    project = new_project(tmp_path_factory)
    meant = {**recipe_data(rng), "agent": "cursor"}
    old = {key: value for key, value in meant.items() if key not in ("schemaVersion", "baseline", "agent")}
    old.update(rng.choice([{"schemaVersion": 2}, {}]), skills=["hts", "hcs"], logging={"notes": "notes.md"})
    old.update(rng.choice([{"baseline": meant["baseline"]}, {"extend": {"baseline": meant["baseline"]}}]))
    old.update(rng.choice([{}, {"generator": {"command": "agent", "args": ["-p", "--force"]}}]))
    original = Writer(rng).file(dict(rng.sample(list(old.items()), len(old))))

    change = apply(project.write({SPEC: original}), migrate)

    assert data_of(project.read()) == meant
    assert notes("\n".join([project.read(), *change.done])) == notes(original)
    assert apply(project, migrate).pending == {}
