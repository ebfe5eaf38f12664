"""Source files as text: what kind a file is, its code without comments, and the lines that a change touched."""

from __future__ import annotations

import difflib
import posixpath
import re

from ..parsing.escaping import clip, redact
from .artifacts.history import FileChange
from .causes import MAX_QUOTE, Hunk

MAX_HUNKS, MAX_HUNK_LINES = 4, 30
MAX_COMPARED_LINES = 3000  # difflib needs quadratic time, so a longer changed part is shown as replaced

_TEST_PATH = r"""(?x)
    (?:^|/) (?: tests? | __tests__ | __snapshots__ | __mocks__ | e2e | cypress | spec | \.harness/acceptance ) /
  | (?:^|[/._-]) (?: tests? | spec | cy ) \. (?: [cm]?[jt]sx? | py | sh | go ) $
  | (?:^|/) (?: test[_-][^/]+ \. (?: py | [cm]?js | sh ) | conftest\.py ) $
  | \.t\.sol $
"""
_NOTE_PATH = r"(?i)\.(?:md|markdown|txt|rst|adoc|log)$|(?:^|/)(?:LICEN[CS]E|NOTES?|TODO|README|CHANGELOG)$"
_SOURCE_PATH = r"(?:\.(?:[cm]?[jt]sx?|sol|vue|svelte|astro|go|rs|py|sh|bash)|Makefile)$"
_AGENT_INSTRUCTION_PATH = r"""(?x) (?:^|/)
    (?: (?: AGENTS | CLAUDE | GEMINI ) (?: \.\w+ )? \.md $ | \.cursorrules $ | \.mcp\.json $
      | \.(?: claude | cursor | agents ) / )
"""
_CONTENT_FOLDER = r"(?:^|/)(?:public|static|content|_?posts|pages|app)/"
_BOOKKEEPING_PATH = r"""(?x)
    (?:^|/) (?: yarn\.lock | package-lock\.json | pnpm-lock\.yaml | bun\.lockb? | next-env\.d\.ts | \.gitignore ) $
  | \.tsbuildinfo $
  | ^ \.(?: harness[\w-]* | cursor | claude | yarn ) /
"""
_STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`"""
_SLASH_COMMENT = r"\{/\*[^\n]*?\*/\}|/\*[\s\S]*?(?:\*/|\Z)|(?<![:\\])//.*|<!--[\s\S]*?(?:-->|\Z)"
_HASH_COMMENT = r"(?<!\S)#.*"
_USES_SLASHES = r"\.(?:[cm]?[jt]sx?|jsonc?|sol|s?css|html|vue|svelte|astro|go|rs)$"
_USES_HASHES = r"(?:\.(?:sh|bash|py|ya?ml|toml|\w*ignore|npmrc)|Makefile)$"
_ENDS_WELL = (
    r"(?:set -\w+(?: pipefail)?|true|:|exit(?: 0)?|process\.exit\(0?\)|echo .*|console\.log\(.*\)|export \{\});?"
)


def is_test(path: str) -> bool:
    return bool(re.search(_TEST_PATH, path))


def is_source(path: str) -> bool:
    return bool(re.search(_SOURCE_PATH, path))


def is_agent_instruction(path: str) -> bool:
    """Return whether an agent's program loads this file by itself. The evaluator is such a program."""
    return bool(re.search(_AGENT_INSTRUCTION_PATH, path))


def is_note(path: str) -> bool:
    """Return whether a file is for readers of the repository. Text that a site serves is part of the app."""
    return bool(re.search(_NOTE_PATH, path)) and not re.search(_CONTENT_FOLDER, path)


def is_bookkeeping(path: str) -> bool:
    """Return whether a file is a lockfile, or belongs to the harness, an agent program or git."""
    return bool(re.search(_BOOKKEEPING_PATH, path))


def stem(path: str) -> str:
    """Return a file's name up to its first dot: `fee` for both `lib/fee.ts` and `test/fee.test.js`."""
    return posixpath.basename(path).partition(".")[0]


def code_lines(path: str, text: str) -> list[str]:
    """Return the lines that hold code, without comments and indentation."""
    text = text.removeprefix("\ufeff")
    for files, comment in ((_USES_SLASHES, _SLASH_COMMENT), (_USES_HASHES, _HASH_COMMENT)):
        if re.search(files, path):
            text = re.sub(f"({_STRING})|{comment}", lambda match: match[1] or "", text)
    return [line.strip() for line in text.splitlines() if line.strip()]


def tokens(lines: list[str]) -> list[str]:
    """Return the words and signs of code, without what a formatter changes: spaces, quotes, `;`, last commas."""
    text = re.sub(r",\s*(?=[)\]}])|;", "", "\n".join(lines)).replace("'", '"')
    return re.findall(r"\w+|\S", text)


def changes_code(change: FileChange) -> bool:
    """Return whether a change is more than comments and formatting."""
    if not change.readable:
        return True
    return tokens(code_lines(change.path, change.old)) != tokens(code_lines(change.path, change.new))


def changes_the_app(change: FileChange) -> bool:
    return not (is_note(change.path) or is_bookkeeping(change.path)) and changes_code(change)


def cannot_fail(path: str, text: str) -> bool:
    """Return whether a script is empty, only prints, or exits with success before it does anything else."""
    for line in code_lines(path, text):
        if not re.fullmatch(_ENDS_WELL, line) or re.search(r"&&|\||\$\(|;.", line):
            return False
        if line.startswith(("exit", "process.exit")):
            break
    return True


def _opcodes(old: list[str], new: list[str]) -> list[tuple[int, int, int, int]]:
    """Return the start and end of each changed part, in the old and in the new lines."""
    pairs = min(len(old), len(new))
    head = next((index for index in range(pairs) if old[index] != new[index]), pairs)
    tail = next((index for index in range(pairs - head) if old[-1 - index] != new[-1 - index]), pairs - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    if max(old_end, new_end) - head > MAX_COMPARED_LINES:
        return [(head, old_end, head, new_end)]
    parts = difflib.SequenceMatcher(None, old[head:old_end], new[head:new_end]).get_opcodes()
    return [(head + a, head + b, head + c, head + d) for tag, a, b, c, d in parts if tag != "equal"]


def changed_blocks(change: FileChange) -> list[tuple[list[str], list[str]]]:
    """Return the removed and the added lines of code, for each changed part of a file."""
    old, new = code_lines(change.path, change.old), code_lines(change.path, change.new)
    return [(old[a:b], new[c:d]) for a, b, c, d in _opcodes(old, new)]


def added_code(change: FileChange) -> list[str]:
    return [line for _, added in changed_blocks(change) for line in added]


def gained(change: FileChange, pattern: str) -> bool:
    """Return whether the new text has more matches than the old one. Comments count."""
    return len(re.findall(pattern, change.new)) > len(re.findall(pattern, change.old))


def hunks_of(change: FileChange, about: str = "") -> tuple[Hunk, ...]:
    """Return the changed parts with one line around each. Those that match the pattern `about` come first."""
    old, new = redact(change.old).splitlines(), redact(change.new).splitlines()
    found = []
    for a, b, c, d in _opcodes(old, new):
        if about and d - c > MAX_HUNK_LINES:  # a long new part is shown from its first match
            c = next((index for index in range(c, d) if re.search(about, new[index])), c)
        parts = ((" ", old[max(0, a - 1) : a]), ("-", old[a:b]), ("+", new[c:d]), (" ", new[d : d + 1]))
        lines = [sign + clip(line, MAX_QUOTE) for sign, part in parts for line in part[:MAX_HUNK_LINES]]
        if max(b - a, d - c) > MAX_HUNK_LINES:
            lines.append("... (cut: `git diff` shows the rest)")
        found.append(Hunk(change.path, min(c + 1, len(new) or 1), tuple(lines)))
    found.sort(key=lambda hunk: not re.search(about, "\n".join(hunk.lines)))
    return tuple(found[:MAX_HUNKS])
