"""Finds which hedera-harness a project would run, and writes the commands that pin and start one."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from typing import Literal, NamedTuple

from ..parsing.nodes import ABSENT, DocumentError, Node
from ..releases.known_releases import RELEASES, Release, release_of
from ..releases.version_ranges import ReleaseChoice, choose_release, range_excludes
from .workspaces import Project

HARNESS_PACKAGE = "hedera-harness"
_MAX_LOCKFILE_BYTES = 64 << 20
_LOCKFILE_ENTRIES = {
    "package-lock.json": rb'"(?:node_modules/)?hedera-harness": ?\{\s*"version": ?"([^"]+)"',
    "yarn.lock": rb'(?m)^"?hedera-harness@.*:\r?\n +version:? "?([^"\s]+)',
    "pnpm-lock.yaml": rb"(?m)^ +'?/?hedera-harness[@/](\d[\w.+-]*)",
}
_FETCHING_COMMAND = (
    r"\b(?:npx|pnpx|dlx|exec)(?: +-[\w-]*)* [\"']?(?:--package=)?hedera-harness(?:@([^\s\"']+))?(?![\w-])"
)


class Harness(NamedTuple):
    """The hedera-harness that a project would run, and how we know."""

    version: str = ""  # as installed, locked or written; "" where the project pins none
    source: Literal["", "installed", "locked", "dependency", "script"] = ""
    node: Node = ABSENT  # the pin in package.json
    choice: ReleaseChoice = ReleaseChoice()

    @property
    def release(self) -> Release | None:
        return self.choice.release

    @property
    def in_project(self) -> bool:
        """Whether an install puts it beside the project's own packages."""
        return self.source in ("installed", "locked", "dependency")


def _locked_version(project: Project) -> str:
    for name, entry in _LOCKFILE_ENTRIES.items():
        try:
            if found := re.search(entry, project.top.files.read_bytes(name, _MAX_LOCKFILE_BYTES)):
                return found[1].decode("utf-8", "replace")
        except DocumentError:
            continue
    return ""


def find_harness(project: Project) -> Harness:
    """Return the project's harness: the installed one, else the locked, the declared, or one that a script fetches."""
    homes = dict.fromkeys([project, project.top])
    pin = next(
        (home.root.dependencies[HARNESS_PACKAGE] for home in homes if HARNESS_PACKAGE in home.root.dependencies), ABSENT
    )
    for home in homes:
        if installed := home.files.json(f"node_modules/{HARNESS_PACKAGE}/package.json").root["version"].string:
            return Harness(installed, "installed", pin, ReleaseChoice(release_of(installed)))
    if pin.type == "string":
        request = pin.string.strip()
        locked = "" if request in RELEASES else _locked_version(project)
        if locked and not range_excludes(request, locked):
            return Harness(locked, "locked", pin, ReleaseChoice(release_of(locked)))
        return Harness(request or "*", "dependency", pin, choose_release(request))
    return _fetched_by_script(project)


def _fetched_by_script(project: Project) -> Harness:
    """Return the harness that a script fetches, as in `npx hedera-harness@VERSION`. An exact version comes first."""
    found = []
    for script in project.root.manifest.root["scripts"].entries.values():
        match = re.search(_FETCHING_COMMAND, script.string[:2000])
        if match and match[1]:
            found.append(Harness(match[1], "script", script, choose_release(match[1])))
    return min(found, key=lambda harness: harness.choice.follows_latest_tag, default=Harness())


def add_command(project: Project, packages: Iterable[str]) -> str:
    """Return the command that installs exact versions at the root, with the project's own manager."""
    exact = {"yarn": "yarn add --dev --exact", "npm": "npm install --save-dev --save-exact", "pnpm": "pnpm add -D -E"}
    in_root = {"pnpm": " -w", "yarn": " -W" if project.classic_yarn else ""}.get(project.manager, "")
    return f"{exact[project.manager]}{in_root if project.workspaces else ''} {' '.join(packages)}"


def missing_peers(project: Project, release: Release, stages: Iterable[str]) -> dict[str, str]:
    """Return, by stage, the package that this release needs for it and the project does not have."""
    wanted = {stage: release.peers[stage] for stage in stages if stage in release.peers}
    return {stage: peer for stage, peer in wanted.items() if not project.provides(peer)}


def pin_command(project: Project, release: Release, stages: Iterable[str] = ()) -> str:
    """Return the command that installs this release, with the packages that `stages` need."""
    return add_command(
        project, [f"{HARNESS_PACKAGE}@{release.version}", *missing_peers(project, release, stages).values()]
    )


def harness_command(project: Project, harness: Harness, release: Release, verb: str, spec: str) -> str:
    """Return a command that starts the project's own harness if that is like `release`, or else fetches one."""
    words = f"{verb} {shlex.quote(spec)}"
    own = harness.release.reads == release.reads if harness.release else not harness.choice.nothing
    if not (harness.in_project and own) or harness.choice.follows_latest_tag:
        return f"npx {HARNESS_PACKAGE}@{release.version} {words}"
    if project.root.scripts.get(f"harness:{verb}") == f"{HARNESS_PACKAGE} {words}":
        return f"{'yarn' if project.manager == 'yarn' else project.manager + ' run'} harness:{verb}"
    start = {"yarn": "yarn", "npm": "npx", "pnpm": "pnpm exec"}[project.manager]
    if project.manager == "yarn" and not project.classic_yarn and HARNESS_PACKAGE not in project.root.dependencies:
        start = "yarn" if project.top is project else "yarn run --top-level"
    return f"{start} {HARNESS_PACKAGE} {words}"
