"""What a command really runs, and which files it leaves behind."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable

from ...parsing.files import from_system
from ..workspaces import Package, Project
from .manager_dialects import yarns_of
from .resolution import Context, Missing, Program, Resolution, Variable
from .resolver import Resolver
from .workspace_selection import joined

__all__ = ["Missing", "Program", "Resolution", "created_by", "created_by_install", "resolve", "resolve_script"]

_INSTALL_SCRIPTS = ("preinstall", "install", "postinstall", "prepare")
_INTERPRETERS = ("node", "tsx", "ts-node", "hardhat", "sh", "bash")


def _followed(project: Project, follow: Callable[[Resolver, str], None]) -> Resolution:
    """A member of a monorepo is looked at from the monorepo's root, and its folders are then named from its own.

    Where the project leaves open which Yarn it uses, or has workspaces of its own too, the way that works is taken.
    """
    results = []
    for top in dict.fromkeys([project.top, project] if project.workspaces else [project.top]):
        start = from_system(os.path.relpath(project.files.root, top.files.root)).replace(os.sep, "/")
        for yarn in yarns_of(project.top):
            resolver = Resolver(top, yarn)
            follow(resolver, start)
            found = resolver.result
            if start != ".":
                found.programs = [
                    each._replace(folder=posixpath.relpath(each.folder, start)) for each in found.programs
                ]
            if not found.missing:
                return found
            results.append(found)
    return results[0]


def _read_by_files(project: Project, programs: list[Program]) -> list[Variable]:
    """In the script files that the programs run. Whether such a line is ever reached cannot be told."""
    paths = {
        joined(program.folder, word)
        for program in programs
        for word in (program.words if program.words[0] in _INTERPRETERS else program.words[:1])
        if re.search(r"\.([cm]?[jt]s|sh)$", word)
    }
    texts = (project.files.content(path) for path in sorted(paths)[:20] if not path.startswith(("/", "..")))
    names = {
        name for text in texts for name in re.findall(r"""(?:\bprocess\.env(?:\.|\[["'])|\$\{?)([A-Z_\d]+)\b""", text)
    }
    return [Variable(name, False) for name in sorted(names) if not any(name in each.settings for each in programs)]


def resolve(project: Project, line: str) -> Resolution:
    found = _followed(project, lambda resolver, start: resolver.line(line, Context(start)))
    found.variables += _read_by_files(project, found.programs)
    return found


def resolve_script(project: Project, package: Package, name: str) -> Resolution:
    def follow(resolver: Resolver, start: str) -> None:
        if same := resolver.project.package_at(joined(start, package.folder)):
            resolver.run(same, name, "", Context(same.folder, dialect=resolver.dialects[project.manager]))

    return _followed(project, follow)


def created_by(programs: list[Program]) -> set[str]:
    """Files that the programs copy into place, and do not remove again."""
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
    """Files that an install script copies into place, and whose script does it."""
    found: dict[str, Package] = {}
    for package in project.packages:
        for script in filter(package.scripts.__contains__, _INSTALL_SCRIPTS):
            found.update(dict.fromkeys(created_by(resolve_script(project, package, script).programs), package))
    return found
