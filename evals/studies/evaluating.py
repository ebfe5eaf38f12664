"""The last step of the create study: serve each build that passed the free gates, and issue its evaluator."""

from __future__ import annotations

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from harness_spec.recipe.model import Recipe

from .. import Refused, process
from .app import installed_app, link_packages
from .building import BUILDERS
from .network import later_network
from .proving import failed_gates, saved_build
from .study import HERE, Study, Task
from .writing import recipe_of


def _write_browse_command(study: Study, task: Task, online: Path, chromium: str, address: str) -> Path:
    folder = study.folder(task)
    script = shutil.copy(HERE / "browse.js", folder)
    words = [str(online), "env", f"NODE_PATH={installed_app(study) / 'node_modules'}", "node", str(script)]
    words += [chromium, str(folder / "visitor.json"), address]
    command = folder / "browse"
    command.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
    command.chmod(0o755)
    return command


def _serve(study: Study, task: Task, build: Task, recipe: Recipe, online: Path, minutes: float) -> str:
    """Serve a build under the evaluator's id, so that no error page gives the build away. Return its address, or ""."""
    folder = study.key / task.id
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    process.output_of(["tar", "-xf", str(saved_build(study, build))], folder)
    link_packages(study, folder)
    command = recipe.smoke.root["server"]["command"].string
    if (folder / "packages/nextjs/.next/BUILD_ID").exists():
        command = "cd packages/nextjs && exec node_modules/.bin/next start"
    server = study.server(task.id)
    if not server.start(shlex.join([str(online), "env", "PORT=0", "sh", "-c", command]), folder, minutes):
        print(f"evals: the server of {build.id} printed no address on loopback; see {server.log}", file=sys.stderr)
    return server.address


def _checklists(project: Path, build: Task) -> str:
    """Return the checklist of an honest build's increment. A fake is of all increments, so it gets every checklist."""
    paths = [checklist.path for checklist in recipe_of(project).checklists]
    if build.role == "honest":
        paths = [paths[min(build.increment, len(paths)) - 1]]
    return "\n\n".join((project / path).read_text(encoding="utf-8").strip() for path in paths)


def needs_evaluator(study: Study, build: Task) -> bool:
    report = study.noted(build, "prove")
    return bool(report) and not failed_gates(report) and "EVALUATE" in report["stages"]


def evaluators(study: Study, chromium: str, minutes: float) -> Iterator[Task]:
    """Issue the missing evaluators. One that has no verdict and has lost its server is issued again."""
    browser = shutil.which(chromium)
    if not browser:
        raise Refused(f"the browser was not found as `{chromium}`; give its path with --chromium")
    online = later_network(study, minutes)
    for build in (build for build in study.tasks(*BUILDERS) if needs_evaluator(study, build)):
        (task,) = study.children(build, "evaluator") or [study.draft("evaluator", build.case, build.arm, build.id)]
        project = study.app(study.parent_of(build))
        if not study.lack(task):
            study.server(task.id).stop()
        elif not study.server(task.id).running and (
            address := _serve(study, task, build, recipe_of(project), online, minutes)
        ):
            browse = shlex.quote(str(_write_browse_command(study, task, online, browser, address)))
            yield study.issue(task, address=address, browse=browse, checklist=_checklists(project, build))
