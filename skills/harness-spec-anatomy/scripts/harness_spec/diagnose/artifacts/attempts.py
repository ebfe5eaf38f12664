"""One attempt: its events, and what its checks recorded."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Literal, NamedTuple

from ...parsing.nodes import ABSENT, Node
from .agent_log import AgentLog
from .events import Event
from .record_files import Evidence, Records, evidence_at, positive_number

Stage = Literal["GENERATE", "ASSERT", "DEPLOY", "SMOKE", "EVALUATE"]
STAGES: tuple[Stage, ...] = ("GENERATE", "ASSERT", "DEPLOY", "SMOKE", "EVALUATE")
_STAGE_OF: dict[str, Stage] = {
    "generator-exit": "GENERATE",
    "generator-timeout": "GENERATE",
    "generator-not-run": "GENERATE",
    "chain-deploy": "DEPLOY",
    "playwright": "SMOKE",
    "eval": "EVALUATE",
    "semantic": "EVALUATE",
}
_NO_EVENT = Event("", ABSENT, Evidence(""))


class Failure(NamedTuple):
    """One thing that failed in an attempt. The harness calls it a finding, but here that word is for `check`."""

    id: str
    node: Node
    evidence: Evidence

    @property
    def kind(self) -> str:
        return self.id.partition(":")[0]

    @property
    def target(self) -> str:
        return self.id.partition(":")[2]

    @property
    def stage(self) -> Stage:
        return "EVALUATE" if self.kind.startswith("validator-") else _STAGE_OF.get(self.kind, "ASSERT")

    @property
    def assertion(self) -> str:
        named = (self.node["assertion"] or self.node["contractAssertion"]).string
        found = re.search(r"\b[EC]\d+\b", self.target.upper()) if self.stage == "EVALUATE" else None
        return named.upper() or (found[0] if found else "")

    @property
    def key(self) -> str:
        """Return a name that is the same in every attempt. An id may hold the attempt's number, or be invented."""
        if self.stage == "GENERATE" or self.kind == "validator-exit":
            return self.kind
        return f"{self.kind}:{self.assertion}" if self.assertion else self.id

    @property
    def message(self) -> str:
        return self.node["message"].string

    @property
    def details(self) -> str:
        return self.node["details"].string

    def cite(self, quote: str = "") -> Evidence:
        """Return the finding's place in its record, with this quote or its message."""
        return self.evidence._replace(quote=quote or self.message)


def _line_names_path(line: bytes, path: str) -> bool:
    """Return whether a line of the file watcher's log names the path, or something inside it."""
    named = line.decode("utf-8", "replace").partition(" FILE ")[2].rstrip("\r\n")
    return named == path or named.startswith((f"{path}/", f"{path}\\"))


class Attempt:
    def __init__(self, records: Records, folder: str, start: Event, increment: int, cycle: int) -> None:
        self._records, self._folder = records, folder
        self.number, self.increment, self.cycle = start.attempt, increment, cycle
        self._written: dict[str, Evidence | None] = {}
        self.events = [start]
        self.before = ""  # the commit that it started from
        self.after = ""  # its checkpoint; "" where it came to none
        self.generator = AgentLog(records, self.log("generator", ".log"))
        self.evaluator = AgentLog(records, self.log("validator", ".log"))

    def log(self, name: str, ending: str = ".json") -> str:
        return f"{self._folder}/logs/{name}-attempt-{self.number}{ending}"

    def event(self, kind: str) -> Event:
        return next((event for event in self.events if event.type == kind), _NO_EVENT)

    @property
    def generated(self) -> Node:
        return self.event("generator_finished").fields

    @property
    def checked(self) -> bool:
        """Return whether the attempt's checks came to an end."""
        return bool(self.event("validation_finished").type)

    @property
    def passed(self) -> bool:
        return self.event("validation_finished").fields["passed"].value is True

    @cached_property
    def validation(self) -> Node:
        """Return the record of the checks. Without its event, the file is from an earlier attempt with this number."""
        path = self.log("validation")
        if self.checked and not self._records.files.kind(path):
            self._records.unread[path] = "is missing"
        return self._records.json(path) if self.checked else ABSENT

    @property
    def commands(self) -> list[Node]:
        return self.validation["commandResults"].items

    @property
    def smoke(self) -> Node:
        return self.validation["playwrightGate"]

    @property
    def evaluation(self) -> Node:
        return self.validation["evaluation"] or self.validation["semanticValidation"]

    @property
    def evaluated(self) -> bool:
        return bool(self.evaluation or self.event("validator_started").type)

    @cached_property
    def open(self) -> list[Failure]:
        """Return the findings that were open after this attempt."""
        if not self.validation:
            event = self.event("validation_finished")
            return [Failure(name.string, ABSENT, event.evidence) for name in event.fields["openFindingIds"].strings]
        listed = (entry for entry in self.validation["findings"].items if entry["status"].value != "fixed")
        return [
            Failure(failure["id"].string, failure, evidence_at(failure["id"]))
            for failure in listed
            if failure["id"].string
        ]

    @cached_property
    def keys(self) -> set[str]:
        return {failure.key for failure in self.open}

    def result_of(self, failure: Failure) -> Node:
        """Return a failed command's result. A result has no name, so it is found by its order."""
        failed = (result for result in self.commands if result["exitCode"].value != 0)
        return dict(zip((found for found in self.open if found.kind == "command"), failed)).get(failure, ABSENT)

    def output_of(self, failure: Failure) -> str:
        """Return all that a failed command printed, without colours. For another finding, return its details."""
        result = self.result_of(failure)
        output = f"{result['stdout'].string}\n{result['stderr'].string}".strip() or failure.details
        return re.sub(r"\x1b\[[\d;]*m", "", output)

    def reached(self, stage: Stage) -> bool:
        """Return whether that stage ran. The harness calls a finding fixed even if its stage did not run."""
        if not self.checked or self.passed or stage in ("GENERATE", "ASSERT"):
            return self.checked
        later = STAGES[STAGES.index(stage) :]
        ran = self.evaluated or (stage != "EVALUATE" and bool(self.smoke["routes"].items))
        return ran or any(failure.stage in later and failure.id != "playwright:gate" for failure in self.open)

    @property
    def seconds(self) -> float:
        start, end = self.events[0].time, self.events[-1].time
        return max(0, end - start) if start else 0

    @property
    def cost(self) -> float | None:
        costs = [self.generator.cost, self.evaluator.cost if self.evaluated else None]
        return None if costs == [None, None] else sum(filter(None, costs))

    @property
    def server_seconds(self) -> float:
        """Return the longest that the server can have needed: the checks' time without commands and routes."""
        start, end = self.event("generator_finished").time, self.event("validator_started").time
        end = end or self.event("validation_finished").time
        if not (start and self.smoke["routes"].items):
            return 0
        known = sum(positive_number(result["durationMs"]) for result in (*self.commands, *self.smoke["routes"].items))
        return max(0, end - start - known / 1000)

    @cached_property
    def graded_checklist(self) -> tuple[str, Evidence] | None:
        """Return the checklist's text as the evaluator's prompt held it, and its place."""
        path = f"{self._folder}/prompts/validator-attempt-{self.number}.txt"
        prompt = self._records.head(path).replace("\r\n", "\n") if self.evaluated else ""
        found = re.search(r"^## (?:Evaluate Checklist|Acceptance Contract)\n(.*?)^## ", prompt, re.M | re.S | re.I)
        return (found[1].strip(), Evidence(path, prompt.count("\n", 0, found.start()) + 2)) if found else None

    @property
    def watched(self) -> bool:
        """Return whether the harness's file watcher left a log of this attempt."""
        return self._records.has(self.log("workspace", ".activity.log"))

    def wrote(self, path: str) -> Evidence | None:
        """Return where the file watcher saw the path change while the agent worked. It sees git-ignored files too."""
        if path not in self._written:
            log, names = self.log("workspace", ".activity.log"), dict.fromkeys([path, path.replace("/", "\\")])
            lines = ((line, name) for name in names for line in self._records.lines_with(log, f" FILE {name}"))
            whole = (line for line, name in lines if _line_names_path(line.text, name))
            self._written[path] = next((Evidence(log, line.number) for line in whole), None)
        return self._written[path]
