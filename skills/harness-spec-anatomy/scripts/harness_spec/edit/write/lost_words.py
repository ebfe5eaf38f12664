"""Decide whether a change to a file would lose words: what it removes, and what git can restore."""

from __future__ import annotations

import os
import re

from ...project import git

# A word or a sign. The signs that only lay out YAML, JSON and Markdown are left out, since any edit moves them.
_WORD = r"""\w+|[^\s\w\[\]{},"'#:-]"""
PUT_AWAY_MARK = "# Put away by `harness-spec disable`. `enable` brings it back."


def _words(text: str) -> list[str]:
    """Return the words, without our own mark and without `true` and `false`, since a switch is easy to set back."""
    return [word for word in re.findall(_WORD, text.replace(PUT_AWAY_MARK, "")) if word not in ("true", "false")]


def drops_words(old: str, new: str) -> bool:
    """Return False if `new` has every word of `old`, in the same order."""
    remaining = iter(_words(new))
    return not all(word in remaining for word in _words(old))


def committed_text(root: str, path: str) -> str | None:
    """Return the file's text in the last commit, or None if git has none. A link is followed."""
    real_root = os.path.realpath(root)
    real_path = os.path.relpath(os.path.realpath(path), real_root).replace(os.sep, "/")
    answer = git.run_git(real_root, "cat-file", "blob", f"HEAD:./{real_path}")
    return answer.out if answer.code == 0 else None


def is_committed(root: str, path: str, text: str) -> bool:
    """Return whether the last commit has this text for the file. Git may store other line ends."""
    committed = committed_text(root, path)
    return committed is not None and committed.replace("\r\n", "\n") == text.replace("\r\n", "\n")
