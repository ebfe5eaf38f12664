"""Grading the builds: `prove`, then an evaluator for each build that it passes."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .. import REPO, Refused, process
from ..trial import git
from .building import BUILDERS, START, recipe_of, written
from .study import HERE, Study, Task

_LAUNCHER = REPO / "skills" / "harness-spec-anatomy" / "scripts" / "run.py"
_PROVE_SECONDS = 600


def write_browser(folder: Path, chromium: str, app: str, mirror: str) -> Path:
    """A command that needs nothing from its caller's environment but `node`."""
    program = shutil.which(chromium)
    if not program:
        raise Refused(f"the browser was not found as `{chromium}`; give its path with --chromium")
    words = ["node", str(shutil.copy(HERE / "browse.js", folder)), program, str(folder / "visitor.json"), app, mirror]
    modules = shlex.quote(os.environ.get("NODE_PATH", ""))
    command = folder / "browse"
    command.write_text(f'#!/bin/sh\nNODE_PATH={modules} exec {shlex.join(words)} "$@"\n')
    command.chmod(0o755)
    return command


def _try_browser(study: Study, chromium: str, mirror: str) -> None:
    """A host without one must not be scored as failing builds."""
    command = write_browser(study.key, chromium, mirror, mirror)
    done = process.run([str(command)], '[["open", "/api/v1/tokens"]]', study.key, 120)
    if done.code != 0:
        said = (done.out or done.err).strip()[:400]
        raise Refused(f"the browser does not work; NODE_PATH must name a node_modules that has playwright\n{said}")


def _patch(study: Study, build: Task) -> Path:
    """All that the builder changed, committed or not, apart from the recipe and what git ignores."""
    path = study.key / f"{build.id}.patch"
    git(study.app(build), "add", "--all")
    git(study.app(build), "diff", "--cached", "--binary", f"--output={path}", START, "--", ":!.harness")
    return path


def failures(report: dict[str, Any]) -> list[str]:
    """The gates that would cost the first attempt. The last trial is the build's, and the baseline is in the first."""
    trials = report["trials"]
    baseline = [gate for gate in trials[0]["gates"] if gate["stage"] == "BASELINE"] if trials else []
    gates = [*baseline, *trials[-1]["gates"]] if trials else []
    failed = [gate["id"] for gate in gates if gate["result"] == "fail"]
    unrun = [f"{gate['id']} (not run)" for gate in gates if gate["result"] != "pass"]
    return list(dict.fromkeys(failed or unrun)) if gates else ["no gate ran"]


def _prove(study: Study, build: Task) -> str:
    """What kept the build from being graded, or ""."""
    project, patch = written(study, build.parent), _patch(study, build)
    reference = ["--patch", str(patch)] if patch.stat().st_size else []
    words = [sys.executable, str(_LAUNCHER), "prove", *reference, "--format", "json", "--no-doctor"]
    done = process.run(words, "", project, _PROVE_SECONDS)
    if done.code not in (0, 1):
        ending = f"took over {_PROVE_SECONDS} s" if done.code is None else f"exited {done.code}"
        return f"`prove` {ending}: {done.err.strip()[-300:]}"
    try:
        study.note(build, "prove", json.loads(done.out))
    except ValueError:
        return f"`prove` printed no report: {done.err.strip()[-300:]}"
    return ""


def prove(study: Study, jobs: int, chromium: str, minutes: float, force: bool) -> Iterator[tuple[Task, str]]:
    """Moves the mirror node on, then proves each finished build that has no report yet."""
    waiting = [task for task in study.tasks(*BUILDERS) if study.lack(task)]
    waiting += [task for task in study.tasks("writer") if not study.noted(task, "recipe")]
    if waiting and not force and not study.grading.exists():
        ids = ", ".join(task.id for task in waiting)
        raise Refused(f"building is not over for {ids}; see `todo` and run `builders`, or give them up with --force")
    _try_browser(study, chromium, study.mirror(minutes))
    if not study.grading.exists():
        for build in study.tasks(*BUILDERS):
            study.note(build, "in-time", not study.lack(build))
        study.grading.touch()
    builds = [
        task for task in study.tasks(*BUILDERS) if study.noted(task, "in-time") and not study.noted(task, "prove")
    ]
    with ThreadPoolExecutor(jobs) as pool:
        yield from zip(builds, pool.map(lambda build: _prove(study, build), builds))


def _serve(study: Study, task: Task, build: Task, minutes: float) -> str:
    """A new copy under the evaluator's id, so that neither an error page nor old data gives the build away."""
    project, served, patch = written(study, build.parent), study.key / task.id, study.key / f"{build.id}.patch"
    if served.exists():
        shutil.rmtree(served)
    shutil.copytree(project, served)
    if patch.stat().st_size:
        git(served, "apply", str(patch))
    server = study.server(task.id)
    if not server.start(recipe_of(project).smoke.root["server"]["command"].string, served, minutes):
        print(f"evals: the server of {build.id} printed no address on loopback; see {server.log}", file=sys.stderr)
    return server.address


def evaluators(study: Study, chromium: str, minutes: float) -> Iterator[Task]:
    """For each build that passed `prove`. One that has no verdict and has lost its server is issued again."""
    mirror = study.mirror(minutes)
    for build in study.tasks(*BUILDERS):
        report, recipe = study.noted(build, "prove"), recipe_of(written(study, build.parent))
        if not report or failures(report) or not recipe.settings.evaluate_on:
            continue
        task = study.child(build, "evaluator") or study.draft("evaluator", build.case, build.arm, build.id)
        if study.lack(task) and not study.server(task.id).running and (address := _serve(study, task, build, minutes)):
            browse = write_browser(study.folder(task), chromium, address, mirror)
            checklist = (written(study, build.parent) / recipe.checklists[-1].path).read_text(encoding="utf-8")
            yield study.issue(task, address=address, browse=shlex.quote(str(browse)), checklist=checklist.strip())
