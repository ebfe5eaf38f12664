import os
import shlex
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from projects import Project
from slow_tests import add_marks

# The same examples in each run, and no time limit: neither luck nor a busy machine fails a test.
settings.register_profile(
    "quick", max_examples=10, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=120)
settings.load_profile("quick")  # `--hypothesis-profile thorough` chooses the other


def pytest_itemcollected(item):
    add_marks(item)


@pytest.fixture(scope="session")
def python_folder(tmp_path_factory):
    """Make a folder whose `python3` is the Python that runs the tests."""
    folder = tmp_path_factory.mktemp("python")
    (folder / "python3").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    (folder / "python3").chmod(0o755)
    return str(folder)


@pytest.fixture(autouse=True)
def programs_on_path(monkeypatch, python_folder):
    """Hide this machine's hedera-harness, and its `python3`, which may be another version or a slow shim."""
    folders = [path for path in os.environ["PATH"].split(os.pathsep) if not shutil.which("hedera-harness", path=path)]
    monkeypatch.setenv("PATH", os.pathsep.join([python_folder, *folders]))


@pytest.fixture(scope="session", autouse=True)
def no_extra_certificates():
    """Keep node from reading certificates at each start, which more than doubles its cost. No test needs them."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NODE_EXTRA_CA_CERTS", raising=False)
        yield


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "app")


@pytest.fixture
def project(empty):
    return empty.lay({})
