"""The studies' commands. Those that issue tasks print each prompt's path, and nothing else, on standard output."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterable

from . import app, building, evaluating, proving, reviewing, scoring, writing
from .study import CONTROL, SKILLS, Study, Task, catalogue, matching

ARMS = {"with": [SKILLS], "without": [CONTROL], "both": [SKILLS, CONTROL]}


def _hand_out(study: Study, tasks: Iterable[Task]) -> int:
    """Sorted by id, so that the order tells nothing."""
    issued = sorted(tasks)
    for task in issued:
        print(study.prompt(task))
    waiting = sum(bool(study.lack(task)) for task in study.tasks())
    print(f"{len(issued)} new task(s); {waiting} not done in all", file=sys.stderr)
    return 0


def writers(given: argparse.Namespace) -> int:
    requests = catalogue("requests")["requests"]
    names = matching([name for name, request in requests.items() if request["round"] == given.round], given.cases)
    study = Study(given.study, new=True)
    app.choose_app(study, given.app)
    return _hand_out(
        study, writing.writers(study, names, ARMS[given.skills], given.tries, given.harness, given.minutes)
    )


def builders(given: argparse.Namespace) -> int:
    study = Study(given.study)
    return _hand_out(study, building.builders(study, given.minutes))


def prove(given: argparse.Namespace) -> int:
    study, status = Study(given.study), 0
    for build, trouble in proving.prove(study, given.minutes):
        failed = [] if trouble else proving.failed_gates(study.noted(build, "prove"))
        result = f"NOT GRADED: {trouble}" if trouble else f"fails {failed[0].splitlines()[0]}" if failed else "passes"
        print(f"{build.id} {build.case}, {build.arm}, {build.role} {build.increment}: {result}", flush=True)
        status |= bool(trouble)
    return status


def evaluators(given: argparse.Namespace) -> int:
    study = Study(given.study)
    return _hand_out(study, evaluating.evaluators(study, given.chromium, given.minutes))


def reviewers(given: argparse.Namespace) -> int:
    names = matching(list(catalogue("reviews")["cases"]), given.cases)
    study = Study(given.study, new=True)
    return _hand_out(study, reviewing.reviewers(study, names, ARMS[given.skills], given.tries))


def todo(given: argparse.Namespace) -> int:
    study = Study(given.study)
    waiting = [task for task in study.tasks() if study.lack(task)]
    for task in waiting:
        print(study.prompt(task), flush=True)
        print(f"  {task.role}: {study.lack(task)}", file=sys.stderr)
    return int(bool(waiting))


def score(given: argparse.Namespace) -> int:
    kept = given.study.is_file()
    found = json.loads(given.study.read_bytes()) if kept else scoring.results(Study(given.study))
    print(scoring.report(found))
    if given.save:
        given.save.parent.mkdir(parents=True, exist_ok=True)
        given.save.write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    return 0


def stop(given: argparse.Namespace) -> int:
    print(f"{Study(given.study).stop()} server(s) stopped")
    return 0
