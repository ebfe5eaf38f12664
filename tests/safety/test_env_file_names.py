"""Which files are read for the secrets that no output may show."""

import pytest

from harness_spec.rule_api import sample_builders
from projects import run

SECRET = "plum-Orchard-71"


@pytest.mark.parametrize("name", [".env.local", "prod.env"])
def test_a_secret_from_an_env_file_is_hidden(empty, name):
    empty.lay(sample_builders.spec(f"{SECRET}: 1") | {name: f"DB_PASS={SECRET}\n"})

    printed = run("check", empty.root, "--no-doctor").out

    assert "[hidden]" in printed
    assert SECRET not in printed
