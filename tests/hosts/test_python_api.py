import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import apps
import harness_spec
from harness_spec.parsing.nodes import Position


def test_the_result_is_what_the_command_prints(app, add_to_spec, launch):
    add_to_spec("maxAttempt: 5\n")

    result = harness_spec.check(app, doctor=False)

    assert isinstance(result, harness_spec.Result)
    assert isinstance(result.findings[0], harness_spec.Finding)
    assert [(f.rule, f.path, f.line, f.column) for f in result.problems] == [
        ("unknown-key", ".harness/spec.yaml", 8, 1)
    ]
    assert (result.status, result.exit_code, result.stages) == ("findings", 1, ["ASSERT"])
    assert result.to_dict() == json.loads(launch("check", str(app), "--no-doctor", "--format", "json").stdout)


def test_doctor_is_asked_by_default(app):
    result = harness_spec.check(apps.install_harness(app))

    assert (result.doctor, result.status) == ("ok", "clean")


def test_a_missing_recipe_is_a_finding_and_nothing_is_printed(tmp_path, capfd):
    result = harness_spec.check(tmp_path / "nowhere", doctor=False)

    assert (result.loads, [finding.severity for finding in result.findings]) == (False, ["error"])
    assert capfd.readouterr() == ("", "")


def test_an_unknown_schema_is_the_callers_mistake(app):
    with pytest.raises(ValueError, match="2 or 3"):
        harness_spec.check(app, schema=4)


def test_every_public_name_exists_and_no_other():
    assert [name for name in harness_spec.__all__ if not hasattr(harness_spec, name)] == []
    assert not hasattr(harness_spec, "Recipe")


def test_the_package_imports_without_its_libraries():
    home = Path(harness_spec.__file__).parents[1]
    program = "import harness_spec.bootstrap; print(harness_spec.__version__)"

    printed = subprocess.check_output([sys.executable, "-S", "-E", "-c", program], cwd=home, text=True)

    assert printed == f"{harness_spec.__version__}\n"


def test_the_documented_program_runs(monkeypatch, capsys):
    program = re.search(r"(?s)```python\n(.*?)```", (apps.REPO / "docs" / "ci-and-editors.md").read_text())[1]
    monkeypatch.chdir(apps.REPO)

    with pytest.raises(SystemExit, match="1"):
        exec(program, {})

    printed = capsys.readouterr().out
    assert printed.startswith(".harness/spec.yaml:")
    assert "[no-recipe]" not in printed


def test_results_with_different_statuses_are_not_equal(app, add_to_spec):
    add_to_spec("maxAttempt: 5\n")
    strict = harness_spec.check(app, doctor=False)
    lenient = harness_spec.check(app, doctor=False, fail_on="error")
    partial = lenient.having(unseen=("node is missing",))

    assert (strict.status, lenient.status, partial.status) == ("findings", "clean", "partial")
    assert (strict == lenient, strict != lenient) == (False, True)
    assert (partial == lenient, partial != lenient) == (False, True)
    assert strict == harness_spec.check(app, doctor=False)
    assert pickle.loads(pickle.dumps(lenient)) == lenient


@pytest.mark.parametrize("attributes", [{"guess": True}, {"also": (Position("b.md", 2, 1),)}], ids=["guess", "also"])
def test_findings_that_differ_in_an_attribute_are_not_equal(attributes):
    plain = harness_spec.Finding("rule", "note", "a.md", 1, 1, "message", "remedy")
    other = plain.having(**attributes)

    assert (plain == other, plain != other) == (False, True)
    assert len({plain, other, plain.having(**attributes)}) == 2
    assert plain == tuple(plain)
