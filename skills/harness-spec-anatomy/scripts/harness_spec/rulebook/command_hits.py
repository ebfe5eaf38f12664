"""What the rules about commands share: what a failure costs, and how a command is rewritten."""

from __future__ import annotations

import re

from ..documents.edits import Edit
from ..documents.nodes import Node, Trail
from ..project.resolution import Resolution, Use
from ..recipe.gates import Command
from .deviations import edit_at
from .subject import Subject

ALL_COMMANDS = "commands? smoke?"
_COST = {
    "baseline": "the run {}stop{} at the baseline",
    "validator": "every attempt {}fail{}",
    "deploy": "every attempt {}fail{}",
    "server": "the run {}crash{} after the first paid generation",
}


def cost(command: Command, sure: bool = True) -> str:
    ending = "es" if command.role == "server" else "s"
    return _COST[command.role].format(*(("", ending) if sure else ("may ", "")))


def foreign_uses(subject: Subject, resolution: Resolution) -> list[Use]:
    own = subject.project.managers
    return [use for use in resolution.uses if own and use.tool not in own]


def _trail_to(wanted: Node, node: Node, depth: int = 5) -> Trail | None:
    if node is wanted:
        return ()
    children: list[tuple[str | int, Node]] = [*node.entries.items(), *enumerate(node.items)]
    for step, child in children if depth else ():
        if (rest := _trail_to(wanted, child, depth - 1)) is not None:
            return (step, *rest)
    return None


def rewritten(subject: Subject, node: Node, text: str) -> Edit | None:
    for document in (subject.recipe.spec, subject.recipe.command_validator, subject.recipe.smoke):
        if trail := _trail_to(node, document.root):
            return edit_at(document, "set", trail, text)
    return None


def with_word(subject: Subject, command: Command, old: str, new: str) -> Edit | None:
    """Only where `old` stands in the command once, as a word or a flag's value, and `new` needs no quotes."""
    text, count = re.subn(rf"""(?<![^\s="']){re.escape(old)}(?![^\s"'])""", lambda _: new, command.node.string)
    return rewritten(subject, command.node, text) if count == 1 and re.fullmatch(r"(run )?[\w@./:-]+", new) else None
