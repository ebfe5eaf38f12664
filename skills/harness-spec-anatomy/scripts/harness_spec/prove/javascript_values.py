"""Convert the side files' values as the harness's JavaScript does, with no validation."""

from __future__ import annotations

import contextlib
import math

from ..parsing.nodes import Node

_MAX_TIMER_MS = 2**31 - 1


def to_text(node: Node) -> str:
    """Return a value as it appears in the id of a harness finding."""
    if node.type in ("string", "number"):
        return str(node.value)
    if not node:
        return "undefined"
    return {"boolean": str(node.value).lower(), "null": "null"}.get(node.type, "[object]")


def to_number(node: Node, default: float) -> float:
    """Return a value as a number, `default` if it is absent, or 0 if it is not a number."""
    if node.value is None:
        return default
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return 0 if math.isnan(value := float(node.value)) else max(0, min(value, _MAX_TIMER_MS + 1))
    return 0


def timer_seconds(node: Node, default_ms: float) -> float:
    """Return a time limit in seconds. Node.js fires a timer that is out of range after one millisecond."""
    milliseconds = to_number(node, default_ms)
    return (milliseconds if 1 <= milliseconds <= _MAX_TIMER_MS else 1) / 1000
