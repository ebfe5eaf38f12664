"""Reads the paths from a code block that draws a file tree, with branches or with indentation alone."""

from __future__ import annotations

import re

_TREE_LINE = r"""(?x)
    ( (?: [\s|\u2500-\u257f] | [`+\\]?--+[ ] )* )                   # indentation and branches
    ( [\w.@\[(] [^\s#]* )                                           # the name
    (?: \s+ (?:\#|//|<?-|\u2190|\u2014|\() .* | \s\s.* )? \s*       # a remark
"""
_FILE_NAME = r"[^=:;]*\.[A-Za-z]\w{0,9}"
_MAX_DEPTH = 30


def tree_files(code: str) -> list[str]:
    """Return the path of each file in the tree. Return nothing if the block is no tree, such as source code."""
    rows = [re.fullmatch(_TREE_LINE, line[:300]) for line in code.split("\n") if re.search(r"\w", line)]
    entries = [(len(row[1]), row[2]) for row in rows if row]
    if 2 * len(entries) <= len(rows):
        return []
    paths = []
    branch: list[tuple[int, str]] = []  # the indentation and name of each step from the root to this line
    for indent, name in entries:
        branch = [(step_indent, step) for step_indent, step in branch if step_indent < indent][:_MAX_DEPTH]
        branch.append((indent, name.strip("/")))
        if re.fullmatch(_FILE_NAME, name):
            paths.append("/".join(step for _, step in branch if step != ".").removeprefix("./"))
    return paths
