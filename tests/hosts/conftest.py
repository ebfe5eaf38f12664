import os
import subprocess
import sys

import pytest

import apps

LAUNCHER = apps.REPO / "skills" / "harness-spec-anatomy" / "scripts" / "run.py"

_RECIPE = {
    "spec.yaml": """schemaVersion: 3
name: tip-jar
description: Let visitors see recent tips.
constraints: {packageManager: yarn@3.2.3}
baseline:
  commands:
    - {name: install, command: yarn install}
""",
    "prd.md": "# Tip jar\n\n## Journeys\n\n1. **See tips.** On `/tips` a visitor sees the latest tips.\n",
    "validators/static.json": '{"fileAssertions": {"required": ["packages/nextjs/app/tips/page.tsx"]}}',
    "validators/yarn.json": """{"commands": [
  {"name": "install", "command": "yarn install"}, {"name": "build", "command": "yarn next:build"}
]}""",
}


@pytest.fixture
def app(tmp_path):
    """An app whose recipe has no finding, not even a note. Its recipe file has seven lines."""
    root = apps.scaffold(tmp_path / "app")
    (root / ".harness" / "validators").mkdir(parents=True)
    for name, text in _RECIPE.items():
        (root / ".harness" / name).write_text(text)
    return root


@pytest.fixture
def add_to_spec(app):
    def add(text):
        with open(app / ".harness" / "spec.yaml", "a", encoding="utf-8") as file:
            file.write(text)

    return add


@pytest.fixture
def launch(app):
    """Runs the launcher in the app, where no hedera-harness but the app's own can be found."""

    def run(*words, cwd=app, stdout=subprocess.PIPE, **variables):
        env = {**os.environ, "PATH": "", "NO_COLOR": "", "TERM": "xterm", **variables}
        command = [sys.executable, LAUNCHER, *words]
        return subprocess.run(command, cwd=cwd, env=env, stdout=stdout, stderr=subprocess.PIPE, encoding="utf-8")

    return run
