"""The commands and flags of each package manager. tests/commands/recorded/ holds what the real ones do."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..workspaces import Project


class Dialect(NamedTuple):
    """The commands and flags of one version of a package manager."""

    tool: str
    major: int  # the release that was recorded
    commands: frozenset[str]  # built in, so no script of that name is run
    valued: frozenset[str]  # flags that take the next word
    switches: frozenset[str] = frozenset()  # flags that are known to take none
    refused: frozenset[str] = frozenset()  # another manager's flags, on which this one fails

    @property
    def modern_yarn(self) -> bool:
        """Whether this is Yarn 2 or later.

        It has its own shell, runs no `pre` or `post` script, and shares scripts with a colon among workspaces.
        """
        return self.tool == "yarn" and self.major > 1


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _flags(names: str) -> frozenset[str]:
    return frozenset(f"-{name}" if len(name) == 1 else f"--{name}" for name in names.split())


NPM = Dialect(
    "npm",
    11,
    _word_set(
        "access add add-user adduser approve-scripts audit author bugs c cache ci cit clean-install clean-install-test "
        "completion config create ddp dedupe deny-scripts deprecate diff dist-tag dist-tags docs doctor edit exec "
        "explain explore find find-dupes fund get help help-search hlep home i ic in info init innit ins inst insta "
        "instal install install-ci-test install-clean install-scripts install-test isnt isnta isntal isntall "
        "isntall-clean issues it la link list ll ln login logout ls ogr org outdated owner pack ping pkg prefix "
        "profile prune publish query r rb rebuild remove repo restart rm root rum run run-script s sbom se search set "
        "show shrinkwrap sit stage star stars start stop t team test token trust tst u udpate un undeprecate uninstall "
        "unlink unpublish unstar up update upgrade urn v verison version view whoami why x"
    ),
    _flags(
        "C L c m w _auth access allow-scripts auth-type before ca cache cafile call cert cpu depth editor audit-level "
        "fetch-retries fetch-retry-factor fetch-retry-maxtimeout fetch-retry-mintimeout fetch-timeout git globalconfig "
        "heading https-proxy include install-strategy key libc local-address location lockfile-version loglevel "
        "logs-dir logs-max maxsockets message min-release-age node-gyp node-options noproxy omit only os otp package "
        "password prefix proxy reg registry save-prefix scope script-shell shell tag umask user-agent userconfig "
        "workspace"
    ),
    refused=_flags("cwd"),
)
PNPM = Dialect(
    "pnpm",
    10,
    _word_set(
        "access add adduser approve-builds audit bin bugs c cache cat-file cat-index ci completion config create "
        "dedupe deploy deprecate dislink dist-tag dlx docs doctor edit env exec fetch find find-hash get help home i "
        "ignored-builds import info init install install-test issues it la licenses link list ll ln login logout ls "
        "outdated owner pack patch patch-commit patch-remove ping pkg prefix profile prune publish rb rebuild remove "
        "repo restart rm root run run-script s se search self-update server set set-script setup show star stars store "
        "t team test token tst un uni uninstall unlink unpublish unstar up update upgrade v version view whoami why"
    ),
    _flags("C F dir filter filter-prod loglevel package prefix registry reporter resume-from workspace-concurrency"),
    _flags(
        "c r s w aggregate-output bail color fail-if-no-match if-present include-workspace-root no-bail no-color "
        "no-sort parallel recursive report-summary reporter-hide-prefix reverse sequential shell-mode silent sort "
        "stream use-stderr workspace-root"
    ),
    _flags("cwd workspace"),
)
YARN_1 = Dialect(
    "yarn",
    1,
    _word_set(
        "access add audit autoclean bin cache check config create dedupe exec generate-lock-entry global help import "
        "info init install licenses link list lockfile login logout node outdated owner pack policies prune publish "
        "remove run tag team unlink unplug upgrade upgrade-interactive version versions why workspace workspaces"
    ),
    _flags(
        "cache-folder cwd global-folder https-proxy link-folder modules-folder mutex network-concurrency "
        "network-timeout otp preferred-cache-folder proxy registry use-yarnrc"
    ),
    _flags(
        "s check-files force frozen-lockfile ignore-engines ignore-optional ignore-platform ignore-scripts json "
        "no-default-rc no-lockfile no-progress non-interactive offline prefer-offline pure-lockfile silent verbose"
    ),
)
YARN_3 = Dialect(
    "yarn",
    3,
    _word_set(
        "add bin cache config create dedupe dlx exec explain help info init install link node npm pack patch "
        "patch-commit plugin rebuild remove run set unlink unplug up why workspace workspaces"
    ),
    _flags("p cache-folder cwd mode network-timeout package registry require"),
    _flags("B T binaries-only inspect inspect-brk silent top-level"),  # all that `yarn run` takes
    _flags(
        "check-files ignore-engines ignore-scripts legacy-peer-deps no-progress non-interactive prefer-offline "
        "pure-lockfile"
    ),
)
# Yarn 3 gets these commands from plugins. Yarn 4 has them built in.
_YARN_PLUGINS = {
    "constraints": "constraints",
    "interactive-tools": "search upgrade-interactive",
    "stage": "stage",
    "version": "version",
    "workspace-tools": "foreach focus",
    "typescript": "",
    "exec": "",
}


def _major_version(project: Project, tool: str) -> int:
    """Return the major version of `tool` that the project asks for, or 0."""
    found = re.match(rf"{tool}@(\d{{1,4}})\.", project.declared_manager)
    if not found and tool == "yarn":
        found = re.search(r"yarn-(\d{1,4})\.", project.files.yaml(".yarnrc.yml").root["yarnPath"].string)
    return int(found[1]) if found else 0


def _yarn_plugins(project: Project) -> list[str]:
    listed = project.files.yaml(".yarnrc.yml").root["plugins"].items
    return [re.sub(r".*@yarnpkg/plugin-|\.c?js$", "", plugin["path"].string or plugin.string) for plugin in listed]


def yarns_of(project: Project) -> list[Dialect]:
    """Return the Yarn that the project uses, or both kinds if nothing shows which."""
    major = _major_version(project, "yarn")
    if project.classic_yarn or major == 1:
        return [YARN_1]
    plugins = _YARN_PLUGINS if major >= 4 else _yarn_plugins(project)
    added = _word_set(" ".join(_YARN_PLUGINS.get(name, "") for name in plugins))
    modern = YARN_3._replace(major=4 if major >= 4 else 3, commands=YARN_3.commands | added)
    return [modern] if major or project.files.kind(".yarnrc.yml") else [modern, YARN_1]


def is_as_recorded(project: Project, dialect: Dialect) -> bool:
    """Return whether we know all of this manager's commands and flags. A later version or a plugin may add more."""
    foreign = dialect.tool == "yarn" and not set(_yarn_plugins(project)) <= set(_YARN_PLUGINS)
    return _major_version(project, dialect.tool) <= dialect.major and not foreign
