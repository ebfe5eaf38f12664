"""Adding to and taking from the lists of a recipe's YAML and JSON files."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..documents.edits import Edit
from ..documents.nodes import Document, Node, Trail, dotted
from .change import Change
from .editor.layout import Layout
from .refusal import Refused, located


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


def append(change: Change, document: Document, trail: Trail, value: Any) -> None:
    document = current(change, document)
    present = document.root.follow(trail)
    if present.value is not None and present.type != "list":
        raise Refused(
            located(present.place, f"`{dotted(trail)}` is not a list", "`harness-spec check` says what to write")
        )
    change.edit(document, Edit(document.path, "set", (*trail, len(document.root.follow(trail).items)), value))
    document = current(change, document)
    *earlier, added = document.root.follow(trail).items
    if document.is_json and earlier and earlier[-1].entries and "\n" in earlier[-1].source:
        _spread(change, document, earlier[-1], added)


def remove(change: Change, document: Document, trail: Trail, unwanted: Callable[[Node], bool]) -> list[Node]:
    """Gives the items that went."""
    items = current(change, document).root.follow(trail).items
    gone = [(index, item) for index, item in enumerate(items) if unwanted(item)]
    for index, _ in reversed(gone):
        change.edit(current(change, document), Edit(document.path, "remove", (*trail, index)))
    return [item for _, item in gone]
