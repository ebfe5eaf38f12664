"""Silencing a finding by rule id, with a reason."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.escaping import code
from ..parsing.nodes import Document, Position
from ..recipe.model import Recipe
from ..recipe.schema import find_violations
from ..recipe.side_file_keys import IGNORES_SHAPE
from ..recipe.typo_suggestions import nearest
from .hits import Hit, Trait
from .registry import RULES

_MARK = r"check-spec: *ignore"


class Ignore(NamedTuple):
    rule: str
    reason: str
    place: Position  # where it is written
    path: str = ""
    lines: range | None = None

    def covers(self, path: str, line: int) -> bool:
        return self.path in ("", path) and (self.lines is None or line in self.lines)


def _in_comments(document: Document) -> Iterator[Ignore]:
    """A comment covers the entry on its own line, or, standing alone, the entry below it."""
    text = document.text
    if "check-spec:" not in text.content:
        return
    last_line: dict[int, int] = {}
    for node in list(document.root.walk())[1:]:
        if node.key or node.style != "block" or node.type == "mapping":
            line = node.head.place.line
            last_line[line] = max(last_line.get(line, line), text.place(node.end).line)
    starts = sorted(last_line)
    for comment in document.comments:
        if written := re.search(rf"{_MARK}(?:\[([^\]]*)\])?(.*)", comment.text):
            place = text.place(comment.start)
            alone = not text.content[comment.start - place.column + 1 : comment.start].strip()
            line = starts[min(bisect_left(starts, place.line), len(starts) - 1)] if alone and starts else place.line
            lines = range(min(line, place.line), last_line.get(line, line) + 1)
            for name in (written[1] or "").split(","):
                yield Ignore(name.strip(), written[2].strip(" :-"), place, document.path, lines)


def ignores_of(recipe: Recipe) -> list[Ignore]:
    """Well-formed or not: only one with a rule and a reason applies."""
    found = [ignore for document in (recipe.spec, recipe.smoke) for ignore in _in_comments(document)]
    root = recipe.ignore_file.root
    wrong = {violation.key_path[:2] for violation in find_violations(root, IGNORES_SHAPE)}
    for index, entry in enumerate(root["ignore"].items):
        if ("ignore", index) not in wrong and ("version",) not in wrong:
            path = posixpath.normpath(entry["path"].string) if entry["path"] else ""
            lines = range(int(entry["line"].value), int(entry["line"].value) + 1) if entry["line"] else None
            found.append(Ignore(entry["rule"].string.strip(), entry["reason"].string, entry.place, path, lines))
    return found


def unused(ignore: Ignore) -> Hit:
    if ignore.rule in RULES and RULES[ignore.rule].traits & Trait.NEVER_IGNORED:
        return Hit(ignore.place, f"{code(ignore.rule)} cannot be ignored", "remove the ignore, and fix the cause")
    if ignore.rule in RULES:
        return Hit(ignore.place, f"this ignore of {code(ignore.rule)} matches no finding", "remove it")
    near = nearest(ignore.rule, RULES)
    remedy = f"did you mean `{near.name}`?" if near else "`harness-spec explain` lists the rules"
    return Hit(ignore.place, f"there is no rule {code(ignore.rule)}, so this ignore matches nothing", remedy)
