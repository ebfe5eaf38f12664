"""Explain a command that was stopped at its time limit."""

from __future__ import annotations

import math
import re

from ...parsing.data_edits import Edit
from ...parsing.nodes import ABSENT, KeyPath, Node
from ...project.commands.known_programs import is_known_to_never_exit
from ...recipe.gates import Command
from ...rule_api.violation_hits import edit_at
from ..artifacts.record_files import evidence_at, positive_number
from ..causes import AGENT, RECIPE, Cause, cause, format_command, format_duration
from ..run_context import RunContext

_DEFAULT_MS = 600_000
_MARGIN = 3  # between a usual time and a limit that leaves room for a cold or busy machine


def never_exits(context: RunContext, command: Command) -> bool:
    """Return whether a command runs a known server or watcher, or the smoke file's server."""
    servers: list[tuple[object, ...]] = []
    for server in context.commands("server"):
        servers += [program[:2] for program in context.resolution(server).programs[-1:]]
    unbounded = (program for program in context.resolution(command).programs if not program.bounded)
    return any(program[:2] in servers or is_known_to_never_exit(program) for program in unbounded)


def _longer_limit(context: RunContext, command: Command, seconds: float) -> Edit | None:
    """Return the edit of today's recipe that gives the command enough time."""
    recipe = context.today.recipe
    key_path: KeyPath = ("commands",)
    document = recipe.command_validator
    if command.role == "baseline":
        document = recipe.spec
        key_path = ("baseline", *key_path) if document.root["baseline"] else ("extend", "baseline", *key_path)
    limit = max(_DEFAULT_MS, math.ceil(seconds * _MARGIN / 60) * 60_000)
    for index, entry in enumerate(document.root.follow(key_path).items):
        if entry.entries and entry.plain() == command.entry.plain():
            return edit_at(document, "set", (*key_path, index, "timeoutMs"), limit)
    return None


def explain_timeout(context: RunContext, command: Command | None, result: Node, passes: list[Node]) -> Cause:
    """Return why a command ran out of time. `passes` are the results in which the same command passed."""
    line, entry = format_command(result["command"].string), command.entry if command else ABSENT
    evidence, remains = (
        (evidence_at(entry["timeoutMs"] or entry), evidence_at(result["timedOut"])),
        context.still_has(entry),
    )
    needed = max((positive_number(other["durationMs"]) for other in passes), default=0) / 1000
    limit = (positive_number(entry["timeoutMs"]) or positive_number(result["durationMs"])) / 1000
    if passes and needed * _MARGIN < limit and not context.agent_changed_nothing:
        message = (
            f"{line} took {format_duration(needed)} before the agent's changes, "
            f"and now takes longer than {format_duration(limit)}"
        )
        return cause(
            AGENT,
            message,
            "run it by hand, and see what it waits for",
            evidence_at(passes[-1]["durationMs"]),
            evidence[1],
        )
    waits = re.search(r"(?i)Local:\s*http|watching for (?:file )?changes", result["stdout"].string)
    if not passes and (waits or (command and never_exits(context, command))):
        message = f"{line} starts a server or a watcher, which never exits"
        return cause(RECIPE, message, "remove the gate, or give it a command that ends", *evidence, remains=remains)
    message = f"{line} was stopped at its limit of {format_duration(limit)}"
    message += f", and took {format_duration(needed)} when it passed" if passes else ""
    found = cause(RECIPE, message, "raise its `timeoutMs`", *evidence, remains=remains)
    return found._replace(edit=_longer_limit(context, command, max(needed, limit)) if command else None)
