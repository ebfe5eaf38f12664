import os
import shutil

import pytest

from projects import Project


@pytest.fixture(autouse=True)
def no_harness_of_this_machine(monkeypatch):
    folders = os.environ["PATH"].split(os.pathsep)
    monkeypatch.setenv("PATH", os.pathsep.join(f for f in folders if not shutil.which("hedera-harness", path=f)))


@pytest.fixture
def empty(tmp_path):
    return Project(tmp_path / "app")


@pytest.fixture
def project(empty):
    return empty.lay({})
