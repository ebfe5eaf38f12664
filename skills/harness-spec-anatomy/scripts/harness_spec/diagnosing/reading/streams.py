"""An agent's raw log. All that matters is at its two ends, so the middle is never read."""

from __future__ import annotations

import json
import re
from functools import cached_property

from ...documents.nodes import ABSENT, Node
from .records import Evidence, Records, amount, parsed

_OBJECTS_TRIED = 200


class Stream:
    def __init__(self, records: Records, path: str) -> None:
        self._records, self.path = records, path

    @cached_property
    def _lines(self) -> list[str]:
        return self._records.tail(self.path).decode("utf-8", "replace").replace("\r\n", "\n").split("\n")

    def _last(self, kind: str, lines: list[str]) -> Node:
        """Quotes inside a JSON string are escaped, so a tool's output cannot pass for an event."""
        found = (parsed(line) for line in reversed(lines) if line.startswith("{") and f'"{kind}"' in line)
        return next((event for event in found if kind in (event["type"].value, event["subtype"].value)), ABSENT)

    @cached_property
    def result(self) -> Node:
        return self._last("result", self._lines)

    @property
    def cost(self) -> float | None:
        return amount(self.result["total_cost_usd"]) if self.result["total_cost_usd"].type == "number" else None

    @property
    def rate_limited(self) -> bool:
        """By `status` alone: a healthy stream can hold `"overageStatus":"rejected"`."""
        return self._last("rate_limit_event", self._lines)["rate_limit_info"]["status"].string == "rejected"

    @property
    def fell_silent(self) -> bool:
        return any(line.startswith("agent idle-timed out") for line in self._lines[-40:])

    @property
    def awaited_a_tool(self) -> bool:
        last = next((parsed(line) for line in reversed(self._lines) if line.startswith("{")), ABSENT)
        calls = any(part["type"].value == "tool_use" for part in last["message"]["content"].items)
        return calls or (last["type"].value, last["subtype"].value) == ("tool_call", "started")

    @property
    def lacked_a_browser(self) -> bool:
        """Claude's first event lists its MCP servers, each with a status."""
        servers = self._last("init", self._records.head(self.path).split("\n")[:40])["mcp_servers"]
        usable = [server for server in servers.items if server["status"].value in ("connected", "pending")]
        return servers.type == "list" and not usable

    @cached_property
    def complaint(self) -> str:
        """What the agent's program said went wrong: its error result, and its last lines that are not events."""
        lines = self._lines[-60:]
        start = lines.index("## stdout") if "## stdout" in lines else 0
        end = lines.index("## harness") if "## harness" in lines else len(lines)
        plain = [line for line in lines[start:end] if line.strip() and not line.startswith(("{", "## "))]
        failed = self.result["is_error"].value is True
        said = [node.string for node in (self.result["result"], *self.result["errors"].items) if failed]
        return "\n".join(line[:2000] for line in (*said, *plain) if line)

    @cached_property
    def verdict(self) -> Node:
        """The evaluator's verdict as it gave it, before the harness dropped any issue."""
        text = self.result["result"].string or "\n".join(self._lines)
        starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
        for start in starts[-_OBJECTS_TRIED:][::-1] + starts[:1]:
            try:
                end = json.JSONDecoder().raw_decode(text, start)[1]
            except (ValueError, RecursionError):
                continue
            found = parsed(text[start:end])
            if found["passed"].type == "boolean" and found["summary"].type == "string":
                return found
        return ABSENT

    def cite(self, quote: str = "", marker: str = "") -> Evidence:
        """The last line that holds the marker or the quote, or else the result."""
        lines = self._lines
        for needle in (marker, quote[:40], '"result"', "## harness"):
            back = next((count for count, line in enumerate(reversed(lines)) if needle and needle in line), None)
            if back is not None:
                return Evidence(self.path, self._records.line_count(self.path) - back, quote)
        return Evidence(self.path, 1, quote)
