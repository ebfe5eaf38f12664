"""A small, sound project to change one thing in, and the command line run in this process."""

import contextlib
import io
import json
import os
import re
import subprocess
from typing import NamedTuple
from unittest import mock

import harness_spec
from harness_spec.checker.plan import plan
from harness_spec.cli.main import main
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders

BASE_SPEC = """schemaVersion: 3
name: tip-jar
description: Let visitors see tips.
baseline:
  commands:
    - name: install
      command: yarn install
constraints:
  packageManager: yarn@3.2.3
"""
MANIFEST = {
    "name": "app",
    "packageManager": "yarn@3.2.3",
    "scripts": {"dev": "next dev", "build": "next build", "lint": "next lint"},
    "dependencies": {"burner-connector": "0.0.20"},
    "devDependencies": {"hedera-harness": "2.0.0-rc.4"},
}
BASE = {
    SPEC: BASE_SPEC,
    PRD: sample_builders.JOURNEY,
    STATIC: '{"fileAssertions": {"required": ["README.md"]}}',
    COMMANDS: '{"commands": [{"name": "build", "command": "yarn build"}]}',
    "package.json": json.dumps(MANIFEST),
    "README.md": "# Tips\n",
    ".gitignore": "chain-signer.json\n",
    "app/page.tsx": "",
}
WHEN_NAMED = {
    SMOKE: sample_builders.smoke("/tips")[SMOKE],
    CHECKLIST: sample_builders.checklist(sample_builders.assertion())[CHECKLIST],
}


# The sound project gates nothing of its feature, so that a sample can be small. These notes have tests of their own.
UNGRADED = ("nothing-fails-today", "promise-ungraded", "increment-ungraded")


def graded(result):
    return [finding for finding in result.findings if finding.rule not in UNGRADED]


class Ran(NamedTuple):
    status: int
    out: str
    err: str


def run(*words):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
    return Ran(status, out.getvalue(), err.getvalue())


@contextlib.contextmanager
def no_input_or_output():
    forbidden = mock.Mock(side_effect=AssertionError("a rule touched the system"))
    calls = dict.fromkeys(("open", "stat", "lstat", "listdir", "scandir"), forbidden)
    with (
        mock.patch.multiple(os, **calls),
        mock.patch("builtins.open", forbidden),
        mock.patch.object(subprocess, "Popen", forbidden),
    ):
        yield


def git(root, *words):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    command = ["git", *identity, "-c", "maintenance.auto=false", *words]  # or each commit starts a second git
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit_all(root):
    git(root, "init", "-q")
    git(root, "add", "-Af")
    git(root, "commit", "-qm", "start")


def _top_level(text):
    return {block.partition(":")[0]: block.rstrip("\n") + "\n" for block in re.findall(r"(?m)^\w.*(?:\n .*)*", text)}


class Project:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, files):
        """Byte for byte. None removes a file."""
        for name, text in files.items():
            path = self.root / name
            if text is None:
                path.unlink(missing_ok=True)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def lay(self, sample):
        """A rule's sample over the sound project. Its recipe file and manifest are merged by top-level key."""
        files = {**BASE, **sample}
        if blocks := _top_level(sample.get(SPEC) or ""):
            files[SPEC] = "".join({**_top_level(BASE_SPEC), **blocks}.values())
        with contextlib.suppress(KeyError, TypeError, ValueError):
            members = json.loads(sample["package.json"])
            scripts = {**MANIFEST["scripts"], **members.get("scripts", {})}
            files["package.json"] = json.dumps({**MANIFEST, **members, "scripts": scripts})
        files.pop(sample_builders.HOST, None)
        self.write({**{path: text for path, text in WHEN_NAMED.items() if path in (files[SPEC] or "")}, **files})
        if sample_builders.DOCTOR in files:
            (self.root / sample_builders.DOCTOR).chmod(0o755)
            git(self.root, "init", "-q")  # outside git, a project's own doctor is not run
        return self

    def read(self, name=SPEC):
        return (self.root / name).read_bytes().decode()

    def json(self, name):
        return json.loads(self.read(name))

    def snapshot(self):
        paths = sorted(self.root.rglob("*"))
        return {str(p.relative_to(self.root)): (p.lstat().st_mode, p.is_file() and p.read_bytes()) for p in paths}

    def check(self, **options):
        return harness_spec.check(self.root, **{"doctor": False, **options})

    def plan(self):
        return plan(str(self.root), doctor=False)

    def findings(self, **options):
        return graded(self.check(**options))

    def rules(self, **options):
        """Everything that is reported, notes too, so that a new false alarm fails a test."""
        return [finding.rule for finding in self.findings(**options)]

    def reported(self):
        return ", ".join(f"{finding.severity} {finding.rule}" for finding in self.findings())

    def places(self):
        return [(finding.rule, finding.path, finding.line, finding.column) for finding in self.findings()]

    def edit(self, *words):
        return run(*words, "--root", self.root)

    def brief(self, command, data, *flags):
        path = self.root.parent / "brief.yaml"
        path.write_text(data if isinstance(data, str) else json.dumps(data, indent=1), encoding="utf-8")
        return self.edit(command, path, *flags)
