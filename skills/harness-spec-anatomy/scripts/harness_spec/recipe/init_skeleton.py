"""Recognises the files that `hedera-harness init` wrote, if nobody has edited them.

Their exact text differs between releases and is not known here. So any text that could be the user's counts as an edit.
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
_INSTRUCTION_TO_AUTHOR = r"(?:Describe|Replace this|Say what)\b[^.\n]*\.?"


def began_as_skeleton(recipe: Recipe) -> bool:
    """Return whether the recipe still has the name that `init` gave it."""
    return bool(recipe.spec.root["name"].value == INIT_VALUES["name"])


def _has_only_instructions(prd: Prd) -> bool:
    """Return whether a PRD has only `init`'s title, headings, and sentences that tell the author what to write."""
    title, *paragraphs = re.split(r"\n\s*\n", prd.markdown.text.content.replace("\r", "").strip())
    body = "\n".join(paragraphs)
    asks = re.fullmatch(rf"(?:(?:##+ [^\n]+\n)?{_INSTRUCTION_TO_AUTHOR}(?:\n|$))*", body)
    return title == f"# {_INIT_TITLE}" and bool(asks) and not prd.route_list


def _comments_only_show_keys(spec: Document) -> bool:
    """Return whether every comment is empty or is a known key that was commented out."""
    shown = (re.fullmatch(r"#(?: ?(\w+):.*| {2,}(?:- .*|\w+:.*))?", comment.text) for comment in spec.comments)
    return all(found and (not found[1] or is_declared(found[1])) for found in shown)


def _holds_only_init_values(document: Document) -> bool:
    """Return whether `init` wrote every value. `forbiddenCommands` is skipped, because nothing reads it."""
    known = (*_INIT_PATHS, *_INIT_COMMANDS, *_INIT_COMMANDS.values(), *_INIT_SETTINGS)
    unread = document.root["forbiddenCommands"].items
    values = (node for node in document.root.walk() if node.type not in ("list", "mapping") and node not in unread)
    return all(node.value in known for node in values)


def is_untouched_skeleton(recipe: Recipe) -> bool:
    """Return whether nothing in the recipe could be the user's work."""
    root = recipe.spec.root
    problems = [part.file.problem for part in recipe.parts if part.file.problem]
    return (
        all(root[key].value == value for key, value in INIT_VALUES.items())
        and set(root.entries) <= {"schemaVersion", "name", "description", "baseline"}
        and all(problem.kind == "missing" for problem in problems)
        and _comments_only_show_keys(recipe.spec)
        and all(_has_only_instructions(prd) for prd in recipe.prds if not prd.markdown.problem)
        and all(map(_holds_only_init_values, (recipe.static, recipe.command_validator)))
        and _holds_only_init_values(Document(recipe.spec.text, root["baseline"]))
    )
