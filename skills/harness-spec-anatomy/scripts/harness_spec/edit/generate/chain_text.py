"""Write the PRD's section on deploying and signing, which the harness's own prompt does not cover."""

from __future__ import annotations

import re

from ...project.commands.known_programs import purpose
from ...project.source_facts import contracts_file, has_burner_wallet
from ...rule_api.context import CheckContext
from .existing_contracts import deploy_commands, listed_contracts, redeployed_contracts
from .markdown_text import code_span

CHAIN_HEADING = "Deploying and signing"
_HBAR_UNITS = (
    "One HBAR is 10^18 in the value that a wallet or script sends through the JSON-RPC relay. It is 10^8 in Solidity "
    "(msg.value, balances, amounts passed as arguments) and on the mirror node."
)


def gated_contract_kinds(context: CheckContext) -> list[str]:
    """Return the kinds of contract workspace that the recipe's commands compile or test."""
    purposes = (purpose(program) for _, resolution in context.commands for program in resolution.programs)
    return list(dict.fromkeys(name.partition("-")[0] for name in purposes if name.endswith(("-compile", "-test"))))


def _deploy_lines(context: CheckContext) -> list[str]:
    commands = deploy_commands(context)
    lines = [
        "Do not deploy. In each attempt the harness does, on testnet, after the commands under Checks have passed "
        f"and before any page is opened. It runs {', then '.join(map(code_span, commands))}.",
        "The deployer is the test account, and it is the only account that can sign. So it holds every role, and "
        "must be able to finish each journey alone.",
    ]
    words = " ".join(commands)
    if tags := re.search(r"--tags[ =]'?([^\s']+)", words):
        lines.append(
            f"Only deploy scripts tagged {' or '.join(map(code_span, tags[1].split(',')))} run. Give that tag to the "
            "script of every contract that you add or change, and let at least one script have it."
        )
    if "--reset" in words:
        lines.append("Every attempt gets fresh contracts, so no address may be hard-coded and no state carries over.")
    elif "hardhat deploy" in words:
        lines.append(
            "Hardhat reuses an unchanged contract, with its state. So for each contract that you add or change, call "
            "`deployments.delete(NAME)` in its script before `deploy`. Leave the other records in `deployments/` alone."
        )
    return lines


def _existing_contract_lines(context: CheckContext) -> list[str]:
    """Return what the generator must do so that a deploy drops none of the app's contracts."""
    project = context.project
    names = ", ".join(map(code_span, listed_contracts(project)))
    if not names or not context.settings.deploys:
        return []
    external = project.app.path("contracts/externalContracts.ts")
    keep = " Keep their deploy scripts, which run again in each attempt." if redeployed_contracts(context) else ""
    return [
        f"The app has these contracts already, and each must stay available to its pages: {names}.{keep} A deploy "
        "drops each entry that it neither deploys nor finds among its own records. Copy every such entry, on any "
        f"chain, to `{external}`. Copy no other, because an entry there hides a deployed one."
    ]


def chain_lines(context: CheckContext) -> list[str]:
    """Return the bullets of the section, or none if the recipe has no contracts and no CHAIN."""
    settings, project, app = context.settings, context.project, context.project.app
    lines = []
    if settings.deploys:
        lines += _deploy_lines(context)
    elif gated_contract_kinds(context):
        lines.append("Nothing is deployed, by you or by the harness. A page must work while its contract is absent.")
    if lines and (path := contracts_file(project.files, app)):
        lines.append(
            f"Contract names and functions are types, taken from `{path}`, and are checked before any deploy. So "
            "when you add or change a contract, write its entry there yourself, under the target chain, with the "
            "compiled ABI and the zero address. A deploy rewrites that file."
        )
    lines += _existing_contract_lines(context)
    if settings.chain_on:
        if not settings.deploys:
            lines.append("One funded testnet account tries the app, and it is the only account that can sign.")
        key = code_span(settings.value("chainValidation.expose.browserLocalStorageKey"))
        lines.append(
            f"The test account connects through the burner wallet, whose key is in localStorage under {key}."
            if has_burner_wallet(project, app)
            else "The app has no burner wallet, and the test account can use no other. Unless an earlier increment "
            f"did, add one for testnet: it signs with the ECDSA key that it finds in localStorage under {key}."
        )
    if lines:
        lines.append(_HBAR_UNITS)
    return [f"- {line}" for line in lines]
