"""Baseline, validator, server and deploy commands, against the project's real scripts."""

from __future__ import annotations

import re

from ..documents.quoting import code, listed
from ..project.programs import ENDLESS, filters_forge_tests, purpose
from ..project.scripts import Missing, Resolution
from ..recipe.gates import Command
from ..recipe.spec_keys import COMMANDS
from ..recipe.spelling import nearest
from ..rulebook.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip
from ..rulebook.needs import lack
from ..rulebook.registry import rule
from ..rulebook.samples import HOST, command, smoke
from ..rulebook.subject import Subject

_ALL = "commands? smoke?"
_COST = {
    "baseline": "the run stops at the baseline",
    "validator": "every attempt fails",
    "deploy": "every attempt fails",
    "server": "the run crashes after the first paid generation",
}


def _foreign_managers(subject: Subject, resolution: Resolution) -> list[str]:
    own = subject.project.managers
    return [tool for tool in resolution.managers if own and tool not in own]


def _missing(subject: Subject, each: Command, missing: Missing) -> Hit:
    name, holder = missing.name, missing.package
    if missing.bare_npm:
        return Hit(
            each.node, f"npm has no command {code(name)}, so {_COST[each.role]}", f"write {code('npm run ' + name)}"
        )
    known = list(holder.scripts) if holder else [workspace.name for workspace in subject.project.workspaces]
    near = nearest(name, known[:500])
    alike = [near.name] if near else [other for other in known if other.endswith((f":{name}", f"/{name}"))]
    remedy = f"did you mean {listed(alike, 3)}?" if alike else "correct the name, or add it"
    if not alike and each.role != "baseline":
        remedy = "correct the name, add it, or ask for it in the PRD"
    what = f"{holder.manifest.path} has no script" if holder else "there is no workspace"
    return Hit(each.node, f"{what} {code(name)}, so {_COST[each.role]}", remedy)


@rule("missing-script", ERROR, f"package {_ALL}", bad=command("yarn biuld"), good=command("yarn build"))
def missing_script(subject: Subject) -> Hits:
    """A command names a script or workspace that does not exist.

    Scripts are followed through chains and workspaces. One that the PRD asks for may be missing, except in the
    baseline, which runs before generation. What cannot be resolved is not reported.
    """
    unread_prd = lack(subject, "PRD")
    for each, resolution in subject.commands:
        if resolution.absent:
            yield Skip(resolution.absent)
        for missing in resolution.missing[:1] if not _foreign_managers(subject, resolution) else []:
            if each.role == "baseline" or missing.bare_npm:
                yield _missing(subject, each, missing)
            elif unread_prd:
                yield unread_prd
            elif unasked := [m for m in resolution.missing if not subject.first_with_script(m.name)]:
                yield _missing(subject, each, unasked[0])


@rule("wrong-package-manager", ERROR, f"package {_ALL}", bad=command("npm install"), good=command("npx tsc --noEmit"))
def wrong_package_manager(subject: Subject) -> Hits:
    """A command, or `constraints.packageManager`, names another package manager than the project's.

    The project's is taken from `packageManager` in `package.json`, else from its lockfile. Another one fails or
    installs other versions, and leaves a second lockfile behind.
    """
    own, declared = subject.project.managers, subject.settings.package_manager
    for each, resolution in subject.commands:
        for tool in _foreign_managers(subject, resolution)[:1]:
            yield Hit(each.node, f"this command uses {tool}, but the project uses {own[0]}", f"write it for {own[0]}")
    if own and declared and declared not in own:
        node = subject.settings.written("constraints.packageManager")
        yield Hit(node, f"the project uses {own[0]}, which this makes the prompt forbid", f"declare {own[0]}")


@rule("gate-never-exits", ERROR, "commands?", bad=command("yarn dev"), good=command("yarn build"))
def gate_never_exits(subject: Subject) -> Hits:
    """A gate starts a server or a watcher.

    It runs until its time limit and then counts as failed. Script names mislead: in Scaffold HBAR `next:start` runs
    `next dev`.
    """
    for each, resolution in subject.commands:
        endless = [p for p in resolution.programs if purpose(p) in ENDLESS and not p.bounded]
        if each.role != "server" and endless:
            message = f"this runs {code(' '.join(endless[0].words))}, which never exits, so {_COST[each.role]}"
            yield Hit(each.node, message, "use a command that ends, such as the build; SMOKE is what starts the app")
        elif each.role != "server" and resolution.absent:
            yield Skip(resolution.absent)


@rule("server-does-not-serve", ERROR, "smoke commands?", bad=smoke("/tips", server="yarn build"), good=smoke("/tips"))
def server_does_not_serve(subject: Subject) -> Hits:
    """The smoke file's server exits, prints no address, or has no fresh build to serve.

    The harness waits 30 s for a line `Local: http://...`, and crashes without one. `next start` serves the last
    build, so the command validator must build on every attempt; with a build in the baseline only, this is a warning.
    """
    builders = {
        c.role for c, found in subject.commands if not found.complete or "build" in map(purpose, found.programs)
    }
    for each, resolution in subject.commands:
        if each.role != "server":
            continue
        purposes = {purpose(program) for program in resolution.programs}
        if resolution.absent:
            yield Skip(resolution.absent)
        elif resolution.complete and purposes and purposes.isdisjoint({"", *ENDLESS}):
            yield Hit(each.node, f"this command exits instead of serving, so {_COST['server']}", "start the dev server")
        elif any(program.silenced and purpose(program) in ENDLESS for program in resolution.programs):
            message = f"the server's output is redirected, so its address is never seen and {_COST['server']}"
            yield Hit(each.node, message, "remove the redirection")
        elif (
            "serve" in purposes
            and builders.isdisjoint(("validator", "server", "deploy"))
            and not lack(subject, "commands")
        ):
            outcome = "the app as it was before generation" if builders else f"nothing, so {_COST['server']}"
            message = f"no validator command builds, so this production server serves {outcome}"
            yield Hit(each.node, message, "add the build to the command validator", WARNING if builders else ERROR)


_TWICE = '{"commands": [{"name": "gate", "command": "yarn lint"}, {"name": "%s", "command": "yarn build"}]}'


@rule("command-name-unclear", WARNING, "commands", bad={COMMANDS: _TWICE % "gate"}, good={COMMANDS: _TWICE % "build"})
def command_name_unclear(subject: Subject) -> Hits:
    """A validator command has no name, or shares it with another.

    The name identifies the finding that a repair attempt is given, so two failures blur into one.
    """
    seen = set()
    for each in subject.recipe.commands:
        name = each.entry["name"]
        if each.role == "validator" and not name and not any(nearest(key, ["name"]) for key in each.entry.entries):
            yield Hit(each.entry, "this command has no `name`, so its finding has none either", "give it one")
        elif each.role == "validator" and name.type == "string":
            if name.string in seen:
                yield Hit(name, f"another command is named {code(name.string)}, so their findings blur", "rename one")
            seen.add(name.string)


@rule(
    "filtered-forge-test",
    NOTE,
    "commands?",
    bad=command("forge test --match-contract Tips"),
    good=command("forge test"),
)
def filtered_forge_test(subject: Subject) -> Hits:
    """A gate runs `forge test` with a filter.

    It passes when no test matches, so it does not prove that the tests were written.
    """
    for each, resolution in subject.commands:
        if each.role == "validator" and any(map(filters_forge_tests, resolution.programs)):
            yield Hit(each.node, "a filtered `forge test` passes when nothing matches", "require the test file as well")


_WINDOWS = {HOST: "Windows"}


@rule(
    "posix-only-command", NOTE, _ALL, bad=command("CI=1 yarn build") | _WINDOWS, good=command("yarn build") | _WINDOWS
)
def posix_only_command(subject: Subject) -> Hits:
    """On Windows, a command uses syntax that only a POSIX shell knows.

    The harness starts commands with the system's shell, which there is `cmd.exe`.
    """
    posix = r"(?:^|&& *)(?:\w+=|(?:export|rm|cp|test|grep) |\./)|\$[({A-Za-z]|\bif \[|/dev/null|;"
    for each in subject.recipe.commands if subject.facts.windows else ():
        if found := re.search(posix, re.sub(r'"[^"]*"', "", each.node.string)):
            message = f"{code(found[0].strip('& '))} is POSIX shell syntax, which cmd.exe does not understand"
            yield Hit(each.node, message, "move it into a Node.js script, or run the harness under WSL")
