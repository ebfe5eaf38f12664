"""What the rules about commands share: what a failure costs, and how a command is rewritten."""

from __future__ import annotations

import re

from ..parsing.data_edits import Edit
from ..parsing.nodes import KeyPath, Node
from ..project.commands.resolution import Resolution, Use
from ..recipe.gates import Command
from .context import CheckContext
from .violation_hits import edit_at

ALL_COMMANDS = "commands? smoke?"
_COST = {
    "baseline": "the run {}stop{} at the baseline",
    "validator": "every attempt {}fail{}",
    "deploy": "every attempt {}fail{}",
    "server": "the run {}crash{} after the first paid generation",
}


def cost(command: Command, certain: bool = True) -> str:
    ending = "es" if command.role == "server" else "s"
    return _COST[command.role].format(*(("", ending) if certain else ("may ", "")))


def foreign_uses(context: CheckContext, resolution: Resolution) -> list[Use]:
    own = context.project.managers
    return [use for use in resolution.uses if own and use.tool not in own]


def _trail_to(wanted: Node, node: Node, depth: int = 5) -> KeyPath | None:
    if node is wanted:
        return ()
    children: list[tuple[str | int, Node]] = [*node.entries.items(), *enumerate(node.items)]
    for step, child in children if depth else ():
        if (rest := _trail_to(wanted, child, depth - 1)) is not None:
            return (step, *rest)
    return None


def rewritten(context: CheckContext, node: Node, text: str) -> Edit | None:
    for document in (context.recipe.spec, context.recipe.command_validator, context.recipe.smoke):
        if key_path := _trail_to(node, document.root):
            return edit_at(document, "set", key_path, text)
    return None


def with_word(context: CheckContext, command: Command, old: str, new: str) -> Edit | None:
    """Only where `old` stands in the command once, as a word or a flag's value, and `new` needs no quotes."""
    text, count = re.subn(rf"""(?<![^\s="']){re.escape(old)}(?![^\s"'])""", lambda _: new, command.node.string)
    return rewritten(context, command.node, text) if count == 1 and re.fullmatch(r"(run )?[\w@./:-]+", new) else None
