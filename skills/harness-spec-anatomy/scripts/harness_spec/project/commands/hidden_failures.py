"""Finding the commands of a shell line whose failure does not change the line's exit status."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Union

Words = tuple[str, ...]
Item = Union[Words, str]  # a simple command, or an operator

_FILTERS = ("tail", "head", "tee", "cat", "sort", "uniq", "wc", "cut", "tr", "sed")
_ALWAYS_SUCCEED = ("true", ":", "echo", "printf", "exit")
_INSPECTORS = ("grep", "test", "[", "[[", "diff", "cmp", "jq")  # they may judge what an earlier command wrote
_SEPARATORS = (";", "\n")


def _sets_its_own_status(words: Words) -> bool:
    return words[0] in ("false", "trap", "return") or (words[0] == "exit" and words[1:] != ("0",))


def _skip_pipeline(items: Sequence[Item], position: int) -> int:
    """Return the position of the operator that ends the pipeline which starts at `position`."""
    depth = 0
    for index in range(position, len(items)):
        item = items[index]
        if depth == 0 and item in ("&&", "||", "&", ")", *_SEPARATORS):
            return index
        if item == "(":
            depth += 1
        elif item == ")":
            depth -= 1
    return len(items)


def _only_runs(items: Sequence[Item], names: Sequence[str]) -> bool:
    commands = [item for item in items if isinstance(item, tuple)]
    return bool(commands) and all(words[0] in names for words in commands)


def _is_failure_lost(items: Sequence[Item], position: int, options: str) -> bool:
    """Follow a failure from the operator at `position`. `options` holds the words of the line's `set` commands."""
    while position < len(items):
        operator, end = items[position], _skip_pipeline(items, position + 1)
        following = items[position + 1 : end]
        if operator == "||":
            return _only_runs(following, _ALWAYS_SUCCEED)
        if operator == "|" and "pipefail" not in options:
            return _only_runs(following, _FILTERS)
        if operator in _SEPARATORS and following:
            return not re.search(r"-[a-z]*e|errexit", options)
        if operator == "&":
            return False
        position = position + 1 if operator == ")" else end
    return False


def commands_with_lost_failure(items: Sequence[Item]) -> set[Words]:
    """Return the commands that can fail without failing the line, as in `A | tail`, `A || true` and `A; B`."""
    commands = [(index, item) for index, item in enumerate(items) if isinstance(item, tuple)]
    if any(_sets_its_own_status(words) for _, words in commands):
        return set()
    options = " ".join(word for _, words in commands if words[0] == "set" for word in words)
    last_inspector = max((index for index, words in commands if words[0] in _INSPECTORS), default=-1)
    counted = {
        words for index, words in commands if index < last_inspector or not _is_failure_lost(items, index + 1, options)
    }
    return {words for _, words in commands} - counted
