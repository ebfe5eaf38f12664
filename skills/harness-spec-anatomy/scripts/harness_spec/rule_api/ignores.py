"""Reads the ignores with which a user silences findings, from YAML comments and from check-spec.yaml."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.escaping import format_code
from ..parsing.nodes import Document, Position
from ..recipe.model import Recipe
from ..recipe.schema import find_violations
from ..recipe.side_file_keys import IGNORES_SCHEMA
from ..recipe.typo_suggestions import closest_name
from .hits import Hit, Trait
from .registry import RULES

_IGNORE_COMMENT = r"check-spec: *ignore(?:\[(?P<rules>[^\]]*)\])?(?P<reason>.*)"


class Ignore(NamedTuple):
    """A request to silence one rule. With no `path` it covers every file, and with no `lines` every line."""

    rule: str
    reason: str
    place: Position  # where it is written
    path: str = ""
    lines: range | None = None

    def covers(self, path: str, line: int) -> bool:
        return self.path in ("", path) and (self.lines is None or line in self.lines)


def _last_lines_of_entries(document: Document) -> dict[int, int]:
    """Return the last line of each entry, by the line on which the entry starts."""
    last_lines: dict[int, int] = {}
    _root, *nodes = document.root.walk()
    for node in nodes:
        if node.key or node.style != "block" or node.type == "mapping":
            line = node.key_or_self.place.line
            last_lines[line] = max(last_lines.get(line, line), document.text.place(node.end).line)
    return last_lines


def _ignores_in_comments(document: Document) -> Iterator[Ignore]:
    """Yield the ignores in comments. One covers the entry on its line or, if it is alone there, the entry below."""
    text = document.text
    if "check-spec:" not in text.content:
        return
    last_lines = _last_lines_of_entries(document)
    starts = sorted(last_lines)
    for comment in document.comments:
        match = re.search(_IGNORE_COMMENT, comment.text)
        if not match:
            continue
        place = text.place(comment.start)
        text_before = text.content[comment.start - place.column + 1 : comment.start]
        line = place.line
        if starts and not text_before.strip():
            next_entry = min(bisect_left(starts, place.line), len(starts) - 1)
            line = starts[next_entry]
        lines = range(min(line, place.line), last_lines.get(line, line) + 1)
        for name in (match["rules"] or "").split(","):
            yield Ignore(name.strip(), match["reason"].strip(" :-"), place, document.path, lines)


def ignores_of(recipe: Recipe) -> list[Ignore]:
    """Return all ignores of the recipe, also malformed ones. Only one with a rule and a reason applies."""
    found = [*_ignores_in_comments(recipe.spec), *_ignores_in_comments(recipe.smoke)]
    root = recipe.ignore_file.root
    wrong = {violation.key_path[:2] for violation in find_violations(root, IGNORES_SCHEMA)}
    for index, entry in enumerate(root["ignore"].items):
        if ("ignore", index) not in wrong and ("version",) not in wrong:
            path = posixpath.normpath(entry["path"].string) if entry["path"] else ""
            lines = range(int(entry["line"].value), int(entry["line"].value) + 1) if entry["line"] else None
            found.append(Ignore(entry["rule"].string.strip(), entry["reason"].string, entry.place, path, lines))
    return found


def unused_ignore_hit(ignore: Ignore) -> Hit:
    """Return the hit for an ignore that silenced nothing."""
    if ignore.rule in RULES and RULES[ignore.rule].traits & Trait.NEVER_IGNORED:
        return Hit(
            ignore.place, f"{format_code(ignore.rule)} cannot be ignored", "remove the ignore, and fix the cause"
        )
    if ignore.rule in RULES:
        return Hit(ignore.place, f"this ignore of {format_code(ignore.rule)} matches no finding", "remove it")
    near = closest_name(ignore.rule, RULES)
    remedy = f"did you mean `{near.name}`?" if near else "remove the ignore (`harness-spec explain` lists the rules)"
    return Hit(ignore.place, f"there is no rule {format_code(ignore.rule)}, so this ignore matches nothing", remedy)
