"""Trying splices until one parses back to the intended data, with every comment."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence

from ...documents.edits import Edit, edited
from ...documents.json_reader import read_json
from ...documents.nodes import Comment, Document, Node, Text, Unusable, dotted
from ...documents.quoting import code
from ...documents.yaml_reader import read_yaml
from ..refusal import Refused, located
from . import block, flow
from .layout import Layout, Splice, spliced


def _quote(node: Node) -> str:
    """That of the value being replaced, or of the list that is being added to."""
    style = node.items[-1].style if node.items else node.style
    return style if style in ("'", '"') else ""


def _set(layout: Layout, edit: Edit, quote: str, dropped: list[Comment]) -> block.Ways:
    root, trail, value = layout.document.root, edit.trail, edit.value
    while not root.follow(trail) and root.follow(trail[:-1]).type != ("list" if type(trail[-1]) is int else "mapping"):
        trail, value = trail[:-1], [value] if isinstance(trail[-1], int) else {trail[-1]: value}
    parent, node = root.follow(trail[:-1]), root.follow(trail)
    style = block if parent.style == "block" else flow
    if node and edit.action == "insert":
        yield from style.add(layout, parent, trail[-1], value, quote or _quote(node), int(trail[-1]))
    elif node:
        yield from style.replace(layout, node, value, quote or _quote(node), dropped)
    else:
        first = 0 if edit.action == "prepend" else None
        yield from style.add(layout, parent, trail[-1], value, quote or _quote(parent), first)


def _ways(layout: Layout, edit: Edit, dropped: list[Comment]) -> block.Ways:
    parent, node = layout.document.root.follow(edit.trail[:-1]), layout.document.root.follow(edit.trail)
    if edit.action == "drop-bom":
        yield []
    elif edit.action == "rename":
        yield [Splice(node.head.start, node.head.end, flow.written(layout, edit.value, _quote(node.head)))]
    elif edit.action == "wrap":
        for item in (node.source, flow.written(layout, node.plain(), '"')):
            yield [Splice(node.start, node.end, f"[{item}]")]
    elif edit.action == "unwrap":
        yield from block.unwrap(layout, node)
    elif edit.action == "remove":
        yield from (block if parent.style == "block" else flow).remove(layout, parent, node, dropped)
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
    except (Unusable, ValueError):
        return None
    kept = Counter(comment.text for comment in before.comments if comment not in dropped)
    same = kept == Counter(comment.text for comment in after.comments) and _data(after.root) == _data(intended)
    return after if same else None


def _by_hand(document: Document, edit: Edit) -> Refused:
    nodes = [document.root.follow(edit.trail[:length]) for length in range(len(edit.trail) + 1)]
    nearest = [node for node in nodes if node][-1]
    shared = any(node.shared for node in (*nodes, *nearest.walk()))
    cause = "an anchor or alias ties it to other values" if shared else "that would change other text or lose a comment"
    verb = {"prepend": "set", "wrap": "make a list of"}.get(edit.action, edit.action)
    message = f"cannot {verb} {code(dotted(edit.trail))} safely, as {cause}"
    return Refused(located(nearest.head.place, message, "edit it by hand"))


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
