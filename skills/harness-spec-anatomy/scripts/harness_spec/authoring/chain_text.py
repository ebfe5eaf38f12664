"""What a PRD says of deploying and signing, which the harness's own prompt leaves out."""

from __future__ import annotations

import re

from ..project.programs import purpose
from ..project.sources import contracts_file, has_burner_wallet
from ..rulebook.subject import Subject
from .markup import span

CHAIN_HEADING = "Deploying and signing"


def gated_contracts(subject: Subject) -> list[str]:
    """The kinds of contract workspace that the recipe's commands compile or test."""
    purposes = (purpose(program) for _, resolution in subject.commands for program in resolution.programs)
    return list(dict.fromkeys(each.partition("-")[0] for each in purposes if each.endswith(("-compile", "-test"))))


def _deploy_lines(subject: Subject) -> list[str]:
    commands = [each.node.string for each in subject.recipe.commands if each.role == "deploy"]
    lines = [
        "Do not deploy. In each attempt the harness does, on testnet, after the commands under Checks have passed "
        f"and before any page is opened. It runs {', then '.join(map(span, commands))}.",
        "The deployer is the test account, and it is the only account that can sign. So it holds every role, and "
        "must be able to finish each journey alone.",
    ]
    words = " ".join(commands)
    if tags := re.search(r"--tags[ =]'?([^\s']+)", words):
        lines.append(
            f"Only deploy scripts tagged {' or '.join(map(span, tags[1].split(',')))} run. Give that tag to the "
            "script of every contract that the app uses, and let at least one script have it."
        )
    if "--reset" in words:
        lines.append("Every attempt gets fresh contracts, so no address may be hard-coded and no state carries over.")
    return lines


def chain_lines(subject: Subject) -> list[str]:
    settings, project, app = subject.settings, subject.project, subject.project.app
    lines = []
    if settings.deploys:
        lines += _deploy_lines(subject)
    elif gated_contracts(subject):
        lines.append("Nothing is deployed, by you or by the harness. A page must work while its contract is absent.")
    if lines and (path := contracts_file(project.files, app)):
        lines.append(
            f"Contract names and functions are types, taken from `{path}`, and are checked before any deploy. So "
            "when you add or change a contract, write its entry there yourself, under the target chain, with the "
            "compiled ABI and the zero address. A deploy rewrites that file."
        )
    if settings.chain_on:
        if not settings.deploys:
            lines.append("One funded testnet account tries the app, and it is the only account that can sign.")
        key = span(settings.value("chainValidation.expose.browserLocalStorageKey"))
        lines.append(
            f"The test account connects through the burner wallet, whose key is in localStorage under {key}."
            if has_burner_wallet(project, app)
            else "The app has no burner wallet, and the test account can use no other. Unless an earlier increment "
            f"did, add one for testnet: it signs with the ECDSA key that it finds in localStorage under {key}."
        )
    return [f"- {line}" for line in lines]
