"""Finds whether a dependency gives a package the binary that `yarn NAME` or `pnpm NAME` would run."""

from __future__ import annotations

import posixpath
import re

from ..workspaces import Package, Project
from .manager_dialects import PNPM, YARN_1, Dialect

# For a project that is not installed: the binaries of common packages, where they are not just the package's name.
_KNOWN_BINARIES = {
    "typescript": "tsc tsserver",
    "npm-run-all": "npm-run-all run-s run-p",
    "npm-run-all2": "npm-run-all run-s run-p",
    "hardhat-shorthand": "hh",
    "npm-check-updates": "ncu npm-check-updates",
    "dependency-cruiser": "depcruise",
    "storybook": "sb storybook",
    "vercel": "vc vercel",
    "@angular/cli": "ng",
    "@changesets/cli": "changeset",
    "@playwright/test": "playwright",
    "@sveltejs/kit": "svelte-kit",
    **{name: name for name in ("eslint", "hardhat", "hedera-harness", "jest", "next", "prettier", "vite", "vitest")},
    **dict.fromkeys(("react", "react-dom", "viem", "ethers", "burner-connector", "@hashgraph/sdk"), ""),
}
WELL_KNOWN_BINARIES = frozenset(" ".join(_KNOWN_BINARIES.values()).split())
# pnpm also starts whatever is on PATH.
_ON_PATH = ("node", "npx", "npm", "sh", "bash", "git", "make", "forge", "cast", "anvil", "docker", "echo", "true")
_SCRIPT_WORDS = "build test lint dev start compile deploy format check typecheck check-types type-check types e2e"


def _forms_without_one_letter(name: str) -> set[str]:
    return {name[:index] + name[index + 1 :] for index in range(min(len(name), 40) + 1)}


def is_script_name(package: Package, name: str) -> bool:
    """Return whether `name` can only mean a script: it has a colon, is a usual script name, or is a typo of one."""
    forms = _forms_without_one_letter(name) if len(name) > 3 and name not in WELL_KNOWN_BINARIES else set()
    is_typo = any(forms & _forms_without_one_letter(script) for script in list(package.scripts)[:500])
    return is_typo or ":" in name or name in _SCRIPT_WORDS.split()


def _folders_up(package: Package) -> list[str]:
    parts = package.folder.split("/")
    return ["/".join(parts[:count]) or "." for count in range(len(parts), -1, -1)]


def _installed_binaries(project: Project, package: Package, dependency: str) -> list[str] | None:
    """Return a dependency's binaries from its installed manifest or its workspace. None if it has neither."""
    folders = [f"{folder}/node_modules/{dependency}" for folder in _folders_up(package)]
    for folder in [*folders, *(workspace.folder for workspace in project.workspaces if workspace.name == dependency)]:
        if project.files.kind(f"{folder}/package.json"):
            declared = project.files.json(f"{folder}/package.json").root["bin"]
            return [posixpath.basename(dependency)] if declared.string else list(declared.entries)
    return None


def _locked_binaries(project: Project) -> dict[str, list[str]]:
    """Return the binaries of each package, as the lockfile of Yarn 2 and later lists them."""
    found: dict[str, list[str]] = {}
    for entry in project.files.content("yarn.lock").replace("\r", "").split("\n\n"):
        if name := re.search(r'\n  resolution: "(@?[^@"]+)@', entry):
            block = re.search(r"\n  bin:((?:\n    .*)+)", entry)
            found.setdefault(name[1], []).extend(re.findall(r'\n    "?([^\s"]+)"?: ', block[1]) if block else [])
    return found


def _likely_binaries(dependency: str) -> list[str]:
    """Guess a package's binaries from its name: the name itself, its scope, and the name without `-cli`."""
    return [dependency, *re.findall(r"^@([^/]+?)(?:js)?/", dependency), dependency.removesuffix("-cli")]


class Binaries:
    """Looks up binaries in node_modules, then in the lockfile, then in a table of common packages."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.locked: dict[str, list[str]] | None = None

    def _binaries_of(self, package: Package, dependency: str) -> list[str] | None:
        if (declared := _installed_binaries(self.project, package, dependency)) is not None:
            return declared
        if self.locked is None:
            self.locked = _locked_binaries(self.project)
        if dependency in self.locked:
            return self.locked[dependency]
        known = "" if dependency.startswith("@types/") else _KNOWN_BINARIES.get(dependency)
        return None if known is None else known.split()

    def _searched_packages(self, dialect: Dialect, package: Package) -> list[Package]:
        """Return the packages whose dependencies give binaries to `package`."""
        searched = [package]
        if dialect is YARN_1:
            searched += self.project.packages
        elif dialect is PNPM:
            searched.append(self.project.root)
        return list(dict.fromkeys(searched))

    def _is_linked_or_on_path(self, dialect: Dialect, package: Package, name: str) -> bool:
        if dialect.modern_yarn:
            return False
        linked = any(self.project.files.kind(f"{folder}/node_modules/.bin/{name}") for folder in _folders_up(package))
        return linked or (dialect is PNPM and name in _ON_PATH)

    def has(self, dialect: Dialect, package: Package, words: tuple[str, ...]) -> bool | None:
        """Return whether the first of `words` is a binary in `package`. None if only an install would tell.

        Yarn 3 looks at the package's own dependencies, pnpm at the root's too, and Yarn 1 at all that is hoisted.
        """
        project, name = self.project, words[0]
        if self._is_linked_or_on_path(dialect, package, name):
            return True
        unknown = []
        for owner in self._searched_packages(dialect, package):
            for dependency in list(owner.dependencies)[:500]:
                binaries = self._binaries_of(owner, dependency)
                if binaries is None:
                    unknown.append(dependency)
                elif name in binaries:
                    return True
        if any(name in _likely_binaries(dependency) for dependency in unknown):
            return True
        if is_script_name(package, name):
            return False
        hoisted = dialect is YARN_1 and name in WELL_KNOWN_BINARIES and not project.files.kind("node_modules")
        on_path = dialect is PNPM and bool(words[1:])
        return None if unknown or hoisted or on_path else False
