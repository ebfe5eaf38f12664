"""The baseline and ASSERT's gates for a new recipe, from the project and the first increment."""

from __future__ import annotations

import posixpath
import re

from ...project.commands.command_effects import created_by_install
from ...project.gate_commands import contract_workspaces, gate_commands
from ...project.workspaces import Project
from ...recipe.routes import RouteSet, parse_route, routes_of_files
from ...rule_api.context import CheckContext
from .recipe_files import Data
from .time_limits import Measured, timed


def with_page_files(context: CheckContext, owner: Data, journeys: list[Data]) -> Data:
    """`owner` with an App Router file for each new page that it names none for. Without SMOKE, only that gates it."""
    homes = (
        context.project.app.path(f"{top}/page.{end}") for top in ("app", "src/app") for end in ("tsx", "jsx", "js")
    )
    folder, _, name = next(filter(context.project.files.kind, homes), "").rpartition("/")
    files = list(owner.get("files") or ())
    for route in (parse_route(each["route"]) for each in journeys):
        named = RouteSet(routes_of_files("\n".join([*files, *(owner.get("contains") or ())])))
        spelt_as_folders = not re.search(r"[:{<*?#%]|/\.", route.text)
        if folder and route.is_page and spelt_as_folders and not context.app_has(route) and not named.matches(route):
            files.append(posixpath.normpath(f"{folder}{route.text}/{name}"))
    return {**owner, "files": files}


def project_settings(brief: Data, project: Project, measured: Measured) -> tuple[Data, Data, Data]:
    """The recipe file's share, the static validator and the command validator."""
    contracts, first = brief.get("contracts") or "none", brief["increments"][0]
    commands = [timed(name, line, measured) for name, line in gate_commands(project, contracts).items()]
    created, app = created_by_install(project), project.app
    in_scope = dict.fromkeys([app, contract_workspaces(project).get(contracts, app)])
    workspaces = [each.folder for each in in_scope if each is not project.root and each.path(".env") not in created]
    forbidden = [path for path in (".env", *(f"{folder}/.env" for folder in workspaces)) if path not in created]
    declared = project.declared_manager if project.declared_manager.startswith(project.manager) else ""
    constraints = {
        "packageManager": declared or project.manager,
        "workspaces": workspaces,
        "forbiddenWorkspaces": brief.get("forbidden_workspaces"),
    }
    values: Data = {"baseline": {"commands": commands}, "constraints": {k: v for k, v in constraints.items() if v}}
    if ".env" in created:
        values.update(forbiddenFiles=forbidden, secretScan={"failOnFiles": forbidden})
    required = dict.fromkeys([app.manifest.path, *(first.get("files") or ())])
    static: Data = {"fileAssertions": {"required": list(required), "forbidden": forbidden}}
    if needles := [{"file": path, "contains": it} for path, it in (first.get("contains") or {}).items() if it]:
        static["textAssertions"] = needles
    if declared and (written := project.root.manifest.root["packageManager"].string):
        static["jsonAssertions"] = [{"file": "package.json", "path": "packageManager", "equals": written}]
    return values, static, {"commands": commands}
