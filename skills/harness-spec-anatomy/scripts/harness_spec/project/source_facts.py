"""Reads facts from the app's source: its guide, menu, wallet, variables and commit hooks.

`check` asks only for the wallet, and only with CHAIN.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ..parsing.files import Files
from .remembered import remembered
from .workspaces import Package, Project

_MAX_ENTRIES = 5000
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs")
_NOT_SOURCE = ("node_modules", "dist", "build", "out", "coverage", "artifacts", "cache", "public", "typechain-types")
_GUIDES = ("AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", "README.md")
_MENU_NAMES = ("menu", "nav", "header", "sidebar", "layout")
_VARIABLE_READ = r"""(?:process|import\.meta)\.env(?:\??\.|\[["'])([A-Za-z_]\w*)\b(?!["'\]]*\s*=[^=])"""
_DESTRUCTURED_VARIABLES = r"\{([^{}]{1,1000})\}\s*=\s*process\.env\b(?![.\[])"
_SET_BY_THE_SYSTEM = r"NODE_ENV|HOME|PATH|PORT|CI|VERCEL(_\w+)?"


def _sources(project: Project, package: Package) -> Iterator[str]:
    """Yield a package's source files, nearest the top first, without those of other workspaces."""
    others = {workspace.folder for workspace in project.workspaces}
    paths = [package.path(name) for name in project.files.names(package.folder)]
    for path in paths:
        name = posixpath.basename(path)
        if name.startswith(".") or name in _NOT_SOURCE or path in others:
            continue
        if name.endswith(_ENDINGS):
            yield path
        elif len(paths) < _MAX_ENTRIES:
            paths += [f"{path}/{inner}" for inner in project.files.names(path)]


@remembered("contributor-guide")
def contributor_guide(project: Project) -> str:
    """Return the file in which the app tells a contributor how to work in it, or ""."""
    return next(filter(project.files.kind, _GUIDES), "")


@remembered("menu-file")
def menu_file(project: Project, app: Package) -> str:
    """Return the source file that has the most links to the app's pages, or ""."""
    found = []
    for path in _sources(project, app):
        if any(word in posixpath.basename(path).lower() for word in _MENU_NAMES):
            links = re.findall(r"""\bhref["']?\s*[:=]\s*\{?["'`]/|\[["']/[\w/-]*["'],""", project.files.content(path))
            if links:
                found.append((-len(links), path.count("/"), path))
    return min(found)[2] if found else ""


def variables_read(project: Project, package: Package) -> list[str]:
    """Return the names of the environment variables that the source reads. No `.env` file is opened."""
    names: set[str] = set()
    for text in map(project.files.content, _sources(project, package)):
        if ".env" in text:
            names.update(re.findall(_VARIABLE_READ, text))
            for group in re.findall(_DESTRUCTURED_VARIABLES, text):
                names.update(re.findall(r"(?:^|,)\s*([A-Z_][A-Z0-9_]*)\b", group))
    return sorted(name for name in names if not re.fullmatch(_SET_BY_THE_SYSTEM, name))


@remembered("burner-wallet")
def has_burner_wallet(project: Project, app: Package) -> bool:
    """Return whether a wallet in the page signs with a key from localStorage, as the test signer needs."""
    texts = [project.files.content(path) for path in _sources(project, app)]
    if any(re.search(r"\benableBurnerWallet:\s*false\b", text) for text in texts):
        return False
    return "burner-connector" in app.dependencies or any("burnerWallet.pk" in text for text in texts)


@remembered("contracts-file")
def contracts_file(files: Files, app: Package) -> str:
    """Return the path of Scaffold HBAR's list of deployed contracts, which gives their types, or ""."""
    return next(filter(files.kind, [app.path("contracts/deployedContracts.ts")]), "")


def commit_hooks(project: Project) -> list[str]:
    """Return Husky's hooks that can refuse a commit. An install activates them."""
    hooks = (f".husky/{name}" for name in ("pre-commit", "prepare-commit-msg", "commit-msg"))
    return list(filter(project.top.files.kind, hooks))
