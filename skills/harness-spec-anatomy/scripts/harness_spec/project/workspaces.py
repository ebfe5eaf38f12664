"""Reads the app's manifests, workspaces, package manager and pages, each when it is first asked for."""

from __future__ import annotations

import os
import posixpath
import re
from fnmatch import fnmatchcase
from functools import cached_property

from ..parsing.files import Files, decode_system_name
from ..parsing.nodes import Document, DocumentError, Node
from ..releases.known_releases import PLAYWRIGHT, SDK
from .app_pages import Pages
from .git import repository_top
from .remembered import remembered

_LOCKFILES = {"yarn.lock": "yarn", "pnpm-lock.yaml": "pnpm", "package-lock.json": "npm"}
_MAX_LEVELS_UP = 6
_MAX_FOLDERS = 2000


def _matches_any(folder: str, patterns: list[str]) -> bool:
    return any(fnmatchcase(folder, pattern) for pattern in patterns)


class Package:
    """The project root (folder ".") or one workspace."""

    def __init__(self, files: Files, folder: str) -> None:
        self.folder = folder
        self.manifest: Document = files.json(self.path("package.json"))
        self.name = self.manifest.root["name"].string
        scripts = self.manifest.root["scripts"].entries
        self.scripts = {name: node.string for name, node in scripts.items() if node.type == "string"}

    def path(self, inner: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, inner))

    @cached_property
    def dependencies(self) -> dict[str, Node]:
        groups = ("optionalDependencies", "dependencies", "devDependencies")
        return {name: node for group in groups for name, node in self.manifest.root[group].entries.items()}


class Project:
    """The app around a recipe."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.root = Package(files, ".")

    def read_all(self) -> None:
        """Fill every cache, so that rules read no file here, except to look at a path that they give."""
        _ = (
            self.packages,
            self.managers,
            self.classic_yarn,
            self.hoists,
            self.pages,
            [self.provides(package) for package in (PLAYWRIGHT, SDK)],
        )

    @cached_property
    def workspace_root(self) -> Project | None:
        """The monorepo that has this app as one of its workspaces, or None."""
        folder, top = self.files.root, repository_top(self.files.root)
        for _ in range(_MAX_LEVELS_UP):
            if folder in (top, os.path.dirname(folder)):
                break
            folder = os.path.dirname(folder)
            above = Project(Files(folder))
            inner = decode_system_name(os.path.relpath(self.files.root, folder)).replace(os.sep, "/")
            if any(inner in members for members in above._workspace_folders.values()):
                return above
        return None

    @property
    def top(self) -> Project:
        """The project that holds the package manager, the lockfile and the installed packages."""
        return self.workspace_root or self

    def provides(self, package: str) -> bool:
        """Return whether an install puts this package where a program at the root finds it."""
        names = (package, "@playwright/test") if package == PLAYWRIGHT else (package,)
        return any(
            home.files.kind(f"node_modules/{package}") or any(name in home.root.dependencies for name in names)
            for home in (self, self.top)
        )

    @cached_property
    def _workspace_folders(self) -> dict[str, list[str]]:
        """Each workspace entry, with the folders that it matches."""
        written = self.root.manifest.root["workspaces"]
        nodes = (
            written.strings
            or written["packages"].strings
            or self.files.yaml("pnpm-workspace.yaml").root["packages"].strings
        )
        entries = [posixpath.normpath(node.string) for node in nodes[:_MAX_FOLDERS] if len(node.string) < 300]
        left_out = [entry[1:] for entry in entries if entry.startswith("!")]
        folders = {}
        for entry in entries:
            if not entry.startswith(("!", "/", "..")) and entry != ".":
                folders[entry] = [folder for folder in self._expand(entry) if not _matches_any(folder, left_out)]
        return folders

    def _expand(self, entry: str) -> list[str]:
        """Return the package folders that match. `**` goes two folders down, so that no check walks the whole tree."""
        folders = [""]
        for step in entry.split("/"):
            if step == "**":
                below = self._children(folders, "*")
                folders += below + self._children(below, "*")
            elif "*" in step:
                folders = self._children(folders, step)
            else:
                folders = [posixpath.join(folder, step) for folder in folders]
        return [folder for folder in folders if folder and self.files.kind(f"{folder}/package.json")]

    def _children(self, folders: list[str], pattern: str) -> list[str]:
        found = [
            posixpath.join(folder, name)
            for folder in folders
            for name in self.files.names(folder)
            if fnmatchcase(name, pattern) and name != "node_modules" and not name.startswith(".")
        ]
        return found[:_MAX_FOLDERS]

    @cached_property
    def workspaces(self) -> list[Package]:
        folders = dict.fromkeys(folder for matched in self._workspace_folders.values() for folder in matched)
        return [Package(self.files, folder) for folder in folders]

    @cached_property
    def absent_workspaces(self) -> list[str]:
        return [entry for entry, matched in self._workspace_folders.items() if not matched]

    @property
    def packages(self) -> list[Package]:
        return [self.root, *self.workspaces]

    def package_at(self, folder: str) -> Package | None:
        known = next((package for package in self.packages if package.folder == folder), None)
        if known or not self.files.kind(f"{folder}/package.json"):
            return known
        return Package(self.files, folder)

    def why_unknown(self, path: str) -> str:
        """Return why we cannot tell whether a path exists, or "". It may be in a workspace that is not checked out."""
        if self.files.kind(path):
            return ""
        for entry in self.absent_workspaces:
            if not self.workspaces or fnmatchcase(f"{path}/", f"{entry}/*"):
                return f"the project lists the workspace {entry}, but it is not in this checkout"
        return ""

    def lacks(self, path: str) -> bool:
        """Return whether a path is certainly missing."""
        return not self.files.kind(path) and not self.why_unknown(path)

    @property
    @remembered("declared-manager")
    def declared_manager(self) -> str:
        return (
            self.top.root.manifest.root["packageManager"] or self.root.manifest.root["packageManager"]
        ).string.strip()

    @cached_property
    def managers(self) -> list[str]:
        """The managers that the project shows signs of, the harness's choice first."""
        declared = [name for name in ("yarn", "npm", "pnpm") if self.declared_manager.lower().startswith(name)]
        locked = [name for lockfile, name in _LOCKFILES.items() if self.top.files.kind(lockfile)]
        return declared or locked or (["pnpm"] if self.top.files.kind("pnpm-workspace.yaml") else [])

    @property
    @remembered("package-manager")
    def manager(self) -> str:
        return self.managers[0] if self.managers else "npm"

    @cached_property
    def classic_yarn(self) -> bool:
        """Whether the project uses Yarn 1."""
        if self.declared_manager:
            return self.declared_manager.startswith("yarn@1.")
        try:
            return b"yarn lockfile v1" in self.top.files.read_bytes("yarn.lock", 200) and not self.top.files.kind(
                ".yarnrc.yml"
            )
        except DocumentError:
            return False

    @cached_property
    def hoists(self) -> bool:
        """Whether a workspace's dependencies may be installed at the root."""
        return self.manager != "pnpm" and "nmHoistingLimits" not in self.top.files.content(".yarnrc.yml")

    @cached_property
    def next_apps(self) -> list[Package]:
        """The packages that use Next.js. Those that run it come before those that only depend on it."""
        runs_next = re.compile(r"(?<![\w:/@-])next (?:dev|build)\b")
        packages = [*self.workspaces, self.root]
        running = [package for package in packages if any(map(runs_next.search, package.scripts.values()))]
        return running + [package for package in packages if "next" in package.dependencies and package not in running]

    @property
    def app(self) -> Package:
        """The package that has the pages."""
        return next(iter(self.next_apps), self.root)

    @cached_property
    def pages(self) -> Pages:
        usual = [folder for folder in ("packages/nextjs", ".") if self.files.kind(folder)]
        return Pages(self.files, [package.folder for package in self.next_apps] or usual)
