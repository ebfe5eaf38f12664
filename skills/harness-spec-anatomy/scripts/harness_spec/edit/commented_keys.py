"""Keys of the recipe file that stand in comments: put away by `disable`, or left ready by an author."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..parsing.data_edits import Edit, edited
from ..parsing.nodes import Document, DocumentError, KeyPath, Text
from ..parsing.yaml_reader import read_yaml
from .set_key import remove_key
from .write.change import Change
from .write.editor.render_values import inline
from .write.editor.text_layout import Layout
from .write.lost_words import PUT_AWAY_MARK

SMOKE_KEY: KeyPath = ("validators", "playwright")


class Commented(NamedTuple):
    start: int  # of its first line, or of the mark above it
    end: int  # before its last line break
    lines: list[str]  # as YAML, from the first column
    depth: int  # how many steps of the trail lie above its first key
    value: Any
    marked: bool


def _read(spec: Document, content: str) -> Document | None:
    try:
        return read_yaml(Text(spec.path, content))
    except DocumentError:
        return None


def _splice(change: Change, start: int, end: int, lines: list[str], intended: Edit) -> bool:
    """Only where the file then holds exactly what is intended."""
    spec = change.spec
    content = spec.text.content[:start] + spec.text.newline.join(lines) + spec.text.content[end:]
    after = _read(spec, content)
    wanted = edited(spec.root, intended)
    if not after or len({json.dumps(root.plain(), sort_keys=True) for root in (after.root, wanted)}) > 1:
        return False
    change.put(spec.path, spec.text.bom + content)
    return True


def _entry_lines(texts: list[str]) -> list[str]:
    """Of comments without their `#`, those that belong to the key in the first."""
    column = len(texts[0]) - len(texts[0].lstrip(" "))
    lines, whole = [texts[0][column:]], 1
    for text in texts[1:]:
        inner = text[:column].strip() == "" and text[column:].startswith((" ", "- ", "]", "}"))
        if not inner and text.strip() and not text.lstrip().startswith("#"):
            break
        lines.append(text[column:] if not text[:column].strip() else text.lstrip())
        whole = len(lines) if inner else whole
    return lines[:whole]


def _found(spec: Document, key_path: KeyPath) -> Iterator[Commented]:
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
        lines, depth = (
            _entry_lines([each.text.lstrip("#") for each in comments[index : last + 1]]),
            key_path.index(key[1]),
        )
        entry = _read(spec, "\n".join(lines))
        if entry and (node := entry.root.follow(key_path[depth:])):
            marked = index > 0 and comments[index - 1].text == PUT_AWAY_MARK
            end = layout.line_end(starts[index + len(lines) - 1])
            yield Commented(starts[index - marked], end, lines, depth, node.plain(), marked)


def uncomment(change: Change, key_path: KeyPath, fits: Callable[[Any], bool]) -> bool:
    """Gives an absent key the value that `disable` put away, or else one in a comment that `fits`."""
    spec = change.spec
    found = [] if spec.root.follow(key_path) else sorted(_found(spec, key_path), key=lambda each: not each.marked)
    for each in (each for each in found if each.marked or fits(each.value)):
        siblings = list(spec.root.follow(key_path[: each.depth]).entries.values())
        margin = " " * Layout(spec).column(siblings[0].head.start) if siblings else ""
        lines = [margin + line if line else "" for line in each.lines]
        if not _splice(change, each.start, each.end, lines, Edit(spec.path, "set", key_path, each.value)):
            if each.marked:
                rest = spec.text.content[Layout(spec).next_line(each.end) :]
                change.put(spec.path, spec.text.bom + spec.text.content[: each.start] + rest)
            change.edit_spec("set", key_path, each.value)
        return True
    return False


def comment_out(change: Change, key_path: KeyPath) -> None:
    """Turns a key into a comment where it stands. One inside brackets is removed, and noted at the file's end."""
    spec, layout = change.spec, Layout(change.spec)
    own = key_path[:-1] if len(key_path) > 1 and len(spec.root.follow(key_path[:-1]).entries) == 1 else key_path
    node = spec.root.follow(own)
    start, end = layout.line_start(node.head.start), layout.line_end(node.end)
    lines = [f"# {line}".rstrip(" ") for line in re.split(r"\r?\n", layout.content[start:end])]
    alone = layout.opens_line(node.head.start) and not any(each.shared for each in node.walk())
    if not alone or not _splice(change, start, end, [PUT_AWAY_MARK, *lines], Edit(spec.path, "remove", own)):
        line = f"# {key_path[-1]}: {inline(spec.root.follow(key_path).plain())}"
        remove_key(change, key_path)
        text = change.spec.text
        ending = "" if text.content.endswith("\n") else text.newline
        change.put(spec.path, text.bom + text.content + ending + layout.lines([PUT_AWAY_MARK, line], ""))


@contextmanager
def side_files_named(change: Change) -> Iterator[None]:
    """For the length of an edit, names the files that `disable` put away, so that they stay in step."""
    trails = (SMOKE_KEY, (change.context().settings.checklist_key,))
    woken = [key_path for key_path in trails if uncomment(change, key_path, lambda _: False)]
    yield
    for key_path in woken:
        comment_out(change, key_path)
