import shutil
import subprocess
import sys

import pytest

from evals.cases import named
from evals.cli import main
from evals.prepare import prepare
from evals.studies.study import Study


@pytest.fixture
def prepared(tmp_path):
    return lambda name, skills=False: prepare(named(name), tmp_path / "app", skills)


@pytest.fixture
def launch(tmp_path):
    """Calls a prepared project's launcher, with no harness and no agent client on PATH."""
    (programs := tmp_path / "bin").mkdir()
    for name, path in (("python3", sys.executable), *((name, shutil.which(name)) for name in ("git", "node"))):
        (programs / name).symlink_to(path)
    env = {"PATH": str(programs), "HOME": str(tmp_path), "PYTHONUTF8": "1"}

    def launch(trial, *arguments, stdin=""):
        command = [sys.executable, f".claude/skills/{trial.case.skill}/scripts/run.py", *arguments]
        return subprocess.run(command, cwd=trial.folder, env=env, input=stdin, capture_output=True, encoding="utf-8")

    return launch


@pytest.fixture
def study(tmp_path):
    made = Study(tmp_path / "study", new=True)
    yield made
    made.stop()


@pytest.fixture
def step(study, capsys):
    """Runs a command on the study, and gives what it printed: standard error for a refusal."""

    def step(command, *words, status=0):
        code, printed = main([command, str(study.root), *map(str, words)]), capsys.readouterr()
        assert code == status, printed
        return printed.err if status == 2 else printed.out

    return step
