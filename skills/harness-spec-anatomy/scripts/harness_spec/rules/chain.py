"""Rules about CHAIN's test signer: who funds it, who receives its key, and what uses it."""

from __future__ import annotations

import re

from ..parsing.data_edits import Edit
from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Node
from ..project.commands.known_programs import is_password_wrapper
from ..recipe.checklist import Assertion
from ..recipe.spec_keys import CHECKLIST, SIGNER_FILE
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.name_checks import is_variable_name
from ..rule_api.registry import rule
from ..rule_api.sample_builders import CHAIN_BLOCK, EVALUATE_ON, assertion, chain, checklist, package, spec

_HBAR_FOR_FEES = 10  # added to the funding that a remedy suggests


def _exposed_variables(context: CheckContext) -> list[Node]:
    """Return the valid variable names that receive the test signer's private key."""
    names = context.settings.root["chainValidation"]["expose"]["envVars"].strings
    return [name for name in names if context.settings.chain_on and is_variable_name(name.string)]


def _signed_assertions(context: CheckContext) -> list[Assertion]:
    """Return the assertions that have `executableWithTestSigner`."""
    checklists = context.recipe.checklists
    return [assertion for checklist_file in checklists for assertion in checklist_file.assertions if assertion.signer]


def _sample_exposing(name: str) -> dict[str, str | None]:
    return chain(f"  expose:\n    envVars: [{name}]")


@rule(
    "not-a-variable-name",
    ERROR,
    bad=chain() | spec(EVALUATE_ON + CHAIN_BLOCK.replace("HEDERA_OPERATOR_ID", "0.0.1234")),
    good=chain(),
    traits=Trait.BAD_VALUE,
)
def not_a_variable_name(context: CheckContext) -> Hits:
    """A private key, an account id or `$NAME` is written in place of a variable's name.

    The recipe loads, but the run stops because no such variable is set. The secret scan skips `.harness/`, so it would
    not stop you from committing a pasted key.
    """
    block = context.settings.root["chainValidation"]
    operator = [block["operator"][key] for key in ("accountIdEnv", "privateKeyEnv")]
    remedy = "write the name of an environment variable, and export the value in your shell"
    for node in [*operator, *block["expose"]["envVars"].strings]:
        text = node.string.strip()
        if not text or is_variable_name(text):
            continue
        if len(text) > 30 and "$" not in text:
            yield Hit(
                node,
                "this looks like a private key, but a variable's name is needed here",
                f"{remedy}; if it was ever committed, replace the key",
            )
        elif context.settings.chain_on:
            what = "an account id" if re.fullmatch(r"\d+\.\d+\.\d+(-\w+)?", text) else "not a plain name"
            yield Hit(node, f"this is {what}, but a variable's name is needed here", remedy)


@rule(
    "signer-without-chain",
    ERROR,
    "checklist chainValidation.enabled",
    bad=checklist(assertion(executableWithTestSigner=True)),
    good=chain(),
    traits=Trait.SKIPS_GRADING,
)
def signer_without_chain(context: CheckContext) -> Hits:
    """An assertion asks for the test signer, but CHAIN is off.

    The evaluator makes no transaction. It checks only that the controls are there, so the assertion can pass even if
    the feature is broken.
    """
    for checklist_file in context.recipe.checklists:
        signed = [assertion for assertion in checklist_file.assertions if assertion.signer]
        if signed and not context.settings.chain_on:
            ids = format_list(assertion.id for assertion in signed)
            yield Hit(
                signed[0].node["executableWithTestSigner"].key_or_self,
                f"`executableWithTestSigner` is set on {ids}, but CHAIN is off, so no transaction is made or graded",
                "remove the flag, or run `harness-spec enable chain` if you want to spend testnet HBAR",
            )


@rule(
    "chain-without-signer",
    WARNING,
    "checklist chainValidation.enabled",
    bad=spec(EVALUATE_ON + CHAIN_BLOCK),
    good=chain(),
)
def chain_without_signer(context: CheckContext) -> Hits:
    """CHAIN is on, but no assertion uses the test signer.

    The evaluator makes a transaction only for an assertion with `executableWithTestSigner: true`. Any deploy command
    counts as a use too.
    """
    recipe = context.recipe
    if not context.settings.chain_on or context.settings.root["chainValidation"]["deploy"]:
        return
    checklists_are_valid = not any(
        recipe.has_violations(checklist_file.document) for checklist_file in recipe.checklists
    )
    if checklists_are_valid and not _signed_assertions(context):
        message = (
            "CHAIN funds a test signer, but no assertion has `executableWithTestSigner`, so no transaction is graded"
        )
        yield Hit(
            recipe.nearest_node("chainValidation"),
            message,
            "set it on the assertion that makes a transaction, or run `harness-spec disable chain`",
        )


def _sample_spending(hbar: int) -> dict[str, str | None]:
    signed = assertion(executableWithTestSigner=True).removesuffix("}")
    return chain() | {CHECKLIST: checklist(f'{signed}, "spendsHbar": {hbar}}}')[CHECKLIST]}


@rule(
    "signer-underfunded",
    ERROR,
    "checklist chainValidation.enabled",
    bad=_sample_spending(40),
    good=_sample_spending(4),
    traits=Trait.ABOUT_PROJECT,
)
def signer_underfunded(context: CheckContext) -> Hits:
    """The assertions' `spendsHbar` uses up the test signer's funding.

    The harness funds the signer once for the whole run, and the signer also pays fees. If one assertion costs too much,
    this is an error. If only the total is too much (with one attempt for each increment), this is a warning, because a
    step may pay HBAR back.
    """
    if not context.settings.chain_on:
        return
    key = "chainValidation.fundingHbar"
    funding = context.settings.value(key)
    checklists = [increment.checklist for increment in context.recipe.increments if increment.checklist]
    amounts = [claim.node["spendsHbar"] for graded in checklists for claim in graded.assertions if claim.signer]
    amounts = [amount for amount in amounts if amount.type == "number" and amount.value > 0]
    total = sum(amount.value for amount in amounts)
    if amounts and total >= funding:
        largest = max(amounts, key=lambda amount: amount.value)
        message = (
            f"a run with no failed attempt spends {total} HBAR and fees, but the signer's funding is {funding} HBAR"
        )
        remedy = (
            f"spend less, or raise the funding, for example with `harness-spec set {key} {total + _HBAR_FOR_FEES:g}`"
        )
        yield Hit(largest, message, remedy, ERROR if largest.value >= funding else WARNING)


@rule(
    "signer-key-public",
    ERROR,
    bad=_sample_exposing("NEXT_PUBLIC_DEPLOYER_KEY"),
    good=_sample_exposing("DEPLOYER_PRIVATE_KEY"),
    traits=Trait.BAD_VALUE,
)
def signer_key_public(context: CheckContext) -> Hits:
    """The test signer's private key is exposed under a `NEXT_PUBLIC_` name.

    Every name in `expose.envVars` receives the key, and Next.js writes such variables into the browser bundle.
    """
    for name in _exposed_variables(context):
        if name.string.startswith("NEXT_PUBLIC_"):
            message = (
                f"{format_code(name.string)} receives the test signer's private key, "
                "and Next.js publishes such variables"
            )
            yield Hit(name, message, "remove it: the browser already gets the key through localStorage")


@rule(
    "signer-key-as-id", WARNING, bad=_sample_exposing("HEDERA_OPERATOR_ID"), good=_sample_exposing("HEDERA_ACCOUNT_KEY")
)
def signer_key_as_id(context: CheckContext) -> Hits:
    """A name in `expose.envVars` looks like the name of an account id or an address.

    The harness does not copy these variables from your shell. It sets every one of them to the private key. This is a
    fact for the operator's account variable, and a guess for a name that only looks like one.
    """
    operator = context.settings.root["chainValidation"]["operator"]["accountIdEnv"].string
    for name in _exposed_variables(context):
        certain = name.string in (operator, "HARNESS_SIGNER_ACCOUNT_ID", "HARNESS_SIGNER_EVM_ADDRESS")
        id_like = re.search(r"(?i:(^|_)(id|account|address|addr|network|url))$|[a-z](Id|Address)$", name.string)
        if (certain or id_like) and not name.string.startswith("NEXT_PUBLIC_"):
            message = f"{format_code(name.string)} receives the test signer's private key, not what its name says"
            yield Hit(
                name,
                message,
                "remove it, and read `HARNESS_SIGNER_ACCOUNT_ID` or `HARNESS_SIGNER_EVM_ADDRESS`",
                guess=not certain,
            )


@rule(
    "signer-file-not-ignored",
    WARNING,
    "package",
    bad=chain() | {".gitignore": "node_modules"},
    good=chain() | {".gitignore": SIGNER_FILE},
)
def signer_file_not_ignored(context: CheckContext) -> Hits:
    """`chain-signer.json` is not git-ignored.

    CHAIN saves the test signer's private key in that file.
    """
    if not context.settings.chain_on:
        return
    if unknown := context.project.why_unknown(".gitignore"):
        yield Skip(unknown)
    elif context.facts.ignored is None:
        yield Skip("git did not say what it ignores", partial=True)
    elif SIGNER_FILE not in context.facts.ignored:
        message = f"CHAIN saves a private key in `{SIGNER_FILE}`, which git does not ignore"
        remedy = f"add `{SIGNER_FILE}` to .gitignore"
        linked = context.facts.gitignore_is_link
        if linked:
            remedy += ", and make .gitignore a regular file, because git does not follow a link to it"
        fix = None if linked else Edit(".gitignore", "ignore-signer")
        yield Hit(context.recipe.nearest_node("chainValidation"), message, remedy, fix=fix)


@rule(
    "no-burner-wallet",
    NOTE,
    "package PRD checklist",
    bad=chain() | package('"dependencies": {"hashconnect": "3.0.0"}'),
    good=chain() | package('"dependencies": {"burner-connector": "0.0.20"}'),
    guess=True,
)
def no_burner_wallet(context: CheckContext) -> Hits:
    """An assertion needs the test signer, but the app seems to have no burner wallet.

    The evaluator puts the signer's key into localStorage, and only a wallet that reads it there can sign. `check` found
    no such wallet in the app's dependencies and sources, and no PRD asks for one.
    """
    settings, key = context.settings, "chainValidation.expose.browserLocalStorageKey"
    signed = _signed_assertions(context)
    if not (signed and settings.chain_on) or context.project.absent_workspaces:
        return
    wallet_words = (f"{settings.value(key)}".casefold(), "burner")
    prd_asks_for_one = any(word in prd.folded for prd in context.recipe.prds for word in wallet_words)
    if not context.facts.burner_wallet and not prd_asks_for_one:
        message = (
            "neither the app nor a PRD has a burner wallet, "
            f"so {format_code(signed[0].id)} may have nothing to sign with"
        )
        remedy = f"ask in the PRD for a wallet that reads {format_code(settings.value(key))} from localStorage"
        yield Hit(signed[0].node["executableWithTestSigner"].key_or_self, message, remedy)


def _sample_deploying(line: str) -> dict[str, str | None]:
    return chain(f"  deploy:\n    commands:\n      - {{name: deploy, command: {line}}}")


@rule(
    "deploy-through-wrapper",
    ERROR,
    bad=_sample_deploying("ts-node scripts/runHardhatDeployWithPK.ts --network hederaTestnet"),
    good=_sample_deploying("npx hardhat deploy --network hederaTestnet"),
    traits=Trait.SKIPS_GRADING,
)
def deploy_through_wrapper(context: CheckContext) -> Hits:
    """A deploy goes through Scaffold HBAR's password wrapper.

    For a live network `runHardhatDeployWithPK.ts` asks for a password, or, with no encrypted key, exits 0 without
    deploying. A wrapper that was changed to read the exposed variable is not reported.
    """
    for command, resolution in context.commands:
        if command.role != "deploy":
            continue
        if wrapper := next(filter(is_password_wrapper, resolution.programs), None):
            source = context.facts.wrapper_sources[wrapper.folder]
            reads = (rf"process\.env\.{name.string}\b(?!\s*=[^=])" for name in _exposed_variables(context))
            if not any(re.search(read, source) for read in reads if "ENCRYPTED" not in read):
                yield Hit(
                    command.node,
                    "this runs the scaffold's password wrapper, which exits 0 and deploys nothing",
                    "call `hardhat deploy` in that workspace, and expose the key under the name that its config reads",
                    guess=not wrapper.certain,
                )
        elif resolution.absent:
            yield Skip(resolution.absent)
