"""Helpers for the rules about commands: say what a failure costs, and build the edit that fixes a command."""

from __future__ import annotations

import re

from ..parsing.data_edits import Edit
from ..parsing.nodes import KeyPath, Node
from ..project.commands.resolution import ManagerUse, Resolution
from ..recipe.gates import Command
from .context import CheckContext
from .violation_hits import edit_at

ALL_COMMANDS = "commands? smoke?"
_CERTAIN_COST_BY_ROLE = {
    "baseline": "the run stops at the baseline",
    "validator": "every attempt fails",
    "deploy": "every attempt fails",
    "server": "the run crashes after the first paid generation",
}
_POSSIBLE_COST_BY_ROLE = {
    "baseline": "the run may stop at the baseline",
    "validator": "every attempt may fail",
    "deploy": "every attempt may fail",
    "server": "the run may crash after the first paid generation",
}


def describe_failure_cost(command: Command, certain: bool = True) -> str:
    """Return the words that say what happens to the run when this command fails."""
    costs = _CERTAIN_COST_BY_ROLE if certain else _POSSIBLE_COST_BY_ROLE
    return costs[command.role]


def uses_of_other_managers(context: CheckContext, resolution: Resolution) -> list[ManagerUse]:
    """Return the calls of a package manager that the project does not use."""
    project_managers = context.project.managers
    return [use for use in resolution.uses if project_managers and use.tool not in project_managers]


def _key_path_to(wanted: Node, node: Node, depth: int = 5) -> KeyPath | None:
    """Return the keys that lead from `node` to `wanted`, looking at most `depth` levels down."""
    if node is wanted:
        return ()
    if depth == 0:
        return None
    children: list[tuple[str | int, Node]] = [*node.entries.items(), *enumerate(node.items)]
    for step, child in children:
        if (rest := _key_path_to(wanted, child, depth - 1)) is not None:
            return (step, *rest)
    return None


def edit_to_set_command(context: CheckContext, node: Node, text: str) -> Edit | None:
    """Return the edit that sets a command's node to `text`, or None if there is no safe one."""
    for document in (context.recipe.spec, context.recipe.command_validator, context.recipe.smoke):
        if key_path := _key_path_to(node, document.root):
            return edit_at(document, "set", key_path, text)
    return None


def edit_to_replace_word(context: CheckContext, command: Command, old: str, new: str) -> Edit | None:
    """Return the edit that replaces the word `old` in a command with `new`.

    Return None unless `old` appears exactly once, as a word or as a flag's value, and `new` needs no quotes.
    """
    whole_word = rf"""(?<![^\s="']){re.escape(old)}(?![^\s"'])"""
    text, count = re.subn(whole_word, lambda _: new, command.node.string)
    needs_no_quotes = re.fullmatch(r"(run )?[\w@./:-]+", new)
    return edit_to_set_command(context, command.node, text) if count == 1 and needs_no_quotes else None
