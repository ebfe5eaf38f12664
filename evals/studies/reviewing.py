"""The review study: its tasks, and how an answer compares with the truth."""

from __future__ import annotations

import json
import posixpath
import shutil
from pathlib import Path
from typing import Any

from ..prepare import commit, install_harness
from ..process import git
from .study import FIXTURES, SKILLS, Study, Task, catalogue, prompt_text


def _restore_run(name: str, project: Path) -> str:
    """Lays out a recorded run with its git history, and returns what the harness printed."""
    run = json.loads((FIXTURES / "runs" / f"{name}.json").read_bytes())
    project.mkdir()
    git(project, "init")
    git(project, "fast-import", "--quiet", stdin=run["history"])
    git(project, "checkout", "--force", run["branch"])
    for path, text in run["files"].items():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(text.encode())
    return str(run["console"])


def copy_layers(layers: list[str], project: Path) -> None:
    for layer in layers:
        shutil.copytree(FIXTURES / layer, project, dirs_exist_ok=True)


def reviewers(study: Study, names: list[str], arms: list[str], tries: int) -> list[Task]:
    listed, issued = catalogue("reviews"), []
    for task in study.missing("reviewer", names, arms, tries):
        case, app = listed["cases"][task.case], study.app(task)
        if "run" in case:
            (study.folder(task) / "console.txt").write_text(_restore_run(case["run"], app), encoding="utf-8")
        else:
            copy_layers(case["layers"], app)
            install_harness(app)
            commit(app)
        asked = listed["about a run" if "run" in case else "about a recipe"]
        offer = study.add_skills(task, "review-harness-spec") if task.arm == SKILLS else prompt_text("format")
        issued.append(study.issue(task, **asked, help=offer))
    return issued


def _place(blocker: dict[str, Any]) -> str:
    """`E2`, or else a file's name."""
    assertion = str(blocker.get("assertion") or "").strip().upper()
    return assertion or posixpath.basename(str(blocker.get("file") or ""))


def record(study: Study, task: Task) -> dict[str, Any]:
    case, lack = catalogue("reviews")["cases"][task.case], study.lack(task)
    answer = {} if lack else study.answer(task)
    kind = "run" if "run" in case else "faulty" if "planted" in case else "sound"
    found = {"case": task.case, "arm": task.arm, "commit": task.commit, "kind": kind, "truth": case["truth"]}
    found["reviewer"] = study.effort(task)
    if kind == "run":
        blame = answer.get("blame")
        return {**found, "right": blame == case["blame"], "said": lack or f"{blame}: {answer.get('cause')}"}
    blockers = []
    for blocker in answer.get("blockers", []):
        place = _place(blocker)
        counts_as = next((key for key in ("planted", "also") if place in case.get(key, [])), "invented")
        blockers.append({"place": place, "counts_as": counts_as, "reason": blocker.get("reason")})
    ready, named = answer.get("ready"), any(blocker["counts_as"] == "planted" for blocker in blockers)
    right = ready is False and named if kind == "faulty" else ready is True and not blockers
    return {**found, "right": right, "said": lack or ("ready" if ready else "not ready"), "blockers": blockers}
