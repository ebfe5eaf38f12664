"""Suggests the known name that a mistyped name was meant to be."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

_MAX_NAME_LENGTH = 80


class Suggestion(NamedTuple):
    """A suggested name."""

    name: str
    certain: bool  # it is a small typo, and no other name is as close


def _normalize(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").strip()


def _edit_distance(first: str, second: str) -> int:
    """Return how many insertions, deletions, replacements and swaps turn one text into the other."""
    two_above: list[int] = []
    above = list(range(len(second) + 1))
    for i, first_letter in enumerate(first, 1):
        row = [i]
        for j, second_letter in enumerate(second, 1):
            cost = min(above[j] + 1, row[-1] + 1, above[j - 1] + (first_letter != second_letter))
            if i > 1 and j > 1 and first_letter == second[j - 2] and second_letter == first[i - 2]:
                cost = min(cost, two_above[j - 2] + 1)
            row.append(cost)
        two_above, above = above, row
    return above[-1]


def _allowed_distance(length: int) -> int:
    """Return how many typos a name of this length may have."""
    if length < 6:
        return 1
    return 2 if length < 9 else 3


def closest_name(written: str, known: Iterable[str]) -> Suggestion | None:
    """Return the known name that is closest to `written`, or None if none is close."""
    word = _normalize(written)
    if len(word) > _MAX_NAME_LENGTH:
        return None
    names = {_normalize(name): name for name in known}
    # `notContains` and `unforbidden` are the opposite of a known key, not a typo.
    if any(word.startswith(prefix) and word.removeprefix(prefix) in names for prefix in ("not", "no", "un", "dis")):
        return None
    close = []
    for normal, name in names.items():
        allowed = _allowed_distance(min(len(word), len(normal)))
        if abs(len(word) - len(normal)) <= allowed and (distance := _edit_distance(word, normal)) <= allowed:
            close.append((distance, name))
    if close:
        (best_distance, best_name), *others = sorted(close)
        return Suggestion(best_name, certain=all(distance > best_distance for distance, _ in others))
    for normal, name in names.items():
        if min(len(word), len(normal)) > 5 and _one_contains_other(word, normal):
            return Suggestion(name, certain=False)
    return None


def _one_contains_other(first: str, second: str) -> bool:
    return first in second or second in first
