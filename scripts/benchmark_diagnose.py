"""Compares `diagnose` on 500 MB of logs with reading them. Run it like benchmark.py. It exits 1 on a missed target."""

from __future__ import annotations

import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmark import READ, REPO, TOOL, Figure, medians, peak_mib, ratio

RUNS = REPO / "tests/diagnose/fee-table-runs.jsonl"
# Megabytes for each of three attempts, by the kind of log.
MIXES = {
    "mostly agent streams": {"stream": 140, "output": 20, "watcher": 7},
    "mostly command output": {"stream": 20, "output": 140, "watcher": 7},
}


def _restore_run(root: Path, name: str) -> Path:
    """Write a recorded run into `root`, and return its folder of logs."""
    cases = map(json.loads, RUNS.read_text(encoding="utf-8").rstrip("\n").split("\n"))
    case = next(recorded for recorded in cases if recorded["name"] == name)
    root.mkdir()
    for words, given in (
        ("init -q", ""),
        ("fast-import --quiet", case["history"]),
        (f"checkout -q {case['branch']}", ""),
    ):
        subprocess.run(["git", *words.split()], cwd=root, input=given.encode(), check=True)
    for path, text in case["files"].items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
    return next(root.glob(".harness/runs/*/logs"))


def _pad(path: Path, marker: str, piece: str, megabytes: int) -> None:
    """Insert copies of `piece` after `marker`, until the file has grown by `megabytes`."""
    before, found, after = path.read_text(encoding="utf-8").partition(marker)
    assert found, path
    with path.open("w", encoding="utf-8") as file:
        file.writelines([before, marker, *[piece * (1_000_000 // len(piece) + 1)] * megabytes, after])


def measure(root: Path, name: str, mix: dict[str, int]) -> list[Figure]:
    # In this run the agent wrote forbidden files, so `diagnose` reads every kind of log.
    logs = _restore_run(root, "v3/agent-writes-secret")
    event = json.dumps({"type": "user", "message": {"content": "const value = compute(1);\n" * 80}}) + "\n"
    change = "2026-01-01T00:00:00.000Z FILE packages/nextjs/app/page.tsx\n"
    for number in (1, 2, 3):
        _pad(logs / f"generator-attempt-{number}.log", "## stdout\n", event, mix["stream"])
        _pad(logs / f"validation-attempt-{number}.json", '"stderr": "', "warning: unused value\\n", mix["output"])
        _pad(logs / f"workspace-attempt-{number}.activity.log", "running\n", change, mix["watcher"])
    command = [*TOOL, "diagnose", str(root), "--format", "json"]
    answer = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert (answer["ending"], answer["causes"][0]["blame"], answer["caveats"]) == ("failed", "agent", [])
    read, ours = medians(7, [sys.executable, "-c", READ, str(logs)], command)
    return [ratio(f"{name} / reading them", ours, read, 2), Figure(f"{name}, peak MiB", peak_mib(command), 100)]


def main() -> int:
    print(f"Python {sys.version.split()[0]} on {sys.platform}, {os.cpu_count()} cores")
    compileall.compile_dir(REPO / "skills/harness-spec-anatomy/scripts", quiet=1)
    missed = False
    for mix in MIXES.items():
        with tempfile.TemporaryDirectory() as scratch:
            for name, value, target, detail in measure(Path(scratch, "app"), *mix):
                print(f"{name:38} {value:6.2f}  {'within' if value <= target else 'MISSES'} {target:<5} {detail}")
                missed = missed or value > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
