"""Merge three versions of a text with `git merge-file`.

git also reports a conflict if two changes only touch each other. `apply_both` settles those.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import count
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ...project.git import run_git
from ..write.errors import EditError
from .conflicts import Conflict, Merged, Side

_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(.*?)^\|{7}[^\n]*\n(.*?)^={7}[^\n]*\n(.*?)^>{7}[^\n]*\n", re.MULTILINE | re.DOTALL
)
_JOURNEY_NUMBER = re.compile(r"^\d+(?=\. \*\*)", re.MULTILINE)
_MIN_LIKENESS = 0.8

Rivals = Callable[[str, str], bool]


class _Replacement(NamedTuple):
    start: int
    end: int
    lines: tuple[str, ...]


def _replacements(base: list[str], changed: list[str]) -> list[_Replacement]:
    """Return what turns `base` into `changed`. Lines that are replaced one for one are listed one by one."""
    found = []
    for action, start, end, new_start, new_end in SequenceMatcher(None, base, changed, autojunk=False).get_opcodes():
        lines = changed[new_start:new_end]
        if action == "replace" and end - start == len(lines):
            found += [_Replacement(index, index + 1, (line,)) for index, line in enumerate(lines, start)]
        elif action != "equal":
            found.append(_Replacement(start, end, tuple(lines)))
    return found


def apply_both(base: list[str], edited: list[str], generated: list[str], rivals: Rivals) -> list[str] | None:
    """Return `base` with the changes of both sides, or None if both changed the same line.

    If both add lines at one point, the user's come first. That fails if `rivals` says that two of them are versions of
    one line.
    """
    steps = dict.fromkeys([*_replacements(base, edited), *_replacements(base, generated)])
    merged: list[str] = []
    previous = _Replacement(0, 0, ())
    for step in sorted(steps, key=lambda step: (step.start, step.end)):
        if step.start < previous.end:
            return None
        added_here = previous.lines if (previous.start, previous.end) == (step.start, step.end) else ()
        lines = [line for line in step.lines if not line.strip() or line not in added_here]
        if any(rivals(own, line) for own in added_here if own not in step.lines for line in lines):
            return None
        merged += [*base[previous.end : step.start], *lines]
        previous = step
    return merged + base[previous.end :]


def _are_alike(one: str, other: str) -> bool:
    return bool(one.strip()) and SequenceMatcher(None, one, other).ratio() >= _MIN_LIKENESS


def _git_merge(base: str, edited: str, generated: str) -> str:
    """Return git's merge. Each line is passed as a JSON string, so none can look like a conflict marker."""
    with TemporaryDirectory() as folder:
        for name, text in {"edited": edited, "base": base, "generated": generated}.items():
            with open(os.path.join(folder, name), "w", encoding="ascii", newline="") as file:
                file.writelines(json.dumps(line) + "\n" for line in text.removesuffix("\n").split("\n"))
        answer = run_git(folder, "merge-file", "--stdout", "--diff3", "edited", "base", "generated")
    if answer.code is None or not 0 <= answer.code <= 127:  # the status is the number of conflicts
        raise EditError("your hand edits cannot be merged, because `git merge-file` did not run; install git")
    return answer.out


def _decoded(block: str) -> list[str]:
    return [json.loads(line) for line in block.splitlines()]


def _line_number(text: str, lines: list[str], near: int) -> int:
    """Return the line of `text` at which `lines` start. If that is not clear, take the line closest to `near`."""
    numbers = [number for number, line in enumerate(text.split("\n"), 1) if [line] == lines[:1]]
    return min(numbers, key=lambda number: abs(number - near), default=near)


def _merge(path: str, base: str, edited: str, generated: str, prefer: Side | None) -> Merged:
    blocks = [_decoded(block) for block in _CONFLICT.split(_git_merge(base, edited, generated))]
    lines, conflicts = blocks[0], []
    for own, old, new, following in zip(blocks[1::4], blocks[2::4], blocks[3::4], blocks[4::4]):
        both = apply_both(old, own, new, _are_alike)
        if both is None:
            conflicts.append(Conflict(path, _line_number(edited, own, len(lines) + 1), own, new))
            both = new if prefer is Side.BRIEF else own
        lines += [*both, *following]
    return Merged("\n".join(lines) + "\n", conflicts)


def _with_journeys_numbered(text: str) -> str:
    def numbered(section: str) -> str:
        numbers = count(1)
        return _JOURNEY_NUMBER.sub(lambda _: str(next(numbers)), section)

    return "\n#".join(map(numbered, text.split("\n#")))


def merge_lines(path: str, base: str, edited: str, generated: str, prefer: Side | None) -> Merged:
    """Merge the user's and the brief's changes to `base`. A journey that only gets another number is no conflict."""
    merged = _merge(path, base, edited, generated, prefer)
    if merged.conflicts and path.endswith(".md"):
        base, edited, generated = (_JOURNEY_NUMBER.sub("1", text) for text in (base, edited, generated))
        unnumbered = _merge(path, base, edited, generated, prefer)
        if not unnumbered.conflicts:
            return Merged(_with_journeys_numbered(unnumbered.text), [])
    return merged
