"""Merge three versions of a YAML or JSON file value by value, so that layout and neighbouring lines never conflict."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import Any

from ...parsing.escaping import command_outline
from ...parsing.json_reader import read_json
from ...parsing.nodes import ABSENT, Document, DocumentError, Node, Text
from ...parsing.yaml_reader import read_yaml
from ..write.editor import edited_text, edits_to_reach
from ..write.errors import EditError, located_message
from .conflicts import Conflict, Merged, Side
from .merge_lines import apply_both, merge_lines

_REMOVED = object()
_NAMING_KEYS = ("name", "file", "path")


def _data(node: Node) -> Any:
    return node.plain() if node else _REMOVED


def _as_json(data: Any) -> str:
    return "" if data is _REMOVED else json.dumps(data, sort_keys=True, ensure_ascii=False)


def _by_identity(items: list[Node], base: list[str]) -> dict[str, Node]:
    """Return a list's mappings by their id, or else by their name and path.

    An item without an id that stands where an item of `base` is gone was renamed, and is listed under the old name.
    """
    names = [_as_json(item["id"].plain() or [item[key].plain() for key in _NAMING_KEYS]) for item in items]
    for index, old in enumerate(base[: len(items)]):
        if not items[index]["id"] and names[index] not in base and old not in names:
            names[index] = old
    return dict(zip(names, items))


def _merged_order(base: list[str], edited: list[str], generated: list[str]) -> list[str]:
    """Return all names in the brief's order, or in the user's if they changed it. Others follow their neighbour."""
    reordered = [name for name in edited if name in base] != [name for name in base if name in edited]
    order, other = (list(edited), generated) if reordered else (list(generated), edited)
    for index, name in enumerate(other):
        if name not in order:
            order.insert(order.index(other[index - 1]) + 1 if index else 0, name)
    return order


def _shown(node: Node) -> list[str]:
    """Return a value for a conflict message. A command line may hold a secret, so it is shown in outline."""

    def outlined(value: Node) -> Any:
        if value.entries:
            return {name: outlined(child) for name, child in value.entries.items()}
        if value.items:
            return [outlined(item) for item in value.items]
        return command_outline(value.string) if value.key_or_self.value == "command" else value.value

    label = f"{node.key.value}: " if node.key else ""
    return [label + json.dumps(outlined(node), ensure_ascii=False)] if node else []


class _ValueMerger:
    def __init__(self, prefer: Side | None) -> None:
        self._prefer = prefer
        self.conflicts: list[Conflict] = []

    def merged(self, base: Node, edited: Node, generated: Node, parent: Node) -> Any:
        """Return the merged value, or _REMOVED. `parent` holds `edited`, and locates a value that the user removed."""
        old, own, new = (_as_json(_data(node)) for node in (base, edited, generated))
        if new in (old, own):
            return _data(edited)
        if own == old:
            return _data(generated)
        if edited.type == generated.type == "mapping":
            return self._entries(base.entries, edited.entries, generated.entries, edited)
        if edited.type == generated.type == "list" and (items := self._items(base, edited, generated)) is not None:
            return items
        place = (edited or parent).key_or_self.place
        self.conflicts.append(Conflict(place.path, place.line, _shown(edited), _shown(generated)))
        return _data(generated if self._prefer is Side.BRIEF else edited)

    def _entries(
        self, base: dict[str, Node], edited: dict[str, Node], generated: dict[str, Node], parent: Node
    ) -> dict[str, Any]:
        values = {
            name: self.merged(base.get(name, ABSENT), edited.get(name, ABSENT), generated.get(name, ABSENT), parent)
            for name in _merged_order(list(base), list(edited), list(generated))
        }
        return {name: value for name, value in values.items() if value is not _REMOVED}

    def _items(self, base: Node, edited: Node, generated: Node) -> list[Any] | None:
        """Merge a list by the identity of its items if each has one, and else by position. None is a conflict."""
        lists = (base.items, edited.items, generated.items)
        old = _by_identity(base.items, [])
        own, new = _by_identity(edited.items, list(old)), _by_identity(generated.items, list(old))
        all_mappings = all(item.entries for items in lists for item in items)
        if all_mappings and [len(old), len(own), len(new)] == [len(items) for items in lists]:
            return list(self._entries(old, own, new, edited).values())
        old_lines, own_lines, new_lines = ([json.dumps(item.plain()) for item in items] for items in lists)
        lines = apply_both(old_lines, own_lines, new_lines, rivals=lambda _own, _new: False)
        return None if lines is None else [json.loads(line) for line in lines]


def _parse(path: str, text: str) -> Document:
    return (read_json if path.endswith(".json") else read_yaml)(Text(path, text))


def merge_values(path: str, base: str, edited: str, generated: str, prefer: Side | None) -> Merged:
    """Merge the user's and the brief's changes to `base`. The user's layout and comments are kept."""
    try:
        old, own, new = (_parse(path, text) for text in (base, edited, generated))
    except DocumentError as problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy)) from None
    merger = _ValueMerger(prefer)
    data = merger.merged(old.root, own.root, new.root, own.root)
    if merger.conflicts and not prefer:
        return Merged(edited, merger.conflicts)
    if not own.is_json:
        # A merge of lines brings the generated comments. If its result is not YAML, only the values are changed.
        with suppress(DocumentError):
            own = _parse(path, merge_lines(path, base, edited, generated, Side.EDITS).text)
    return Merged(edited_text(own, list(edits_to_reach(path, own.root, (), data))), merger.conflicts)
