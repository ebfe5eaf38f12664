"""`--format github` and `--format sarif`. tests/clients holds the latter to the official schema."""

import json
import re
from urllib.parse import unquote

import pytest

import harness_spec
from harness_spec.rules import RULES

MESSAGE = "the harness ignores `maxAttempt`; did you mean `maxAttempts`?"
FORGERIES = ["x\n::error::forged", "x\r::add-mask::a", "x%0A::error::forged", "##[error]forged", "x\u2028::error::a"]


def commands(output):
    """What a GitHub runner would act on: (name, properties, message)."""
    assert "##[" not in output
    found = [re.fullmatch(r"\s*::([^\s:]+) ?(.*?)::(.*)", line) for line in output.splitlines()]
    pairs = [(match, [pair.partition("=") for pair in match[2].split(",")]) for match in found if match]
    return [(m[1], {name: unquote(value) for name, _, value in properties}, unquote(m[3])) for m, properties in pairs]


def sarif_run(done):
    (run,) = json.loads(done.stdout)["runs"]
    return run


def test_github_gets_one_annotation_a_finding_with_paths_from_the_current_folder(launch, app, add_to_spec):
    add_to_spec("maxAttempt: 5\nrequiredFiles: []\n")

    done = launch("check", "app", "--no-doctor", "--format", "github", cwd=app.parent)

    warning, note = commands(done.stdout)
    place = {"file": "app/.harness/spec.yaml", "line": "8", "col": "1", "title": "unknown-key"}
    assert warning == ("warning", place, MESSAGE)
    assert (note[0], note[1]["line"]) == ("notice", "9")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "check-spec: 1 finding(s)")


def test_a_sound_recipe_gets_no_annotation(launch):
    done = launch("check", "--no-doctor", "--format", "github")

    assert (done.returncode, commands(done.stdout)) == (0, [])


@pytest.mark.parametrize("text", FORGERIES)
def test_a_recipe_cannot_forge_a_workflow_command(launch, add_to_spec, text):
    add_to_spec(f"{json.dumps(text)}: 1\n")

    found = commands(launch("check", "--no-doctor", "--format", "github").stdout)

    assert [(name, place["title"]) for name, place, _ in found] == [("warning", "unknown-key")]
    assert "\n" not in found[0][2]
    for words in (["check"], ["plan"], ["plan", "--format", "markdown"]):
        assert commands(launch(*words, "--no-doctor").stdout) == []


@pytest.mark.parametrize("name", [*FORGERIES, "::error::forged", "a,line=1,title=forged"])
def test_a_folders_name_cannot_forge_a_command_or_a_property(launch, app, add_to_spec, name):
    add_to_spec("maxAttempt: 5\n")
    app.rename(app.parent / name)

    done = launch("check", name, name, "--no-doctor", "--format", "github", cwd=app.parent)

    found = [(level, list(place), place["line"], message) for level, place, message in commands(done.stdout)]
    assert found == [("warning", ["file", "line", "col", "title"], "8", MESSAGE)] * 2


def test_sarif_places_each_finding_and_explains_every_rule(launch, app, add_to_spec):
    add_to_spec("maxAttempt: 5\n")
    app.rename(app.parent / "my app")

    done = launch("check", "my app", "--no-doctor", "--format", "sarif", cwd=app.parent)

    driver, (result,) = sarif_run(done)["tool"]["driver"], sarif_run(done)["results"]
    assert (done.returncode, result["level"], result["message"]) == (1, "warning", {"text": MESSAGE})
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20app/.harness/spec.yaml"},
        "region": {"startLine": 8, "startColumn": 1},
    }
    assert driver["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "unknown-key"
    assert [rule["id"] for rule in driver["rules"] if rule["help"]["text"] and rule["help"]["markdown"]] == list(RULES)
    assert driver["version"] == harness_spec.__version__


def test_sarif_of_several_roots_is_one_run(launch, app, add_to_spec):
    add_to_spec("maxAttempt: 5\n")
    (app / "empty").mkdir()

    results = sarif_run(launch("check", ".", "empty", "--no-doctor", "--format", "sarif"))["results"]

    uris = [result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in results]
    assert uris == [".harness/spec.yaml", "empty/.harness/spec.yaml"]


def test_a_recipes_words_make_no_link_or_placeholder_in_sarif(launch, add_to_spec):
    add_to_spec('"[see](there) {0}": 1\n')

    (result,) = sarif_run(launch("check", "--no-doctor", "--format", "sarif"))["results"]

    assert "`[see]\\(there) {{0}}`" in result["message"]["text"]


def test_sarif_says_when_the_result_is_partial(launch):
    done = launch("check", "--format", "sarif")

    (notification,) = sarif_run(done)["invocations"][0]["toolExecutionNotifications"]
    assert (done.returncode, sarif_run(done)["results"]) == (3, [])
    assert notification["message"]["text"] == "The result is partial: hedera-harness was not found."
