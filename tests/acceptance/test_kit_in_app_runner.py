"""The app's own test runner may load the test files. The stand-ins give the globals that Vitest and Jest give."""

import subprocess

import pytest
from kit_project import IMPORT

TESTS = """const { values } = require("./kit.cjs");
const limit = values.sale.limit;
test.describe.configure({ mode: "serial" });
test("Read a topic", async () => { unwritten(); });
"""


@pytest.mark.slow
@pytest.mark.parametrize("runner", ["globalThis.test = { skip }", "globalThis.__vitest_index__ = { test: { skip } }"])
def test_tests_are_skipped_in_the_apps_own_runner(kit, runner):
    kit.set_up(IMPORT + TESTS, values={"sale": {"limit": 3}})
    script = f"const skip = console.log; {runner}; require('./.harness/acceptance/01-part.spec.cjs')"
    done = subprocess.run(["node", "-e", script], cwd=kit.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "To run this test: node .harness/acceptance/run.cjs" in done.stdout
