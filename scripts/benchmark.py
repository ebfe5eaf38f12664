"""Measures speed and memory, as ratios within one run. Run it from the checkout's root with the Python of .venv.

Exits 1 when a figure misses its target.
"""

from __future__ import annotations

import compileall
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import harness_spec
from hostile import HOSTILE

REPO = Path(__file__).resolve().parents[1]
TOOL = [sys.executable, str(REPO / "skills/harness-spec-anatomy/scripts/run.py")]
CHECK = [*TOOL, "check", "--no-doctor"]
IMPORT = [sys.executable, "-c", "import yaml, markdown_it, json, argparse"]
READ = """import os, sys
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(os.path.join(folder, name), encoding="utf-8") as file:
            file.read()
"""
# A child's peak memory starts at its parent's, so the command is started by a Python that has done nothing else.
PEAK = """import os, subprocess, sys
peak = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)[2].ru_maxrss
print(peak / 2 ** (20 if sys.platform == "darwin" else 10))
"""


class Figure(NamedTuple):
    name: str
    value: float
    target: float
    detail: str = ""


def timings(rounds: int, *commands: list[str]) -> list[list[float]]:
    """Run the commands in turn, and return the wall-clock seconds of each. The first round only warms the caches."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds + 1):
        for command, seconds in zip(commands, times):
            start = time.perf_counter()
            status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
            seconds.append(time.perf_counter() - start)
            assert status in (0, 1), command
    return [seconds[1:] for seconds in times]


def medians(rounds: int, *commands: list[str]) -> list[float]:
    return [statistics.median(seconds) for seconds in timings(rounds, *commands)]


def peak_mib(command: list[str]) -> float:
    return float(subprocess.check_output([sys.executable, "-c", PEAK, *command]))


def ratio(name: str, ours: float, base: float, target: float) -> Figure:
    return Figure(name, ours / base, target, f"{ours * 1000:.0f} ms against {base * 1000:.0f} ms")


def _journey(number: int) -> dict[str, Any]:
    steps = f"Open the page and find the entry with the memo m{number} beside its amount."
    assertion = {"statement": f"Entry {number} is listed.", "verify": steps, "signer": number == 1}
    outcome = f"A visitor sees the entries of list {number}, newest first."
    return {"title": f"See list {number}", "route": f"/lists/n{number}", "outcome": outcome, "assertions": [assertion]}


def make_project(root: Path, journeys: int) -> str:
    """Write an app like Scaffold HBAR with a clean four-stage recipe. Each journey has a route and an assertion."""
    shutil.copytree(REPO / "evals/fixtures/apps/scaffold", root)
    increment = {"title": "Lists", "goal": "Show lists.", "journeys": [_journey(n) for n in range(journeys)]}
    brief = {"name": "lists", "description": "Lists.", "stages": ["chain"], "contracts": "hardhat"}
    text = json.dumps({**brief, "increments": [increment]})
    subprocess.run([*TOOL, "new", "-"], cwd=root, input=text, text=True, check=True, capture_output=True)
    assert harness_spec.check(root, doctor=False).status == "clean"
    return str(root)


def measure_start_up(scratch: Path) -> list[Figure]:
    root = make_project(scratch / "usual", 5)
    # A shared machine changes speed from second to second, so each check is compared with the import just before it.
    imports, checks = timings(101, IMPORT, [*CHECK, root])
    paired = statistics.median(check / base for base, check in zip(imports, checks))
    usual = ratio("check / importing its libraries", statistics.median(checks), statistics.median(imports), 2)
    one, twenty = medians(15, [*CHECK, root], [*CHECK, *[root] * 20])
    return [
        usual._replace(value=paired),
        Figure("check, peak MiB", peak_mib([*CHECK, root]), 40),
        ratio("20 roots in one call / 1 root", twenty, one, 5),
    ]


def measure_growth(scratch: Path) -> list[Figure]:
    """Compare a large recipe with a small one. Both run in this process, so that start-up does not hide growth."""
    times: dict[str, list[float]] = {make_project(scratch / f"of-{count}", count): [] for count in (1000, 100)}
    for _ in range(11):
        for root, seconds in times.items():
            start = time.process_time()
            harness_spec.check(root, doctor=False)
            seconds.append(time.process_time() - start)
    large, small = map(statistics.median, times.values())
    return [ratio("1,000 journeys / 100 journeys", large, small, 12)]


def measure_scan(scratch: Path) -> list[Figure]:
    root = make_project(scratch / "large", 5)
    for number in range(20_000):
        folder = Path(root, "src", f"part{number // 100}")
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"file{number}.ts").write_text(f"export const value{number} = compute({number}, options);\n" * 80)
    read, plan = medians(7, [sys.executable, "-c", READ, root], [*TOOL, "plan", "--no-doctor", root])
    return [ratio("plan of 20,000 files / reading them", plan, read, 2)]


def measure_refusals(scratch: Path) -> list[Figure]:
    costs = {}
    for number, (name, (path, make)) in enumerate(HOSTILE.items()):
        root = make_project(scratch / f"hostile-{number}", 2)
        Path(root, path).write_text(make())
        costs[name] = medians(1, [*CHECK, root])[0], peak_mib([*CHECK, root])
    slowest, largest = (max(costs, key=lambda name: costs[name][index]) for index in (0, 1))
    return [
        Figure("slowest refusal, seconds", costs[slowest][0], 3, slowest),
        Figure("largest refusal, peak MiB", costs[largest][1], 1024, largest),
    ]


def main() -> int:
    print(f"Python {sys.version.split()[0]} on {sys.platform}, {os.cpu_count()} cores")
    compileall.compile_dir(Path(harness_spec.__file__).parent, quiet=1)  # as an install or a first run does
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for measure in (measure_start_up, measure_growth, measure_scan, measure_refusals):
            for name, value, target, detail in measure(Path(scratch)):
                print(f"{name:38} {value:6.2f}  {'within' if value <= target else 'MISSES'} {target:<5} {detail}")
                missed = missed or value > target
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
