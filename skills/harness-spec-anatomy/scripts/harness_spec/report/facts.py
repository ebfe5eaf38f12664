"""What `inspect` prints: the app's facts, so that an interview never asks for them."""

from __future__ import annotations

import shlex
from typing import Any

from ..checking.gather import Location, gather
from ..documents.quoting import outline, redacted
from ..project.app import Package, Project
from ..project.harness import SUCCESSOR_FILE, harness_command, pin_command
from ..project.programs import purpose
from ..project.scripts import resolve_script
from ..project.toolchain import contract_workspaces
from ..recipe.skeleton import is_untouched_skeleton
from ..releases.table import CURRENT
from ..rulebook.subject import Subject

_MOST_SCRIPTS = 300


def _scripts(project: Project, package: Package) -> dict[str, Any]:
    found = {}
    for name, line in list(package.scripts.items())[:_MOST_SCRIPTS]:
        programs = resolve_script(project, package, name).programs
        runs = [outline(shlex.join(p.words)) + ("" if p.folder == "." else f" (in {p.folder})") for p in programs]
        found[name] = {
            "command": outline(line),
            "runs": runs,
            "purposes": sorted(set(filter(None, map(purpose, programs)))),
        }
    return found


def _recipe(subject: Subject) -> dict[str, Any] | None:
    recipe = subject.recipe
    if not recipe.files.kind(recipe.spec.path):
        return None
    return {
        "path": recipe.spec.path,
        "schema": subject.versions.written,
        "name": recipe.spec.root["name"].string,
        "loads": recipe.settings.loads,
        "untouched_skeleton": is_untouched_skeleton(recipe),
        "stages": recipe.settings.stages,
        "increments": [
            {"prd": each.prd.path, "journeys": [j.title for j in each.journeys]} for each in recipe.increments
        ],
    }


def facts(location: Location) -> dict[str, Any]:
    subject = gather(location)
    project, harness, files = subject.project, subject.versions.harness, subject.project.files
    env_files = (package.path(name) for package in project.packages for name in (".env", ".env.local"))
    found = {
        "root": location.given,
        "is_app": bool(project.root.manifest.root.entries),
        "problems": [
            f"{p.manifest.path}: {p.manifest.problem.message}" for p in project.packages if p.manifest.problem
        ],
        "package_manager": project.manager,
        "declared_package_manager": project.declared_manager or None,
        "workspaces": [{"folder": w.folder, "name": w.name, "scripts": list(w.scripts)} for w in project.workspaces],
        "absent_workspaces": project.absent_workspaces,
        "next_app": next((app.folder for app in project.next_apps), None),
        "contracts": {kind: package.folder for kind, package in contract_workspaces(project).items()},
        "routes": project.pages.routes,
        "env_files": list(filter(files.kind, env_files)),
        "harness": {
            "version": harness.version or None,
            "source": harness.source or None,
            "reads_schema_3": bool(harness.release and harness.release.reads == CURRENT.reads),
            "pin_command": pin_command(project, CURRENT),
            "run_command": harness_command(project, harness, CURRENT, "run", location.spec),
        },
        "recipe": _recipe(subject),
        "successor": bool(files.kind(SUCCESSOR_FILE)),
        "scripts": _scripts(project, project.root),
    }
    return dict(redacted(found))
