"""The acceptance files that `new` and `update` write for a brief."""

from __future__ import annotations

from ...project.gate_commands import dev_server
from ...recipe.acceptance import CONTRACTS, FOLDER, SETTINGS, WEB, Suite
from ..write.change import Change
from ..write.generated_file import GeneratedFile, Policy
from .acceptance_files import CONTRACT_TEST_TITLE, kit_files, unfilled_tests
from .acceptance_gates import contract_settings, list_test_steps, server_settings, suites_of
from .markdown_text import one_line
from .recipe_files import Data, json_file, slug


def _indexes_with_contracts(increments: list[Data]) -> list[int]:
    """Return the increments that state an interface or deliver a Solidity file. If none does, return the first."""
    found = []
    for index, increment in enumerate(increments):
        files = [*(increment.get("files") or ()), *(increment.get("contains") or ())]
        if increment.get("interface") or any(path.endswith(".sol") for path in files):
            found.append(index)
    return found or [0]


def _test_titles(suite: Suite, increment: Data) -> list[str]:
    """Return the titles of an increment's tests. The kit has no wallet, so journeys without one are preferred."""
    if suite is CONTRACTS:
        return [CONTRACT_TEST_TITLE]
    journeys = [journey for journey in increment["journeys"] if not journey.get("wallet")]
    return [one_line(journey["title"]) for journey in journeys or increment["journeys"][:1]]


def _list_missing_interfaces(draft: Change, increments: list[Data]) -> None:
    for index in _indexes_with_contracts(increments):
        if not increments[index].get("interface"):
            draft.left.append(f"give increment {index + 1} an `interface` in the brief, for its contract test to use")


def acceptance_files(draft: Change, brief: Data, prds: list[str]) -> list[GeneratedFile]:
    """Return the kit, settings.json and the unfilled tests, or nothing if the brief does not ask for them."""
    suites, increments = suites_of(brief), brief["increments"]
    if not suites:
        return []
    project = draft.context().project
    entries: list[Data] = [{"prd": path} for path in prds]
    tests = []
    for suite in suites:
        for index in range(len(increments)) if suite is WEB else _indexes_with_contracts(increments):
            name = f"{index + 1:02}-{slug(increments[index]['title'], 'increment')}{suite.suffix}"
            entries[index][suite.key] = name
            text = unfilled_tests(suite, _test_titles(suite, increments[index]))
            tests.append(GeneratedFile(f"{FOLDER}/{name}", text, Policy.WRITE_ONCE, f"{suite.gate} test", index))
    list_test_steps(draft)
    settings = {"server": server_settings(project, brief.get("server") or dev_server(project)[0])}
    if CONTRACTS in suites:
        settings["contracts"] = contract_settings(project)
        _list_missing_interfaces(draft, increments)
    text = json_file({**settings, "increments": entries, "values": brief.get("values") or {}})
    kit = [GeneratedFile(path, source, Policy.REFRESH) for path, source in kit_files(suites).items()]
    return [GeneratedFile(SETTINGS, text, Policy.MERGE), *tests, *kit]
