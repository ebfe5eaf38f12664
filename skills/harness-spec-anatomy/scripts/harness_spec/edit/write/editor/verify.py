"""Apply edits to a file's text. Try candidate splices until one parses to the intended data and keeps every comment."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence

from ....parsing.data_edits import Edit, with_edit_applied
from ....parsing.escaping import format_code
from ....parsing.json_reader import read_json
from ....parsing.nodes import Comment, Document, DocumentError, Node, Text, format_key_path
from ....parsing.yaml_reader import read_yaml
from ..errors import EditError, located_message
from . import block_style, flow_style
from .text_layout import Layout, Splice, spliced


def _quote_style(node: Node) -> str:
    """Return the quote character of the value that is replaced, or of the last item of the list that is added to."""
    style = node.items[-1].style if node.items else node.style
    return style if style in ("'", '"') else ""


def _candidates_for_set(layout: Layout, edit: Edit, quote: str, dropped: list[Comment]) -> block_style.Candidates:
    """Yield the candidates for setting a value. Parents that are missing are created with it."""
    root, key_path, value = layout.document.root, edit.key_path, edit.value
    while not root.follow(key_path) and root.follow(key_path[:-1]).type != (
        "list" if type(key_path[-1]) is int else "mapping"
    ):
        key_path, value = key_path[:-1], [value] if isinstance(key_path[-1], int) else {key_path[-1]: value}
    parent, node = root.follow(key_path[:-1]), root.follow(key_path)
    style = block_style if parent.style == "block" else flow_style
    if node and edit.action == "insert":
        yield from style.add(layout, parent, key_path[-1], value, quote or _quote_style(node), int(key_path[-1]))
    elif node:
        yield from style.replace(layout, node, value, quote or _quote_style(node), dropped)
    else:
        first = 0 if edit.action == "prepend" else None
        yield from style.add(layout, parent, key_path[-1], value, quote or _quote_style(parent), first)


def _candidates(layout: Layout, edit: Edit, dropped: list[Comment]) -> block_style.Candidates:
    parent, node = layout.document.root.follow(edit.key_path[:-1]), layout.document.root.follow(edit.key_path)
    if edit.action == "drop-bom":
        yield []
    elif edit.action == "rename":
        yield [
            Splice(
                node.key_or_self.start,
                node.key_or_self.end,
                flow_style.value_text(layout, edit.value, _quote_style(node.key_or_self)),
            )
        ]
    elif edit.action == "wrap":
        for item in (node.source, flow_style.value_text(layout, node.plain(), '"')):
            yield [Splice(node.start, node.end, f"[{item}]")]
    elif edit.action == "unwrap":
        yield from block_style.unwrap(layout, node)
    elif edit.action == "remove":
        yield from (block_style if parent.style == "block" else flow_style).remove(layout, parent, node, dropped)
    else:
        for quote in ("", '"'):
            yield from _candidates_for_set(layout, edit, quote, dropped)


def _comparable_data(root: Node) -> str:
    return json.dumps(root.plain(), sort_keys=True)  # as text, where true is not 1 and NaN is itself


def _verified_result(
    layout: Layout, edits: Sequence[Edit], splices: list[Splice], dropped: list[Comment]
) -> Document | None:
    """Return the document after `splices`, or None if its data or comments are not as `edits` intend."""
    before, intended = layout.document, layout.document.root
    for edit in edits:
        intended = with_edit_applied(intended, edit)
    bom = "" if any(edit.action == "drop-bom" for edit in edits) else before.text.bom
    try:
        after = (read_json if before.is_json else read_yaml)(Text(before.path, bom + spliced(layout.content, splices)))
    except (DocumentError, ValueError):
        return None
    kept = Counter(comment.text for comment in before.comments if comment not in dropped)
    same = kept == Counter(comment.text for comment in after.comments) and _comparable_data(
        after.root
    ) == _comparable_data(intended)
    return after if same else None


def _unsafe_edit_error(document: Document, edit: Edit) -> EditError:
    nodes = [document.root.follow(edit.key_path[:length]) for length in range(len(edit.key_path) + 1)]
    nearest = [node for node in nodes if node][-1]
    shared = any(node.shared for node in (*nodes, *nearest.walk()))
    cause = "an anchor or alias ties it to other values" if shared else "that would change other text or lose a comment"
    verb = {"prepend": "set", "wrap": "make a list of"}.get(edit.action, edit.action)
    message = f"cannot {verb} {format_code(format_key_path(edit.key_path))} safely, because {cause}"
    return EditError(located_message(nearest.key_or_self.place, message, "edit it by hand"))


def edited_text(document: Document, edits: Sequence[Edit], dropped: Sequence[Comment] = ()) -> str:
    """Return the whole file after `edits`.

    Each edit names its place in the file as it is now. Only the comments in `dropped` may be removed.
    """
    layout, may_drop = Layout(document), list(dropped)
    if len(edits) > 1:  # all at once where that works, so that a long file is not parsed again for each
        together = [splice for edit in edits for splice in next(_candidates(layout, edit, may_drop))]
        if after := _verified_result(layout, edits, together, may_drop):
            return after.text.bom + after.text.content
    for edit in edits:
        tries = (_verified_result(layout, [edit], splices, may_drop) for splices in _candidates(layout, edit, may_drop))
        if not (after := next(filter(None, tries), None)):
            raise _unsafe_edit_error(layout.document, edit)
        layout, may_drop = Layout(after), []
    return layout.document.text.bom + layout.content
