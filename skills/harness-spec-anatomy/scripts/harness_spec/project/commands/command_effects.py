"""Finds what a command really runs, and which files it leaves behind."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable

from ...parsing.files import decode_system_name
from ..workspaces import Package, Project
from .manager_dialects import yarns_of
from .resolution import Context, Missing, Program, Resolution, Variable
from .resolver import Resolver
from .workspace_selection import join_path

__all__ = ["Missing", "Program", "Resolution", "created_by_install", "files_created_by", "resolve", "resolve_script"]

_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
_MAX_SCRIPT_FILES = 20
_SCRIPT_FILE = re.compile(r"\.([cm]?[jt]s|sh)$")
_VARIABLE_IN_SCRIPT = re.compile(r"""(?:\bprocess\.env(?:\.|\[["'])|\$\{?)([A-Z_\d]+)\b""")
_INTERPRETERS = ("node", "tsx", "ts-node", "hardhat", "sh", "bash")


def _follow_from_top(project: Project, follow: Callable[[Resolver, str], None]) -> Resolution:
    """Run `follow` from the monorepo's root, and give the programs' folders relative to the project.

    If the project leaves open which Yarn it uses, or has workspaces of its own too, the first way that works counts.
    """
    results = []
    tops = [project.top, project] if project.workspaces else [project.top]
    for top in dict.fromkeys(tops):
        start = decode_system_name(os.path.relpath(project.files.root, top.files.root)).replace(os.sep, "/")
        for yarn in yarns_of(project.top):
            resolver = Resolver(top, yarn)
            follow(resolver, start)
            found = resolver.result
            if start != ".":
                found.programs = [
                    program._replace(folder=posixpath.relpath(program.folder, start)) for program in found.programs
                ]
            if not found.missing:
                return found
            results.append(found)
    return results[0]


def _variables_in_script_files(project: Project, programs: list[Program]) -> list[Variable]:
    """Return the variables that the programs' script files read. None is certain: its line may never run."""
    paths: set[str] = set()
    for program in programs:
        candidates = program.words if program.words[0] in _INTERPRETERS else program.words[:1]
        paths.update(join_path(program.folder, word) for word in candidates if _SCRIPT_FILE.search(word))
    names: set[str] = set()
    for path in sorted(paths)[:_MAX_SCRIPT_FILES]:
        if not path.startswith(("/", "..")):
            names.update(_VARIABLE_IN_SCRIPT.findall(project.files.content(path)))
    for program in programs:
        names.difference_update(program.settings)
    return [Variable(name, certain=False) for name in sorted(names)]


def resolve(project: Project, line: str) -> Resolution:
    """Return what a command line does when it is started in the project's root."""
    found = _follow_from_top(project, lambda resolver, start: resolver.follow_line(line, Context(start)))
    found.variables += _variables_in_script_files(project, found.programs)
    return found


def resolve_script(project: Project, package: Package, name: str) -> Resolution:
    """Return what one script of a package does."""

    def follow(resolver: Resolver, start: str) -> None:
        if same := resolver.project.package_at(join_path(start, package.folder)):
            resolver.follow_script(same, name, "", Context(same.folder, dialect=resolver.dialects[project.manager]))

    return _follow_from_top(project, follow)


def files_created_by(programs: list[Program]) -> set[str]:
    """Return the files that the programs copy into place and do not remove again."""
    found: set[str] = set()
    for program in programs:
        name, *paths = [word for word in program.words if not word.startswith("-") and word != "shx"] or [""]
        paths = [posixpath.normpath(posixpath.join(program.folder, path)) for path in paths]
        if name in ("rm", "mv"):
            found.difference_update(paths)
        if name in ("cp", "touch", "copy", "ln", "mv"):
            found.update(paths[-1:])
    return found


def created_by_install(project: Project) -> dict[str, Package]:
    """Return each file that an install script copies into place, with the package that has the script."""
    found: dict[str, Package] = {}
    for package in project.packages:
        for script in _INSTALL_SCRIPTS:
            if script in package.scripts:
                for path in files_created_by(resolve_script(project, package, script).programs):
                    found[path] = package
    return found
