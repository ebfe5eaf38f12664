"""Compares `update` with `new` on 30 increments. Run it from the checkout's root with the Python of .venv.

Exits 1 when `update` takes more than twice as long.
"""

from __future__ import annotations

import json
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from benchmark import REPO, TOOL

INCREMENTS, ROUNDS, TARGET = 30, 5, 2


def _increment(number: int) -> dict[str, Any]:
    assertions = [
        {"statement": f"Show {number} costs ${{price}}.", "verify": "Read the price.", "severity": "critical"},
        {"statement": f"The seats of show {number} agree with the mirror node.", "verify": "Compare the counts."},
    ]
    outcome = f"A visitor sees the seats of show {number}, at ${{price}} each."
    journey = {"title": f"See show {number}", "route": f"/shows/n{number}", "outcome": outcome}
    return {"title": f"Show {number}", "goal": "Sell its seats.", "journeys": [{**journey, "assertions": assertions}]}


def _cpu_seconds(root: Path, *words: str, text: str = "") -> float:
    """Run the tool, and return the processor time of it and its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*TOOL, *words], cwd=root, input=text, text=True, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _replace(path: Path, old: str, new: str) -> None:
    text = path.read_text(encoding="utf-8")
    assert old in text, path
    path.write_text(text.replace(old, new), encoding="utf-8")


def measure(root: Path) -> tuple[float, float, float]:
    """Return the seconds of `new`, of a price change, and of one after a hand edit in every PRD and checklist."""
    shutil.copytree(REPO / "evals/fixtures/apps/scaffold", root)
    brief = {"name": "shows", "description": "Shows.", "values": {"price": "5 HBAR"}, "stages": ["evaluate"]}
    text = json.dumps({**brief, "increments": [_increment(number) for number in range(INCREMENTS)]})
    new = _cpu_seconds(root, "new", "-", text=text)
    _replace(root / ".harness/brief.yaml", "5 HBAR", "6 HBAR")
    unedited = _cpu_seconds(root, "update")
    for path in root.glob(".harness/prds/*.md"):
        _replace(path, "## Non-goals\n", "## Non-goals\n\nNo refunds.\n")
    for path in root.glob(".harness/evals/*.json"):
        _replace(path, "Compare the counts.", "Compare both counts.")
    _replace(root / ".harness/brief.yaml", "6 HBAR", "7 HBAR")
    return new, unedited, _cpu_seconds(root, "update")


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        rounds = [measure(Path(scratch, str(number))) for number in range(ROUNDS)]
    new, *updates = map(statistics.median, zip(*rounds))
    for name, seconds in zip(("no hand edits", "every PRD and checklist edited"), updates):
        print(f"update / new, {name:31} {seconds / new:5.2f}  {seconds * 1000:.0f} ms against {new * 1000:.0f} ms")
    return int(max(updates) > TARGET * new)


if __name__ == "__main__":
    sys.exit(main())
