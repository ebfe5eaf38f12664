"""A change as a unified diff. It applies to the very bytes that the command would write, or not at all."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from typing import NamedTuple

from ...parsing.escaping import HIDDEN, no_runner_command, outline, printable, redact
from ...parsing.nodes import DocumentError, Node, Text
from ...parsing.yaml_reader import read_yaml

_CONTEXT = 1  # the least that `git apply` takes: the lines around a change are not what the user asked to see
_FOR_READING = "@@ for reading only: a secret is hidden or a character spelt out, so this diff does not apply @@"


class FileChange(NamedTuple):
    path: str
    old: str | None
    new: str | None


def _passed_values(path: str, text: str) -> list[tuple[Node, str]]:
    """Command lines, arguments and variables in a YAML or JSON file that pass a value, each with what may be shown."""
    try:
        nodes = [] if path.endswith(".md") else list(read_yaml(Text(path, text)).root.walk())
    except DocumentError:
        return []
    found = [(value, HIDDEN) for node in nodes for value in node["env"].entries.values() if value.string]
    lines = [each for node in nodes for each in (node["command"], *node["commands"].strings) if each.string]
    found += [(line, shown) for line in lines if HIDDEN in (shown := outline(line.string))]
    return sorted((each for each in found if each[0].style != "alias"), key=lambda each: -each[0].start)


def _hiding(path: str, text: str, known: set[str]) -> str:
    """With as many lines as `text`. `known` holds the values that were there before, which nobody asked to see."""
    bom = Text(path, text).bom
    content = text[len(bom) :]
    for node, shown in {node.start: (node, shown) for node, shown in _passed_values(path, text)}.values():
        if node.string in known:
            lines = " ".join(shown.split()) + f"\n{HIDDEN}" * node.source.count("\n")
            content = content[: node.start] + lines + content[node.end :]
    return bom + redact(content)


def _lines(text: str | None) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text or "")


def _shown(line: str) -> str:
    """Tabs, a BOM and a closing CR stay, so that an ordinary diff applies."""
    text = re.sub("[^\t\ufeff]+", lambda run: printable(run[0]), line.removesuffix("\r"))
    return no_runner_command(text) + "\r" * line.endswith("\r")


def _span(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


def _file_diff(change: FileChange) -> tuple[list[str], bool]:
    """Its lines, and whether they are exact."""
    path, old, new = change
    names = [f"{side}/{path}" if text is not None else "/dev/null" for side, text in zip("ab", (old, new))]
    real = _lines(old), _lines(new)
    known = {node.string for node, _ in _passed_values(path, old or "")}
    before, after = (_lines(_hiding(path, text or "", known)) for text in (old, new))
    pairs = [
        (line, line) for line in (f"{mark} {name}" + "\t" * (" " in name) for mark, name in zip(("---", "+++"), names))
    ]
    for group in difflib.SequenceMatcher(None, *real).get_grouped_opcodes(_CONTEXT):
        head = f"@@ -{_span(group[0][1], group[-1][2])} +{_span(group[0][3], group[-1][4])} @@"
        pairs.append((head, head))
        for action, start, end, new_start, new_end in group:
            sides = [(" " if action == "equal" else "-", real[0][start:end], before[start:end])]
            sides += [] if action == "equal" else [("+", real[1][new_start:new_end], after[new_start:new_end])]
            for mark, lines, hidden in sides:
                for line, shown in zip(lines, hidden):
                    pairs.append((mark + line.removesuffix("\n"), mark + shown.removesuffix("\n")))
                    pairs += [] if line.endswith("\n") else [("\\ No newline at end of file",) * 2]
    shown_lines = [_shown(shown) for _, shown in pairs]
    says_it_all = len(pairs) > 2  # a plain diff cannot create or remove an empty file
    return shown_lines, says_it_all and shown_lines == [line for line, _ in pairs]


def unified_diff(changes: Iterable[FileChange]) -> list[str]:
    diffs = [_file_diff(change) for change in changes if change.old != change.new]
    lines = [line for each, _ in diffs for line in each]
    if all(exact for _, exact in diffs):
        return lines
    return [_FOR_READING if line.startswith("@@ ") else line for line in lines]
