"""Declares what a file's keys, types and defaults may be, and finds where a file violates that."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, Final, Literal, NamedTuple

from ..parsing import limits
from ..parsing.nodes import KeyPath, Node, NodeType, js_trim
from .typo_suggestions import Suggestion, closest_name

# What happens if a value is wrong or missing. Findings print these words. Code compares only with the constants.
Fault = Literal[
    "the recipe does not load",
    "the run crashes after the first paid generation",
    "every attempt fails",
    "the check it asks for is not made",
    "the harness ignores it",
    "the harness reads it as on",
    "the evaluator and the repair prompts cannot rely on it",
    "the ignore is not applied",
    "the evaluator has nothing to grade",
    "the brief is refused",
]
REFUSED: Final = "the recipe does not load"
CRASHES: Final = "the run crashes after the first paid generation"
FAILS: Final = "every attempt fails"
SKIPS: Final = "the check it asks for is not made"
DROPPED: Final = "the harness ignores it"
STAYS_ON: Final = "the harness reads it as on"
MISLEADS: Final = "the evaluator and the repair prompts cannot rely on it"
NOT_APPLIED: Final = "the ignore is not applied"

ViolationKind = Literal["missing", "type", "value", "unknown", "unneeded"]


class Field(NamedTuple):
    """The declaration of one value: its type, its default, and what happens if it is wrong."""

    type: NodeType | Literal["any"]
    doc: str = ""
    fault: Fault = REFUSED  # for a wrong type, and for absence when required
    required: bool = False
    default: Any = None
    filled: bool = False  # not blank, or not empty
    positive: bool = False
    choices: tuple[Any, ...] = ()
    value_fault: Fault | None = None  # for the right type with a wrong value, if that differs from `fault`
    detail: str = ""  # what really happens, if the fault alone would mislead
    keys: Mapping[str, Field] | None = None
    item: Field | None = None  # of a list, or of a mapping with free keys
    also: Field | None = None  # a second type that is accepted
    nullable: bool = False  # null counts as absent
    unread: tuple[str, ...] = ()  # keys that are conventional and harmless
    open: bool = False  # other keys are read too, by an agent
    switch: bool = False  # with `enabled: false`, nothing else in the mapping is read
    needs: str = ""  # read only when this sibling key is there
    can_weaken_gate: bool = False  # writing it can weaken a gate

    def form_matching(self, node: Node) -> Field | None:
        """Return this field or its alternative, whichever has the type of `node`."""
        if self.type in ("any", node.type):
            return self
        return self.also.form_matching(node) if self.also else None

    def at(self, key_path: KeyPath) -> Field | None:
        """Return the field that is declared at `key_path` below this one."""
        field: Field | None = self
        for step in key_path:
            if field and field.also and not (field.keys or field.item):
                field = field.also
            field = field and (field.keys.get(str(step)) if field.keys else field.item)
        return field

    def declared_keys(self, key_path: KeyPath = ()) -> Iterator[tuple[KeyPath, Field]]:
        """Yield every declared key below this one. In a key path, 0 stands for any item of a list."""
        for name, field in (self.keys or {}).items():
            yield (*key_path, name), field
            yield from field.declared_keys((*key_path, name))
        if self.item:
            yield from self.item.declared_keys((*key_path, 0))

    @property
    def expected(self) -> str:
        """Return a description of the allowed values, such as "a non-empty list of strings"."""
        if self.choices:
            return " or ".join(f"`{choice}`" for choice in self.choices)
        noun = self._type_description()
        if self.type == "list" and self.item and self.item.type != "any":
            noun += f" of {self.item.type}s"
        if self.keys and (names := [f"`{name}`" for name, field in self.keys.items() if field.required]):
            noun += " with " + ", ".join(names)
        return f"{noun}, or {self.also.expected}" if self.also else noun

    def _type_description(self) -> str:
        if self.type == "boolean":
            return "`true` or `false`"
        if self.type == "any":
            return "any value"
        description = f"a non-empty {self.type}" if self.filled else f"a {self.type}"
        return f"{description} above 0" if self.positive else description


def string(doc: str = "", fault: Fault = REFUSED, **options: Any) -> Field:
    """Declare a string."""
    return Field("string", doc, fault, **options)


def mapping(doc: str, fault: Fault, keys: Mapping[str, Field], **options: Any) -> Field:
    """Declare a mapping with known keys."""
    return Field("mapping", doc, fault, keys=keys, **options)


def strings(doc: str, fault: Fault = REFUSED, **options: Any) -> Field:
    """Declare a list of strings."""
    options.setdefault("item", string(fault=fault))
    return Field("list", doc, fault, **options)


class SchemaViolation(NamedTuple):
    """A key or value that differs from its declaration."""

    kind: ViolationKind
    key_path: KeyPath  # of the value; for "missing", of the key that should be there
    node: Node  # for "missing", the mapping that lacks the key, or its misspelt entry
    field: Field  # for "unknown", the mapping's
    fault: Fault
    meant: Suggestion | None = None  # the key that an entry's name stands for


def _value_fault(node: Node, field: Field) -> Fault | None:
    """Return what happens if a value of the right type is not allowed. Return None if it is allowed."""
    value: Any = js_trim(node.value) if isinstance(node.value, str) else node.value
    if value == "" and field.fault == DROPPED and (field.filled or field.choices):
        return DROPPED
    if field.choices:
        wrong = (value if field.value_fault else node.value) not in field.choices
    else:
        wrong = (field.filled and not value) or (field.positive and not 0 < value < math.inf)
    return (field.value_fault or field.fault) if wrong else None


def _compare(node: Node, declared: Field, key_path: KeyPath) -> Iterator[SchemaViolation]:
    field = declared.form_matching(node)
    if not field:
        if node.value is not None or not declared.nullable:
            yield SchemaViolation("type", key_path, node, declared, declared.fault)
    elif fault := _value_fault(node, field):
        yield SchemaViolation("value", key_path, node, field, fault)
    elif field.keys:
        if not (field.switch and node["enabled"].value is False):
            yield from _compare_keys(node, field, field.keys, key_path)
    elif field.item:
        children: list[tuple[str | int, Node]] = [*enumerate(node.items), *node.entries.items()]
        for step, child in children:
            yield from _compare(child, field.item, (*key_path, step))


def _compare_keys(node: Node, field: Field, keys: Mapping[str, Field], key_path: KeyPath) -> Iterator[SchemaViolation]:
    missing = [name for name, declared in keys.items() if declared.required and not node[name]]
    for name, child in node.entries.items():
        declared = keys.get(name)
        if declared and declared.needs and not node[declared.needs]:
            yield SchemaViolation("unneeded", (*key_path, name), child, declared, DROPPED)
        elif declared:
            yield from _compare(child, declared, (*key_path, name))
        elif name not in field.unread:
            meant = closest_name(name, keys)
            if meant and meant.name in missing:
                missing.remove(meant.name)
                yield SchemaViolation(
                    "missing", (*key_path, meant.name), child, keys[meant.name], keys[meant.name].fault, meant
                )
            elif not field.open or (meant and meant.certain and not node[meant.name]):
                yield SchemaViolation("unknown", (*key_path, name), child, field, DROPPED, meant)
    for name in missing:
        yield SchemaViolation("missing", (*key_path, name), node, keys[name], keys[name].fault)


def find_violations(root: Node, shape: Field) -> list[SchemaViolation]:
    """Return the keys and values under `root` that differ from their declaration, up to a limit."""
    return list(islice(_compare(root, shape, ()), limits.MAX_VIOLATIONS)) if root else []
