"""Describes a change to a document by its effect on the data, and applies it to a parsed tree."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from .nodes import KeyPath, Node

EditAction = Literal[
    "set",
    "prepend",  # like "set", but a new key is placed first
    "insert",  # add `value` before an item of a list
    "remove",
    "rename",  # `value` is the new name of the key
    "wrap",  # put the value in a list
    "unwrap",  # replace a key by the one entry of the mapping that it holds
    "drop-bom",
    "ignore-signer",  # add the test signer's file to a .gitignore
]


class Edit(NamedTuple):
    """One change to the file at `path`."""

    path: str
    action: EditAction
    key_path: KeyPath = ()
    value: Any = None


def _node_for(value: Any, original: Node) -> Node:
    """Return `value` as a tree of nodes, all at the position of `original`."""
    if isinstance(value, dict):
        return original.with_value({name: _node_for(child, original) for name, child in value.items()})
    if isinstance(value, list):
        return original.with_value([_node_for(child, original) for child in value])
    return original.with_value(value)


def with_edit_applied(node: Node, edit: Edit, depth: int = 0) -> Node:
    """Return a copy of the tree with `edit` applied. `depth` counts the steps of the key path that lead to `node`."""
    if depth == len(edit.key_path):
        return _edited_value(node, edit)
    step = edit.key_path[depth]
    is_parent = depth + 1 == len(edit.key_path)
    if is_parent and edit.action == "insert" and isinstance(step, int):
        return node.with_value([*node.items[:step], _node_for(edit.value, node), *node.items[step:]])
    children: dict[Any, Node] = dict(enumerate(node.items)) if isinstance(step, int) else dict(node.entries)
    if is_parent and edit.action == "remove":
        del children[step]
    elif is_parent and edit.action == "unwrap":
        children.update(children.pop(step).entries)
    elif is_parent and edit.action == "rename":
        children = {edit.value if name == step else name: child for name, child in children.items()}
    else:
        children[step] = with_edit_applied(node[step] or node.with_value(None), edit, depth + 1)
    return node.with_value(list(children.values()) if isinstance(step, int) else children)


def _edited_value(node: Node, edit: Edit) -> Node:
    """Return what replaces the node at the end of the edit's key path."""
    if edit.action == "wrap":
        return node.with_value([node])
    if edit.action in ("set", "prepend"):
        return _node_for(edit.value, node)
    return node
