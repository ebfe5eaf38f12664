"""Rules about what the baseline, validator, server and deploy commands do when they run."""

from __future__ import annotations

import re
import shlex

from ..parsing.escaping import command_outline, format_code, format_list
from ..project.commands.known_programs import (
    ENDLESS_PURPOSES,
    colours_its_address,
    filters_forge_tests,
    is_known_to_never_exit,
    may_build,
    purpose,
)
from ..project.commands.resolution import Resolution
from ..project.commands.shell_line import read_line
from ..recipe.gates import Command
from ..recipe.spec_keys import COMMANDS
from ..recipe.typo_suggestions import closest_name
from ..rule_api.command_rule_helpers import ALL_COMMANDS, describe_failure_cost, edit_to_set_command
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.required_inputs import missing_input
from ..rule_api.sample_builders import HOST, command, smoke

_SIGNER_PREFIX = "HARNESS_SIGNER_"
_SIGNER_VARIABLES = tuple(_SIGNER_PREFIX + name for name in ("ACCOUNT_ID", "EVM_ADDRESS", "PRIVATE_KEY"))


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

    The command runs until its time limit, and then the harness counts it as failed. A script's name can mislead: in
    Scaffold HBAR, `next:start` runs `next dev`. The finding is a guess if the command line is more complex than
    commands joined by `&&`, or if the watcher is an unknown program.
    """
    starter = "SMOKE" if context.release.has_recipes else "`serve`"
    for recipe_command, resolution in context.commands:
        if recipe_command.role == "server":
            continue
        endless = [
            program for program in resolution.programs if purpose(program) in ENDLESS_PURPOSES and not program.bounded
        ]
        if endless:
            program = max(endless, key=is_known_to_never_exit)
            certain = is_known_to_never_exit(program)
            shown = format_code(command_outline(shlex.join(program.words)))
            message = (
                f"this command runs {shown}, which never exits, so {describe_failure_cost(recipe_command, certain)}"
            )
            remedy = f"use a command that ends, such as the build; {starter} starts the app for you"
            yield Hit(recipe_command.node, message, remedy, guess=not certain, cause=recipe_command.node.string)
        elif resolution.absent:
            yield Skip(resolution.absent, partial=True)


def _stale_build_hit(context: CheckContext, server: Command, resolution: Resolution) -> Hit | None:
    """Return a hit if no command builds the app on each attempt for the production server `server`."""
    roles_that_build, roles_that_may_build = set(), set()
    for recipe_command, resolved in context.commands:
        # A command that we could not follow to its end counts as a build.
        if not resolved.complete or "build" in map(purpose, resolved.programs):
            roles_that_build.add(recipe_command.role)
        if any(map(may_build, resolved.programs)):
            roles_that_may_build.add(recipe_command.role)
    if not context.release.has_recipes or roles_that_build - {"baseline"} or missing_input(context, "commands"):
        return None
    certain = roles_that_may_build <= {"baseline"} and all(program.certain for program in resolution.programs)
    if roles_that_build or roles_that_may_build:
        severity, outcome = WARNING, "the app as it was before generation"
    else:
        severity, outcome = ERROR, f"nothing, so {describe_failure_cost(server, certain)}"
    verb = "builds the app" if certain else "seems to build the app"
    message = f"no validator command {verb}, so this production server serves {outcome}"
    return Hit(server.node, message, "add the build command to the command validator", severity, guess=not certain)


@rule(
    "server-does-not-serve",
    ERROR,
    "app smoke? commands?",
    bad=smoke("/tips", server="yarn build"),
    good=smoke("/tips"),
    traits=Trait.ANY_HARNESS,
)
def server_does_not_serve(context: CheckContext) -> Hits:
    """The smoke file's server exits, prints no address, or has no new build to serve.

    The harness waits 30 s for the server to print `Local: http://...`, and crashes if it does not. `next start` serves
    the last build, so the command validator must build the app on every attempt. If only the baseline builds it, the
    finding is a warning.
    """
    for server, resolution in context.commands:
        if server.role != "server" or resolution.missing:
            continue
        programs = resolution.programs
        purposes = set(map(purpose, programs))
        certain = all(program.certain for program in programs)
        serving_programs = [program for program in programs if purpose(program) in ("dev", "serve")]
        if resolution.absent:
            yield Skip(resolution.absent, partial=True)
        elif resolution.complete and purposes and purposes.isdisjoint({"", *ENDLESS_PURPOSES}):
            message = f"this command exits instead of serving, so {describe_failure_cost(server, certain)}"
            yield Hit(server.node, message, "use the command that starts the dev server", guess=not certain)
        elif serving_programs and all(program.silenced for program in serving_programs):
            message = (
                "the server's output is redirected, "
                f"so the harness never sees its address and {describe_failure_cost(server, certain)}"
            )
            yield Hit(server.node, message, "remove the redirection", guess=not certain)
        elif "serve" in purposes and (stale := _stale_build_hit(context, server, resolution)):
            yield stale


def _no_colour_prefix(context: CheckContext, line: str) -> str:
    """Return the text that sets `NO_COLOR` for the whole of the command line that follows it."""
    if context.facts.windows:
        return "set NO_COLOR=1&&"
    if len(read_line(line).steps) == 1 and "&&" not in line:
        return "NO_COLOR=1"
    return "export NO_COLOR=1 &&"


@rule(
    "server-address-coloured",
    ERROR,
    "app smoke",
    bad=smoke("/tips", server="npx vite"),
    good=smoke("/tips", server="NO_COLOR=1 npx vite"),
    traits=Trait.ABOUT_PROJECT,
)
def server_address_coloured(context: CheckContext) -> Hits:
    """The smoke file's server is Vite, and its output is in colour.

    The harness sets `FORCE_COLOR=0`, but Vite reads any value as "use colours". The colour codes split the line `Local:
    http://...`, so the harness never sees it. `NO_COLOR=1` turns the colours off.
    """
    for server, resolution in context.commands:
        if server.role != "server":
            continue
        coloured = list(filter(colours_its_address, resolution.programs))
        if not coloured:
            continue
        others = [program for program in resolution.programs if program not in coloured]
        has_other_server = any(purpose(program) in ("dev", "serve") for program in others)
        certain = not has_other_server and coloured[0].certain and "FORCE_COLOR" not in coloured[0].settings
        line = server.node.string
        prefix = _no_colour_prefix(context, line)
        fix = (
            edit_to_set_command(context, server.node, f"{prefix} {line}")
            if certain and not context.facts.windows
            else None
        )
        message = f"Vite's colours hide its `Local:` line from the harness, so {describe_failure_cost(server, certain)}"
        yield Hit(server.node, message, f"put {format_code(prefix)} before the command", fix=fix, guess=not certain)


def _unset_variable_hit(recipe_command: Command, resolution: Resolution, exposed: list[str]) -> Hit | None:
    """Return a hit if the command reads a variable of the test signer that the harness does not give to it."""
    unset = [
        variable
        for variable in resolution.variables
        if variable.name.startswith(_SIGNER_PREFIX) or variable.name in exposed
    ]
    is_deploy = recipe_command.role == "deploy"
    if is_deploy:
        unset = [variable for variable in unset if variable.name not in (*_SIGNER_VARIABLES, *exposed)]
    if not unset:
        return None
    name, certain = max(unset, key=lambda variable: variable.certain)
    reason, remedy = "gives to deploy commands only", "move this command to `chainValidation.deploy`"
    if is_deploy:
        reason, remedy = "does not set", f"use one of {format_list(_SIGNER_VARIABLES)}"
    elif recipe_command.role == "server":
        remedy = "remove the variable; the app gets the signer's key in the browser, as a burner wallet"
    message = f"this command {'reads' if certain else 'seems to read'} {format_code(name)}, which the harness {reason}"
    return Hit(recipe_command.node, message, remedy, guess=not certain, cause=(name, is_deploy))


@rule(
    "signer-variable-unset",
    WARNING,
    ALL_COMMANDS,
    bad=command("yarn build $HARNESS_SIGNER_ACCOUNT_ID"),
    good=command("yarn build $HOME"),
)
def signer_variable_unset(context: CheckContext) -> Hits:
    """A command uses a variable of the test signer that the harness does not set for it.

    Only deploy commands receive `HARNESS_SIGNER_*` and the names in `expose.envVars`. The baseline, the command
    validator and the server do not. The rule also reads the package scripts that a command runs. A use inside a script
    file or a PRD is a guess.
    """
    exposed = []
    if context.settings.chain_on:
        exposed = [name.string for name in context.settings.root["chainValidation"]["expose"]["envVars"].strings]
    for recipe_command, resolution in context.commands:
        if hit := _unset_variable_hit(recipe_command, resolution, exposed):
            yield hit
    if context.settings.deploys:
        return
    for prd in context.recipe.prds:
        text = prd.markdown.text
        if found := re.search(rf"\b{_SIGNER_PREFIX}\w+", text.content):
            message = f"only deploy commands get {format_code(found[0])}, and this recipe has none"
            remedy = "read the variable in a command of `chainValidation.deploy`, not in the app or its tests"
            yield Hit(text.place(found.start()), message, remedy, guess=True, cause=_SIGNER_PREFIX)


_TWO_COMMANDS = '{"commands": [{"name": "gate", "command": "yarn lint"}, {"name": "%s", "command": "yarn build"}]}'


@rule(
    "command-name-unclear",
    WARNING,
    "commands",
    bad={COMMANDS: _TWO_COMMANDS % "gate"},
    good={COMMANDS: _TWO_COMMANDS % "build"},
)
def command_name_unclear(context: CheckContext) -> Hits:
    """A validator command has no name, or has the same name as another.

    The harness uses the name to tell the generator which command failed. Without a unique name, two failures look like
    one.
    """
    seen = set()
    for recipe_command in context.recipe.commands:
        if recipe_command.role != "validator":
            continue
        name = recipe_command.entry["name"]
        if not name and not any(closest_name(key, ["name"]) for key in recipe_command.entry.entries):
            message = "this command has no `name`, so its failure is reported without one"
            yield Hit(recipe_command.entry, message, "add a `name`")
        elif name.type == "string":
            if name.string in seen:
                message = f"another command is named {format_code(name.string)}, so their failures look the same"
                yield Hit(name, message, "rename one of the two")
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

    The command passes when no test matches the filter, so it does not prove that the generator wrote the tests.
    """
    for recipe_command, resolution in context.commands:
        if recipe_command.role == "validator" and any(map(filters_forge_tests, resolution.programs)):
            message = "a filtered `forge test` passes when no test matches"
            yield Hit(recipe_command.node, message, "add the test file to the required files")


_WINDOWS = {HOST: "Windows"}
_POSIX_SYNTAX = re.compile(
    r"""
    (?:^|&&[ ]*)                                     # at the start of a command:
    (?: \w+= | (?:export|rm|cp|test|grep)[ ] | \./ )  # a variable is set, or a POSIX program or local script runs
    | \$[({A-Za-z]                                   # a variable, or the output of a command
    | \bif[ ]\[
    | /dev/null
    | ;
    """,
    re.VERBOSE,
)


@rule(
    "posix-only-command",
    NOTE,
    ALL_COMMANDS,
    bad=command("CI=1 yarn build") | _WINDOWS,
    good=command("yarn build") | _WINDOWS,
    traits=Trait.ANY_HARNESS,
)
def posix_only_command(context: CheckContext) -> Hits:
    """On Windows, a command uses syntax that works only in a POSIX shell.

    The harness runs commands in the system's shell. On Windows that is `cmd.exe`.
    """
    if not context.facts.windows:
        return
    for recipe_command in context.recipe.commands:
        outside_quotes = re.sub(r'"[^"]*"', "", recipe_command.node.string)
        if found := _POSIX_SYNTAX.search(outside_quotes):
            message = f"{format_code(found[0].strip('& '))} is POSIX shell syntax, which cmd.exe does not understand"
            remedy = "move the command into a Node.js script, or run the harness under WSL"
            yield Hit(recipe_command.node, message, remedy)
