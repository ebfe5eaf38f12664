"""Find the agent's writes to git-ignored files. A gate sees such a file, but no commit holds it."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import groupby, takewhile

from ...parsing.escaping import format_list
from ...parsing.nodes import Node
from ...project.git import ignored_paths
from ..artifacts.agent_log import written_file
from ..artifacts.record_files import Evidence
from ..causes import UNKNOWN, Cause, cause
from ..run_context import RunContext
from ..source_text import is_note

MAX_PATHS = 200
_WRITE_IN_CODE = r"""\b(?:write|append)File\w*\(\s*\\?["']([\w@./-]+)"""


def _simple_commands(script: str) -> Iterator[list[str]]:
    """Yield the words of each command of a shell script. A line with an open quote is split at its spaces."""
    for line in script.splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:
            words = line.split()
        for is_separator, group in groupby(words, key=lambda word: word in ("&&", "||", ";", "|", "(", ")")):
            if not is_separator:
                yield list(group)


def _written_by(words: list[str]) -> list[str]:
    """Return the files that one shell command writes."""
    targets = [target for sign, target in zip(words, words[1:]) if sign in (">", ">>")]
    program, *arguments = list(takewhile(lambda word: not word.startswith(("<", ">")), words)) or [""]
    edits_in_place = program in ("sed", "perl") and any(re.match(r"-\w*i|--in-place", word) for word in arguments)
    if edits_in_place or program in ("cp", "mv", "ln", "tee", "patch"):
        targets += [word for word in arguments if not word.startswith("-") and not word.isdigit()][-1:]
    return targets


def _targets(tool: str, arguments: Node) -> list[str]:
    """Return the files that a tool call writes, as it names them."""
    if path := written_file(tool, arguments):
        return [path]
    script, folder = arguments["command"].string, ""
    targets = re.findall(_WRITE_IN_CODE, script)
    for words in _simple_commands(script):
        if words[0] == "cd" and len(words) == 2:
            folder = posixpath.join(folder, words[1])
        targets += [posixpath.join(folder, target) for target in _written_by(words)]
    return targets


def _written_paths(context: RunContext) -> dict[str, Evidence]:
    """Return the project's paths that the agent wrote in calls which mention something git-ignored."""
    root = context.run.session["workspacePath"].string.replace("\\", "/").rstrip("/") + "/"
    # The harness's own folders are judged by the evaluator's prompt.
    others = [path for path in context.history.ignored if not path.startswith(".harness/")][:MAX_PATHS]
    words = {"node_modules", *(posixpath.basename(path.rstrip("/")) for path in others)}
    written: dict[str, Evidence] = {}
    for attempt in context.run.attempts:
        for evidence, tool, arguments in attempt.generator.calls_mentioning(words):
            for target in _targets(tool, arguments):
                path = posixpath.normpath(target.replace("\\", "/").removeprefix(root))
                if not path.startswith(("/", "..")) and path != "." and len(written) < MAX_PATHS:
                    written.setdefault(path, evidence)
    return written


def ignored_writes(context: RunContext) -> Iterator[Cause]:
    """Report git-ignored files that the agent wrote itself. Notes and logs do not count."""
    written, committed = _written_paths(context), context.history.files(context.head)
    candidates = [path for path in written if not (is_note(path) or committed.tracks(path))]
    hidden = (ignored_paths(context.disk, candidates) or set()) if candidates else set()
    packages = [path for path in candidates if "node_modules" in path.split("/")]
    if paths := packages or [path for path in candidates if path in hidden and context.disk.kind(path)]:
        message = f"the agent wrote the git-ignored {format_list(paths, 2)}, so the pass may not hold in a fresh clone"
        remedy = "grade the committed work again in a fresh folder, with the commands under `next`"
        yield cause(UNKNOWN, message, remedy, *(written[path] for path in paths[:2]))
