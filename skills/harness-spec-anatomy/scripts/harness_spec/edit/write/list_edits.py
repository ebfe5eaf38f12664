"""Adding to and taking from the lists of a recipe's YAML and JSON files."""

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
    """The file with the changes made so far."""
    return (change.files.json if document.is_json else change.files.yaml)(document.path)


def _spread(change: Change, document: Document, model: Node, node: Node) -> None:
    """The editor writes a JSON value on one line. This lays it out as its neighbour is."""
    layout = Layout(document)
    margin, inner = layout.margin(model.start), layout.margin(next(iter(model.entries.values())).head.start)
    text = json.dumps(node.plain(), indent=inner[len(margin) :] or "  ", ensure_ascii=False)
    text = text.replace("\n", layout.newline + margin)
    change.put(document.path, document.text.bom + layout.content[: node.start] + text + layout.content[node.end :])


def append(change: Change, document: Document, key_path: KeyPath, value: Any) -> None:
    document = current(change, document)
    present = document.root.follow(key_path)
    if present.value is not None and present.type != "list":
        raise EditError(
            located_message(
                present.place, f"`{format_key_path(key_path)}` is not a list", "`harness-spec check` says what to write"
            )
        )
    change.edit(document, Edit(document.path, "set", (*key_path, len(document.root.follow(key_path).items)), value))
    document = current(change, document)
    *earlier, added = document.root.follow(key_path).items
    if document.is_json and earlier and earlier[-1].entries and "\n" in earlier[-1].source:
        _spread(change, document, earlier[-1], added)


def remove(change: Change, document: Document, key_path: KeyPath, unwanted: Callable[[Node], bool]) -> list[Node]:
    """Gives the items that went."""
    items = current(change, document).root.follow(key_path).items
    gone = [(index, item) for index, item in enumerate(items) if unwanted(item)]
    for index, _ in reversed(gone):
        change.edit(current(change, document), Edit(document.path, "remove", (*key_path, index)))
    return [item for _, item in gone]
