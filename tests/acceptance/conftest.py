import os
import shutil

import pytest
from kit_project import KitProject

from apps import REPO


def use_packages(monkeypatch, folder, is_ready, advice):
    """Put a folder of .clients on NODE_PATH. If it is not ready the test is skipped, unless BROWSER_TESTS is set."""
    packages = REPO / ".clients" / folder / "node_modules"
    if not (packages.is_dir() and is_ready):
        (pytest.fail if os.environ.get("BROWSER_TESTS") else pytest.skip)(advice)
    monkeypatch.setenv("NODE_PATH", str(packages))


@pytest.fixture
def kit(tmp_path, monkeypatch):
    monkeypatch.delenv("NODE_PATH", raising=False)
    return KitProject(tmp_path)


@pytest.fixture
def web_kit(kit, monkeypatch):
    use_packages(monkeypatch, "browser", shutil.which("chromium"), "run tests/prove/install-browser.sh first")
    return kit


@pytest.fixture
def hardhat_kit(kit, monkeypatch):
    use_packages(monkeypatch, "hardhat", True, "run tests/acceptance/install-hardhat.sh first")
    return kit
