"""What baseline, validator, server and deploy commands do once they are started."""

from __future__ import annotations

import re
import shlex

from ..parsing.escaping import code, format_list, outline
from ..project.commands.known_programs import (
    ENDLESS,
    colours_its_address,
    filters_forge_tests,
    may_build,
    purpose,
    surely_never_exits,
)
from ..project.commands.resolution import Resolution
from ..project.commands.shell_line import read_line
from ..recipe.gates import Command
from ..recipe.spec_keys import COMMANDS
from ..recipe.typo_suggestions import nearest
from ..rule_api.command_rule_helpers import ALL_COMMANDS, cost, rewritten
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.required_inputs import missing_input
from ..rule_api.sample_builders import HOST, command, smoke

_SIGNER = "HARNESS_SIGNER_"
_SIGNER_VARIABLES = tuple(_SIGNER + name for name in ("ACCOUNT_ID", "EVM_ADDRESS", "PRIVATE_KEY"))


@rule(
    "gate-never-exits",
    ERROR,
    "app commands?",
    bad=command("yarn dev"),
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS,
)
def gate_never_exits(context: CheckContext) -> Hits:
    """A gate starts a server or a watcher.

    It runs until its time limit and then counts as failed. Script names mislead: in Scaffold HBAR `next:start` runs
    `next dev`. It is a guess where the line is more than commands joined by `&&`, or the watcher is an unknown program.
    """
    starter = "SMOKE" if context.release.has_recipes else "`serve`"
    for each, resolution in context.commands:
        endless = [p for p in resolution.programs if purpose(p) in ENDLESS and not p.bounded]
        if each.role != "server" and endless:
            program = max(endless, key=surely_never_exits)
            certain = surely_never_exits(program)
            message = (
                f"this runs {code(outline(shlex.join(program.words)))}, which never exits, so {cost(each, certain)}"
            )
            remedy = f"use a command that ends, such as the build; {starter} is what starts the app"
            yield Hit(each.node, message, remedy, guess=not certain, cause=each.node.string)
        elif each.role != "server" and resolution.absent:
            yield Skip(resolution.absent, partial=True)


def _stale_build(context: CheckContext, server: Command, resolution: Resolution) -> Hit | None:
    """Of a production server."""
    builders = {
        c.role for c, found in context.commands if not found.complete or "build" in map(purpose, found.programs)
    }
    if not context.release.has_recipes or builders - {"baseline"} or missing_input(context, "commands"):
        return None
    unseen = {c.role for c, found in context.commands if any(map(may_build, found.programs))}
    certain = not unseen - {"baseline"} and all(program.certain for program in resolution.programs)
    built_before = bool(builders or unseen)
    outcome = "the app as it was before generation" if built_before else f"nothing, so {cost(server, certain)}"
    message = (
        f"no validator command {'builds' if certain else 'is seen to build'}, "
        f"so this production server serves {outcome}"
    )
    remedy = "add the build to the command validator"
    return Hit(server.node, message, remedy, WARNING if built_before else ERROR, guess=not certain)


@rule(
    "server-does-not-serve",
    ERROR,
    "app smoke? commands?",
    bad=smoke("/tips", server="yarn build"),
    good=smoke("/tips"),
    traits=Trait.ANY_HARNESS,
)
def server_does_not_serve(context: CheckContext) -> Hits:
    """The smoke file's server exits, prints no address, or has no fresh build to serve.

    The harness waits 30 s for a line `Local: http://...`, and crashes without one. `next start` serves the last
    build, so the command validator must build on every attempt; with a build in the baseline only, this is a warning.
    """
    for each, resolution in context.commands:
        if each.role != "server" or resolution.missing:
            continue
        programs = resolution.programs
        purposes, certain = set(map(purpose, programs)), all(program.certain for program in programs)
        servers = [program for program in programs if purpose(program) in ("dev", "serve")]
        if resolution.absent:
            yield Skip(resolution.absent, partial=True)
        elif resolution.complete and purposes and purposes.isdisjoint({"", *ENDLESS}):
            message = f"this command exits instead of serving, so {cost(each, certain)}"
            yield Hit(each.node, message, "start the dev server", guess=not certain)
        elif servers and all(program.silenced for program in servers):
            message = f"the server's output is redirected, so its address is never seen and {cost(each, certain)}"
            yield Hit(each.node, message, "remove the redirection", guess=not certain)
        elif "serve" in purposes and (stale := _stale_build(context, each, resolution)):
            yield stale


@rule(
    "server-address-coloured",
    ERROR,
    "app smoke",
    bad=smoke("/tips", server="npx vite"),
    good=smoke("/tips", server="NO_COLOR=1 npx vite"),
    traits=Trait.ABOUT_PROJECT,
)
def server_address_coloured(context: CheckContext) -> Hits:
    """The smoke file's server is Vite, with its colours on.

    The harness sets `FORCE_COLOR=0`, which Vite takes for a yes. The colour codes then break up the line
    `Local: http://...` that the harness waits for. `NO_COLOR=1` switches them off.
    """
    for each, resolution in context.commands:
        coloured = list(filter(colours_its_address, resolution.programs)) if each.role == "server" else []
        if coloured:
            alone = not any(purpose(p) in ("dev", "serve") for p in resolution.programs if p not in coloured)
            certain = alone and coloured[0].certain and "FORCE_COLOR" not in coloured[0].settings
            text = each.node.string
            setting = "NO_COLOR=1" if len(read_line(text).steps) == 1 and "&&" not in text else "export NO_COLOR=1 &&"
            setting = "set NO_COLOR=1&&" if context.facts.windows else setting
            fix = rewritten(context, each.node, f"{setting} {text}") if certain and not context.facts.windows else None
            message = f"Vite's colours hide its `Local:` line from the harness, so {cost(each, certain)}"
            yield Hit(each.node, message, f"put {code(setting)} before the command", fix=fix, guess=not certain)


@rule(
    "signer-variable-unset",
    WARNING,
    ALL_COMMANDS,
    bad=command("yarn build $HARNESS_SIGNER_ACCOUNT_ID"),
    good=command("yarn build $HOME"),
)
def signer_variable_unset(context: CheckContext) -> Hits:
    """One of the test signer's variables is used where the harness does not set it.

    Only deploy commands receive `HARNESS_SIGNER_*` and the names in `expose.envVars`. The baseline, the command
    validator and the server do not. Scripts are followed; a use inside a script file, or in a PRD, is a guess.
    """
    exposed = [name.string for name in context.settings.root["chainValidation"]["expose"]["envVars"].strings]
    exposed = exposed if context.settings.chain_on else []
    for each, resolution in context.commands:
        used = [one for one in resolution.variables if one.name.startswith(_SIGNER) or one.name in exposed]
        if each.role == "deploy":
            used = [one for one in used if one.name not in (*_SIGNER_VARIABLES, *exposed)]
        if used:
            name, certain = max(used, key=lambda one: one.certain)
            why, remedy = "gives to deploy commands only", "make this a command of `chainValidation.deploy`"
            if each.role == "deploy":
                why, remedy = "does not set", f"use one of {format_list(_SIGNER_VARIABLES)}"
            elif each.role == "server":
                remedy = "leave it out; the app gets the signer's key in the browser, as a burner wallet"
            message = f"this {'reads' if certain else 'seems to read'} {code(name)}, which the harness {why}"
            yield Hit(each.node, message, remedy, guess=not certain, cause=(name, why))
    for prd in context.recipe.prds if not context.settings.deploys else ():
        text = prd.markdown.text
        if found := re.search(rf"\b{_SIGNER}\w+", text.content):
            message = f"only deploy commands get {code(found[0])}, and this recipe has none"
            remedy = "read it in a command of `chainValidation.deploy`, not in the app or its tests"
            yield Hit(text.place(found.start()), message, remedy, guess=True, cause=_SIGNER)


_TWICE = '{"commands": [{"name": "gate", "command": "yarn lint"}, {"name": "%s", "command": "yarn build"}]}'


@rule("command-name-unclear", WARNING, "commands", bad={COMMANDS: _TWICE % "gate"}, good={COMMANDS: _TWICE % "build"})
def command_name_unclear(context: CheckContext) -> Hits:
    """A validator command has no name, or shares it with another.

    The name identifies the finding that a repair attempt is given, so two failures blur into one.
    """
    seen = set()
    for each in context.recipe.commands:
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
def filtered_forge_test(context: CheckContext) -> Hits:
    """A gate runs `forge test` with a filter.

    It passes when no test matches, so it does not prove that the tests were written.
    """
    for each, resolution in context.commands:
        if each.role == "validator" and any(map(filters_forge_tests, resolution.programs)):
            yield Hit(each.node, "a filtered `forge test` passes when nothing matches", "require the test file as well")


_WINDOWS = {HOST: "Windows"}


@rule(
    "posix-only-command",
    NOTE,
    ALL_COMMANDS,
    bad=command("CI=1 yarn build") | _WINDOWS,
    good=command("yarn build") | _WINDOWS,
    traits=Trait.ANY_HARNESS,
)
def posix_only_command(context: CheckContext) -> Hits:
    """On Windows, a command uses syntax that only a POSIX shell knows.

    The harness starts commands with the system's shell, which there is `cmd.exe`.
    """
    posix = r"(?:^|&& *)(?:\w+=|(?:export|rm|cp|test|grep) |\./)|\$[({A-Za-z]|\bif \[|/dev/null|;"
    for each in context.recipe.commands if context.facts.windows else ():
        if found := re.search(posix, re.sub(r'"[^"]*"', "", each.node.string)):
            message = f"{code(found[0].strip('& '))} is POSIX shell syntax, which cmd.exe does not understand"
            yield Hit(each.node, message, "move it into a Node.js script, or run the harness under WSL")
