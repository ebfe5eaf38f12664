"""The third step of the create study: grade each build with the recipe's free gates, through `prove`."""

from __future__ import annotations

import json
import shlex
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .. import REPO, process
from .app import prepare_grading_copy
from .building import BUILDERS, work_before
from .network import later_network
from .next_caches import fill_next_caches
from .study import Study, Task
from .writing import recipe_of

_LAUNCHER = REPO / "skills" / "harness-spec-anatomy" / "scripts" / "run.py"
_PROVE_SECONDS = 3600
_STOP_AT_FIRST_FAILURE = "HARNESS_ACCEPTANCE_FIRST_FAILURE=1"  # on a fake, every test would wait until its time is up
_SAVE_STEP = "save-for-the-evaluator"
_NOT_SAVED = ("node_modules", ".git", ".yarn/cache", ".next/cache", ".harness")


def saved_build(study: Study, build: Task) -> Path:
    """Return the archive of a build as it was after ASSERT, with its production build."""
    return study.key / f"{build.id}.tar"


def _add_save_step(project: Path, archive: Path) -> None:
    """End ASSERT with a command that saves the tree, so that the evaluator's server needs no second build."""
    path = project / recipe_of(project).command_validator.path
    validator = json.loads(path.read_bytes())
    command = shlex.join(["tar", *(f"--exclude={name}" for name in _NOT_SAVED), "-cf", str(archive), "."])
    validator["commands"].append({"name": _SAVE_STEP, "command": command})
    path.write_text(json.dumps(validator))


def failed_gates(report: dict[str, Any]) -> list[str]:
    """Return the gates that failed, each with its reason. A gate that did not run is no pass."""
    gates = [gate for trial in report["trials"] for gate in trial["gates"] if gate["id"] != f"command:{_SAVE_STEP}"]
    failed = [gate for gate in gates if gate["result"] == "fail"]
    return [f"{gate['id']}: {gate['detail'][:300]}" for gate in failed]


def why_no_result(report: dict[str, Any]) -> str:
    """Return why a report is neither a pass nor a failure, or ""."""
    gates = [gate for trial in report["trials"] for gate in trial["gates"]]
    if not gates:
        return "no gate ran"
    not_passed = [gate for gate in gates if gate["result"] != "pass"]
    return f"{not_passed[0]['id']}: {not_passed[0]['detail']}" if not_passed and not failed_gates(report) else ""


def _prove(study: Study, build: Task, online: Path) -> str:
    """Prove one build and note the report. Return what kept it from being graded, or ""."""
    project = prepare_grading_copy(study, [*work_before(study, build), build])
    _add_save_step(project, saved_build(study, build))
    options = ["--built", "--in-place", "--increment", str(build.increment), "--no-doctor", "--format", "json"]
    started = time.monotonic()
    words = [str(online), "env", _STOP_AT_FIRST_FAILURE, sys.executable, str(_LAUNCHER), "prove", *options]
    done = process.run(words, "", project, _PROVE_SECONDS)
    (study.key / f"{build.id}.prove.log").write_text(done.err, encoding="utf-8")
    try:
        report = json.loads(done.out)
    except ValueError:
        return f"`prove` printed no report: {done.err.strip()[-300:]}"
    if problem := why_no_result(report):
        return problem
    study.note(build, "prove", {**report, "seconds": round(time.monotonic() - started)})
    return ""


def prove(study: Study, minutes: float) -> Iterator[tuple[Task, str]]:
    """Prove the finished builds, one at a time. A build that is finished in the meantime is proved too."""
    fill_next_caches(study, later_network(study, minutes))
    tried: set[Task] = set()
    while True:
        finished = [task for task in study.tasks(*BUILDERS) if not study.lack(task)]
        build = next((task for task in finished if task not in tried and not study.noted(task, "prove")), None)
        if build is None:
            return
        tried.add(build)
        yield build, _prove(study, build, later_network(study, minutes))
