"""What `inspect` prints: the app's facts, so that an interview never asks for them."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Sequence
from typing import Any

from ..checker.build_context import RecipeLocation, build_context
from ..checker.start_command import complete_command, start_command
from ..checker.successor_plan import successor_start
from ..parsing.escaping import command_outline, redact_json
from ..parsing.files import Files
from ..project.commands.command_effects import created_by_install, resolve_script
from ..project.commands.known_programs import purpose
from ..project.gate_commands import contract_workspaces, dev_server, release_to_write
from ..project.installed_harness import harness_command, pin_command
from ..project.source_facts import commit_hooks, contributor_guide, has_burner_wallet, menu_file, variables_read
from ..project.workspaces import Package, Project
from ..recipe.init_skeleton import is_untouched_skeleton
from ..releases.known_releases import CURRENT, SUCCESSOR_FILE
from ..rule_api.context import CheckContext

MAX_SCRIPTS = 300
MAX_PACKAGES = 20
_LONG_FORM_ONLY = ("root", "declared_package_manager", "workspaces", "commit_hooks", "scripts")


def _scripts(project: Project, package: Package) -> dict[str, Any]:
    found = {}
    for name, line in list(package.scripts.items())[:MAX_SCRIPTS]:
        programs = resolve_script(project, package, name).programs
        runs = []
        for program in programs:
            where = "" if program.folder == "." else f" (in {program.folder})"
            runs.append(command_outline(shlex.join(program.words)) + where)
        found[name] = {
            "command": command_outline(line),
            "runs": runs,
            "purposes": sorted(set(filter(None, map(purpose, programs)))),
        }
    return found


def _recipe(context: CheckContext) -> dict[str, Any] | None:
    recipe = context.recipe
    if not recipe.files.kind(recipe.spec.path) or not context.release.has_recipes:
        return None
    return {
        "path": recipe.spec.path,
        "schema": context.versions.written,
        "name": recipe.spec.root["name"].string,
        "loads": recipe.settings.loads,
        "untouched_skeleton": is_untouched_skeleton(recipe),
        "stages": recipe.settings.stages,
        "increments": [
            {"prd": increment.prd.path, "journeys": [journey.title for journey in increment.journeys]}
            for increment in recipe.increments
        ],
    }


def _harness(context: CheckContext) -> dict[str, Any]:
    project, harness = context.project, context.versions.harness
    to_write = release_to_write(harness)
    if not context.release.has_recipes:
        run = successor_start(context, "") or "harness run --spec SPEC"
    elif context.recipe.usable:
        run = start_command(context)
    else:  # for the recipe that `new` would write
        run = complete_command(context, harness_command(project, harness, to_write, "run", context.recipe.spec.path))
    return {
        "version": harness.version or None,
        "source": harness.source or None,
        "new_writes_schema": None if context.on_successor else to_write.schema,
        "reads_schema_3": bool(harness.release and harness.release.reads == CURRENT.reads),
        "pin_command": pin_command(project, CURRENT),
        "run_command": run,
    }


def _from_sources(project: Project) -> dict[str, Any]:
    app = project.app
    variables = {package.folder: variables_read(project, package) for package in project.packages[:MAX_PACKAGES]}
    return {
        "guide": contributor_guide(project) or None,
        "menu": menu_file(project, app) or None,
        "burner_wallet": has_burner_wallet(project, app),
        "commit_hooks": commit_hooks(project),
        "variables": {folder: names for folder, names in variables.items() if names},
    }


def _shortened(found: dict[str, Any], project: Project) -> dict[str, Any]:
    """Return the facts without empty values, and without those that only `new` needs.

    Variables are kept only for folders with an `.env` file that the user may have to move.
    """
    short = {name: value for name, value in found.items() if name not in _LONG_FORM_ONLY}
    folders = {posixpath.dirname(path) or "." for path in found["env_files"] if path not in created_by_install(project)}
    short["variables"] = {folder: names for folder, names in found["variables"].items() if folder in folders}
    short["harness"] = {name: found["harness"][name] for name in ("version", "new_writes_schema")}
    short["dev_server"] = command_outline(dev_server(project)[0]) or False
    return {name: value for name, value in short.items() if value or value is False}


def app_facts(location: RecipeLocation, files: Files, lessons: Sequence[str], *, short: bool) -> dict[str, Any]:
    """Return the object that `inspect` prints, with secrets hidden."""
    context = build_context(location, files=files)
    project = context.project
    env_files = (package.path(name) for package in project.packages for name in (".env", ".env.local"))
    found = {
        "root": location.given,
        "is_app": bool(project.root.manifest.root.entries),
        "problems": [
            f"{package.manifest.path}: {package.manifest.problem.message}"
            for package in project.packages
            if package.manifest.problem
        ],
        "package_manager": project.manager,
        "declared_package_manager": project.declared_manager or None,
        "workspaces": [
            {"folder": workspace.folder, "name": workspace.name, "scripts": list(workspace.scripts)}
            for workspace in project.workspaces
        ],
        "absent_workspaces": project.absent_workspaces,
        "next_app": next((app.folder for app in project.next_apps), None),
        "contracts": {kind: package.folder for kind, package in contract_workspaces(project).items()},
        "routes": project.pages.routes,
        "env_files": list(filter(files.kind, env_files)),
        **_from_sources(project),
        "harness": _harness(context),
        "recipe": _recipe(context),
        "lessons": list(lessons),
        "successor": bool(files.kind(SUCCESSOR_FILE)) or context.on_successor,
        "specs": [] if context.release.has_recipes else [spec.path for spec in context.settings.prds],
        "scripts": {} if short else _scripts(project, project.root),
    }
    return dict(redact_json(_shortened(found, project) if short else found))
