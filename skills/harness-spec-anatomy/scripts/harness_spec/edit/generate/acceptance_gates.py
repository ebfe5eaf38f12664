"""Choose the acceptance gates and their settings, and tell the user what is left to do."""

from __future__ import annotations

from collections.abc import Collection

from ...project.gate_commands import contract_workspaces
from ...project.production_server import acceptance_server
from ...project.remembered import remembered
from ...project.workspaces import Project
from ...recipe.acceptance import CONTRACTS, FOLDER, WEB, Suite
from ..write.change import Change
from ..write.errors import EditError
from .recipe_files import Data
from .time_limits import MeasuredSeconds, command_entry


def suites_of(brief: Data) -> list[Suite]:
    """Return the suites that a brief asks for."""
    if not brief.get("acceptance"):
        return []
    return [WEB, CONTRACTS] if brief.get("contracts") == "hardhat" else [WEB]


def gate_entries(suites: Collection[Suite], measured: MeasuredSeconds) -> list[dict[str, object]]:
    """Return the command validator's entries for these suites."""
    return [command_entry(suite.gate, suite.command, measured) for suite in suites]


def server_settings(project: Project, dev_command: str) -> Data:
    """Return the `server` of settings.json. Raise EditError if the app has no server."""
    command = acceptance_server(project, dev_command)
    if not command:
        raise EditError(
            "the acceptance tests need a server, and no script starts one; "
            "add a `start` script that serves the app on the port in `PORT`"
        )
    return {"command": command}


@remembered("acceptance-contracts")
def contract_settings(project: Project) -> Data:
    """Return the `contracts` of settings.json."""
    return {"folder": contract_workspaces(project).get("hardhat", project.root).folder}


def list_test_steps(change: Change) -> None:
    """Tell the user to write the tests."""
    change.left.append(
        f"replace each `unwritten()` in {FOLDER}/ with the test's steps (see `harness-spec explain acceptance`). "
        "Then try the tests with `harness-spec prove --sketch PAGE.html`"
    )
