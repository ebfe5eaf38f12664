"""Fill in a brief's `values`. Only declared names are replaced, so `${id}` in a JavaScript snippet stays."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from copy import copy

from ...parsing import limits
from ...parsing.nodes import Document, KeyPath, Node
from ...recipe.typo_suggestions import closest_name
from ...rule_api.hits import Hit
from ..generate.brief import BRIEF_SHAPE
from ..generate.brief_errors import raise_if_any
from ..write.errors import EditError, located_message

_NAME = r"[\w.-]+"
_REFERENCE = re.compile(rf"\$\{{({_NAME})\}}")


def _value_errors(values: dict[str, Node]) -> Iterator[Hit]:
    undefined = set(values)
    for name, value in values.items():
        if not re.fullmatch(_NAME, name):
            yield Hit(value.key_or_self, "this is not a name for a value", "use letters, digits, `_`, `-` and `.`")
        if value.type not in ("string", "number", "boolean"):
            yield Hit(value.key_or_self, "a value must be a text or a number", "write one, in quotes if it has `: `")
        if undefined.intersection(_REFERENCE.findall(value.string)):
            yield Hit(value, "a value can use only the values above it", "change their order")
        undefined.remove(name)


def _as_text(value: Node) -> str:
    """Return a value as text. A number stays as it was written, so 1.50 keeps its zero."""
    if value.type == "string":
        return value.string.removesuffix("\n") if value.style in ("|", ">") else value.string
    return value.source if value.source[:1] not in "&*!" else str(value.value).lower()


class _Filler:
    def __init__(self, values: dict[str, Node]) -> None:
        self._room = limits.MAX_BYTES
        self._values: dict[str, Node] = {}
        for name, value in values.items():
            self._values[name] = value.with_value(self._text(value)) if value.type == "string" else value

    def _text(self, node: Node) -> str:
        def replacement(reference: re.Match[str]) -> str:
            if reference[1] not in self._values:
                return reference[0]
            text = _as_text(self._values[reference[1]])
            self._room -= len(text)
            if self._room < 0:
                message = f"the values add more than {limits.MAX_BYTES >> 20} MiB of text, which is past the limit"
                raise EditError(located_message(node.place, message, "use shorter values"))
            return text

        return _REFERENCE.sub(replacement, node.string)

    def _entries(self, node: Node, key_path: KeyPath) -> dict[str, Node]:
        """Fill in a mapping. Its keys are texts too, since those of `contains` are paths."""
        entries = {}
        for name, child in node.entries.items():
            filled = self.filled(child, (*key_path, name))
            filled.key = child.key and self.filled(child.key, ())
            new_name = filled.key_or_self.string if _REFERENCE.search(name) else name
            if new_name in entries:
                raise_if_any([Hit(child.key_or_self, "with its value, this key is there twice", "join the two")])
            entries[new_name] = filled
        return entries

    def filled(self, node: Node, key_path: KeyPath) -> Node:
        """Return a copy of `node` with the values filled in. Each node keeps its position in the file."""
        if node.entries:
            return node.with_value(self._entries(node, key_path))
        if node.items:
            return node.with_value([self.filled(item, (*key_path, 0)) for item in node.items])
        whole = _REFERENCE.fullmatch(node.string)
        field = BRIEF_SHAPE.at(key_path)
        if whole and whole[1] in self._values and field and field.type in ("number", "boolean"):
            return node.with_value(self._values[whole[1]].value)
        return node.with_value(self._text(node) if node.type == "string" else node.value)


def misspelt_names(texts: Iterable[str], declared: Iterable[str]) -> dict[str, str]:
    """Return each name in `${name}` that is not declared but is close to a declared one, with that one."""
    known = list(declared)
    unknown = [name for text in texts for name in _REFERENCE.findall(text) if name not in known]
    return {name: meant.name for name in dict.fromkeys(unknown) if (meant := closest_name(name, known))}


def with_values(brief: Document) -> Document:
    """Return the brief with each `${name}` replaced by its value. Raise EditError if a value is wrong."""
    values = brief.root["values"].entries
    if not values:
        return brief
    raise_if_any(_value_errors(values))
    filled = copy(brief)
    filled.root = _Filler(values).filled(brief.root, ())
    return filled
