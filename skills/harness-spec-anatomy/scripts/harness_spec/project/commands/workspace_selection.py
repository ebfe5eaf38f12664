"""Finds the packages in which a package manager runs a call."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase
from itertools import chain
from typing import NamedTuple

from ..workspaces import Package, Project
from .manager_calls import Call
from .manager_dialects import NPM, PNPM, YARN_1, Dialect
from .resolution import Context, Resolution


class _Selection(NamedTuple):
    packages: list[Package]
    unmatched: list[str]  # selectors that found nothing
    certain: bool = True  # False where a selector may take in more


def glob_matches(pattern: str, path: str) -> bool:
    """Return whether `path` matches. `*` stays within one part of the path, `**` spans any, `{a,b}` is either."""
    if len(pattern) > 200 or pattern.count("*") > 6:
        return False
    forms = {"/**": "(/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

    def translate(part: re.Match[str]) -> str:
        if alternatives := part[1]:
            return "(" + "|".join(map(re.escape, alternatives.split(","))) + ")"
        return forms.get(part[0], re.escape(part[0]))

    return bool(re.fullmatch(re.sub(r"\{([^{}]+)\}|/\*\*|\*\*|.", translate, pattern), path))


def join_path(folder: str, inner: str) -> str:
    return posixpath.normpath(posixpath.join(folder, inner))


def nearest_package(project: Project, folder: str) -> Package | None:
    """Return the nearest package at or above `folder`, as every manager looks for it."""
    while not project.files.kind(f"{folder}/package.json"):
        if folder in (".", "/"):
            return None
        folder = posixpath.dirname(folder) or "."
    return project.package_at(folder)


def _npm_matches(project: Project, selector: str, folder: str) -> list[Package]:
    path = join_path(folder, selector)
    return [
        package
        for package in project.workspaces
        if selector == package.name or path == package.folder or glob_matches(f"{path}/*", package.folder)
    ]


def _pnpm_matches(project: Project, selector: str, folder: str) -> list[Package]:
    selector = re.sub(r"^\.\.\.\^?|\^?\.\.\.$", "", selector)
    if selector.startswith((".", "{")):
        path = join_path(folder, selector[1:-1] if selector[0] == "{" else selector)
        return [package for package in project.packages if glob_matches(path, package.folder)]
    named = [package for package in project.packages if fnmatchcase(package.name, selector)]
    scoped = [package for package in project.packages if fnmatchcase(package.name, f"@*/{selector}")]
    return named or (scoped if len(scoped) == 1 else [])


def _select_with_pnpm(project: Project, call: Call, folder: str) -> _Selection:
    wanted: dict[str, list[Package]] = {}
    excluded: list[Package] = []
    for selector in call.selectors:
        if selector.startswith("!"):
            excluded += _pnpm_matches(project, selector[1:], folder)
        else:
            wanted[selector] = _pnpm_matches(project, selector, folder)
    chosen = list(chain(*wanted.values()) if wanted else project.workspaces)
    includes_root = call.has("--include-workspace-root") or not project.workspaces
    if call.has("-w", "--workspace-root") or (includes_root and not wanted):
        chosen.append(project.root)
    packages = [package for package in dict.fromkeys(chosen) if package not in excluded]
    return _Selection(packages, _unmatched(wanted), _is_pnpm_selection_certain(project, call, wanted))


def _unmatched(matches: dict[str, list[Package]]) -> list[str]:
    return [selector for selector, packages in matches.items() if not packages]


def _is_pnpm_selection_certain(project: Project, call: Call, wanted: dict[str, list[Package]]) -> bool:
    """Return whether pnpm can select no package that we did not find."""
    if not project.files.kind("pnpm-workspace.yaml"):  # pnpm then searches every folder
        return False
    for selector in call.selectors:
        if re.search(r"\[|.\{", selector):  # `[ref]` asks git, and `name{folder}` combines two filters
            return False
        if "..." in selector and selector not in _unmatched(wanted):  # it follows dependencies
            return False
    return True


def _yarn_matches(project: Project, dialect: Dialect, selector: str) -> list[Package]:
    candidates = project.workspaces if dialect is YARN_1 else project.packages
    return [package for package in candidates if package.name == selector]


def _select(project: Project, dialect: Dialect, call: Call, home: Package, folder: str) -> _Selection:
    if not call.selects_workspaces:
        at_root = call.has("-T", "--top-level") or (dialect is PNPM and call.has("-w", "--workspace-root"))
        return _Selection([project.root if at_root else home], [])
    if home not in project.packages:  # another project, with workspaces of its own
        return _Selection([], [], certain=False)
    if dialect is PNPM:
        return _select_with_pnpm(project, call, folder)
    if dialect is NPM:
        matches = {selector: _npm_matches(project, selector, folder) for selector in call.selectors}
    else:
        matches = {selector: _yarn_matches(project, dialect, selector) for selector in call.selectors}
    if not matches:
        matches = {"*": [home] if dialect is NPM and home is not project.root else project.workspaces}
    chosen = [project.root] if call.has("--include-workspace-root") else []
    chosen += chain(*matches.values())
    return _Selection(list(dict.fromkeys(chosen)), _unmatched(matches))


def absent_workspace_reason(project: Project) -> str:
    """Return why a declared workspace is not here, or "". Beside other workspaces, an empty `apps/*` is normal."""
    absent = [
        entry for entry in project.absent_workspaces if not (project.workspaces and re.fullmatch(r"[\w./-]*\*+", entry))
    ]
    return project.why_unknown(f"{absent[0]}/package.json") if absent else ""


def _needs_manifest(call: Call) -> bool:
    return call.action == "script" or (call.action == "install" and not call.words)


def _missing_folder(project: Project, call: Call, start: str, context: Context) -> str:
    """Return a folder that the manager must enter and that does not exist, or ""."""
    needed = [start]
    checks_named_folder = context.dialect.tool != "yarn" or context.dialect.major == 3
    if checks_named_folder and _needs_manifest(call):
        needed.append(context.folder)
    return next((folder for folder in needed if not project.files.kind(folder)), "")


def _is_refused_by_yarn(project: Project, package: Package, dialect: Dialect) -> bool:
    """Return whether Yarn refuses to work in a package that is neither a workspace nor a project of its own."""
    if not dialect.modern_yarn or project.root.manifest.problem or project.absent_workspaces:
        return False
    return package not in project.packages and not project.files.kind(package.path("yarn.lock"))


def find_home_package(project: Project, call: Call, start: str, context: Context, result: Resolution) -> Package | None:
    """Return the package in which a manager works when started in `start`. If there is none, tell `result` why."""
    folder, needs_manifest = context.folder, _needs_manifest(call)
    home = nearest_package(project, folder)
    missing_folder = _missing_folder(project, call, start, context)
    # Only Yarn looks upwards from a folder that a flag names.
    must_be_in_folder = call.folder and context.dialect.tool != "yarn" and needs_manifest
    certain = not result.programs  # an earlier program may have made what is missing
    if home and not missing_folder and (home.folder == folder or not must_be_in_folder):
        if needs_manifest and _is_refused_by_yarn(project, home, context.dialect):
            result.add_missing("workspace", home.folder, None, context, certain=certain)
        result.complete &= not home.manifest.problem
        return None if home.manifest.problem else home
    if reason := project.why_unknown(f"{folder}/package.json"):
        result.mark_incomplete("" if context.optional else reason)
    elif missing_folder and project.files.kind("package.json"):
        result.add_missing("folder", missing_folder, None, context, certain=certain)
    elif needs_manifest:
        result.add_missing(
            "manifest", join_path(folder if home else ".", "package.json"), None, context, certain=certain
        )
    return None


def _report_unmatched(selection: _Selection, call: Call, context: Context, result: Resolution) -> None:
    pnpm_allows_it = context.dialect is PNPM and not call.has("--fail-if-no-match")
    for selector in selection.unmatched:
        if selection.packages or pnpm_allows_it:
            result.add_idle("filter", selector, context)
        else:
            result.add_missing("workspace", selector, None, context)


def _may_reach_unread_workspace(project: Project, call: Call, selection: _Selection) -> bool:
    """Return whether the call could also select a workspace that is absent or has a broken package.json."""
    has_wildcard = any("*" in selector for selector in call.selectors)
    if not (call.all_workspaces or has_wildcard or selection.unmatched or len(selection.packages) > 1):
        return False
    return bool(absent_workspace_reason(project)) or any(package.manifest.problem for package in project.packages)


def select_packages(
    project: Project, call: Call, home: Package, context: Context, result: Resolution
) -> tuple[list[Package], bool]:
    """Return the selected packages, and whether there can be no more. Tell `result` of unmatched selectors."""
    selection = _select(project, context.dialect, call, home, context.folder)
    packages, unmatched, certain = selection
    if _may_reach_unread_workspace(project, call, selection):
        result.mark_incomplete(
            "" if context.optional or (packages and not unmatched) else absent_workspace_reason(project)
        )
        # npm and Yarn fail on the first workspace that lacks the script, however many more there are.
        certain = certain and context.dialect is not PNPM
    elif not certain:
        result.mark_incomplete()
    else:
        _report_unmatched(selection, call, context, result)
    return [package for package in packages if not package.manifest.problem], certain
