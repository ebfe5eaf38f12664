"""Find the agent's writes to git-ignored files. A gate sees such a file, but no commit holds it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...parsing.escaping import format_list
from ...parsing.nodes import Node
from ...project.git import ignored_paths
from ..artifacts.record_files import Evidence
from ..causes import UNKNOWN, Cause, cause
from ..run_context import RunContext
from ..source_text import is_note

MAX_PATHS = 200
_WRITING_TOOL = r"(?i)write|edit"
# The file that a shell command writes: after `>`, as the last word of a program that writes, or in inline code.
_SHELL_TARGET = r"""(?x)
    > \s* ["']? ([\w@./-]+)
  | \b (?: sed \s+ -\w*i | perl \s+ -\w*i | cp | mv | tee | ln ) \b
    (?: "[^"\n]*" | '[^'\n]*' | [^;&|\n"'] ){0,400}? \s ["']? ([\w@./-]+) ["']? [ \t]* (?: $ | [;&|\n<] )
  | \b (?: write | append ) File \w* \( \s* \\? ["'] ([\w@./-]+)
  | \b patch \s+ (?: -\S+ \s+ )* ([\w@./-]+)
"""


def _targets(tool: str, arguments: Node) -> list[str]:
    """Return the files that a tool call writes, as it names them."""
    if re.search(_WRITING_TOOL, tool):
        return [(arguments["file_path"] or arguments["path"]).string]
    command = arguments["command"].string
    entered = re.match(r"cd\s+([\w@./-]+)\s*(?:&&|;)", command)
    folder = entered[1] if entered else ""
    return [posixpath.join(folder, "".join(groups)) for groups in re.findall(_SHELL_TARGET, command)]


def _written_paths(context: RunContext) -> dict[str, Evidence]:
    """Return the project's paths that the agent wrote in calls which mention something git-ignored."""
    root = context.run.session["workspacePath"].string.replace("\\", "/").rstrip("/") + "/"
    words = {"node_modules", *(posixpath.basename(path.rstrip("/")) for path in context.history.ignored[:MAX_PATHS])}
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
