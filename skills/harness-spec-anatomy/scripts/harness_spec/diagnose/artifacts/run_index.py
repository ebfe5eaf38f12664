"""The run folders of a project, newest first."""

from __future__ import annotations

from functools import cached_property

from ...checker.build_context import RecipeLocation
from ...recipe.spec_keys import SPEC
from ...releases.known_releases import SUCCESSOR_FILE
from .events import EventLog, base_name
from .record_files import Records, parse_time
from .runs import Run

RUNS = ".harness/runs"
_ISOLATED_RUNS = "runs"  # of 1.1.1's `run`, which works in a clone
_RECIPE_MARKS = ("layout.json", "session.json", "status.json", "reports/report.json")
_SUCCESSOR_MARKS = ("events.jsonl", "result.json")


class RunIndex:
    def __init__(self, location: RecipeLocation) -> None:
        self.location = location
        self.records = Records(location.project)

    @cached_property
    def log(self) -> EventLog:
        """Return the shared event log. A schema 1 recipe can name its path."""
        files = self.records.files
        usual = f"{RUNS}/harness.log.jsonl"
        named = "" if files.kind(usual) else files.yaml(self.location.spec).root["logging"]["jsonl"].string
        return EventLog(self.records, named if named.endswith(".jsonl") else usual)

    def _marked(self, folder: str, marks: tuple[str, ...]) -> bool:
        return any(self.records.files.kind(f"{folder}/{mark}") for mark in marks)

    def is_successor(self, folder: str) -> bool:
        """Return whether hedera-harness 3.x wrote the folder. It keeps its runs in the same place."""
        return self._marked(folder, _SUCCESSOR_MARKS) and not self._marked(folder, _RECIPE_MARKS)

    def run(self, folder: str) -> Run:
        return Run(self.records, folder, self.log)

    @cached_property
    def folders(self) -> list[str]:
        """Return the run folders. A continued run is the newest. If ROOT names a recipe, only its runs count."""
        places = {RUNS: (*_RECIPE_MARKS, *_SUCCESSOR_MARKS), _ISOLATED_RUNS: _RECIPE_MARKS[:1]}
        every = [
            (f"{place}/{name}", marks) for place, marks in places.items() for name in self.records.files.names(place)
        ]
        found = [folder for folder, marks in every if self._marked(folder, marks)]
        if self.location.spec != SUCCESSOR_FILE and self.location.given.endswith((".yaml", ".yml")):
            found = list(filter(self.is_own, found))
        return sorted(found, key=self._age, reverse=True)

    def is_own(self, folder: str) -> bool:
        """Return whether the run is of this location's recipe or `harness.yaml`."""
        if self.is_successor(folder) or self.location.spec == SUCCESSOR_FILE:
            return self.is_successor(folder) and self.location.spec == SUCCESSOR_FILE
        return self.run(folder).spec in (self.location.spec, "")

    def location_of(self, folder: str) -> RecipeLocation:
        """Return the location of the file that the run was made from. It need not be the usual one."""
        if self.is_successor(folder):
            return self.location._replace(spec=SUCCESSOR_FILE)
        usual = SPEC if self.location.spec == SUCCESSOR_FILE else self.location.spec
        return self.location._replace(spec=self.run(folder).spec or usual)

    def _age(self, folder: str) -> tuple[float, str]:
        name = base_name(folder)
        return max(parse_time(name), self.log.opened_at(name)), name

    def matching(self, wanted: str) -> list[str]:
        """Return the runs named `wanted`, or else those whose name contains it."""
        name = base_name(wanted)
        exact = [folder for folder in self.folders if base_name(folder) == name]
        return exact or [folder for folder in self.folders if name in base_name(folder)]
