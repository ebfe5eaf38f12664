"""Installs outside the checkout, with no network. `bash tests/clients/install.sh` fetches Python 3.9 and the wheels."""

import subprocess

import pytest

from clients.sandbox import Sandbox, client, publish


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("published"))


@pytest.fixture
def machine(tmp_path):
    """Its python3 is 3.9, with pip and none of the three libraries."""
    sandbox = Sandbox(tmp_path / "machine", client("python3.9"))
    sandbox.offer_wheels()
    for library in ("yaml", "ruamel.yaml", "markdown_it"):
        sandbox.run("python3", "-c", f"import {library}", status=1)
    return sandbox


@pytest.fixture
def pipless(machine, tmp_path):
    """Makes the machine's python3 one that has no pip either."""
    subprocess.run([client("python3.9"), "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    machine.add("python3", tmp_path / "bare" / "bin" / "python")
