"""Recognising what `hedera-harness init` wrote, as long as nobody has worked on it.

Its exact text differs between releases and is not known here, so whatever could be the user's is taken to be.
"""

from __future__ import annotations

import re

from ..parsing.nodes import Document
from .model import Recipe
from .prd import Prd
from .spec_keys import is_declared

INIT_VALUES = {"name": "my-feature", "description": "What you want the agent to build in this project."}
_INIT_TITLE = "Feature brief (edit me)"
_INIT_PATHS = (
    *("README.md", "AGENTS.md", "package.json", "packages/nextjs/package.json"),
    *(".harness/spec.yaml", ".harness/prd.md", ".env", "packages/nextjs/.env"),
)
_INIT_COMMANDS = {"install": "yarn install", "lint": "yarn lint", "build": "yarn next:build"}
_INIT_SETTINGS = ("packageManager", "yarn@3.2.3", 180_000, 300_000, True)
_TO_THE_AUTHOR = r"(?:Describe|Replace this|Say what)\b[^.\n]*\.?"


def began_as_skeleton(recipe: Recipe) -> bool:
    return bool(recipe.spec.root["name"].value == INIT_VALUES["name"])


def _only_asks_to_be_written(prd: Prd) -> bool:
    """Beside its title it has only sentences that tell the author what to write, each perhaps under a heading."""
    title, *paragraphs = re.split(r"\n\s*\n", prd.markdown.text.content.replace("\r", "").strip())
    body = "\n".join(paragraphs)
    asks = re.fullmatch(rf"(?:(?:##+ [^\n]+\n)?{_TO_THE_AUTHOR}(?:\n|$))*", body)
    return title == f"# {_INIT_TITLE}" and bool(asks) and not prd.route_list


def _comments_only_show_keys(spec: Document) -> bool:
    shown = (re.fullmatch(r"#(?: ?(\w+):.*| {2,}(?:- .*|\w+:.*))?", comment.text) for comment in spec.comments)
    return all(found and (not found[1] or is_declared(found[1])) for found in shown)


def _holds_only_init_values(document: Document) -> bool:
    """`forbiddenCommands` is a list that `init` writes and nothing reads."""
    known = (*_INIT_PATHS, *_INIT_COMMANDS, *_INIT_COMMANDS.values(), *_INIT_SETTINGS)
    unread = document.root["forbiddenCommands"].items
    values = (node for node in document.root.walk() if node.type not in ("list", "mapping") and node not in unread)
    return all(node.value in known for node in values)


def is_untouched_skeleton(recipe: Recipe) -> bool:
    root, present = (
        recipe.spec.root,
        [p for p in recipe.parts if not p.file.problem or p.file.problem.kind != "missing"],
    )
    return (
        all(root[key].value == value for key, value in INIT_VALUES.items())
        and set(root.entries) <= {"schemaVersion", "name", "description", "baseline"}
        and not any(part.file.problem for part in present)
        and _comments_only_show_keys(recipe.spec)
        and all(_only_asks_to_be_written(prd) for prd in recipe.prds if not prd.markdown.problem)
        and all(map(_holds_only_init_values, (recipe.static, recipe.command_validator)))
        and _holds_only_init_values(Document(recipe.spec.text, root["baseline"]))
    )
