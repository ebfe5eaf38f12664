import os
import shutil
import subprocess
import tempfile

import pytest
from tiny import App, RunLog

from apps import REPO

PLAYWRIGHT = REPO / ".clients" / "browser" / "node_modules"  # filled by install-browser.sh


@pytest.fixture
def scratch(tmp_path_factory):
    """The temporary folder of a proof. Its path is too long for a socket."""
    return str(tmp_path_factory.mktemp("temporary-" * 8))


@pytest.fixture
def cache(tmp_path_factory):
    """The user's cache folder."""
    return str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def runs(tmp_path):
    return RunLog(tmp_path / "runs.log")


@pytest.fixture(autouse=True)
def isolated(request, monkeypatch, scratch, cache):
    """No test sees this machine's git settings, nor, unless it asks for `browser`, its Playwright."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("TMPDIR", scratch)
    monkeypatch.setenv("XDG_CACHE_HOME", cache)
    monkeypatch.setattr(tempfile, "tempdir", scratch)
    if "browser" not in request.fixturenames:
        monkeypatch.delenv("NODE_PATH", raising=False)


@pytest.fixture
def browser(monkeypatch, tmp_path_factory):
    """Gives Playwright's folder, with the system's Chromium as its own.

    Without it or Chromium the test is skipped, unless BROWSER_TESTS is set.
    """
    folders = [str(PLAYWRIGHT), *filter(None, [os.environ.get("NODE_PATH")])]
    monkeypatch.setenv("NODE_PATH", os.pathsep.join(folders))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path_factory.mktemp("browsers")))
    script = "require.resolve('playwright') + '\\n' + require('playwright').chromium.executablePath()"
    found = subprocess.run(["node", "-p", script], capture_output=True, text=True).stdout.splitlines()
    if not (found and shutil.which("chromium")):
        (pytest.fail if os.environ.get("BROWSER_TESTS") else pytest.skip)("run tests/prove/install-browser.sh first")
    module, own_browser = found
    os.makedirs(os.path.dirname(own_browser))
    os.symlink(shutil.which("chromium"), own_browser)
    return os.path.dirname(module)


@pytest.fixture
def app(tmp_path):
    return App(tmp_path / "app")
