"""Smoke files, checklists and CHAIN's settings. `new`, `enable` and `add-increment` all draft them here.

A journey is a mapping in the form of the brief's.
"""

from __future__ import annotations

import json
import os
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from ..documents.nodes import Unusable
from ..project.app import Project
from ..project.git import ignored
from ..project.toolchain import Deploy
from ..recipe.journeys import words
from ..recipe.routes import is_app_route, parse_route
from ..recipe.spec_keys import CHECKLIST, PRD, SIGNER_FILE
from .change import Change
from .editor.fragments import USUAL, block
from .prd_text import one_line
from .refusal import Refused, located

Data = dict[str, Any]
UNFILLED = "REPLACE_ME"
OPERATOR = {"accountIdEnv": "HEDERA_OPERATOR_ID", "privateKeyEnv": "HEDERA_OPERATOR_KEY"}
_EVALUATION_RULES = {
    "posture": "Judge only what you see in the running app.",
    "failOnUncertainty": "An assertion that you cannot confirm has failed.",
}


def json_file(data: Data) -> str:
    return json.dumps(data, indent=2, ensure_ascii=False) + "\n"


def slug(text: str, otherwise: str) -> str:
    return "-".join(word for word in words(text) if word.isascii())[:48].strip("-") or otherwise


def prd_path(number: int, title: str) -> str:
    return f".harness/prds/{number:02}-{slug(title, 'increment')}.md"


def checklist_path(prd: str) -> str:
    """Named after its PRD, so that `enable` finds it again after `disable`."""
    return CHECKLIST if prd == PRD else f".harness/evals/{posixpath.splitext(posixpath.basename(prd))[0]}.json"


def _page(journey: Data, assertion: Data) -> str:
    return str(assertion.get("route") or journey.get("example") or journey["route"])


def smoke_file(journeys: list[Data], command: str, address: str) -> str:
    """For the first increment's journeys."""
    paths = [_page(journey, each) for journey in journeys for each in (Data(), *(journey.get("assertions") or ()))]
    routes = [route for route in map(parse_route, paths) if route.is_page and is_app_route(route) and route.text]
    pages = {route.segments: route.text for route in reversed(routes) if not route.is_pattern}
    visits = [{"name": slug(path, path.strip("/") or "home"), "path": path} for path in reversed(pages.values())]
    server = block({"server": {"command": command, "url": address}}, USUAL)
    lines = [
        "# SMOKE starts this server, and fails a route that answers an error, is blank or logs a console error.",
        *server,
        "",
        "# Every route is visited from the first increment on. Write real paths, not patterns.",
        *block({"routes": visits or [{"name": "home", "path": "/"}]}, USUAL),
    ]
    return "\n".join(lines) + "\n"


def assertions_of(journeys: list[Data], ids: Iterator[str]) -> list[Data]:
    return [
        {
            "id": next(ids),
            "journey": one_line(journey["title"]),
            **({"route": _page(journey, each)} if _page(journey, each) else {}),
            "statement": each["statement"].strip(),
            "howToVerify": each["verify"].strip() if isinstance(each["verify"], str) else each["verify"],
            "severity": (each.get("severity") or "major").strip(),
            **({"walletRequired": True} if journey.get("wallet") or each.get("signer") else {}),
            **({"executableWithTestSigner": True} if each.get("signer") else {}),
        }
        for journey in journeys
        for each in journey["assertions"]
    ]


def checklist_file(name: str, assertions: list[Data]) -> str:
    routes = dict.fromkeys(each["route"] for each in assertions if isinstance(each.get("route"), str))
    return json_file(
        {"name": name, "routes": list(routes), "assertions": assertions, "evaluationRules": _EVALUATION_RULES}
    )


def critical(assertions: list[Data]) -> list[Data]:
    """What later checklists repeat, so that a regression is seen."""
    return [each for each in assertions if each.get("severity") == "critical"]


def chain_block(wanted: Data, deploy: Deploy | None) -> Data:
    """`wanted` is the brief's `chain`. `deploy` is the project's own way to deploy."""
    listed = wanted.get("deploy", [deploy.command] if deploy else [])
    commands = [each if isinstance(each, dict) else {"command": each} for each in listed]
    named = [
        {"name": each.get("name") or f"deploy-{number}".removesuffix("-1"), "command": each["command"]}
        for number, each in enumerate(commands, 1)
    ]
    own = [deploy.key_variable] if deploy and commands else []
    variables = wanted.get("env_vars", own)
    if "deploy" not in wanted:  # the command is ours, so it gets the key that it needs
        variables = list(dict.fromkeys([*own, *variables]))
    return {
        "enabled": True,
        "network": "testnet",
        "operator": dict(OPERATOR),
        **({"fundingHbar": wanted["funding_hbar"]} if wanted.get("funding_hbar", 10) != 10 else {}),
        **({"expose": {"envVars": variables}} if variables else {}),
        **({"deploy": {"commands": named}} if named else {}),
    }


def ignore_signer_file(change: Change, project: Project) -> None:
    if ignored(project.files, [SIGNER_FILE]):
        return
    if os.path.islink(project.files.locate(".gitignore")):
        raise Refused(f"git does not follow a linked .gitignore, so it would not ignore {SIGNER_FILE}; make it a file")
    try:
        old = project.files.text(".gitignore") if project.files.kind(".gitignore") else None
    except Unusable as problem:
        raise Refused(located(problem.place, problem.message, problem.remedy)) from None
    text, newline = (old.bom + old.content, old.newline) if old else ("", "\n")
    text += newline if re.search(r"[^\n\ufeff]\Z", text) else ""
    change.put(".gitignore", f"{text}{SIGNER_FILE}{newline}")
    change.done.append(f"added {SIGNER_FILE}, which will hold the test signer's key, to .gitignore")
