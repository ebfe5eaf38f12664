"""Which hedera-harness a project would run, and the commands that pin and start one."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from typing import NamedTuple

from ..parsing.nodes import ABSENT, DocumentError, Node
from ..releases.known_releases import RELEASES, Release, release_of
from ..releases.version_ranges import Choice, choose, rules_out
from .workspaces import Project

NAME = "hedera-harness"
_MOST_LOCKFILE_BYTES = 64 << 20
_LOCKED = {
    "package-lock.json": rb'"(?:node_modules/)?hedera-harness": ?\{\s*"version": ?"([^"]+)"',
    "yarn.lock": rb'(?m)^"?hedera-harness@.*:\r?\n +version:? "?([^"\s]+)',
    "pnpm-lock.yaml": rb"(?m)^ +'?/?hedera-harness[@/](\d[\w.+-]*)",
}
_FETCHED = r"\b(?:npx|pnpx|dlx|exec)(?: +-[\w-]*)* [\"']?(?:--package=)?hedera-harness(?:@([^\s\"']+))?(?![\w-])"


class Harness(NamedTuple):
    version: str = ""  # as installed, locked or written; "" where the project pins none
    source: str = ""  # "installed", "locked", "dependency" or "script"
    node: Node = ABSENT  # the pin in package.json
    choice: Choice = Choice()

    @property
    def release(self) -> Release | None:
        return self.choice.release

    @property
    def in_project(self) -> bool:
        """Whether an install puts it beside the project's own packages."""
        return self.source in ("installed", "locked", "dependency")


def _locked(project: Project) -> str:
    for name, entry in _LOCKED.items():
        try:
            if found := re.search(entry, project.top.files.data(name, _MOST_LOCKFILE_BYTES)):
                return found[1].decode("utf-8", "replace")
        except DocumentError:
            continue
    return ""


def find_harness(project: Project) -> Harness:
    homes = dict.fromkeys([project, project.top])
    pin = next((home.root.dependencies[NAME] for home in homes if NAME in home.root.dependencies), ABSENT)
    for home in homes:
        if installed := home.files.json(f"node_modules/{NAME}/package.json").root["version"].string:
            return Harness(installed, "installed", pin, Choice(release_of(installed)))
    if pin.type == "string":
        request = pin.string.strip()
        locked = "" if request in RELEASES else _locked(project)
        if locked and not rules_out(request, locked):
            return Harness(locked, "locked", pin, Choice(release_of(locked)))
        return Harness(request or "*", "dependency", pin, choose(request))
    scripts = project.root.manifest.root["scripts"].entries.values()
    versions = [(m[1], node) for node in scripts if (m := re.search(_FETCHED, node.string[:2000])) and m[1]]
    found = [Harness(version, "script", node, choose(version)) for version, node in versions]
    return min(found, key=lambda harness: harness.choice.floats, default=Harness())


def add_command(project: Project, packages: Iterable[str]) -> str:
    """Installs exact versions at the root, with the project's own manager."""
    exact = {"yarn": "yarn add --dev --exact", "npm": "npm install --save-dev --save-exact", "pnpm": "pnpm add -D -E"}
    in_root = {"pnpm": " -w", "yarn": " -W" if project.classic_yarn else ""}.get(project.manager, "")
    return f"{exact[project.manager]}{in_root if project.workspaces else ''} {' '.join(packages)}"


def lacking_peers(project: Project, release: Release, stages: Iterable[str]) -> dict[str, str]:
    """By stage, the packages that this release needs for it and the project does not have."""
    wanted = {stage: release.peers[stage] for stage in stages if stage in release.peers}
    return {stage: peer for stage, peer in wanted.items() if not project.provides(peer)}


def pin_command(project: Project, release: Release, stages: Iterable[str] = ()) -> str:
    """With the peers that `stages` need."""
    return add_command(project, [f"{NAME}@{release.version}", *lacking_peers(project, release, stages).values()])


def harness_command(project: Project, harness: Harness, release: Release, verb: str, spec: str) -> str:
    """A command that works in this project: its own harness if that is like `release`, else a fetched one."""
    words = f"{verb} {shlex.quote(spec)}"
    own = harness.release.reads == release.reads if harness.release else not harness.choice.nothing
    if not (harness.in_project and own) or harness.choice.floats:
        return f"npx {NAME}@{release.version} {words}"
    if project.root.scripts.get(f"harness:{verb}") == f"{NAME} {words}":
        return f"{'yarn' if project.manager == 'yarn' else project.manager + ' run'} harness:{verb}"
    start = {"yarn": "yarn", "npm": "npx", "pnpm": "pnpm exec"}[project.manager]
    if project.manager == "yarn" and not project.classic_yarn and NAME not in project.root.dependencies:
        start = "yarn" if project.top is project else "yarn run --top-level"
    return f"{start} {NAME} {words}"
