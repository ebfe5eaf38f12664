"""Show a change as a unified diff. The diff gives exactly the bytes that the command would write, or does not apply."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...parsing.escaping import HIDDEN, command_outline, escape_runner_commands, escape_unprintable, redact
from ...parsing.nodes import DocumentError, Node, Text
from ...parsing.yaml_reader import read_yaml

_CONTEXT_LINES = 1  # the least that `git apply` takes: the lines around a change are not what the user asked to see
_NO_NEWLINE = "\\ No newline at end of file"
_FOR_READING = "@@ for reading only: a secret is hidden or a character spelt out, so this diff does not apply @@"


class FileChange(NamedTuple):
    path: str
    old: str | None
    new: str | None


def _values_to_hide(path: str, text: str) -> list[tuple[Node, str]]:
    """Return the command lines and variables that may hold a secret, last first, each with the text to show instead."""
    try:
        nodes = [] if path.endswith(".md") else list(read_yaml(Text(path, text)).root.walk())
    except DocumentError:
        return []
    found = [(value, HIDDEN) for node in nodes for value in node["env"].entries.values() if value.string]
    lines = [command for node in nodes for command in (node["command"], *node["commands"].strings) if command.string]
    found += [(line, shown) for line in lines if HIDDEN in (shown := command_outline(line.string))]
    return sorted((pair for pair in found if pair[0].style != "alias"), key=lambda pair: -pair[0].start)


def _with_secrets_hidden(path: str, text: str, known: set[str]) -> str:
    """Return `text` with secrets hidden and the same number of lines.

    `known` holds the values that were there before the change, which the user did not ask to see.
    """
    bom = Text(path, text).bom
    content = text[len(bom) :]
    for node, shown in {node.start: (node, shown) for node, shown in _values_to_hide(path, text)}.values():
        if node.string in known:
            lines = " ".join(shown.split()) + f"\n{HIDDEN}" * node.source.count("\n")
            content = content[: node.start] + lines + content[node.end :]
    return bom + redact(content)


def _lines(text: str | None) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


def _printable_line(line: str) -> str:
    """Escape control characters. Tabs, a BOM and a final CR stay, so that an ordinary diff applies."""
    text = re.sub("[^\t\ufeff]+", lambda run: escape_unprintable(run[0]), line.removesuffix("\r"))
    return escape_runner_commands(text) + ("\r" if line.endswith("\r") else "")


def _hunk_range(start: int, end: int) -> str:
    first_line = start + 1 if end > start else start
    return f"{first_line},{end - start}"


def _hunk_lines(change: FileChange) -> Iterator[tuple[str, str]]:
    """Yield each line of the file's hunks twice: as it is, and with secrets hidden."""
    path, old, new = change
    old_lines, new_lines = _lines(old), _lines(new)
    known = {node.string for node, _ in _values_to_hide(path, old or "")}
    old_hidden, new_hidden = (
        _lines(_with_secrets_hidden(path, old or "", known)),
        _lines(_with_secrets_hidden(path, new or "", known)),
    )
    for group in difflib.SequenceMatcher(None, old_lines, new_lines).get_grouped_opcodes(_CONTEXT_LINES):
        header = f"@@ -{_hunk_range(group[0][1], group[-1][2])} +{_hunk_range(group[0][3], group[-1][4])} @@"
        yield header, header
        for action, start, end, new_start, new_end in group:
            if action == "equal":
                yield from _marked_lines(" ", old_lines[start:end], old_hidden[start:end])
            else:
                yield from _marked_lines("-", old_lines[start:end], old_hidden[start:end])
                yield from _marked_lines("+", new_lines[new_start:new_end], new_hidden[new_start:new_end])


def _marked_lines(mark: str, lines: list[str], hidden_lines: list[str]) -> Iterator[tuple[str, str]]:
    for line, hidden in zip(lines, hidden_lines):
        yield mark + line.removesuffix("\n"), mark + hidden.removesuffix("\n")
        if not line.endswith("\n"):
            yield _NO_NEWLINE, _NO_NEWLINE


def _file_header(mark: str, name: str, exists: bool) -> str:
    if not exists:
        return f"{mark} /dev/null"
    return f"{mark} {name}\t" if " " in name else f"{mark} {name}"


def _file_diff(change: FileChange) -> tuple[list[str], bool]:
    """Return the diff of one file, and whether it is exact."""
    headers = [
        _file_header("---", f"a/{change.path}", exists=change.old is not None),
        _file_header("+++", f"b/{change.path}", exists=change.new is not None),
    ]
    hunks = list(_hunk_lines(change))
    exact = headers + [line for line, _ in hunks]
    shown = [_printable_line(line) for line in headers] + [_printable_line(hidden) for _, hidden in hunks]
    return shown, bool(hunks) and shown == exact  # a plain diff cannot create or remove an empty file


def unified_diff(changes: Iterable[FileChange]) -> list[str]:
    """Return the lines of the diff. If anything had to be hidden or escaped, the hunk headers say so."""
    diffs = [_file_diff(change) for change in changes if change.old != change.new]
    lines = [line for file_lines, _ in diffs for line in file_lines]
    if all(exact for _, exact in diffs):
        return lines
    return [_FOR_READING if line.startswith("@@ ") else line for line in lines]
