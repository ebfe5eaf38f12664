"""Rules about the acceptance gates: their kit, their settings and their place among the commands."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Position
from ..project.commands.known_programs import may_build, purpose
from ..project.installed_harness import add_command
from ..recipe.acceptance import CONTRACTS, FOLDER, SETTINGS, WEB, suite_run_by
from ..releases.known_releases import PLAYWRIGHT
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import ACCEPTANCE_TEST, acceptance, command, package, spec

_REPAIR = "run `harness-spec enable acceptance`, which keeps your tests"
_CANNOT_START = "so the gate cannot start and every attempt fails"


@rule(
    "acceptance-kit-missing",
    ERROR,
    "commands?",
    bad=acceptance() | {f"{FOLDER}/{WEB.library}": None},
    good=acceptance(),
    traits=Trait.ABOUT_PROJECT,
)
def acceptance_kit_missing(context: CheckContext) -> Hits:
    """A file of the acceptance kit is missing.

    The kit in `.harness/acceptance/` runs the tests. It must be committed with the recipe.
    """
    tests = context.recipe.acceptance
    if missing := tests.missing_kit_files:
        gate = next(iter(tests.gates.values()))
        yield Hit(gate.node, f"the kit lacks {format_list(missing)}, {_CANNOT_START}", _REPAIR)


def _increment_hits(context: CheckContext) -> Iterator[Hit]:
    tests = context.recipe.acceptance
    listed = [posixpath.normpath(entry["prd"].string) for entry in tests.entries]
    wanted = [increment.prd.path for increment in context.recipe.increments]
    place = tests.settings.root["increments"].key_or_self or tests.settings.root
    if listed != wanted and not context.settings.is_faulty("prd"):
        message = f"`increments` must list the recipe's PRDs in order ({format_list(wanted)}), or the wrong tests run"
        yield Hit(place, message, _REPAIR)
        return
    for suite in tests.gates:
        if not any(test.suite is suite for test in tests.tests):
            yield Hit(place, f"no increment has a `{suite.key}`, {_CANNOT_START}", _REPAIR)


def _project_hits(context: CheckContext) -> Iterator[Hit]:
    """Yield a hit if the server or the contracts' folder is not one that the project has."""
    tests = context.recipe.acceptance
    root = tests.settings.root
    server, folder = root["server"]["command"], root["contracts"]["folder"]
    if WEB in tests.gates and not server.string.strip():
        yield Hit(server or root, f"`server.command` is missing, {_CANNOT_START}", _REPAIR)
    for missing in context.facts.acceptance_server.missing if WEB in tests.gates else ():
        if missing.kind == "script" and context.first_with_script(missing.name) != 1:
            message = f"the project has no script {format_code(missing.name)}, {_CANNOT_START}"
            yield Hit(server, message, "write the command that serves the app on `$PORT`", guess=not missing.certain)
    if CONTRACTS in tests.gates and not context.facts.acceptance_has_hardhat:
        message = f"there is no Hardhat config in {format_code(folder.string or '.')}, {_CANNOT_START}"
        yield Hit(folder or root, message, "set `contracts.folder` to the Hardhat workspace")


@rule(
    "acceptance-settings",
    ERROR,
    "commands? app",
    bad=acceptance(prd_path=".harness/old.md"),
    good=acceptance(),
    traits=Trait.ABOUT_PROJECT,
)
def acceptance_settings(context: CheckContext) -> Hits:
    """The acceptance tests' `settings.json` is missing, is broken, or disagrees with the recipe or the project.

    The gate reads this file to start the server, and to decide which tests are due in each increment. With the wrong
    PRDs it runs a test too early, or never.
    """
    tests = context.recipe.acceptance
    if not tests.on:
        return
    if problem := tests.settings.problem:
        remedy = _REPAIR if problem.kind == "missing" else problem.remedy
        yield Hit(problem.place, f"{problem.message}, {_CANNOT_START}", remedy)
        return
    yield from _increment_hits(context)
    yield from _project_hits(context)


@rule(
    "acceptance-test-unused",
    WARNING,
    "commands?",
    bad=acceptance() | {f"{FOLDER}/02-more.spec.cjs": ACCEPTANCE_TEST},
    good=acceptance(),
    traits=Trait.ABOUT_PROJECT | Trait.SKIPS_GRADING,
)
def acceptance_test_unused(context: CheckContext) -> Hits:
    """No gate runs a test file in `.harness/acceptance/`.

    A gate runs only the files that `settings.json` lists: one `test` and one `contractTest` for each increment.
    """
    tests = context.recipe.acceptance
    if tests.settings.problem or any(_increment_hits(context)):  # `acceptance-settings` reports these
        return
    for path in tests.unlisted_tests:
        if path.endswith(CONTRACTS.suffix) and CONTRACTS not in tests.gates:
            remedy = f"add `{CONTRACTS.command}` to the command validator, or delete the file"
        else:
            remedy = f"move its tests into a file that {SETTINGS} lists, or delete it"
        yield Hit(Position(path), "no gate runs this file, so its tests grade nothing", remedy)


def _build_hits(context: CheckContext) -> Iterator[Hit]:
    """Yield a hit if the tests use a production server, and no validator command builds the app before them."""
    gate = context.recipe.acceptance.gates.get(WEB)
    if not gate or "serve" not in map(purpose, context.facts.acceptance_server.programs):
        return
    resolutions = [context.facts.acceptance_server]
    for recipe_command, resolution in context.commands:
        if recipe_command.role == "validator":
            resolutions.append(resolution)
        if recipe_command is gate:
            break
    programs = [program for resolution in resolutions for program in resolution.programs]
    if "build" not in map(purpose, programs):
        others = [program for program in programs if not suite_run_by(" ".join(program.words))]
        unsure = any(map(may_build, others)) or not all(resolution.complete for resolution in resolutions)
        message = "no command builds the app before this gate, so the tests see an old build or none"
        yield Hit(gate.node, message, "put the build command before it in the command validator", guess=unsure)


_PRODUCTION_SERVER = acceptance(server="yarn start") | package('"scripts": {"start": "next start"}')


@rule(
    "acceptance-too-early",
    ERROR,
    "commands? app",
    bad=_PRODUCTION_SERVER | command(WEB.command),
    good=_PRODUCTION_SERVER,
)
def acceptance_too_early(context: CheckContext) -> Hits:
    """An acceptance gate is in the baseline, or comes before the build.

    The baseline runs before the feature exists, so the tests fail and the run stops. The gate does not build the app,
    so a production server needs the build as an earlier validator command.
    """
    for recipe_command in context.recipe.commands:
        if recipe_command.role == "baseline" and suite_run_by(recipe_command.line):
            message = "the acceptance tests fail until the feature is built, so the run stops at the baseline"
            yield Hit(recipe_command.node, message, "keep this command in the command validator only")
    yield from _build_hits(context)


_ON_OLD_HARNESS = acceptance() | spec("schemaVersion: 2")


@rule(
    "acceptance-needs-playwright",
    ERROR,
    "commands? package",
    bad=_ON_OLD_HARNESS | package('"devDependencies": {"hedera-harness": "1.2.2"}'),
    good=_ON_OLD_HARNESS | package('"devDependencies": {"hedera-harness": "1.2.2", "playwright": "1.61.1"}'),
    traits=Trait.ABOUT_PIN,
)
def acceptance_needs_playwright(context: CheckContext) -> Hits:
    """The acceptance tests need the `playwright` package at the project's root.

    From 2.0.0-rc.4 on, a harness that is installed in the project brings it. One that `npx` downloads does not.
    """
    gate, harness, project = context.recipe.acceptance.gates.get(WEB), context.versions.harness, context.project
    if not gate or project.provides(PLAYWRIGHT):
        return
    if not harness.source or not context.versions.agree:  # the rules about the pin ask for the package too
        return
    is_peer = PLAYWRIGHT in context.release.peers.values()
    comes_with_harness, smoke_asks = harness.in_project and not is_peer, is_peer and context.settings.smoke_on
    if not comes_with_harness and not smoke_asks:
        hoisted = project.hoists and any(PLAYWRIGHT in workspace.dependencies for workspace in project.workspaces)
        remedy = f"run `{add_command(project, [PLAYWRIGHT])}`"
        yield Hit(gate.node, f"`{PLAYWRIGHT}` is not installed, {_CANNOT_START}", remedy, guess=hoisted)
