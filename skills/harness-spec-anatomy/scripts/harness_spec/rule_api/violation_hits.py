"""Turns a schema violation into a hit: a message, a remedy and, if there is one, a safe fix."""

from __future__ import annotations

import math
import re

from ..parsing.data_edits import Edit, EditAction
from ..parsing.escaping import format_code
from ..parsing.nodes import Document, KeyPath, Node
from ..parsing.yaml_reader import parse_plain_scalar
from ..recipe.schema import CRASHES, DROPPED, FAILS, SKIPS, Field, SchemaViolation
from ..recipe.typo_suggestions import closest_name
from .hits import Hit

_SWITCH_WORDS = {
    **dict.fromkeys(("false", "no", "n", "off", "0", "disabled"), False),
    **dict.fromkeys(("true", "yes", "y", "on", "1", "enabled"), True),
}


def key_name(key_path: KeyPath) -> str:
    """Return a key path as users write it, such as `routes[0].path`."""
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in key_path).removeprefix(".")


def meant_switch(node: Node) -> bool | None:
    """Return the boolean that a value such as `no` or `1` stands for, or None."""
    return _SWITCH_WORDS.get(str(node.value).strip().lower()) if node.type in ("string", "number") else None


def meant_number(node: Node) -> float | None:
    """Return the number that a string such as `"60_000"` stands for, or None."""
    value = parse_plain_scalar(node.string.strip().replace("_", ""))
    return value if type(value) in (int, float) and math.isfinite(value) else None


def edit_at(document: Document, action: EditAction, key_path: KeyPath, value: object = None) -> Edit | None:
    """Return an edit of this key, or None if a YAML anchor or alias would change other places too."""
    if any(document.root.follow(key_path[:length]).shared for length in range(len(key_path) + 1)):
        return None
    return Edit(document.path, action, key_path, value)


def _is_list_of_strings(field: Field) -> bool:
    return field.type == "list" and field.item is not None and field.item.type == "string"


def _is_one_list_item(node: Node, key_path: KeyPath) -> bool:
    """Tell whether a string that is written in place of a list is surely one item of that list."""
    if not node.string.strip() or node.style in ("|", ">") or "\n" in node.source:
        return False
    if "args" in key_path:  # The string may hold several arguments.
        return False
    # "a, b" may be two items, and "-a" and "[a]" are mistyped lists. But a needle may be any text.
    return key_path[-1:] == ("contains",) or not re.search(r",|^-|^\[.*\]$", node.string)


def _type_fix(document: Document, violation: SchemaViolation) -> Edit | None:
    """Return the edit that gives a value its declared type, if there is a safe one."""
    node, field = violation.node, violation.field
    if field.can_weaken_gate:
        return None
    if field.type == "number" and meant_number(node) is not None:
        return edit_at(document, "set", violation.key_path, meant_number(node))
    if field.type == "boolean" and meant_switch(node) is not None:
        return edit_at(document, "set", violation.key_path, meant_switch(node))
    if _is_list_of_strings(field) and _is_one_list_item(node, violation.key_path):
        return edit_at(document, "wrap", violation.key_path)
    return None


def _outcome(violation: SchemaViolation) -> str:
    """Return the words that say what the harness does with the wrong value."""
    field, node = violation.field, violation.node
    if violation.key_path[-1:] == ("contains",) and node.type == "string" and violation.kind == "type":
        return "each character is searched for, which nearly always passes"
    if violation.fault == FAILS and node.type == "null" and violation.key_path[-2:-1] == ("patterns",):
        return CRASHES
    # For a list of strings, `detail` says what happens to a single string that is written in its place.
    if field.detail and (node.type == "string" or not _is_list_of_strings(field)):
        return field.detail if violation.fault in (DROPPED, SKIPS) else f"{field.detail} and {violation.fault}"
    if violation.fault == DROPPED and field.default is not None:
        return f"the harness ignores it and uses {format_code(field.default)}"
    return violation.fault


def _remedy_for_wrong_type(violation: SchemaViolation) -> str:
    node, field, key_path = violation.node, violation.field, violation.key_path
    if field.type == "string" and node.type in ("number", "boolean"):
        names_a_file = key_path[:1] in (("validators",), ("eval",))
        if not field.choices and not names_a_file:
            return "put it in quotes"
    elif field.type == "number" and meant_number(node) is not None:
        return f"write {meant_number(node)}, without quotes or underscores"
    elif key_path == ("validators", "commands"):
        return "move the commands into the command validator's JSON file, and name only that file here"
    return f"write {field.expected}"


def hit_for_violation(document: Document, violation: SchemaViolation) -> Hit:
    """Return the hit for a value that is missing, of the wrong type or out of range.

    The message does not quote the value, because it may be a secret.
    """
    kind, key_path, node, field, _, meant = violation
    name = format_code(key_name(key_path)) if key_path else "the file"
    outcome = _outcome(violation)
    if kind == "missing" and meant:
        written = str(node.key_or_self.value)
        fix = edit_at(document, "rename", (*key_path[:-1], written), meant.name) if meant.certain else None
        return Hit(
            node.key_or_self,
            f"{name} is missing, so {outcome}",
            f"did you mean `{meant.name}` for {format_code(written)}?",
            fix=fix,
        )
    if kind == "missing":
        return Hit(node.key_or_self, f"{name} is missing, so {outcome}", f"add it: {field.expected}")
    if kind == "unneeded":
        return Hit(
            node.key_or_self,
            f"the harness ignores {name} without `{field.needs}`",
            "remove it: the agent preset is used",
        )
    if kind == "value":
        near = closest_name(node.string, map(str, field.choices)) if node.string else None
        state = "not a value that is allowed" if field.choices or field.positive else "empty"
        remedy = f"did you mean `{near.name}`?" if near else f"write {field.expected}"
        return Hit(node, f"{name} is {state}, so {outcome}", remedy)
    found = "empty" if node.type == "null" else f"a {node.type}"
    remedy = _remedy_for_wrong_type(violation)
    return Hit(
        node if node.source else node.key_or_self,
        f"{name} is {found}, so {outcome}",
        remedy,
        fix=_type_fix(document, violation),
    )
