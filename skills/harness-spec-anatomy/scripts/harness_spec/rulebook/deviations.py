"""Words, and a safe fix where there is one, for a value that is not as declared."""

from __future__ import annotations

import math
import re

from ..documents.edits import Edit
from ..documents.nodes import Document, Node, Trail
from ..documents.quoting import code
from ..documents.yaml_reader import scalar
from ..recipe.shapes import CRASHES, DROPPED, FAILS, SKIPS, Deviation
from ..recipe.spelling import nearest
from .hits import Hit

_SWITCH_WORDS = {
    **dict.fromkeys(("false", "no", "n", "off", "0", "disabled"), False),
    **dict.fromkeys(("true", "yes", "y", "on", "1", "enabled"), True),
}


def key_name(trail: Trail) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in trail).removeprefix(".")


def meant_switch(node: Node) -> bool | None:
    return _SWITCH_WORDS.get(str(node.value).strip().lower()) if node.type in ("string", "number") else None


def meant_number(node: Node) -> float | None:
    value = scalar(node.string.strip().replace("_", ""))
    return value if type(value) in (int, float) and math.isfinite(value) else None


def edit_at(document: Document, action: str, trail: Trail, value: object = None) -> Edit | None:
    """None where an anchor or alias would carry the change to other places."""
    if any(document.root.follow(trail[:length]).shared for length in range(len(trail) + 1)):
        return None
    return Edit(document.path, action, trail, value)


def _type_fix(document: Document, deviation: Deviation) -> Edit | None:
    node, field = deviation.node, deviation.field
    if field.loosens:
        return None
    if field.type == "number" and meant_number(node) is not None:
        return edit_at(document, "set", deviation.trail, meant_number(node))
    if field.type == "boolean" and meant_switch(node) is not None:
        return edit_at(document, "set", deviation.trail, meant_switch(node))
    one_item = node.string.strip() and node.style not in ("|", ">") and "\n" not in node.source
    # "a, b" may be two entries, "-a" and "[a]" are mistyped lists, and two arguments are not one.
    one_item = one_item and (deviation.trail[-1:] == ("contains",) or not re.search(r",|^-|^\[.*\]$", node.string))
    if (
        field.type == "list"
        and field.item
        and field.item.type == "string"
        and one_item
        and "args" not in deviation.trail
    ):
        return edit_at(document, "wrap", deviation.trail)
    return None


def _outcome(deviation: Deviation) -> str:
    field, node = deviation.field, deviation.node
    if deviation.trail[-1:] == ("contains",) and node.type == "string" and deviation.kind == "type":
        return "each character is searched for, which nearly always passes"
    if deviation.fault == FAILS and node.type == "null" and deviation.trail[-2:-1] == ("patterns",):
        return CRASHES
    if field.detail and ("a string" not in field.detail or node.type == "string"):
        return field.detail if deviation.fault in (DROPPED, SKIPS) else f"{field.detail} and {deviation.fault}"
    if deviation.fault == DROPPED and field.default is not None:
        return f"the harness ignores it and uses {code(field.default)}"
    return deviation.fault


def describe(document: Document, deviation: Deviation) -> Hit:
    """For a value that is missing, of the wrong type or out of range. No value is quoted, as it may be a secret."""
    kind, trail, node, field, _, meant = deviation
    name, outcome = code(key_name(trail)) if trail else "the file", _outcome(deviation)
    if kind == "missing" and meant:
        written = str(node.head.value)
        fix = edit_at(document, "rename", (*trail[:-1], written), meant.name) if meant.sure else None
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
        remedy = "put it in quotes" if not field.choices and trail[:1] not in (("validators",), ("eval",)) else remedy
    elif field.type == "number" and meant_number(node) is not None:
        remedy = f"write {meant_number(node)}, without quotes or underscores"
    elif trail == ("validators", "commands"):
        remedy = "move the commands into the command validator's JSON file, and name only that file here"
    return Hit(
        node if node.source else node.head,
        f"{name} is {found}, so {outcome}",
        remedy,
        fix=_type_fix(document, deviation),
    )
