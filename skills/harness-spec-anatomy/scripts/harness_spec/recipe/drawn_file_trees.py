"""The paths in a code block that draws a file tree, with branches or with indentation alone."""

from __future__ import annotations

import re

_LINE = r"((?:[\s|\u2500-\u257f]|[`+\\]?--+ )*)([\w.@\[(][^\s#]*)(?:\s+(?:#|//|<?-|\u2190|\u2014|\().*|\s\s.*)?\s*"


def tree_files(code: str) -> list[str]:
    """None where the block is something else, such as source code."""
    rows = [re.fullmatch(_LINE, line[:300]) for line in code.split("\n") if re.search(r"\w", line)]
    entries = [(len(row[1]), row[2]) for row in rows if row]
    if 2 * len(entries) <= len(rows):
        return []
    found = []
    above: list[tuple[int, str]] = []
    for depth, name in entries:
        above = [each for each in above if each[0] < depth][:30]
        above.append((depth, name.strip("/")))
        if re.fullmatch(r"[^=:;]*\.[A-Za-z]\w{0,9}", name):
            found.append("/".join(step for _, step in above if step != ".").removeprefix("./"))
    return found
