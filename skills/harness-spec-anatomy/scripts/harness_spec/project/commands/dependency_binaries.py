"""Whether a dependency gives a package the binary that `yarn NAME` or `pnpm NAME` would run."""

from __future__ import annotations

import posixpath
import re

from ..workspaces import Package, Project
from .manager_dialects import PNPM, YARN_1, Dialect

# For a project that is not installed: the binaries of common packages, where they are not just the package's name.
_KNOWN = {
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
WELL_KNOWN = frozenset(" ".join(_KNOWN.values()).split())
# pnpm also starts whatever is on PATH.
_ON_PATH = ("node", "npx", "npm", "sh", "bash", "git", "make", "forge", "cast", "anvil", "docker", "echo", "true")
_SCRIPT_WORDS = "build test lint dev start compile deploy format check typecheck check-types type-check types e2e"


def _less_one_letter(name: str) -> set[str]:
    return {name[:at] + name[at + 1 :] for at in range(min(len(name), 40) + 1)}


def is_script_name(package: Package, name: str) -> bool:
    """One that no binary or built-in command is going to have, such as a script's with one slip of the fingers."""
    forms = _less_one_letter(name) if len(name) > 3 and name not in WELL_KNOWN else set()
    slip = any(forms & _less_one_letter(script) for script in list(package.scripts)[:500])
    return slip or ":" in name or name in _SCRIPT_WORDS.split()


def _folders_up(package: Package) -> list[str]:
    parts = package.folder.split("/")
    return ["/".join(parts[:count]) or "." for count in range(len(parts), -1, -1)]


def _declared_by(project: Project, package: Package, dependency: str) -> list[str] | None:
    """Its binaries, from its installed manifest or that of a workspace. None where there is neither."""
    folders = [f"{folder}/node_modules/{dependency}" for folder in _folders_up(package)]
    for folder in [*folders, *(each.folder for each in project.workspaces if each.name == dependency)]:
        if project.files.kind(f"{folder}/package.json"):
            declared = project.files.json(f"{folder}/package.json").root["bin"]
            return [posixpath.basename(dependency)] if declared.string else list(declared.entries)
    return None


def _locked(project: Project) -> dict[str, list[str]]:
    """The binaries by package, as Yarn 2 and later list them."""
    found: dict[str, list[str]] = {}
    for entry in project.files.content("yarn.lock").replace("\r", "").split("\n\n"):
        if name := re.search(r'\n  resolution: "(@?[^@"]+)@', entry):
            block = re.search(r"\n  bin:((?:\n    .*)+)", entry)
            found.setdefault(name[1], []).extend(re.findall(r'\n    "?([^\s"]+)"?: ', block[1]) if block else [])
    return found


class Binaries:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.locked: dict[str, list[str]] | None = None

    def _of(self, package: Package, dependency: str) -> list[str] | None:
        if (declared := _declared_by(self.project, package, dependency)) is not None:
            return declared
        if self.locked is None:
            self.locked = _locked(self.project)
        if dependency in self.locked:
            return self.locked[dependency]
        known = "" if dependency.startswith("@types/") else _KNOWN.get(dependency)
        return None if known is None else known.split()

    def has(self, dialect: Dialect, package: Package, words: tuple[str, ...]) -> bool | None:
        """Whether the first of `words` is a binary there. None where only an install would tell.

        Yarn 3 looks at the package's own dependencies, pnpm at the root's too, and Yarn 1 at all that is hoisted.
        """
        project, name = self.project, words[0]
        holders = project.packages if dialect is YARN_1 else [package, project.root] if dialect is PNPM else [package]
        linked = (project.files.kind(f"{folder}/node_modules/.bin/{name}") for folder in _folders_up(package))
        if (not dialect.modern_yarn and any(linked)) or (dialect is PNPM and name in _ON_PATH):
            return True
        unknown = []
        for holder in dict.fromkeys([package, *holders]):
            for dependency in list(holder.dependencies)[:500]:
                binaries = self._of(holder, dependency)
                if name in (binaries or ()):
                    return True
                unknown += [dependency] if binaries is None else []
        if any(name in (each, *re.findall(r"^@([^/]+?)(?:js)?/", each), each.removesuffix("-cli")) for each in unknown):
            return True
        if is_script_name(package, name):
            return False
        hoisted = dialect is YARN_1 and name in WELL_KNOWN and not project.files.kind("node_modules")
        on_path = dialect is PNPM and bool(words[1:])
        return None if unknown or hoisted or on_path else False
