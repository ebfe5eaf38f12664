"""Words, and a safe fix where there is one, for a value that is not as declared."""

from __future__ import annotations

import math
import re

from ..parsing.data_edits import Edit
from ..parsing.escaping import code
from ..parsing.nodes import Document, KeyPath, Node
from ..parsing.yaml_reader import scalar
from ..recipe.schema import CRASHES, DROPPED, FAILS, SKIPS, SchemaViolation
from ..recipe.typo_suggestions import nearest
from .hits import Hit

_SWITCH_WORDS = {
    **dict.fromkeys(("false", "no", "n", "off", "0", "disabled"), False),
    **dict.fromkeys(("true", "yes", "y", "on", "1", "enabled"), True),
}


def key_name(key_path: KeyPath) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in key_path).removeprefix(".")


def meant_switch(node: Node) -> bool | None:
    return _SWITCH_WORDS.get(str(node.value).strip().lower()) if node.type in ("string", "number") else None


def meant_number(node: Node) -> float | None:
    value = scalar(node.string.strip().replace("_", ""))
    return value if type(value) in (int, float) and math.isfinite(value) else None


def edit_at(document: Document, action: str, key_path: KeyPath, value: object = None) -> Edit | None:
    """None where an anchor or alias would carry the change to other places."""
    if any(document.root.follow(key_path[:length]).shared for length in range(len(key_path) + 1)):
        return None
    return Edit(document.path, action, key_path, value)


def _type_fix(document: Document, violation: SchemaViolation) -> Edit | None:
    node, field = violation.node, violation.field
    if field.loosens:
        return None
    if field.type == "number" and meant_number(node) is not None:
        return edit_at(document, "set", violation.key_path, meant_number(node))
    if field.type == "boolean" and meant_switch(node) is not None:
        return edit_at(document, "set", violation.key_path, meant_switch(node))
    one_item = node.string.strip() and node.style not in ("|", ">") and "\n" not in node.source
    # "a, b" may be two entries, "-a" and "[a]" are mistyped lists, and two arguments are not one.
    one_item = one_item and (violation.key_path[-1:] == ("contains",) or not re.search(r",|^-|^\[.*\]$", node.string))
    if (
        field.type == "list"
        and field.item
        and field.item.type == "string"
        and one_item
        and "args" not in violation.key_path
    ):
        return edit_at(document, "wrap", violation.key_path)
    return None


def _outcome(violation: SchemaViolation) -> str:
    field, node = violation.field, violation.node
    if violation.key_path[-1:] == ("contains",) and node.type == "string" and violation.kind == "type":
        return "each character is searched for, which nearly always passes"
    if violation.fault == FAILS and node.type == "null" and violation.key_path[-2:-1] == ("patterns",):
        return CRASHES
    if field.detail and ("a string" not in field.detail or node.type == "string"):
        return field.detail if violation.fault in (DROPPED, SKIPS) else f"{field.detail} and {violation.fault}"
    if violation.fault == DROPPED and field.default is not None:
        return f"the harness ignores it and uses {code(field.default)}"
    return violation.fault


def describe(document: Document, violation: SchemaViolation) -> Hit:
    """For a value that is missing, of the wrong type or out of range. No value is quoted, as it may be a secret."""
    kind, key_path, node, field, _, meant = violation
    name, outcome = code(key_name(key_path)) if key_path else "the file", _outcome(violation)
    if kind == "missing" and meant:
        written = str(node.head.value)
        fix = edit_at(document, "rename", (*key_path[:-1], written), meant.name) if meant.certain else None
        return Hit(
            node.head, f"{name} is missing, so {outcome}", f"did you mean `{meant.name}` for {code(written)}?", fix=fix
        )
    if kind == "missing":
        return Hit(node.head, f"{name} is missing, so {outcome}", f"add it: {field.expected}")
    if kind == "unneeded":
        return Hit(
            node.head, f"the harness ignores {name} without `{field.needs}`", "remove it: the agent preset is used"
        )
    if kind == "value":
        near = nearest(node.string, map(str, field.choices)) if node.string else None
        state = "not a value that is allowed" if field.choices or field.positive else "empty"
        remedy = f"did you mean `{near.name}`?" if near else f"write {field.expected}"
        return Hit(node, f"{name} is {state}, so {outcome}", remedy)
    found = "empty" if node.type == "null" else f"a {node.type}"
    remedy = f"write {field.expected}"
    if field.type == "string" and node.type in ("number", "boolean"):
        remedy = (
            "put it in quotes" if not field.choices and key_path[:1] not in (("validators",), ("eval",)) else remedy
        )
    elif field.type == "number" and meant_number(node) is not None:
        remedy = f"write {meant_number(node)}, without quotes or underscores"
    elif key_path == ("validators", "commands"):
        remedy = "move the commands into the command validator's JSON file, and name only that file here"
    return Hit(
        node if node.source else node.head,
        f"{name} is {found}, so {outcome}",
        remedy,
        fix=_type_fix(document, violation),
    )
