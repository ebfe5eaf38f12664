"""Runs that were recorded with stand-in agents, written out with their git history."""

import json
import subprocess
from pathlib import Path

from projects import Project, git, run

CASES = {
    case["name"]: case
    for path in sorted(Path(__file__).parent.glob("*.jsonl"))
    for case in map(json.loads, path.read_text(encoding="utf-8").rstrip("\n").split("\n"))
}
LOG = ".harness/runs/harness.log.jsonl"


class Recording(Project):
    def __init__(self, root, name):
        super().__init__(root)
        self.case = case = CASES[name]
        if "history" in case:
            git(root, "init", "-q")
            subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=case["history"].encode(), check=True)
            git(root, "checkout", "-qf", case["branch"])
        self.write(case["files"])
        self.console = root.parent / f"{root.name}-console.txt"
        self.console.write_text(case.get("console", ""), encoding="utf-8")
        self.folder = next((path.parent for path in root.glob(".harness/runs/*/layout.json")), None)

    def diagnose(self, *words):
        ran = run("diagnose", self.root, "--format", "json", *words)
        assert ran.status in (0, 1, 3), ran.err
        return json.loads(ran.out)

    def text(self, *words):
        return run("diagnose", self.root, *words).out

    def blames(self, *words):
        return [cause["blame"] for cause in self.diagnose(*words)["causes"]]

    def update(self, name, **fields):
        """Of a JSON file in the run's folder."""
        path = self.folder / name
        path.write_text(json.dumps({**json.loads(path.read_text(encoding="utf-8")), **fields}, indent=2))

    def replace(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        (self.root / path).write_text(text.replace(old, new), encoding="utf-8")

    @property
    def events(self):
        return [json.loads(line) for line in (self.root / LOG).read_text(encoding="utf-8").splitlines()]

    @events.setter
    def events(self, events):
        self.write({LOG: "".join(f"{json.dumps(event)}\n" for event in events)})

    def as_if_run_here(self):
        root = self.root.resolve()
        self.update("session.json", workspacePath=str(root), specPath=str(root / ".harness/spec.yaml"))
        return self
