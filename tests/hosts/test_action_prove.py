"""The action runs the recipe's commands only when it is asked to."""

import pytest
from test_action import act

__all__ = ["act"]
ADDS = "--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+tips\n"


@pytest.fixture(autouse=True)
def ran(app, tmp_path):
    """Gives the file that the baseline creates."""
    spec, validators = app / ".harness" / "spec.yaml", app / ".harness" / "validators"
    spec.write_text(spec.read_text().replace("yarn install", f"echo >{tmp_path}/ran"))
    (validators / "yarn.json").write_text('{"commands": [{"name": "build", "command": "exit 0"}]}')
    (validators / "static.json").write_text('{"fileAssertions": {"required": ["packages/nextjs/app/tips/page.tsx"]}}')
    return tmp_path / "ran"


def test_by_default_no_command_runs(act, ran):
    status, _, summary = act(doctor="false")

    assert (status, ran.exists(), "# Harness proof" in summary) == (0, False, False)


def test_the_proof_joins_the_summary(act, ran):
    status, _, summary = act(doctor="false", prove="true", schema="3")

    assert (status, ran.exists()) == (0, True)
    assert "# Harness proof\n\n**check-spec: OK**" in summary


@pytest.mark.parametrize(("added", "status"), [("packages/nextjs/app/tips/page.tsx", 0), ("other.md", 1)])
def test_a_reference_decides_the_job(act, app, added, status):
    (app / "my reference.patch").write_text(ADDS % added)

    result = act(doctor="false", prove="true", reference="my reference.patch")

    assert (result[0], "the proof has findings" in result[1], "## The reference" in result[2]) == (status, status, True)


@pytest.mark.parametrize(
    "inputs",
    [
        {"prove": "yes"},
        {"reference": "main"},
        {"prove": "true", "reference": "--in-place"},
        {"prove": "true", "reference": "$(: >forged)"},
    ],
)
def test_a_wrong_input_is_refused_and_is_never_code_or_an_option(act, app, ran, inputs):
    assert (act(doctor="false", **inputs)[0], ran.exists(), (app / "forged").exists()) == (2, False, False)
