"""Trying splices until one parses back to the intended data, with every comment."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence

from ....parsing.data_edits import Edit, edited
from ....parsing.escaping import code
from ....parsing.json_reader import read_json
from ....parsing.nodes import Comment, Document, DocumentError, Node, Text, format_key_path
from ....parsing.yaml_reader import read_yaml
from ..errors import EditError, located_message
from . import block_style, flow_style
from .text_layout import Layout, Splice, spliced


def _quote(node: Node) -> str:
    """That of the value being replaced, or of the list that is being added to."""
    style = node.items[-1].style if node.items else node.style
    return style if style in ("'", '"') else ""


def _set(layout: Layout, edit: Edit, quote: str, dropped: list[Comment]) -> block_style.Ways:
    root, key_path, value = layout.document.root, edit.key_path, edit.value
    while not root.follow(key_path) and root.follow(key_path[:-1]).type != (
        "list" if type(key_path[-1]) is int else "mapping"
    ):
        key_path, value = key_path[:-1], [value] if isinstance(key_path[-1], int) else {key_path[-1]: value}
    parent, node = root.follow(key_path[:-1]), root.follow(key_path)
    style = block_style if parent.style == "block" else flow_style
    if node and edit.action == "insert":
        yield from style.add(layout, parent, key_path[-1], value, quote or _quote(node), int(key_path[-1]))
    elif node:
        yield from style.replace(layout, node, value, quote or _quote(node), dropped)
    else:
        first = 0 if edit.action == "prepend" else None
        yield from style.add(layout, parent, key_path[-1], value, quote or _quote(parent), first)


def _ways(layout: Layout, edit: Edit, dropped: list[Comment]) -> block_style.Ways:
    parent, node = layout.document.root.follow(edit.key_path[:-1]), layout.document.root.follow(edit.key_path)
    if edit.action == "drop-bom":
        yield []
    elif edit.action == "rename":
        yield [Splice(node.head.start, node.head.end, flow_style.written(layout, edit.value, _quote(node.head)))]
    elif edit.action == "wrap":
        for item in (node.source, flow_style.written(layout, node.plain(), '"')):
            yield [Splice(node.start, node.end, f"[{item}]")]
    elif edit.action == "unwrap":
        yield from block_style.unwrap(layout, node)
    elif edit.action == "remove":
        yield from (block_style if parent.style == "block" else flow_style).remove(layout, parent, node, dropped)
    else:
        for quote in ("", '"'):
            yield from _set(layout, edit, quote, dropped)


def _data(root: Node) -> str:
    return json.dumps(root.plain(), sort_keys=True)  # as text, where true is not 1 and NaN is itself


def _proved(layout: Layout, edits: Sequence[Edit], splices: list[Splice], dropped: list[Comment]) -> Document | None:
    before, intended = layout.document, layout.document.root
    for edit in edits:
        intended = edited(intended, edit)
    bom = "" if any(edit.action == "drop-bom" for edit in edits) else before.text.bom
    try:
        after = (read_json if before.is_json else read_yaml)(Text(before.path, bom + spliced(layout.content, splices)))
    except (DocumentError, ValueError):
        return None
    kept = Counter(comment.text for comment in before.comments if comment not in dropped)
    same = kept == Counter(comment.text for comment in after.comments) and _data(after.root) == _data(intended)
    return after if same else None


def _by_hand(document: Document, edit: Edit) -> EditError:
    nodes = [document.root.follow(edit.key_path[:length]) for length in range(len(edit.key_path) + 1)]
    nearest = [node for node in nodes if node][-1]
    shared = any(node.shared for node in (*nodes, *nearest.walk()))
    cause = "an anchor or alias ties it to other values" if shared else "that would change other text or lose a comment"
    verb = {"prepend": "set", "wrap": "make a list of"}.get(edit.action, edit.action)
    message = f"cannot {verb} {code(format_key_path(edit.key_path))} safely, as {cause}"
    return EditError(located_message(nearest.head.place, message, "edit it by hand"))


def edited_text(document: Document, edits: Sequence[Edit], dropped: Sequence[Comment] = ()) -> str:
    """The whole file after `edits`, each of which names its place as it is now. Only `dropped` comments may go."""
    layout, gone = Layout(document), list(dropped)
    if len(edits) > 1:  # all at once where that works, so that a long file is not parsed again for each
        together = [splice for edit in edits for splice in next(_ways(layout, edit, gone))]
        if after := _proved(layout, edits, together, gone):
            return after.text.bom + after.text.content
    for edit in edits:
        tries = (_proved(layout, [edit], splices, gone) for splices in _ways(layout, edit, gone))
        if not (after := next(filter(None, tries), None)):
            raise _by_hand(layout.document, edit)
        layout, gone = Layout(after), []
    return layout.document.text.bom + layout.content
