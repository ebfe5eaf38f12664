"""Turn the acceptance tests on and off in a recipe that has no brief, and keep them consistent with its increments."""

from __future__ import annotations

import posixpath
from collections.abc import Collection

from ...parsing.nodes import Document
from ...project.commands.known_programs import purpose
from ...project.gate_commands import dev_server, gate_commands
from ...project.production_server import needs_build
from ...recipe.acceptance import CONTRACTS, FOLDER, SETTINGS, SUITES, WEB, Suite, suite_run_by
from ...recipe.kept_brief import kept_briefs
from ...recipe.model import Increment
from ...rule_api.context import CheckContext
from ..write import list_edits
from ..write.change import Change
from ..write.errors import EditError, located_message
from ..write.prd_lines import PrdEditor
from .acceptance_files import CONTRACT_TEST_TITLE, kit_files, unfilled_tests
from .acceptance_gates import contract_settings, gate_entries, list_test_steps, server_settings
from .acceptance_text import CHECK_LINES, INTERFACE_HEADING
from .already_built import blocks_under
from .chain_text import gated_contract_kinds
from .prd_format import CHECKS
from .recipe_files import Data, json_file, slug
from .time_limits import command_entry


def _require_readable(document: Document) -> None:
    if problem := document.problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy))
    if document.root.type != "mapping":
        raise EditError(located_message(document.root.place, "this is not a JSON object", "correct the file"))


def _set_setting(change: Change, key: str, value: object) -> None:
    settings = change.files.json(SETTINGS)
    text = json_file({**settings.root.plain(), key: value})
    change.put(SETTINGS, text.replace("\n", settings.text.newline))


def _entries_by_increment(old: list[Data], prds: list[str]) -> tuple[list[Data], list[Data]]:
    """Return an entry of settings.json for each PRD, and the old entries that are left over.

    If the number of PRDs is the same, a new PRD takes over the entry of the one that it replaced.
    """
    old_paths = [posixpath.normpath(str(entry.get("prd"))) for entry in old]
    unused = dict(enumerate(old))
    entries = []
    for position, prd in enumerate(prds):
        was_replaced = len(old) == len(prds) and old_paths[position] not in prds
        index = next((index for index in unused if old_paths[index] == prd), position if was_replaced else -1)
        entries.append({**unused.pop(index, {}), "prd": prd})
    return entries, list(unused.values())


def _has_contracts(increment: Increment) -> bool:
    prd = increment.prd
    return bool(blocks_under(prd, INTERFACE_HEADING)) or any(path.endswith(".sol") for path in prd.deliverables)


def _title(increment: Increment) -> str:
    headings = (block.text for block in increment.prd.markdown.blocks if block.kind == "heading" and block.level == 1)
    return next(headings, "increment")


def _name_tests(entries: list[Data], increments: list[Increment], suite: Suite) -> None:
    """Give a test file's name to each entry that needs one. An entry with `null` is one that the user left without."""
    wanting = [increment for increment in increments if suite is WEB or _has_contracts(increment)]
    if not wanting and not any(entry.get(suite.key) for entry in entries):
        wanting = increments[:1]
    for increment in wanting:
        taken = [entry.get(suite.key) for entry in entries]
        numbers = range(increment.number, increment.number + len(entries) + 1)
        names = (f"{number:02}-{slug(_title(increment), 'increment')}{suite.suffix}" for number in numbers)
        entries[increment.number - 1].setdefault(suite.key, next(name for name in names if name not in taken))


def _test_path(entry: Data, suite: Suite) -> str:
    """Return the path of an entry's test file, or "" if it names no such file in the kit's folder."""
    name = entry.get(suite.key)
    return f"{FOLDER}/{name}" if isinstance(name, str) and name.endswith(suite.suffix) and "/" not in name else ""


def _write_missing_tests(change: Change, context: CheckContext, entries: list[Data], suites: Collection[Suite]) -> None:
    written = []
    for suite in suites:
        for entry, increment in zip(entries, context.recipe.increments):
            path = _test_path(entry, suite)
            if path and not change.files.kind(path):
                journeys = [journey.title for journey in increment.journeys] or [_title(increment)]
                change.create(path, unfilled_tests(suite, journeys if suite is WEB else [CONTRACT_TEST_TITLE]))
                written.append(path)
    if written:
        list_test_steps(change)


def _remove_tests_with_their_prd(change: Change, dropped: list[Data], entries: list[Data]) -> None:
    """Remove the tests of each PRD that this change removes. `Change` keeps a copy of what git could not restore."""
    in_use = {_test_path(entry, suite) for entry in entries for suite in SUITES}
    for entry in dropped:
        if change.pending.get(str(entry.get("prd")), "") is not None:
            continue
        for path in (_test_path(entry, suite) for suite in SUITES):
            if path and path not in in_use and change.files.kind(path):
                change.put(path, None)
                change.done.append(f"removed {path}")


def _sync_increments(change: Change, context: CheckContext, suites: Collection[Suite]) -> None:
    settings = change.files.json(SETTINGS)
    old = [entry.plain() for entry in settings.root["increments"].items if entry.entries]
    increments = context.recipe.increments
    entries, dropped = _entries_by_increment(old, [increment.prd.path for increment in increments])
    for suite in suites:
        _name_tests(entries, increments, suite)
    _write_missing_tests(change, context, entries, suites)
    _remove_tests_with_their_prd(change, dropped, entries)
    if entries != old:
        _set_setting(change, "increments", entries)
        change.done.append(f"listed the increments and their tests in {SETTINGS}")


def sync_acceptance(change: Change) -> None:
    """Make settings.json and the test files fit the recipe's increments. Do nothing if acceptance is off."""
    context = change.context()
    tests = context.recipe.acceptance
    if tests.on and context.recipe.increments:
        _require_readable(tests.settings)
        _sync_increments(change, context, tests.gates)


def _complete_settings(change: Change, context: CheckContext, suites: Collection[Suite]) -> None:
    """Write settings.json, or add what it lacks."""
    if not change.files.kind(SETTINGS):
        briefs = [change.files.yaml(path).root for path in kept_briefs(change.files, change.location.spec)]
        values = briefs[0]["values"].plain() if briefs else None
        change.put(SETTINGS, json_file({"server": {}, "increments": [], "values": values or {}}))
    settings, project = change.files.json(SETTINGS), context.project
    _require_readable(settings)
    if WEB in suites and not settings.root["server"]["command"].string.strip():
        dev_command = context.recipe.smoke.root["server"]["command"].string or dev_server(project)[0]
        kept = {key: node.plain() for key, node in settings.root["server"].entries.items()}
        _set_setting(change, "server", {**kept, **server_settings(project, dev_command)})
        change.done.append(f"set the server in {SETTINGS}")
    if CONTRACTS in suites and not settings.root["contracts"]:
        _set_setting(change, "contracts", contract_settings(project))


def _add_gates(change: Change, context: CheckContext, suites: Collection[Suite]) -> None:
    """Add the missing gates to the end of the command validator, after a build if the server needs one."""
    recipe, project = context.recipe, context.project
    missing = [suite for suite in suites if suite not in recipe.acceptance.gates]
    entries = gate_entries(missing, {})
    validators = [found for command, found in context.commands if command.role == "validator"]
    builds = any(purpose(program) == "build" for found in validators for program in found.programs)
    server = change.files.json(SETTINGS).root["server"]["command"].string
    if WEB in missing and not builds and needs_build(project, server):
        build = gate_commands(project, "none").get("build", "")
        if build and build not in [command.line for command in recipe.commands if command.role == "validator"]:
            entries.insert(0, command_entry("build", build, {}))
    for entry in entries:
        list_edits.append(change, recipe.command_validator, ("commands",), entry)
        change.done.append(f"added the gate `{entry['name']}` to {recipe.command_validator.path}")


def _write_kit(change: Change, suites: Collection[Suite]) -> None:
    outdated = {path: text for path, text in kit_files(suites).items() if change.files.content(path) != text}
    for path, text in outdated.items():
        change.put(path, text)
    if outdated:
        change.done.append(f"wrote the kit in {FOLDER}/")


def _add_check_lines(change: Change, context: CheckContext, suites: Collection[Suite]) -> None:
    """Give the generator each command in every PRD."""
    for prd in context.recipe.prds:
        if lines := [CHECK_LINES[suite] for suite in suites if suite.command not in prd.markdown.text.content]:
            PrdEditor(change, prd.path).extend_section(CHECKS, lines)
            change.done.append(f"told the generator in {prd.path} how to run the tests")


def enable_acceptance(change: Change) -> None:
    """Add the kit, its settings, unfilled tests and the gates. Written tests stay as they are."""
    context = change.context()
    if not context.release.has_recipes:
        raise EditError("hedera-harness 3.x has no command gates, so it cannot run acceptance tests")
    if not context.recipe.increments or not context.recipe.command_validator.path:
        raise EditError("the recipe names no PRD or no command validator; run `harness-spec check` to see why")
    _require_readable(context.recipe.command_validator)
    usual = [WEB, CONTRACTS] if "hardhat" in gated_contract_kinds(context) else [WEB]
    suites = list(dict.fromkeys([WEB, *(context.recipe.acceptance.gates or usual)]))
    _write_kit(change, suites)
    _complete_settings(change, context, suites)
    _add_gates(change, context, suites)
    _add_check_lines(change, context, suites)
    _sync_increments(change, context, suites)


def _remove_check_lines(editor: PrdEditor) -> None:
    for number, line in reversed(list(enumerate(editor.lines, 1))):
        if line in CHECK_LINES.values():
            editor.remove(number, number)
            editor.remove_if_empty(CHECKS)
    for number, line in enumerate(editor.lines, 1):
        if suite_run_by(line):
            editor.leave(number, "this still names the acceptance tests")


def disable_acceptance(change: Change) -> None:
    """Remove the gates, and the PRDs' lines about them. The folder stays, so that the tests can be turned on again."""
    recipe = change.context().recipe
    if not recipe.acceptance.on:
        return
    validator = recipe.command_validator
    for gate in recipe.acceptance.gates.values():
        if gate.line.strip() not in [suite.command for suite in SUITES]:
            message = "this command does more than run the acceptance tests"
            raise EditError(located_message(gate.node.place, message, "remove that part by hand"))
    commands = ("commands",)
    for entry in list_edits.remove(
        change, validator, commands, lambda node: bool(suite_run_by(node["command"].string))
    ):
        change.done.append(f"removed the gate `{entry['name'].string}` from {validator.path}")
    for prd in recipe.prds:
        if not prd.markdown.problem:
            _remove_check_lines(PrdEditor(change, prd.path))
    change.done.append(f"kept your tests in {FOLDER}/")
