"""Seeded sequences of edits on generated recipes. ruamel.yaml, which also reads YAML 1.2, judges the data."""

import copy
import difflib
import random

import pytest
from ruamel.yaml import YAML

from generated import WORDS, Writer, notes, recipe_data
from harness_spec.authoring.change import Change
from harness_spec.authoring.fix import fix
from harness_spec.authoring.keys import set_key, unset_key
from harness_spec.authoring.migration import migrate
from harness_spec.checking.gather import locate
from harness_spec.recipe.spec_keys import SPEC

SEEDS = range(120)


def data_of(text):
    return YAML(typ="safe", pure=True).load(text.lstrip("\ufeff"))


def apply(project, command, *words):
    change = Change(locate(project.root))
    command(change, *words)
    change.write()
    return change


def start(project, seed):
    rng = random.Random(seed)
    data = recipe_data(rng)
    text = Writer(rng).file(data)
    assert data_of(text) == data
    project.write({SPEC: text})
    return rng, data, text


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


def put(data, trail, value):
    for step in trail[:-1]:
        data = data[step] if isinstance(data, list) else data.setdefault(step, {})
    if isinstance(data, list):
        data[trail[-1] : trail[-1] + 1] = [value]
    else:
        data[trail[-1]] = value


def take(data, trail):
    for step in trail[:-1]:
        data = data[step] if isinstance(data, list) else data.get(step, {})
    if isinstance(data, list):
        del data[trail[-1] : trail[-1] + 1]
    else:
        data.pop(trail[-1], None)


def without_empty(data):
    return {key: value for key, value in data.items() if value != {}}


def assert_same_conventions(before, after):
    assert notes(after) == notes(before)
    assert after.startswith("\ufeff") == before.startswith("\ufeff")
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in before else 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_edit_sequence_gives_the_intended_data_and_keeps_every_comment(project, seed):
    rng, data, original = start(project, seed)
    for _ in range(8):
        trail, value = rng.choice(list(choices(rng, data).items()))
        if rng.random() < 0.55:
            apply(project, set_key, ".".join(map(str, trail)), Writer(rng).flow(value, 0, False))
            put(data, trail, copy.deepcopy(value))
        else:
            apply(project, unset_key, ".".join(map(str, trail)))
            take(data, trail)
        assert without_empty(data_of(project.read())) == without_empty(data)
        assert_same_conventions(original, project.read())


@pytest.mark.parametrize("seed", SEEDS)
def test_set_of_a_scalar_changes_one_line_and_unset_undoes_a_new_key(project, seed):
    _, _, original = start(project, seed)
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


@pytest.mark.parametrize("seed", SEEDS)
def test_fix_is_idempotent_and_adds_no_finding(project, seed):
    rng = random.Random(seed)
    meant = {**recipe_data(rng), "maxAttempts": 5, "requiredFiles": ["README.md"], "validator": {"enabled": False}}
    slips = {
        "maxAttempts": rng.choice([("maxAttempts", "5"), ("maxAttempt", 5)]),
        "requiredFiles": ("requiredFiles", "README.md"),
        "validator": ("validator", rng.choice([{"enabled": "no"}, {"enabled": 0}, {"enable": False}])),
        "description": ("descripton", meant["description"]),
    }
    slips = dict(rng.sample(list(slips.items()), rng.randint(1, len(slips))))
    original = Writer(rng).file(dict(slips.get(key, (key, value)) for key, value in meant.items()))
    before = {each.rule for each in project.write({SPEC: original}).check().problems}

    apply(project, fix)

    meant["constraints"] = {"packageManager": "yarn@3.2.3", **meant.get("constraints", {})}  # a fix of its own
    assert data_of(project.read()) == meant
    assert before and project.check().problems == []
    assert_same_conventions(original, project.read())
    assert apply(project, fix).pending == {}


@pytest.mark.parametrize("seed", SEEDS)
def test_migration_keeps_or_prints_every_comment(project, seed):
    rng = random.Random(seed)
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
