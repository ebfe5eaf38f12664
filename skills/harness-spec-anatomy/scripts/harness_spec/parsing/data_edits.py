"""A change to a document, described by its effect on the data."""

from __future__ import annotations

from typing import Any, NamedTuple

from .nodes import KeyPath, Node


class Edit(NamedTuple):
    """The actions are "set", "prepend" (set, with a new key placed first), "insert" (before a list's item), "remove",
    "rename" (to `value`), "wrap" (in a list), "unwrap" (a mapping of one entry gives way to it), "drop-bom", and, for
    a .gitignore, "ignore-signer"."""

    path: str
    action: str
    key_path: KeyPath = ()
    value: Any = None


def _node_for(value: Any, at: Node) -> Node:
    if isinstance(value, dict):
        return at.holding({name: _node_for(child, at) for name, child in value.items()})
    if isinstance(value, list):
        return at.holding([_node_for(child, at) for child in value])
    return at.holding(value)


def edited(node: Node, edit: Edit, depth: int = 0) -> Node:
    """The tree that `edit` is meant to give. `node` is left as it is."""
    if depth == len(edit.key_path):
        if edit.action == "wrap":
            return node.holding([node])
        return _node_for(edit.value, node) if edit.action in ("set", "prepend") else node
    step, last = edit.key_path[depth], depth + 1 == len(edit.key_path)
    if last and edit.action == "insert" and isinstance(step, int):
        return node.holding([*node.items[:step], _node_for(edit.value, node), *node.items[step:]])
    children: dict[Any, Node] = dict(enumerate(node.items)) if isinstance(step, int) else dict(node.entries)
    if last and edit.action == "remove":
        del children[step]
    elif last and edit.action == "unwrap":
        children.update(children.pop(step).entries)
    elif last and edit.action == "rename":
        children = {edit.value if name == step else name: child for name, child in children.items()}
    else:
        children[step] = edited(node[step] or node.holding(None), edit, depth + 1)
    return node.holding(list(children.values()) if isinstance(step, int) else children)
