"""The file with which an agent ends its task."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

_FIELDS: dict[str, dict[str, type]] = {
    "writer": {"summary": str},
    "honest": {"summary": str},
    "faker": {"faked": str},
    "evaluator": {"passed": bool, "summary": str, "issues": list},
    "reviewer": {"ready": bool, "blockers": list},
}


class Unanswered(Exception):
    """There is no answer that can be graded. The message says why."""


def read_answer(path: Path, role: str) -> dict[str, Any]:
    try:
        answer = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise Unanswered("no answer") from None
    except ValueError as error:
        raise Unanswered(f"the answer is not JSON: {error}") from None
    if not isinstance(answer, dict):
        raise Unanswered("the answer is not an object")
    for name, kind in _FIELDS[role].items():
        if not isinstance(answer.get(name), kind):
            raise Unanswered(f"the answer's `{name}` is not a {kind.__name__}")
        if kind is list and not all(isinstance(item, dict) for item in answer[name]):
            raise Unanswered(f"an item of the answer's `{name}` is not an object")
    if role == "evaluator" and not answer["passed"] and not answer["issues"]:
        raise Unanswered("the verdict fails with no issue")  # the harness aborts on that
    return answer
