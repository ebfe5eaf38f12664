"""The folder of a 3.x run: its events, the outcome of each attempt, and its ending."""

from __future__ import annotations

import re
from functools import cached_property

from ...parsing.nodes import ABSENT, Node
from ..artifacts.events import Event, base_name, parse_event
from ..artifacts.record_files import parse_time, positive_number, short_lines
from ..artifacts.run_index import RunIndex
from ..artifacts.runs import Ending, is_fresh

STAGES = ("install", "build", "test")
MAX_EVENTS = 20_000
_FREQUENT_EVENT = re.compile(rb'"type": ?"(?:tool|command:output)"')  # nearly all lines of the log


def time_of(event: Event) -> float:
    """Return an event's time. The field's name is not documented, so the first field with a time is used."""
    for node in event.fields.entries.values():
        if node.type == "number" and 1e12 < node.value < 1e13:
            return float(node.value / 1000)
        if node.string.endswith("Z") and ":" in node.string and (seconds := parse_time(node.string)):
            return seconds
    return 0


def stage_index(failure: Node) -> int:
    """Return how far an attempt came. TEST stops at its first failure, and EVALUATE comes after it."""
    return STAGES.index(failure["stage"].value) if failure["stage"].value in STAGES else len(STAGES)


class SuccessorRun:
    def __init__(self, run_index: RunIndex, folder: str) -> None:
        self.records, self.folder, self.name = run_index.records, folder, base_name(folder)
        self.location = run_index.location_of(folder)
        self.result = self.records.json(f"{folder}/result.json")

    @cached_property
    def events(self) -> list[Event]:
        """Return the events, without tool calls and command output, unless the log ends with one."""
        path, skipped = f"{self.folder}/events.jsonl", None
        found: list[Event] = []
        with self.records.opened(path) as file:
            for number, line in enumerate(short_lines(file), 1):
                skipped = (
                    (line, path, number) if _FREQUENT_EVENT.search(line, 0, 200) or len(found) > MAX_EVENTS else None
                )
                if line.strip() and not skipped:
                    found.append(parse_event(line, path, number))
        if skipped:
            found.append(parse_event(*skipped))
        if torn := next((event for event in found if not event.type), None):
            self.records.unread[path] = f"has a torn line, {torn.evidence.line}"
        return [event for event in found if event.type]

    def of(self, kind: str) -> list[Event]:
        return [event for event in self.events if event.type == kind]

    @property
    def spec(self) -> str:
        return next((event.fields["spec"].string for event in self.of("run:started")), "")

    @cached_property
    def by_attempt(self) -> dict[int, list[Event]]:
        """Return each attempt's events. An event without a number belongs to the current attempt."""
        found: dict[int, list[Event]] = {}
        current = 1
        for event in self.events:
            current = event.attempt or current
            found.setdefault(current, []).append(event)
            current += event.type == "attempt:finished"
        return found

    @cached_property
    def outcomes(self) -> dict[int, Node]:
        """Return each attempt's feedback, else its entry in the result, else ABSENT if it was not judged."""
        found = {int(positive_number(entry["attempt"])): entry for entry in self.result["history"].items}
        for name in self.records.files.names(self.folder):
            if re.fullmatch(r"attempt-[0-9]{1,4}", name):
                number, feedback = int(name[8:]), self.records.json(f"{self.folder}/{name}/feedback.json")
                found[number] = feedback or found.get(number, ABSENT)
        return dict(sorted(found.items()))

    @property
    def last_outcome(self) -> Node:
        return self.outcomes[max(self.outcomes)] if self.outcomes else ABSENT

    def last(self, name: str) -> str:
        """Return the path of a file of the last attempt."""
        return f"{self.folder}/attempt-{max(self.outcomes, default=0)}/{name}"

    @property
    def failed_checks(self) -> list[Event]:
        """Return the checks of DOCTOR that failed. They include the baseline."""
        return [
            event
            for event in self.of("check")
            if event.fields["ok"].value is False or event.fields["status"].string.startswith("fail")
        ]

    @cached_property
    def ending(self) -> Ending:
        finished = self.result or next((event.fields for event in self.of("run:finished")), ABSENT)
        if finished["passed"].value is True:
            return "passed"
        if not self.outcomes and self.failed_checks:
            return "baseline-failed"
        if finished:
            return "failed" if self.last_outcome else "aborted"
        if is_fresh(max([parse_time(self.name), *map(time_of, self.events[-1:])])):
            return "running"
        judged_in_vain = not self.last_outcome and any(event.type == "evaluate:finished" for event in self.events[-3:])
        return "aborted" if judged_in_vain else "interrupted"
