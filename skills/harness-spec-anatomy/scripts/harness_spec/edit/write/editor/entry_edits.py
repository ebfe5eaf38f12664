"""Replacing a list or mapping entry by entry, so that the entries which stay keep their lines and comments."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from ....parsing.data_edits import Edit
from ....parsing.nodes import KeyPath, Node

_MOST_ENTRIES = 100  # the file is parsed again after each step


def _list_steps(path: str, node: Node, key_path: KeyPath, value: list[Any]) -> Iterator[Edit]:
    """From the end, so that no step moves an item that a later one names."""
    old, new = [repr(item.plain()) for item in node.items], [repr(item) for item in value]
    for _, start, end, new_start, new_end in reversed(SequenceMatcher(None, old, new).get_opcodes()):
        items = value[new_start:new_end]
        paired = min(end - start, len(items))
        for index in reversed(range(start + paired, end)):
            yield Edit(path, "remove", (*key_path, index))
        for index, item in enumerate(items, start):
            if index < start + paired:
                yield from steps_to(path, node[index], (*key_path, index), item)
            else:
                yield Edit(path, "insert", (*key_path, index), item)


def steps_to(path: str, node: Node, key_path: KeyPath, value: Any) -> Iterator[Edit]:
    """The edits, to be made one after another, that turn `node` into `value`."""
    if node and repr(node.plain()) == repr(value):
        return
    alike = node.style in ("block", "flow") and type(node.value) is type(value) and node.value and value
    if not alike or max(len(node.value), len(value)) > _MOST_ENTRIES:
        yield Edit(path, "set", key_path, value)
    elif isinstance(value, list):
        yield from _list_steps(path, node, key_path, value)
    else:
        for name, child in value.items():
            yield from steps_to(path, node[name], (*key_path, name), child)
        yield from (Edit(path, "remove", (*key_path, name)) for name in node.entries if name not in value)
