"""Values of the side files as the harness's JavaScript takes them, unchecked."""

from __future__ import annotations

import contextlib
import math

from ..parsing.nodes import Node

_LONGEST_TIMER_MS = 2**31 - 1


def label(node: Node) -> str:
    """As it appears in a finding's id."""
    if node.type in ("string", "number"):
        return str(node.value)
    return "undefined" if not node else {"boolean": str(node.value).lower(), "null": "null"}.get(node.type, "[object]")


def amount(node: Node, default: float) -> float:
    """What is not a number counts as 0."""
    if node.value is None:
        return default
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        return 0 if math.isnan(value := float(node.value)) else max(0, min(value, _LONGEST_TIMER_MS + 1))
    return 0


def timer_seconds(node: Node, default_ms: float) -> float:
    """Node.js runs a timer that is out of range after a millisecond."""
    milliseconds = amount(node, default_ms)
    return (milliseconds if 1 <= milliseconds <= _LONGEST_TIMER_MS else 1) / 1000
