"""Choose CHAIN's settings: what is deployed and how much HBAR the test signer needs. Keep its key out of git."""

from __future__ import annotations

import math
import os
import posixpath
import re

from ...parsing.escaping import format_list
from ...parsing.nodes import DocumentError
from ...project.gate_commands import Deploy, has_deploy_records
from ...project.git import ignored_paths
from ...project.source_facts import has_burner_wallet
from ...project.workspaces import Project
from ...recipe.checklist import Assertion
from ...recipe.spec_keys import SIGNER_FILE
from ...rule_api.context import CheckContext
from ..write.change import Change
from ..write.errors import EditError, located_message
from .chain_text import gated_contract_kinds
from .checklists import SPENDS
from .existing_contracts import listed_contracts, redeployed_contracts
from .recipe_files import Data, slug

_OPERATOR = {"accountIdEnv": "HEDERA_OPERATOR_ID", "privateKeyEnv": "HEDERA_OPERATOR_KEY"}
_FUNDING = "chainValidation.fundingHbar"
# Allowances, not measurements. What is left goes back to the operator.
_HBAR_FOR_A_CONTRACT, _HBAR_FOR_FEES = 5, 2


def chain_block(wanted: Data, deploy: Deploy | None) -> Data:
    """Return the value of `chainValidation`.

    `wanted` is the brief's `chain`, and `deploy` is how the project deploys.
    """
    given = wanted.get("deploy", [deploy.command] if deploy else [])
    commands = [command if isinstance(command, dict) else {"command": command} for command in given]
    named = [
        {"name": command.get("name") or f"deploy-{number}".removesuffix("-1"), "command": command["command"]}
        for number, command in enumerate(commands, 1)
    ]
    key_variables = [deploy.key_variable] if deploy and commands else []
    variables = wanted.get("env_vars", key_variables)
    if "deploy" not in wanted:  # the command is ours, so it gets the key that it needs
        variables = list(dict.fromkeys([*key_variables, *(variables or ())]))
    return {
        "enabled": True,
        "network": "testnet",
        "operator": dict(_OPERATOR),
        **({"expose": {"envVars": variables}} if variables else {}),
        **({"deploy": {"commands": named}} if named else {}),
    }


def contracts_among(files: list[str]) -> set[str]:
    return {path for path in files if path.endswith(".sol") and not path.endswith((".t.sol", ".s.sol"))}


def deploy_tags(change: Change, name: str, files: list[list[str]]) -> list[str]:
    """Return the tags of the scripts to run, or none to run them all. `files` has each increment's.

    A deploy drops from the app each contract that has no record and whose script did not run. It also fails when
    it deploys nothing, and it runs from the first increment on.
    """
    project = Project(change.files)
    if listed_contracts(project) and not has_deploy_records(project):
        return []
    if contracts_among(files[0]) or not any(map(contracts_among, files)):
        return [slug(name, "feature")]
    change.left.append(
        "the first increment has no contract, so each attempt pays for every deploy script; "
        "to run only your own, deliver a contract first and add `--tags`"
    )
    return []


def _signer_spending(assertion: Assertion) -> float:
    """Return the HBAR that one check of this assertion costs the test signer."""
    if not assertion.signer:
        return 0
    spends = assertion.node[SPENDS]
    return _HBAR_FOR_FEES + (float(spends.value) if spends.type == "number" else 0)


def _hbar_needed(context: CheckContext) -> int:
    """Return the HBAR for every attempt of every increment, because the signer is funded only once."""
    contracts, per_attempt = set(redeployed_contracts(context)), 0.0
    for increment in context.recipe.increments:
        for path in contracts_among(increment.prd.deliverables):
            contracts.add(posixpath.basename(path).removesuffix(".sol"))
        if context.settings.deploys:
            per_attempt += _HBAR_FOR_A_CONTRACT * max(len(contracts), 1)
        if increment.checklist:
            for assertion in increment.checklist.assertions:
                per_attempt += _signer_spending(assertion)
    needed = per_attempt * context.settings.attempts
    return math.ceil(needed) if math.isfinite(needed) else 0


def _ask_about_spending(change: Change, context: CheckContext, amount: float) -> None:
    """Name the signed assertions that do not say what they spend. Only the user knows if they cost more than a fee."""
    assertions = [assertion for checklist in context.recipe.checklists for assertion in checklist.assertions]
    if ids := [assertion.id for assertion in assertions if assertion.signer and not assertion.node[SPENDS]]:
        change.left.append(
            f"the test signer gets {amount} HBAR, "
            f"and only fees were counted for {format_list(dict.fromkeys(ids))}. If one "
            "pays more, add that for every attempt: creating a token costs 1 USD, for which Hedera's tutorials send "
            f"15 HBAR. Use `spends_hbar` in the brief, or `harness-spec set {_FUNDING} N`"
        )


def fund_signer(change: Change, chosen: float | None = None, before: CheckContext | None = None) -> None:
    """Raise the funding to what the recipe can spend, if that is more than `before`. A `chosen` amount is kept."""
    context = change.context()
    if not context.settings.chain_on:
        return
    needed, present = _hbar_needed(context), context.settings.value(_FUNDING)
    if before and needed <= _hbar_needed(before):
        return
    amount = chosen or max(needed, present)
    if amount != present:
        change.edit_spec("set", tuple(_FUNDING.split(".")), amount)
        if not chosen:
            change.done.append(f"gave the test signer {amount} HBAR, to last through every attempt")
    if amount < needed:
        change.left.append(
            f"every attempt's deploys and spending may take {needed} HBAR, and the test signer gets {amount}; "
            f"run `harness-spec set {_FUNDING} {needed}`"
        )
    if not chosen:
        _ask_about_spending(change, context, amount)


def _ignore_signer_file(change: Change, project: Project) -> None:
    if ignored_paths(project.files, [SIGNER_FILE]):
        return
    if os.path.islink(project.files.locate(".gitignore")):
        raise EditError(
            f"git does not follow a linked .gitignore, so it would not ignore {SIGNER_FILE}; make it a file"
        )
    try:
        old = project.files.text(".gitignore") if project.files.kind(".gitignore") else None
    except DocumentError as problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy)) from None
    text, newline = (old.bom + old.content, old.newline) if old else ("", "\n")
    text += newline if re.search(r"[^\n\ufeff]\Z", text) else ""
    change.put(".gitignore", f"{text}{SIGNER_FILE}{newline}")
    change.done.append(f"added {SIGNER_FILE}, which will hold the test signer's key, to .gitignore")


def _list_redeployed_contracts(change: Change, context: CheckContext) -> None:
    if names := redeployed_contracts(context):
        change.left.append(
            f"each attempt also deploys {format_list(names)} again, at new addresses, "
            "so that the app keeps them. To keep "
            "today's addresses instead, give `chain: {tags: [YOUR-TAG]}` in the brief"
        )


def prepare_project(change: Change, just_turned_on: bool = True) -> None:
    """Make git ignore the signer's key file. If CHAIN was just turned on, tell the user what that means here."""
    context = change.context()
    _ignore_signer_file(change, context.project)
    if just_turned_on:
        _list_redeployed_contracts(change, context)
    if just_turned_on and gated_contract_kinds(context) and not context.settings.deploys:
        change.left.append("CHAIN deploys nothing; to deploy, set `chainValidation.deploy.commands`")
    if just_turned_on and not has_burner_wallet(context.project, context.project.app):
        change.left.append("the test signer needs a burner wallet and none was found, so the PRD asks for one")
