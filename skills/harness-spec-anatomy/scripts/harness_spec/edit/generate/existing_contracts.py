"""The contracts that an app has already, and what a deploy does to them.

Scaffold HBAR rewrites `deployedContracts.ts` from Hardhat's git-ignored `deployments` folder. `--reset` empties that
folder first, so the file then lists only the contracts whose scripts ran.
"""

from __future__ import annotations

import re

from ...project.remembered import remembered
from ...project.source_facts import contracts_file
from ...project.workspaces import Project
from ...rule_api.context import CheckContext

_CONTRACT_ENTRY = r"""\b(\w+)["']?\s*:\s*\{\s*["']?address["']?\s*:"""


@remembered("listed-contracts")
def listed_contracts(project: Project) -> list[str]:
    """Return the names of the contracts in the app's `deployedContracts.ts`."""
    path = contracts_file(project.files, project.app)
    return list(dict.fromkeys(re.findall(_CONTRACT_ENTRY, project.files.content(path)))) if path else []


def deploy_commands(context: CheckContext) -> list[str]:
    """Return the command lines that CHAIN runs in each attempt."""
    return [command.node.string for command in context.recipe.commands if command.role == "deploy"]


def redeployed_contracts(context: CheckContext) -> list[str]:
    """Return the names of the app's contracts that each attempt deploys again."""
    runs_every_script = any(
        "hardhat deploy" in line and "--reset" in line and "--tags" not in line for line in deploy_commands(context)
    )
    return listed_contracts(context.project) if runs_every_script else []
