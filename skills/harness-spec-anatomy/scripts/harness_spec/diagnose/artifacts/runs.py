"""A recipe's run: its attempts, and how it ended."""

from __future__ import annotations

import json
import os
import posixpath
import re
import time
from functools import cached_property
from typing import Literal

from ...parsing.nodes import ABSENT, Node
from .attempts import Attempt
from .events import OPENING_EVENTS, Event, EventLog, base_name
from .record_files import Evidence, Records, evidence_at, parse_json, parse_time, positive_number

Ending = Literal["passed", "failed", "aborted", "crashed", "baseline-failed", "interrupted", "running"]

_STARTS = ("generator_started", "repair_started", "continue_started")
# `status.json` is written every 15 s while the generator works, and not at all during the baseline and the checks.
_FRESH_GENERATING, _FRESH_CHECKING = 120, 30 * 60


def is_fresh(last_sign: float, seconds: float = _FRESH_CHECKING) -> bool:
    """Return whether the last sign of life is so recent that the run may still be going."""
    return -5 < time.time() - last_sign < seconds


def commit_in(node: Node) -> str:
    """Return the commit hash in a node, or "". Nothing else from a record is ever given to git."""
    return node.string if re.fullmatch(r"[0-9a-f]{7,64}", node.string) else ""


def _unquoted(path: str) -> str:
    """Return a path without git's quoting of unusual names, which the harness passes on."""
    if not re.fullmatch(r'"(?:[^\\]|\\[0-3][0-7]{2}|\\["\\tn])*"', path):
        return path
    return path[1:-1].encode("utf-8").decode("unicode_escape").encode("latin-1").decode("utf-8", "replace")


class Run:
    def __init__(self, records: Records, folder: str, log: EventLog) -> None:
        self.records, self.folder, self._log = records, folder, log
        self.name, self.log_path = base_name(folder), log.path
        self.session = records.json(f"{folder}/session.json")
        self.base = commit_in(self.session["baseSha"])
        self.baseline = self.session["baselineResult"]["commands"].items

    @property
    def status(self) -> Node:
        return self.records.json(f"{self.folder}/status.json")

    @property
    def mode(self) -> str:
        return self.records.json(f"{self.folder}/layout.json")["mode"].string

    @property
    def spec(self) -> str:
        """Return the recipe file, relative to the project. It is "" if it was not recorded or lay outside."""
        spec, workspace = (self.session[key].string.replace("\\", "/") for key in ("specPath", "workspacePath"))
        inside = workspace.rstrip("/") + "/"
        return posixpath.normpath(spec.removeprefix(inside)) if workspace and spec.startswith(inside) else ""

    @property
    def ran_here(self) -> bool:
        """Return whether the run was made in this folder, so that this machine's state says something about it."""
        return self.session["workspacePath"].string == os.path.realpath(self.records.files.root)

    @cached_property
    def events(self) -> list[Event]:
        return self._log.of(self.name) or self._events_from_files()

    def _events_from_files(self) -> list[Event]:
        """Rebuild the events from the run's folder, if that was copied without the shared log."""
        names = self.records.files.names(f"{self.folder}/logs")
        found = (re.fullmatch(r"(?:generator|validation)-attempt-(\d{1,6})\.(?:log|json)", name) for name in names)
        numbers = sorted({int(match[1]) for match in found if match})
        report = self.records.json(f"{self.folder}/reports/report.json")
        events: list[Event] = []

        def add(kind: str, path: str, **fields: object) -> None:
            events.append(Event(kind, parse_json(json.dumps(fields)), Evidence(path)))

        if numbers or report or self.status:
            self.records.unread.setdefault(self._log.path, "has no events of this run, so its folder alone was read")
            add("run_started", self.folder)
        for number in numbers:
            log = f"{self.folder}/logs/generator-attempt-{number}.log"
            path = f"{self.folder}/logs/validation-attempt-{number}.json"
            add("generator_started", log, attempt=number)
            if code := re.search(rb"\nexitCode=(\d{1,3}|null)\r?\ntimedOut=(true|false)", self.records.tail(log, 4096)):
                exit_code, timed_out = map(json.loads, code.groups())
                add("generator_finished", log, attempt=number, exitCode=exit_code, timedOut=timed_out)
            if validation := self.records.json(path):
                add("validation_finished", path, attempt=number, passed=validation["passed"].value is True)
        if report and positive_number(report["attempts"]) == max(numbers, default=positive_number(report["attempts"])):
            add("run_finished", report.place.path, passed=report["passed"].value is True)
        return events

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Return the attempts. One without a checkpoint has its number and logs reused, so the later one counts."""
        found: dict[int, Attempt] = {}
        cycle, increment, ended, opened, head = -1, 1, 1, False, self.base
        for event in self.events:
            if event.type in OPENING_EVENTS:  # continuing takes up the last increment that came to an end
                cycle, increment, opened = cycle + 1, ended, False
            elif event.type == "context_vendored":
                increment, opened = increment + opened, True
            elif event.type == "run_finished":
                ended = increment
            elif event.type in _STARTS:
                found.pop(event.attempt, None)
                found[event.attempt] = Attempt(self.records, self.folder, event, increment, cycle)
                found[event.attempt].before = head
            elif attempt := found.get(event.attempt):
                attempt.events.append(event)
                if event.type == "workspace_git_committed":
                    head = attempt.after = commit_in(event.fields["commitSha"]) or head
        last = found.get(int(positive_number(self.session["lastAttempt"])))
        if last and (last.after or not last.events[0].time):  # an agent's own commit is in no event
            last.after = commit_in(self.session["lastCheckpointSha"]) or last.after
        return list(found.values())

    @cached_property
    def cycle(self) -> list[Event]:
        """Return the events since the run was last started or continued, without the signer's sweep."""
        start = max((index for index, event in enumerate(self.events) if event.type in OPENING_EVENTS), default=0)
        return [event for event in self.events[start:] if event.type != "chain_signer_swept"]

    @property
    def last_event(self) -> Event:
        return self.cycle[-1] if self.cycle else Event("", ABSENT, Evidence(self.folder))

    @cached_property
    def last(self) -> Attempt | None:
        """Return the attempt that the run ended in or after, or None if its last cycle started none."""
        return self.attempts[-1] if self.attempts and any(event.type in _STARTS for event in self.cycle) else None

    @property
    def baseline_failed(self) -> bool:
        return self.session["baselineResult"]["passed"].value is False

    @property
    def cleaned_up(self) -> bool:
        return self.status["phase"].string == "cleanup_complete"

    @cached_property
    def ending(self) -> Ending:
        """Return the ending, from the events. `report.json` and `gateStatus` can be left from an earlier attempt."""
        last = self.last_event
        if last.type == "run_finished":
            if last.fields["passed"].value is True:
                return "passed"
            broke = self.last and self.last.evaluation["infrastructureFailure"].value is True
            return (
                "aborted" if broke or any(event.type == "validator_infra_aborted" for event in self.cycle) else "failed"
            )
        if self.cleaned_up:
            return "crashed"
        if not last.type and self.session:
            return "baseline-failed" if self.baseline_failed else "crashed"
        sign = max(parse_time(self.status["updatedAt"].string), last.time) if last.type else parse_time(self.name)
        fresh = is_fresh(sign, _FRESH_GENERATING if last.type in _STARTS else _FRESH_CHECKING)
        return "running" if fresh else "interrupted"

    @property
    def seconds(self) -> float:
        """Return the run's time, with the baseline and without the pauses between cycles."""
        total = sum(positive_number(command["durationMs"]) for command in self.baseline) / 1000
        for earlier, later in zip(self.events, self.events[1:]):
            if earlier.time and later.type not in OPENING_EVENTS:
                total += max(0, later.time - earlier.time)
        end = parse_time(self.status["updatedAt"].string)
        return total + (max(0, end - self.events[-1].time) if self.events and self.events[-1].time else 0)

    @cached_property
    def left_dirty(self) -> dict[str, Evidence] | None:
        """Return what was uncommitted when the harness cleaned up, or None if that was not recorded."""
        if not self.cleaned_up or self.status["treeClean"].value is True:
            return {} if self.cleaned_up else None
        path = f"{posixpath.dirname(self.folder)}/harness-notes.md"
        found: dict[str, Evidence] | None = None
        ours = listing = False
        with self.records.opened(path) as file:
            for number, raw in enumerate(iter(lambda: file.readline(1 << 16), b""), 1):
                line = raw.decode("utf-8", "replace").rstrip("\r\n")
                if listing and found is not None and line.startswith("  - "):
                    found[_unquoted(line[4:])] = Evidence(path, number)
                    continue
                if line.startswith("Run directory: "):
                    ours = base_name(line) == self.name
                listing = ours and line == "dirty="
                found = {} if listing else found
        return found

    @property
    def unswept(self) -> Event | None:
        """Return the last event about a test signer that still holds its funds."""
        last = next((event for event in reversed(self.events) if event.type.startswith("chain_signer_")), None)
        return None if not last or last.fields["success"].value is True else last

    @property
    def status_evidence(self) -> Evidence:
        return evidence_at(self.status["phase"]) if self.status["phase"] else Evidence(self.folder)
