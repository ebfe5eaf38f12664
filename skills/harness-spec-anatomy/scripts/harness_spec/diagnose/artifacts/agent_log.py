"""Read an agent's raw log. Only its two ends are parsed. The middle is only searched for tool calls."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from ...parsing.nodes import ABSENT, Node
from .record_files import Evidence, Records, parse_json, positive_number

MAX_OBJECTS_TRIED = 200
_READING_TOOLS = ("Read", "Grep", "Glob", "LS", "readToolCall", "grepToolCall", "globToolCall", "lsToolCall")
# Browser tools that cannot lead to another page.
_STAYS_ON_THE_PAGE = r"browser_(?:snapshot|take_screenshot|console_messages|network_requests|resize|close)$"


def _tool_calls(event: Node) -> list[tuple[str, Node]]:
    """Return the name and the arguments of each tool call in one of Claude's or Cursor's events."""
    parts = event["message"]["content"].items
    calls = [(part["name"].string, part["input"]) for part in parts if part["type"].value == "tool_use"]
    return calls + [(name, call["args"]) for name, call in event["tool_call"].entries.items()]


def written_file(tool: str, arguments: Node) -> str:
    """Return the file that a call of a writing tool names, or "" for any other tool."""
    return (arguments["file_path"] or arguments["path"]).string if re.search(r"(?i)write|edit", tool) else ""


class AgentLog:
    def __init__(self, records: Records, path: str) -> None:
        self._records, self.path = records, path

    @cached_property
    def _lines(self) -> list[str]:
        return self._records.tail(self.path).decode("utf-8", "replace").replace("\r\n", "\n").split("\n")

    def _last(self, kind: str, lines: list[str]) -> Node:
        """Return the last event of this kind. A tool's output cannot look like one: its quotes are escaped."""
        found = (parse_json(line) for line in reversed(lines) if line.startswith("{") and f'"{kind}"' in line)
        return next((event for event in found if kind in (event["type"].value, event["subtype"].value)), ABSENT)

    @cached_property
    def result(self) -> Node:
        return self._last("result", self._lines)

    @property
    def has_output(self) -> bool:
        return any(self._lines)

    @property
    def cost(self) -> float | None:
        return (
            positive_number(self.result["total_cost_usd"]) if self.result["total_cost_usd"].type == "number" else None
        )

    @property
    def rate_limited(self) -> bool:
        """Return whether a rate limit refused the agent. A healthy log can hold `"overageStatus":"rejected"`."""
        return self._last("rate_limit_event", self._lines)["rate_limit_info"]["status"].string == "rejected"

    @property
    def fell_silent(self) -> bool:
        return any(line.startswith("agent idle-timed out") for line in self._lines[-40:])

    @property
    def awaited_a_tool(self) -> bool:
        last = next((parse_json(line) for line in reversed(self._lines) if line.startswith("{")), ABSENT)
        calls = any(part["type"].value == "tool_use" for part in last["message"]["content"].items)
        return calls or (last["type"].value, last["subtype"].value) == ("tool_call", "started")

    @cached_property
    def mcp_servers(self) -> Node:
        """Return the MCP servers that Claude's first event lists, each with a status."""
        return self._last("init", self._records.head(self.path).split("\n")[:40])["mcp_servers"]

    @property
    def lacked_a_browser(self) -> bool:
        usable = [server for server in self.mcp_servers.items if server["status"].value in ("connected", "pending")]
        return self.mcp_servers.type == "list" and not usable

    def calls_mentioning(self, words: Iterable[str]) -> Iterator[tuple[Evidence, str, Node]]:
        """Yield the place, tool and arguments of each call that has one of the words. The log is read once."""
        wanted = [word.encode("utf-8", "replace") for word in words if word]
        if not wanted:
            return
        # The calls are a small part of a log, so they are found first, however many words there are.
        for line in self._records.lines_with(self.path, '"tool_use"', '"tool_call"'):
            if any(word in line.text for word in wanted):
                for name, arguments in _tool_calls(parse_json(line.text.decode("utf-8", "replace"))):
                    yield Evidence(self.path, line.number), name, arguments

    @property
    def shows_claudes_tool_calls(self) -> bool:
        return any(part["type"].value == "tool_use" for part in self._parts_with('"tool_use"'))

    @cached_property
    def shows_tool_calls(self) -> bool:
        """Return whether the log records tool calls at all. Some agent programs print only their last words."""
        return any(self.calls_mentioning(['"tool_']))

    @property
    def used_a_browser(self) -> bool:
        calls = self.calls_mentioning(["browser", "playwright"])
        named = (f"{name} {given['name'].string} {given['command'].string}" for _, name, given in calls)
        return any(re.search(r"(?i)browser|playwright", name) for name in named)

    def _parts_with(self, needle: str) -> Iterator[Node]:
        for line in self._records.lines_with(self.path, needle):
            yield from parse_json(line.text.decode("utf-8", "replace"))["message"]["content"].items

    @property
    def opened_no_page(self) -> bool:
        """Return whether Claude tried to open pages, and every try ended with an error."""
        calls = (part for part in self._parts_with("browser_navigate") if part["type"].value == "tool_use")
        tries = {call["id"].string for call in calls if "browser_navigate" in call["name"].string}
        results = self._parts_with('"is_error":true') if tries else ()
        return bool(tries) and tries <= {part["tool_use_id"].string for part in results if part["is_error"].value}

    @property
    def all_addresses_opened(self) -> list[str] | None:
        """Return the addresses that the browser opened, or None if another call, such as a click, may have led on."""
        addresses = []
        for _, tool, arguments in self.calls_mentioning(['"tool_']):
            if tool.endswith("browser_navigate") and arguments["url"].string:
                addresses.append(arguments["url"].string)
            elif tool not in _READING_TOOLS and not re.search(_STAYS_ON_THE_PAGE, tool):
                return None
        for line in self._records.lines_with(self.path, "Page URL: "):  # Playwright's answer shows a redirect
            addresses += re.findall(r'Page URL: ([^\s"\\]+)', line.text.decode("utf-8", "replace"))
        return addresses

    def call_naming(self, path: str) -> Evidence | None:
        """Return the first tool call that has this file's whole name in an argument."""
        name = path.rpartition("/")[2]
        whole_name = rf"(?<![\w.-]){re.escape(name)}(?![\w.-])"
        for evidence, _, arguments in self.calls_mentioning([name]):
            if any(re.search(whole_name, node.string) for node in arguments.walk()):
                return evidence
        return None

    def result_with(self, text: str) -> Evidence | None:
        """Return the first result of a tool, other than the browser, that holds the text."""
        for line in self._records.lines_with(self.path, json.dumps(text, ensure_ascii=False)[1:-1]):
            is_result = b'"tool_result"' in line.text or b'"tool_call"' in line.text
            if is_result and b"Page URL: " not in line.text:
                return Evidence(self.path, line.number)
        return None

    def call_that_changed(self, path: str) -> Evidence | None:
        """Return a tool call that can write and that names the file, or names its folder in a shell command."""
        folder, _, name = path.rpartition("/")
        for needle, keys in ((name, ("file_path", "path", "command")), (folder, ("command",))):
            for evidence, tool, arguments in self.calls_mentioning([needle]):
                if tool not in _READING_TOOLS and any(needle in arguments[key].string for key in keys):
                    return evidence
        return None

    @property
    def last_tool_results(self) -> str:
        """Return what the last few tools printed for the agent."""
        lines = [line for line in self._lines if '"tool_result"' in line or '"completed"' in line][-5:]
        return "\n".join(node.string for line in lines for node in parse_json(line).walk() if node.string)

    @cached_property
    def error_text(self) -> str:
        """Return what the agent's program said went wrong: its error result, and its last plain lines."""
        lines = self._lines[-60:]
        start = lines.index("## stdout") if "## stdout" in lines else 0
        end = lines.index("## harness") if "## harness" in lines else len(lines)
        plain = [line for line in lines[start:end] if line.strip() and not line.startswith(("{", "## "))]
        failed = self.result["is_error"].value is True
        said = [node.string for node in (self.result["result"], *self.result["errors"].items) if failed]
        return "\n".join(line[:2000] for line in (*said, *plain) if line)

    @cached_property
    def verdict(self) -> Node:
        """Return the evaluator's verdict as it gave it, before the harness dropped any issue."""
        text = self.result["result"].string or "\n".join(self._lines)
        starts = [match.start() for match in re.finditer(r'\{\s*"', text)]
        for start in starts[-MAX_OBJECTS_TRIED:][::-1] + starts[:1]:
            try:
                end = json.JSONDecoder().raw_decode(text, start)[1]
            except (ValueError, RecursionError):
                continue
            found = parse_json(text[start:end])
            if found["passed"].type == "boolean" and found["summary"].type == "string":
                return found
        return ABSENT

    def cite(self, quote: str = "", marker: str = "") -> Evidence:
        """Return the last line that holds the marker or the quote, or else the line of the result."""
        lines = self._lines
        for needle in (marker, quote[:40], '"result"', "## harness"):
            back = next((count for count, line in enumerate(reversed(lines)) if needle and needle in line), None)
            if back is not None:
                return Evidence(self.path, self._records.line_count(self.path) - back, quote)
        return Evidence(self.path, 1, quote)
