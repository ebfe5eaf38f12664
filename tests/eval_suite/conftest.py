import shutil
import subprocess
import sys

import pytest

from evals.cases import named
from evals.prepare import prepare


@pytest.fixture
def prepared(tmp_path):
    return lambda name, skills=False: prepare(named(name), tmp_path / "app", skills)


@pytest.fixture
def launch(tmp_path):
    """Calls a prepared project's launcher, with no harness and no agent client on PATH."""
    (programs := tmp_path / "bin").mkdir()
    for name, path in (("python3", sys.executable), ("git", shutil.which("git"))):
        (programs / name).symlink_to(path)
    env = {"PATH": str(programs), "HOME": str(tmp_path), "PYTHONUTF8": "1"}

    def launch(trial, *arguments, stdin=""):
        command = [sys.executable, f".claude/skills/{trial.case.skill}/scripts/run.py", *arguments]
        return subprocess.run(command, cwd=trial.folder, env=env, input=stdin, capture_output=True, encoding="utf-8")

    return launch
