"""The lists in slow_tests.py name tests that exist. After a rename, a slow test would silently become a quick one."""

from pathlib import Path

import pytest

from slow_tests import EVERY_PYTHON, QUICK, SLOW

TESTS = Path(__file__).parent


@pytest.mark.parametrize("entry", sorted({*SLOW, *QUICK, *EVERY_PYTHON}))
def test_entry_names_a_test(entry):
    path, _, name = entry.partition("[")[0].partition("::")
    files = [file for file in TESTS.rglob("test_*.py") if file.relative_to(TESTS).as_posix().startswith(path)]

    assert any(f"def {name or 'test_'}" in file.read_text("utf-8") for file in files)
