"""Choose the baseline and ASSERT's gates for a new recipe, from the project and the first increment."""

from __future__ import annotations

import posixpath
import re

from ...project.commands.command_effects import created_by_install
from ...project.gate_commands import contract_workspaces, gate_commands
from ...project.workspaces import Project
from ...recipe.routes import RouteSet, parse_route, routes_of_files
from ...rule_api.context import CheckContext
from .acceptance_gates import gate_entries, suites_of
from .recipe_files import Data
from .time_limits import MeasuredSeconds, command_entry


def with_page_files(context: CheckContext, owner: Data, journeys: list[Data]) -> Data:
    """Return `owner` with an App Router file for each new page that has none.

    Without SMOKE, that file is the only gate on the page.
    """
    home_pages = (
        context.project.app.path(f"{top}/page.{end}") for top in ("app", "src/app") for end in ("tsx", "jsx", "js")
    )
    folder, _, name = next(filter(context.project.files.kind, home_pages), "").rpartition("/")
    files = list(owner.get("files") or ())
    for route in (parse_route(journey["route"]) for journey in journeys):
        named = RouteSet(routes_of_files("\n".join([*files, *(owner.get("contains") or ())])))
        maps_to_folders = not re.search(r"[:{<*?#%]|/\.", route.text)
        if folder and route.is_page and maps_to_folders and not context.app_has(route) and not named.matches(route):
            files.append(posixpath.normpath(f"{folder}{route.text}/{name}"))
    return {**owner, "files": files}


def _static_validator(project: Project, first: Data, forbidden: list[str]) -> Data:
    """Return the static validator, with gates for the files of the `first` increment."""
    required = dict.fromkeys([project.app.manifest.path, *(first.get("files") or ())])
    static: Data = {"fileAssertions": {"required": list(required), "forbidden": forbidden}}
    needles = first.get("contains") or {}
    if text_gates := [{"file": path, "contains": texts} for path, texts in needles.items() if texts]:
        static["textAssertions"] = text_gates
    if _declared_manager(project) and (written := project.root.manifest.root["packageManager"].string):
        static["jsonAssertions"] = [{"file": "package.json", "path": "packageManager", "equals": written}]
    return static


def _declared_manager(project: Project) -> str:
    """Return the package manager that package.json declares, or "" if the project uses another one."""
    return project.declared_manager if project.declared_manager.startswith(project.manager) else ""


def project_settings(brief: Data, project: Project, measured: MeasuredSeconds) -> tuple[Data, Data, Data]:
    """Return the recipe keys that come from the project, the static validator and the command validator."""
    contracts = brief.get("contracts") or "none"
    commands = [command_entry(name, line, measured) for name, line in gate_commands(project, contracts).items()]
    created, app = created_by_install(project), project.app
    packages = dict.fromkeys([app, contract_workspaces(project).get(contracts, app)])
    workspaces = [
        package.folder for package in packages if package is not project.root and package.path(".env") not in created
    ]
    forbidden = [path for path in (".env", *(f"{folder}/.env" for folder in workspaces)) if path not in created]
    constraints = {
        "packageManager": _declared_manager(project) or project.manager,
        "workspaces": workspaces,
        "forbiddenWorkspaces": brief.get("forbidden_workspaces"),
    }
    values: Data = {
        "baseline": {"commands": commands},
        "constraints": {key: value for key, value in constraints.items() if value},
    }
    if ".env" in created:
        values.update(forbiddenFiles=forbidden, secretScan={"failOnFiles": forbidden})
    # The acceptance tests fail until the feature is built, so they are not in the baseline.
    validator = {"commands": [*commands, *gate_entries(suites_of(brief), measured)]}
    return values, _static_validator(project, brief["increments"][0], forbidden), validator
