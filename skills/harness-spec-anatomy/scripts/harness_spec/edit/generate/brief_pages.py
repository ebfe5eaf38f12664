"""Moving the page files that a brief names into the Next.js app. A page anywhere else is never served."""

from __future__ import annotations

import posixpath
import re

from ...project.workspaces import Project
from ...recipe.routes import RouteSet, parse_route, routes_of_files
from ..write.change import Change
from .recipe_files import Data

_PAGE_FILE = re.compile(
    r"""
    (?P<package>(?:[^/]+/)*?)
    (?:src/)?
    (?: (?P<app>app)/(?:[^/]+/)*(?:page|route) | (?P<pages>pages)/.+ )
    \.[jt]sx?
    """,
    re.VERBOSE,
)


def _served_path(project: Project, path: str, named: list[str]) -> str:
    """Return where the app would serve this page file from. `named` has all files that the brief asks for with it."""
    found = _PAGE_FILE.fullmatch(posixpath.normpath(path))
    if not found or not project.next_apps or project.files.kind(path):
        return path
    if f"{found['package']}package.json" in named:  # the brief asks for a new app there
        return path
    folder = posixpath.normpath(found["package"])
    app = next((package for package in project.next_apps if package.folder == folder), project.app)
    router = "app" if found["app"] else "pages"
    homes = [home for home in (app.path(router), app.path(f"src/{router}")) if project.files.kind(home)]
    if not homes or found[0].startswith(f"{homes[0]}/"):
        return path
    return homes[0] + found[0][found.end(router) :]


def with_pages_in_app(change: Change, project: Project, owner: Data, journeys: list[Data]) -> Data:
    """Return `owner`, an increment or a journey, with the file of each journey's page inside the Next.js app."""
    files, needles = owner.get("files") or [], owner.get("contains") or {}
    named = list(dict.fromkeys([*files, *needles]))
    routes = RouteSet(parse_route(journey["route"]) for journey in journeys)
    moved = {}
    for path in named:
        served = _served_path(project, path, named)
        if served != path and any(routes.matches(route) for route in routes_of_files(served)):
            moved[path] = served
            change.done.append(f"asked for {served} in place of {path}, which the Next.js app would not serve")
    if not moved:
        return owner
    contains: dict[str, list[str]] = {}
    for path, texts in needles.items():
        contains.setdefault(moved.get(path, path), []).extend(texts or [])
    return {**owner, "files": [moved.get(path, path) for path in files], "contains": contains}
