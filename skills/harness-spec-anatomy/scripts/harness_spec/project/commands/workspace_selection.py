"""The packages in which a package manager carries out a call."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase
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
    """`*` stays within one part of the path, `**` spans any, and `{a,b}` is either."""
    if len(pattern) > 200 or pattern.count("*") > 6:
        return False
    forms = {"/**": "(/.*)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

    def translate(part: re.Match[str]) -> str:
        return (
            f"({'|'.join(map(re.escape, part[1].split(',')))})" if part[1] else forms.get(part[0], re.escape(part[0]))
        )

    return bool(re.fullmatch(re.sub(r"\{([^{}]+)\}|/\*\*|\*\*|.", translate, pattern), path))


def joined(folder: str, inner: str) -> str:
    return posixpath.normpath(posixpath.join(folder, inner))


def package_above(project: Project, folder: str) -> Package | None:
    """The nearest one, as every manager looks upwards from where it is started."""
    while not project.files.kind(f"{folder}/package.json"):
        if folder in (".", "/"):
            return None
        folder = posixpath.dirname(folder) or "."
    return project.package_at(folder)


def _npm(project: Project, selector: str, folder: str) -> list[Package]:
    path = joined(folder, selector)
    return [
        each
        for each in project.workspaces
        if selector == each.name or path == each.folder or glob_matches(f"{path}/*", each.folder)
    ]


def _pnpm(project: Project, selector: str, folder: str) -> list[Package]:
    selector = re.sub(r"^\.\.\.\^?|\^?\.\.\.$", "", selector)
    if selector.startswith((".", "{")):
        path = joined(folder, selector[1:-1] if selector[0] == "{" else selector)
        return [each for each in project.packages if glob_matches(path, each.folder)]
    named = [each for each in project.packages if fnmatchcase(each.name, selector)]
    scoped = [each for each in project.packages if fnmatchcase(each.name, f"@*/{selector}")]
    return named or (scoped if len(scoped) == 1 else [])


def _by_pnpm(project: Project, call: Call, folder: str) -> _Selection:
    wanted = {each: _pnpm(project, each, folder) for each in call.selectors if not each.startswith("!")}
    barred = [found for each in call.selectors if each.startswith("!") for found in _pnpm(project, each[1:], folder)]
    chosen = [found for matched in wanted.values() for found in matched] if wanted else list(project.workspaces)
    if call.has("-w", "--workspace-root") or (
        not wanted and (call.has("--include-workspace-root") or not project.workspaces)
    ):
        chosen.append(project.root)
    # Without its workspace file, pnpm searches every folder. `[ref]` asks git, and `...` follows dependencies.
    certain = bool(project.files.kind("pnpm-workspace.yaml")) and not any(
        re.search(r"\[|.\{", each) or ("..." in each and wanted.get(each, True)) for each in call.selectors
    )
    unmatched = [selector for selector, matched in wanted.items() if not matched]
    return _Selection([each for each in dict.fromkeys(chosen) if each not in barred], unmatched, certain)


def _selected(project: Project, dialect: Dialect, call: Call, home: Package, folder: str) -> _Selection:
    if not call.selectors and not call.every:
        at_root = call.has("-T", "--top-level") or (dialect is PNPM and call.has("-w", "--workspace-root"))
        return _Selection([project.root if at_root else home], [])
    if home not in project.packages:  # another project, with workspaces of its own
        return _Selection([], [], certain=False)
    if dialect is PNPM:
        return _by_pnpm(project, call, folder)
    if dialect is NPM:
        matches = {selector: _npm(project, selector, folder) for selector in call.selectors}
    else:
        among = project.workspaces if dialect is YARN_1 else project.packages
        matches = {selector: [each for each in among if each.name == selector] for selector in call.selectors}
    if not matches:
        matches = {"*": [home] if dialect is NPM and home is not project.root else project.workspaces}
    chosen = [project.root] if call.has("--include-workspace-root") else []
    chosen += [found for matched in matches.values() for found in matched]
    return _Selection(list(dict.fromkeys(chosen)), [selector for selector, matched in matches.items() if not matched])


def absence(project: Project) -> str:
    """Why a workspace is not here, if one is not. Beside other workspaces, an empty `apps/*` is ordinary."""
    absent = [
        each for each in project.absent_workspaces if not (project.workspaces and re.fullmatch(r"[\w./-]*\*+", each))
    ]
    return project.unknown(f"{absent[0]}/package.json") if absent else ""


def home_of(project: Project, call: Call, start: str, context: Context, result: Resolution) -> Package | None:
    """The package that a manager, started in `start`, finds itself in. Where there is none, `result` is told why."""
    folder, dialect = context.folder, context.dialect
    home = package_above(project, folder)
    needs_manifest = call.action == "script" or (call.action == "install" and not call.words)
    needed = (start,) if (dialect.tool == "yarn" and dialect.major != 3) or not needs_manifest else (start, folder)
    absent = next((each for each in needed if not project.files.kind(each)), "")
    # Only Yarn looks upwards from a folder that a flag names.
    exact = call.folder and dialect.tool != "yarn" and needs_manifest
    untouched = not result.programs  # else one of those may have made what is missing
    if home and not absent and not (exact and home.folder != folder):
        stray = dialect.modern_yarn and home not in project.packages and not project.files.kind(home.path("yarn.lock"))
        if stray and needs_manifest and not project.root.manifest.problem and not project.absent_workspaces:
            result.lacks("workspace", home.folder, None, context, untouched)
        result.complete &= not home.manifest.problem
        return None if home.manifest.problem else home
    if unknown := project.unknown(f"{folder}/package.json"):
        result.unresolved("" if context.optional else unknown)
    elif absent and project.files.kind("package.json"):
        result.lacks("folder", absent, None, context, untouched)
    elif needs_manifest:
        result.lacks("manifest", joined(folder if home else ".", "package.json"), None, context, untouched)
    return None


def select(
    project: Project, call: Call, home: Package, context: Context, result: Resolution
) -> tuple[list[Package], bool]:
    """The packages, and whether those are surely all. `result` is told of the selectors that match nothing."""
    packages, unmatched, certain = _selected(project, context.dialect, call, home, context.folder)
    broad = call.every or unmatched or len(packages) > 1 or any("*" in selector for selector in call.selectors)
    if broad and (absence(project) or any(each.manifest.problem for each in project.packages)):
        result.unresolved("" if context.optional or (packages and not unmatched) else absence(project))
        # npm and Yarn fail on the first workspace that lacks the script, however many more there are.
        certain = certain and context.dialect is not PNPM
    elif not certain:
        result.unresolved()
    else:
        for selector in unmatched:
            if packages or (context.dialect is PNPM and not call.has("--fail-if-no-match")):
                result.idles("filter", selector, context)
            else:
                result.lacks("workspace", selector, None, context)
    return [each for each in packages if not each.manifest.problem], certain
