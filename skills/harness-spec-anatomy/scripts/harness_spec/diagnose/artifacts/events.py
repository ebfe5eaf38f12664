"""The event log, which all runs of a project share. Only an opening event names its run."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...parsing.nodes import Node
from .record_files import Evidence, Records, parse_json, parse_time, positive_number, short_lines

OPENING_EVENTS = ("run_started", "run_continued")
MAX_EVENTS = 20_000  # of one run
MAX_LINE_BYTES = 1 << 18


class Event(NamedTuple):
    type: str
    fields: Node
    evidence: Evidence

    @property
    def time(self) -> float:
        return parse_time(self.fields["timestamp"].string)

    @property
    def attempt(self) -> int:
        return int(positive_number(self.fields["attempt"]))


def base_name(path: str) -> str:
    """Return the last part of a recorded path, which may come from another operating system."""
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1]


def parse_event(line: bytes, path: str, number: int) -> Event:
    """Parse one line. A killed writer leaves half a line, and the next run appends its first event to that."""
    text = line.decode("utf-8", "replace")
    fields = parse_json(text) or parse_json(text[max(0, text.rfind('{"type"')) :])
    return Event(fields["type"].string, fields, Evidence(path, number))


class EventLog:
    def __init__(self, records: Records, path: str) -> None:
        self._records, self.path = records, path
        self._openings: dict[str, list[tuple[int, Event]]] = {}  # by run, each with the offset of the next line
        for line in records.lines_with(path, '"runDirectory"'):
            if (event := parse_event(line.text, path, line.number)).type in OPENING_EVENTS:
                run = base_name(event.fields["runDirectory"].string)
                self._openings.setdefault(run, []).append((line.end, event))

    def opened_at(self, run: str) -> float:
        """Return when the run was last started or continued."""
        return max((event.time for _, event in self._openings.get(run, [])), default=0)

    def of(self, run: str) -> list[Event]:
        """Return the events of one run, from all its cycles."""
        found = []
        with self._records.opened(self.path) as file:
            for offset, opening in self._openings.get(run, []):
                found.append(opening)
                file.seek(offset)
                for number, line in enumerate(short_lines(file, MAX_LINE_BYTES), opening.evidence.line + 1):
                    event = parse_event(line, self.path, number)
                    if event.type in OPENING_EVENTS or len(found) > MAX_EVENTS:
                        break
                    if event.type:
                        found.append(event)
                    elif line.strip():
                        self._records.unread[self.path] = f"has a torn line, {number}"
        return found
