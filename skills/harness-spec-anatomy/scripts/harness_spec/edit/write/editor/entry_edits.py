"""Replace a list or mapping entry by entry, so that unchanged entries keep their lines and comments."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from ....parsing.data_edits import Edit
from ....parsing.nodes import KeyPath, Node

_MAX_ENTRIES = 100  # the file is parsed again after each step


def _list_edits(path: str, node: Node, key_path: KeyPath, value: list[Any]) -> Iterator[Edit]:
    """Yield the edits for a list from its end, so that no edit moves an item that a later edit names."""
    old, new = [repr(item.plain()) for item in node.items], [repr(item) for item in value]
    for _, start, end, new_start, new_end in reversed(SequenceMatcher(None, old, new).get_opcodes()):
        items = value[new_start:new_end]
        paired = min(end - start, len(items))
        for index in reversed(range(start + paired, end)):
            yield Edit(path, "remove", (*key_path, index))
        for index, item in enumerate(items, start):
            if index < start + paired:
                yield from edits_to_reach(path, node[index], (*key_path, index), item)
            else:
                yield Edit(path, "insert", (*key_path, index), item)


def edits_to_reach(path: str, node: Node, key_path: KeyPath, value: Any) -> Iterator[Edit]:
    """Yield the edits that turn `node` into `value`. Apply them one after another."""
    if node and repr(node.plain()) == repr(value):
        return
    same_kind = node.style in ("block", "flow") and type(node.value) is type(value) and node.value and value
    if not same_kind or max(len(node.value), len(value)) > _MAX_ENTRIES:
        yield Edit(path, "set", key_path, value)
    elif isinstance(value, list):
        yield from _list_edits(path, node, key_path, value)
    else:
        for name, child in value.items():
            yield from edits_to_reach(path, node[name], (*key_path, name), child)
        yield from (Edit(path, "remove", (*key_path, name)) for name in node.entries if name not in value)
