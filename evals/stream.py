"""Reads Claude Code's stream-json output, and tells which model really answered."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from .graders.outcome import Outcome, unverified


class Stream(NamedTuple):
    """What one process printed."""

    init: dict[str, Any]
    result: dict[str, Any]
    models: list[str]  # one for each primary assistant event; "" where it names none
    commands: list[str]
    skills: list[str]
    problem: str  # why the reply cannot be trusted, or ""


def _problem(result: dict[str, Any]) -> str:
    if not result:
        return "the stream ended without a result"
    if result.get("subtype") != "success" or result.get("is_error"):
        return f"the CLI stopped: {result.get('result') or result.get('subtype')}"
    return "" if isinstance(result.get("result"), str) and result["result"].strip() else "the final message is empty"


def parse(output: str) -> Stream:
    last: dict[str, dict[str, Any]] = {"init": {}, "result": {}}
    models, commands, skills, malformed = [], [], [], ""
    for number, line in enumerate(output.split("\n"), 1):  # not splitlines: JSON may hold U+2028
        try:
            event: Any = json.loads(line) if line.strip() else {"type": "blank"}
            if event["type"] == "result":
                last["result"] = event
            elif event["type"] == "system" and event.get("subtype") == "init":
                last["init"] = event
            elif event["type"] == "assistant":
                message = event["message"]
                if not event.get("parent_tool_use_id") and message.get("model") != "<synthetic>":
                    models.append(str(message.get("model") or ""))
                uses = [(part["name"], part["input"]) for part in message["content"] if part["type"] == "tool_use"]
                commands += [str(given.get("command", "")) for tool, given in uses if tool == "Bash"]
                skills += [str(given.get("skill", "")) for tool, given in uses if tool == "Skill"]
        except (ValueError, LookupError, TypeError, AttributeError):
            malformed = malformed or f"line {number} of the stream is malformed"
    return Stream(last["init"], last["result"], models, commands, skills, malformed or _problem(last["result"]))


def receipt(requested: str, models: list[str]) -> Outcome:
    """A model's id also matches its dated snapshot. A suffix such as `[1m]` picks a context size, not a model."""
    answered = sorted(set(filter(None, models)))
    wanted = re.escape(requested.partition("[")[0]) + r"(?:-\d{8})?(?:\[\w+\])?"
    if len(answered) > 1:
        return Outcome("fail", f"conflicting models answered: {', '.join(answered)}")
    if answered and not re.fullmatch(wanted, answered[0]):
        return Outcome("fail", f"{answered[0]} answered, not {requested}")
    if not answered or "" in models:
        return unverified("an answer names no model" if models else "no model answered")
    return Outcome("pass", answered[0])
