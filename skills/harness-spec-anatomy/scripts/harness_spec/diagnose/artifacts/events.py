"""The event log, which all runs of a project share. Only an opening event names its run."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...parsing.nodes import Node
from .records import Evidence, Records, amount, moment, parsed, short_lines

OPENINGS = ("run_started", "run_continued")
_MOST_EVENTS = 20_000  # of one run
_LONGEST = 1 << 18


class Event(NamedTuple):
    type: str
    fields: Node
    evidence: Evidence

    @property
    def time(self) -> float:
        return moment(self.fields["timestamp"].string)

    @property
    def attempt(self) -> int:
        return int(amount(self.fields["attempt"]))


def last_step(path: str) -> str:
    """Of a recorded path, which may come from another machine or system."""
    return re.split(r"[\\/]", path.rstrip("\\/"))[-1]


def event_of(line: bytes, path: str, number: int) -> Event:
    """A writer that was killed leaves a torn line, to which the next run's first event is then appended."""
    text = line.decode("utf-8", "replace")
    fields = parsed(text) or parsed(text[max(0, text.rfind('{"type"')) :])
    return Event(fields["type"].string, fields, Evidence(path, number))


class EventLog:
    def __init__(self, records: Records, path: str) -> None:
        self._records, self.path = records, path
        self._openings: dict[str, list[tuple[int, Event]]] = {}  # by run, each with the offset of the next line
        for line in records.lines_with(path, '"runDirectory"'):
            if (event := event_of(line.text, path, line.number)).type in OPENINGS:
                run = last_step(event.fields["runDirectory"].string)
                self._openings.setdefault(run, []).append((line.end, event))

    def opened_at(self, run: str) -> float:
        """When the run was last started or continued."""
        return max((event.time for _, event in self._openings.get(run, [])), default=0)

    def of(self, run: str) -> list[Event]:
        found = []
        with self._records.opened(self.path) as file:
            for offset, opening in self._openings.get(run, []):
                found.append(opening)
                file.seek(offset)
                for number, line in enumerate(short_lines(file, _LONGEST), opening.evidence.line + 1):
                    event = event_of(line, self.path, number)
                    if event.type in OPENINGS or len(found) > _MOST_EVENTS:
                        break
                    if event.type:
                        found.append(event)
                    elif line.strip():
                        self._records.unread[self.path] = f"has a torn line, {number}"
        return found
