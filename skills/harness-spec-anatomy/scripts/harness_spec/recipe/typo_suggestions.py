"""Which known name a mistyped one stands for."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

_LONGEST = 80


class Near(NamedTuple):
    name: str
    certain: bool  # a slip of the fingers that fits this name and no other


def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").strip()


def _distance(a: str, b: str) -> int:
    """Insertions, deletions, replacements and swaps."""
    before: list[int] = []
    above = list(range(len(b) + 1))
    for i, x in enumerate(a, 1):
        row = [i]
        for j, y in enumerate(b, 1):
            cost = min(above[j] + 1, row[-1] + 1, above[j - 1] + (x != y))
            if i > 1 and j > 1 and x == b[j - 2] and y == a[i - 2]:
                cost = min(cost, before[j - 2] + 1)
            row.append(cost)
        before, above = above, row
    return above[-1]


def nearest(written: str, known: Iterable[str]) -> Near | None:
    word = _fold(written)
    if len(word) > _LONGEST:
        return None
    names = {_fold(name): name for name in known}
    # `notContains` and `unforbidden` are the opposite of a known key, not a slip.
    if any(word.startswith(no) and word[len(no) :] in names for no in ("not", "no", "un", "dis")):
        return None
    near = []
    for folded, name in names.items():
        shorter = min(len(word), len(folded))
        allowed = 1 if shorter < 6 else 2 if shorter < 9 else 3
        if abs(len(word) - len(folded)) <= allowed and (distance := _distance(word, folded)) <= allowed:
            near.append((distance, name))
    near.sort()
    if near:
        return Near(near[0][1], len(near) == 1 or near[0][0] < near[1][0])
    inside = [name for folded, name in names.items() if min(len(word), len(folded)) > 5 and _nested(word, folded)]
    return Near(inside[0], False) if inside else None


def _nested(a: str, b: str) -> bool:
    return a in b or b in a
