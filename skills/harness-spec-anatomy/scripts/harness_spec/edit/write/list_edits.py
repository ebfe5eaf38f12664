"""Add items to the lists in a recipe's YAML and JSON files, and remove items from them."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ...parsing.data_edits import Edit
from ...parsing.nodes import Document, KeyPath, Node, format_key_path
from .change import Change
from .editor.text_layout import Layout
from .errors import EditError, located_message


def current(change: Change, document: Document) -> Document:
    """Return the document with the changes made so far."""
    return (change.files.json if document.is_json else change.files.yaml)(document.path)


def _indent_like_neighbour(change: Change, document: Document, neighbour: Node, node: Node) -> None:
    """Spread a JSON value over several lines, as its neighbour is. The editor writes it on one line."""
    layout = Layout(document)
    margin, inner = (
        layout.margin(neighbour.start),
        layout.margin(next(iter(neighbour.entries.values())).key_or_self.start),
    )
    text = json.dumps(node.plain(), indent=inner[len(margin) :] or "  ", ensure_ascii=False)
    text = text.replace("\n", layout.newline + margin)
    change.put(document.path, document.text.bom + layout.content[: node.start] + text + layout.content[node.end :])


def append(change: Change, document: Document, key_path: KeyPath, value: Any) -> None:
    """Add `value` to the end of the list at `key_path`. Create the list if it is missing."""
    document = current(change, document)
    present = document.root.follow(key_path)
    if present.value is not None and present.type != "list":
        raise EditError(
            located_message(
                present.place,
                f"`{format_key_path(key_path)}` is not a list",
                "run `harness-spec check` to see what to write",
            )
        )
    change.edit(document, Edit(document.path, "set", (*key_path, len(document.root.follow(key_path).items)), value))
    document = current(change, document)
    *earlier, added = document.root.follow(key_path).items
    if document.is_json and earlier and earlier[-1].entries and "\n" in earlier[-1].source:
        _indent_like_neighbour(change, document, earlier[-1], added)


def remove(change: Change, document: Document, key_path: KeyPath, unwanted: Callable[[Node], bool]) -> list[Node]:
    """Remove the items for which `unwanted` is true, and return them."""
    items = current(change, document).root.follow(key_path).items
    removed = [(index, item) for index, item in enumerate(items) if unwanted(item)]
    for index, _ in reversed(removed):
        change.edit(current(change, document), Edit(document.path, "remove", (*key_path, index)))
    return [item for _, item in removed]
