"""Turn keys of the recipe file into comments, and back. `disable` leaves such comments, and so do authors."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ...parsing.data_edits import Edit, with_edit_applied
from ...parsing.nodes import Document, DocumentError, KeyPath, Text
from ...parsing.yaml_reader import read_yaml
from ..write.change import Change
from ..write.editor.render_values import inline_text
from ..write.editor.text_layout import Layout
from ..write.lost_words import PUT_AWAY_MARK
from .recipe_keys import remove_key

SMOKE_KEY: KeyPath = ("validators", "playwright")


class CommentedKey(NamedTuple):
    """A key and its value, found in comment lines."""

    start: int  # of its first line, or of the mark above it
    end: int  # before its last line break
    lines: list[str]  # as YAML, from the first column
    depth: int  # how many steps of the key path are above its first key
    value: Any
    marked: bool  # whether `disable` wrote it


def _parse_or_none(spec: Document, content: str) -> Document | None:
    try:
        return read_yaml(Text(spec.path, content))
    except DocumentError:
        return None


def _replace_if_as_intended(change: Change, start: int, end: int, lines: list[str], intended: Edit) -> bool:
    """Replace a span with `lines` if the file then holds exactly the intended data. Return whether it did."""
    spec = change.spec
    content = spec.text.content[:start] + spec.text.newline.join(lines) + spec.text.content[end:]
    after = _parse_or_none(spec, content)
    wanted = with_edit_applied(spec.root, intended)
    if not after or len({json.dumps(root.plain(), sort_keys=True) for root in (after.root, wanted)}) > 1:
        return False
    change.put(spec.path, spec.text.bom + content)
    return True


def _entry_lines(texts: list[str]) -> list[str]:
    """Return the lines that belong to the key in the first line. `texts` are comments without their `#`."""
    column = len(texts[0]) - len(texts[0].lstrip(" "))
    lines, whole = [texts[0][column:]], 1
    for text in texts[1:]:
        inner = text[:column].strip() == "" and text[column:].startswith((" ", "- ", "]", "}"))
        if not inner and text.strip() and not text.lstrip().startswith("#"):
            break
        lines.append(text[column:] if not text[:column].strip() else text.lstrip())
        whole = len(lines) if inner else whole
    return lines[:whole]


def _commented_keys(spec: Document, key_path: KeyPath) -> Iterator[CommentedKey]:
    """Yield each place where comment lines hold a value for `key_path`."""
    layout = Layout(spec)
    comments = [comment for comment in spec.comments if layout.opens_line(comment.start)]
    starts = [layout.line_start(comment.start) for comment in comments]
    for index, comment in enumerate(comments):
        key = re.match(r"""#+ *["']?(\w+)["']? *:""", comment.text)
        if not key or key[1] not in key_path:
            continue
        last = index
        while last + 1 < len(comments) and starts[last + 1] == layout.next_line(starts[last]):
            last += 1
        lines = _entry_lines([line.text.lstrip("#") for line in comments[index : last + 1]])
        depth = key_path.index(key[1])
        entry = _parse_or_none(spec, "\n".join(lines))
        if entry and (node := entry.root.follow(key_path[depth:])):
            marked = index > 0 and comments[index - 1].text == PUT_AWAY_MARK
            end = layout.line_end(starts[index + len(lines) - 1])
            start = starts[index - 1] if marked else starts[index]
            yield CommentedKey(start, end, lines, depth, node.plain(), marked)


def uncomment(change: Change, key_path: KeyPath, fits: Callable[[Any], bool]) -> bool:
    """Restore a missing key from a comment, and return whether there was one to restore.

    A comment that `disable` wrote comes first. Any other is used only if its value `fits`.
    """
    spec = change.spec
    if spec.root.follow(key_path):
        return False
    candidates = sorted(_commented_keys(spec, key_path), key=lambda key: not key.marked)
    chosen = next((key for key in candidates if key.marked or fits(key.value)), None)
    if chosen is None:
        return False
    siblings = list(spec.root.follow(key_path[: chosen.depth]).entries.values())
    margin = " " * Layout(spec).column(siblings[0].key_or_self.start) if siblings else ""
    lines = [margin + line if line else "" for line in chosen.lines]
    if not _replace_if_as_intended(
        change, chosen.start, chosen.end, lines, Edit(spec.path, "set", key_path, chosen.value)
    ):
        if chosen.marked:
            rest = spec.text.content[Layout(spec).next_line(chosen.end) :]
            change.put(spec.path, spec.text.bom + spec.text.content[: chosen.start] + rest)
        change.edit_spec("set", key_path, chosen.value)
    return True


def comment_out(change: Change, key_path: KeyPath) -> None:
    """Turn a key into a comment at its place. A key inside brackets moves to a comment at the end of the file."""
    spec, layout = change.spec, Layout(change.spec)
    entry_path = key_path[:-1] if len(key_path) > 1 and len(spec.root.follow(key_path[:-1]).entries) == 1 else key_path
    node = spec.root.follow(entry_path)
    start, end = layout.line_start(node.key_or_self.start), layout.line_end(node.end)
    lines = [f"# {line}".rstrip(" ") for line in re.split(r"\r?\n", layout.content[start:end])]
    alone = layout.opens_line(node.key_or_self.start) and not any(child.shared for child in node.walk())
    if not alone or not _replace_if_as_intended(
        change, start, end, [PUT_AWAY_MARK, *lines], Edit(spec.path, "remove", entry_path)
    ):
        line = f"# {key_path[-1]}: {inline_text(spec.root.follow(key_path).plain())}"
        remove_key(change, key_path)
        text = change.spec.text
        ending = "" if text.content.endswith("\n") else text.newline
        change.put(spec.path, text.bom + text.content + ending + layout.lines([PUT_AWAY_MARK, line], ""))


def restore_disabled_files(change: Change) -> list[KeyPath]:
    """Restore the file paths that `disable` commented out, and return their keys."""
    key_paths = (SMOKE_KEY, (change.context().settings.checklist_key,))
    return [key_path for key_path in key_paths if uncomment(change, key_path, lambda _: False)]


@contextmanager
def including_disabled_files(change: Change) -> Iterator[None]:
    """Restore the file paths that `disable` commented out during an edit, so that those files are updated too."""
    restored = restore_disabled_files(change)
    yield
    for key_path in restored:
        comment_out(change, key_path)
