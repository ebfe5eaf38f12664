"""A project that holds the acceptance kit, for the kit's tests."""

import json
import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import harness_spec

KIT = Path(harness_spec.__file__).parent / "acceptance" / "kit"
FIXTURES = Path(__file__).parent / "fixtures"
IMPORT = 'const { test, expect, unwritten } = require("./kit.cjs");\n'


@dataclass
class GateRun:
    status: int
    stdout: str
    stderr: str
    result: dict

    @property
    def outcomes(self):
        return {test["title"]: test["outcome"] for test in self.result["tests"]}

    def test(self, title):
        return next(test for test in self.result["tests"] if test["title"] == title)


class KitProject:
    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "my app (1)"
        self.kit = self.root / ".harness" / "acceptance"
        self.temporary = folder / ("temporary-" * 8)  # too long for a socket's path
        self.temporary.mkdir()
        shutil.copytree(KIT, self.kit)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return file

    def set_up(self, *tests, key="test", **settings):
        """Write one increment for each test file's text. None gives an increment without tests."""
        increments = []
        for number, text in enumerate(tests, 1):
            self.write(f".harness/prd-{number}.md", f"# Increment {number}\n\n話題を読む\n")
            name = f"0{number}-part.spec.cjs" if key == "test" else f"0{number}-part.contract.cjs"
            increments.append({"prd": f".harness/prd-{number}.md", key: None if text is None else name})
            if text is not None:
                self.write(f".harness/acceptance/{name}", text)
        shutil.copy(FIXTURES / "app.cjs", self.root)
        shutil.copy(FIXTURES / "reader.html", self.root)
        defaults = {"server": {"command": "node app.cjs"}, "increments": increments}
        self.write(".harness/acceptance/settings.json", json.dumps({**defaults, **settings}))
        return self

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def environment(self, **switches):
        named = {f"HARNESS_ACCEPTANCE_{name.upper()}": str(value) for name, value in switches.items()}
        return {**os.environ, "TMPDIR": str(self.temporary), **named}

    def run(self, entry="run.cjs", **switches):
        result = self.folder / "result.json"
        done = subprocess.run(
            ["node", f".harness/acceptance/{entry}"],
            cwd=self.root,
            env=self.environment(result=result, **switches),
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        return GateRun(done.returncode, done.stdout, done.stderr, json.loads(result.read_text("utf-8")))
