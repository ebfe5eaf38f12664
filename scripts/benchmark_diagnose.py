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

RUNS = REPO / "tests/diagnose"
# In the failed run the agent wrote forbidden files, so `diagnose` reads every kind of log.
FAILED, PASSED = "v3/agent-writes-secret", "field/honest-noisy"
ANSWERS = {FAILED: ("failed", None, ["agent"]), PASSED: ("passed", "trusted", [])}
# The recorded run, and the megabytes of each kind of log in all its attempts.
MIXES = {
    "failed, agent streams": (FAILED, {"stream": 420, "output": 60, "watcher": 21}),
    "failed, command output": (FAILED, {"stream": 60, "output": 420, "watcher": 21}),
    "passed, agent streams": (PASSED, {"stream": 420, "output": 60, "watcher": 21}),
}
IGNORED = ("node_modules", "dist", ".next", "coverage", "out", "cache", "artifacts", "typechain-types")


def _restore_run(root: Path, name: str) -> Path:
    """Write a recorded run into `root`, and return its folder of logs."""
    texts = (path.read_text(encoding="utf-8") for path in RUNS.glob("*-runs.jsonl"))
    cases = (json.loads(line) for text in texts for line in text.rstrip("\n").split("\n"))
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
    # `diagnose` looks for the name of each git-ignored folder in the streams of a pass.
    (root / ".git/info").mkdir(exist_ok=True)
    (root / ".git/info/exclude").write_text("\n".join(IGNORED), encoding="utf-8")
    for folder in IGNORED:
        (root / folder).mkdir(exist_ok=True)
        (root / folder / "file").touch()
    return next(root.glob(".harness/runs/*/logs"))


def _pad(path: Path, marker: str, piece: str, megabytes: int) -> None:
    """Insert copies of `piece` after `marker`, until the file has grown by `megabytes`."""
    before, found, after = path.read_text(encoding="utf-8").partition(marker)
    assert found, path
    with path.open("w", encoding="utf-8") as file:
        file.writelines([before, marker, *[piece * (1_000_000 // len(piece) + 1)] * megabytes, after])


def _tool_events() -> str:
    """Return one tool call and its result, as lines of a stream."""
    call = {"type": "tool_use", "id": "1", "name": "Read", "input": {"file_path": "src/app.ts"}}
    result = {"type": "tool_result", "tool_use_id": "1", "content": "const value = compute(1);\n" * 160}
    return "".join(json.dumps({"message": {"content": [part]}}) + "\n" for part in (call, result))


def measure(root: Path, name: str, run: str, mix: dict[str, int]) -> list[Figure]:
    logs = _restore_run(root, run)
    change = "2026-01-01T00:00:00.000Z FILE packages/nextjs/app/page.tsx\n"
    attempts = len(list(logs.glob("validation-attempt-*.json")))
    share = {kind: megabytes // attempts for kind, megabytes in mix.items()}
    for number in range(1, attempts + 1):
        _pad(logs / f"generator-attempt-{number}.log", "## stdout\n", _tool_events(), share["stream"])
        _pad(logs / f"validation-attempt-{number}.json", '"stderr": "', "warning: unused value\\n", share["output"])
        _pad(logs / f"workspace-attempt-{number}.activity.log", "running\n", change, share["watcher"])
    command = [*TOOL, "diagnose", str(root), "--format", "json"]
    answer = json.loads(subprocess.run(command, capture_output=True).stdout)
    first_blame = [cause["blame"] for cause in answer["causes"][:1]]
    assert (answer["ending"], answer["pass"], first_blame) == ANSWERS[run], answer
    assert not answer["caveats"], answer
    read, ours = medians(7, [sys.executable, "-c", READ, str(logs)], command)
    return [ratio(f"{name} / reading them", ours, read, 2), Figure(f"{name}, peak MiB", peak_mib(command), 100)]


def main() -> int:
    print(f"Python {sys.version.split()[0]} on {sys.platform}, {os.cpu_count()} cores")
    compileall.compile_dir(REPO / "skills/harness-spec-anatomy/scripts", quiet=1)
    missed = False
    for title, (run, mix) in MIXES.items():
        with tempfile.TemporaryDirectory() as scratch:
            for name, value, target, detail in measure(Path(scratch, "app"), title, run, mix):
                print(f"{name:38} {value:6.2f}  {'within' if value <= target else 'MISSES'} {target:<5} {detail}")
                missed = missed or value > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
