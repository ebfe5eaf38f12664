"""What the app's own source says about itself: its guide, menu, wallet, variables and commit hooks.

`check` asks only for the wallet, and only with CHAIN.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ..parsing.files import Files
from .workspaces import Package, Project

_MOST_ENTRIES = 5000
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs")
_NOT_SOURCE = ("node_modules", "dist", "build", "out", "coverage", "artifacts", "cache", "public", "typechain-types")
_GUIDES = ("AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md", "README.md")
_MENU_NAMES = ("menu", "nav", "header", "sidebar", "layout")
_READ = r"""(?:process|import\.meta)\.env(?:\??\.|\[["'])([A-Za-z_]\w*)\b(?!["'\]]*\s*=[^=])"""
_READ_TOGETHER = r"\{([^{}]{1,1000})\}\s*=\s*process\.env\b(?![.\[])"
_SET_BY_THE_SYSTEM = r"NODE_ENV|HOME|PATH|PORT|CI|VERCEL(_\w+)?"


def _sources(project: Project, package: Package) -> Iterator[str]:
    """Nearest the top first, and without those of other workspaces."""
    others = {each.folder for each in project.workspaces}
    paths = [package.path(name) for name in project.files.names(package.folder)]
    for path in paths:
        name = posixpath.basename(path)
        if name.startswith(".") or name in _NOT_SOURCE or path in others:
            continue
        if name.endswith(_ENDINGS):
            yield path
        elif len(paths) < _MOST_ENTRIES:
            paths += [f"{path}/{inner}" for inner in project.files.names(path)]


def guide(project: Project) -> str:
    """The file in which the app tells a contributor how to work in it, or ""."""
    return next(filter(project.files.kind, _GUIDES), "")


def menu_file(project: Project, app: Package) -> str:
    """The source that holds the links to the app's pages, or ""."""
    found = []
    for path in _sources(project, app):
        if any(word in posixpath.basename(path).lower() for word in _MENU_NAMES):
            links = re.findall(r"""\bhref["']?\s*[:=]\s*\{?["'`]/|\[["']/[\w/-]*["'],""", project.files.content(path))
            found += [(-len(links), path.count("/"), path)] if links else []
    return min(found)[2] if found else ""


def variables_read(project: Project, package: Package) -> list[str]:
    """Names alone, from the source. No `.env` file is opened."""
    names: set[str] = set()
    for text in map(project.files.content, _sources(project, package)):
        if ".env" in text:
            names.update(re.findall(_READ, text))
            for group in re.findall(_READ_TOGETHER, text):
                names.update(re.findall(r"(?:^|,)\s*([A-Z_][A-Z0-9_]*)\b", group))
    return sorted(name for name in names if not re.fullmatch(_SET_BY_THE_SYSTEM, name))


def has_burner_wallet(project: Project, app: Package) -> bool:
    """Whether a wallet in the page signs with a key from localStorage, as the test signer needs."""
    texts = [project.files.content(path) for path in _sources(project, app)]
    if any(re.search(r"\benableBurnerWallet:\s*false\b", text) for text in texts):
        return False
    return "burner-connector" in app.dependencies or any("burnerWallet.pk" in text for text in texts)


def contracts_file(files: Files, app: Package) -> str:
    """Scaffold HBAR's list of deployed contracts, from which their names become types, or ""."""
    return next(filter(files.kind, [app.path("contracts/deployedContracts.ts")]), "")


def commit_hooks(project: Project) -> list[str]:
    """Husky's hooks that can refuse a commit. An install activates them."""
    hooks = (f".husky/{name}" for name in ("pre-commit", "prepare-commit-msg", "commit-msg"))
    return list(filter(project.top.files.kind, hooks))
