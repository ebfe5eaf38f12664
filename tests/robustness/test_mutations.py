"""Sound projects with every value replaced or removed in turn, and the readers under seeded noise."""

import copy
import json
import random

import pytest

import apps
from briefs import STAGE_SETS, brief
from harness_spec.parsing.files import Files
from harness_spec.parsing.json_reader import read_json
from harness_spec.parsing.markdown import read_markdown
from harness_spec.parsing.nodes import DocumentError, Text
from harness_spec.parsing.yaml_reader import read_yaml
from harness_spec.project.commands.shell_line import read_line
from harness_spec.recipe.prd import Prd
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from projects import run

GONE = object()
VALUES = [GONE, None, True, -1, 1e308, "", "x\0\ud800", [], [None], [[]], {}, {"a": {}}]
MORE = {
    SPEC: {"requiredFiles": ["README.md"], "maxAttempts": 2, "secretScan": {"failOnFiles": [".env"]}},
    STATIC: {"textAssertions": [{"file": "README.md", "contains": ["yarn"]}]},
    SMOKE: {"defaults": {"timeoutMs": 5000}, "forbidden": {"visibleText": ["Error"]}},
}
NOISE = [
    *"[]{}:,-#&*!|>'\"\\`%@?/ \t\n\r0e.",
    "\r\n",
    ": ",
    "- ",
    "\ufeff",
    "\u2028",
    "\x85",
    "日",
    "🙂",
    "\\u",
    "---\n",
    "1.",
]


def trails(data, key_path=()):
    yield key_path
    for step, child in data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ():
        yield from trails(child, (*key_path, step))


def mutants(data, rng, count):
    """Yield copies of `data` with `count` wrong values at every position."""
    for key_path in trails(data):
        for value in rng.sample(VALUES, count):
            holder = parent = [copy.deepcopy(data)]
            *way, last = (0, *key_path)
            for step in way:
                parent = parent[step]
            parent.pop(last) if value is GONE else parent.__setitem__(last, value)
            yield key_path, value, json.dumps(holder[0]) if holder else ""


def noisy(text, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice([*NOISE, "", "", ""]) + text[at + rng.choice([0, 0, 1, 5]) :]
    return text


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    empty.brief("new", brief(STAGE_SETS[-1], contracts="hardhat"))
    return empty


@pytest.mark.parametrize(
    "path", [SPEC, STATIC, COMMANDS, SMOKE, CHECKLIST, "package.json", "packages/nextjs/package.json"]
)
def test_any_value_in_any_position(app, path):
    data = {**Files(str(app.root)).yaml(path).root.plain(), **MORE.get(path, {})}
    for key_path, value, text in mutants(data, random.Random(path), len(VALUES) if ".harness" in path else 4):
        result = app.write({path: text}).check(schema=3)

        assert all(finding.line >= 1 and finding.column >= 1 and finding.remedy for finding in result.findings), text
        free = {"equals", "evaluationRules", "routes"} & set(key_path) or (path, key_path[:1]) == (CHECKLIST, ("name",))
        if value in ([None], [[]]) and ".harness" in path and not free:
            assert result.status == "findings", (key_path, value)


@pytest.mark.parametrize("schema", [2, 3])
def test_every_command_copes_with_a_mutated_recipe_file(app, schema):
    rng = random.Random(schema)
    data = {**Files(str(app.root)).yaml(SPEC).root.plain(), **MORE[SPEC], "schemaVersion": schema}
    commands = [
        ("enable", "chain"),
        ("disable", "smoke"),
        ("set", "prd.1", "a.md"),
        ("unset", "constraints.workspaces.0"),
    ]
    for _, _, text in mutants(data, rng, 1):
        app.write({SPEC: text})
        assert app.edit(*rng.choice(commands), "--diff").status in (0, 2)
        assert run("migrate", app.root, "--diff").status in (0, 2)
        assert run("check", app.root, "--no-doctor", "--fix", "--diff").status in (0, 1)


def test_mutated_brief_is_refused_or_gives_a_clean_recipe(app):
    data = brief(
        STAGE_SETS[-1], contracts="hardhat", max_attempts=2, chain={"deploy": ["yarn lint"], "funding_hbar": 5}
    )
    for _, _, text in mutants(data, random.Random(1), 4):
        before, ran = app.snapshot(), app.brief("new", text, "--force")
        assert app.check().problems == [], text
        assert ran.status == 0 or (app.snapshot() == before and "brief.yaml:1:" in ran.err), text


def test_json_reader_agrees_with_the_standard_library_under_noise(app):
    rng, sound = random.Random(1), app.read(STATIC) + " "
    for _ in range(5000):
        text = Text("a.json", noisy(sound, rng))
        try:
            expected = json.loads(text.content)
        except ValueError:
            with pytest.raises(DocumentError):
                read_json(text)
        else:
            root = read_json(text).root
            assert root.plain() == expected
            assert all(json.loads(node.source) == node.plain() for node in root.walk())


def test_yaml_reader_gives_places_inside_the_text_under_noise(app):
    rng, sound = random.Random(2), app.read()[-500:].partition("\n\n")[2] + 'a: &x [1, "b", {c: d}]\ne: *x\nf: |\n  g\n'
    for _ in range(5000):
        text = Text("a.yaml", noisy(sound, rng))
        try:
            document = read_yaml(text)
        except DocumentError as problem:
            assert 1 <= problem.place.line <= len(text.content.splitlines()) + 1
        else:
            assert all(0 <= node.start <= node.end <= len(text.content) for node in document.root.walk())
            assert all(text.content.startswith(comment.text, comment.start) for comment in document.comments)


def test_prd_and_shell_readers_cope_with_noise(app):
    rng, sound = random.Random(3), app.read(PRD) + "\n## Flows\n\n| Journey | Route |\n|-|-|\n| A | /a |\n"
    for _ in range(1500):
        text = noisy(noisy(sound, rng), rng)
        prd = Prd(read_markdown(Text("a.md", text)))
        assert all(1 <= journey.place.line <= len(text.splitlines()) for journey in prd.journeys)
        assert all(route.text.startswith("/") for route in prd.route_list)
        line = read_line(noisy("A=1 yarn a && (cd b; timeout 5 c || d) 2>e | f &", rng))
        assert all(step.words for step in line.steps)
