"""What running a recipe showed. `prove` records it, and its rules read it."""

from __future__ import annotations

from typing import NamedTuple

from ..parsing.nodes import Position

PASS, FAIL, NOT_RUN = "pass", "fail", "not-run"
BASELINE, ASSERT, SMOKE = "BASELINE", "ASSERT", "SMOKE"


class GateOutcome(NamedTuple):
    """One gate on one tree."""

    id: str  # of the harness's finding, were it to fail
    stage: str
    kind: str  # "command", "required", "forbidden", "text", "json", "secret", "server" or "route"
    target: str  # its command line, path, pattern name or route
    at: Position  # in the recipe
    result: str = NOT_RUN
    reason: str = ""  # why it failed or did not run, in words that follow the target
    cause: str = ""  # of a failure, where the remedy depends on it
    output: tuple[str, ...] = ()  # the telling lines
    seconds: float = 0
    awaited: bool = False  # it fails only for want of the feature
    hosts: tuple[str, ...] = ()  # outside hosts that a page could not reach


class Timing(NamedTuple):
    what: str
    seconds: float
    limit: float
    key: str  # that sets the limit, or "" where the harness fixes it
    at: Position


class Trial(NamedTuple):
    tree: str  # "today" or "reference"
    gates: list[GateOutcome]
    timings: list[Timing]

    def failed(self, *kinds: str) -> list[GateOutcome]:
        return [gate for gate in self.gates if gate.result == FAIL and (not kinds or gate.kind in kinds)]


class Surroundings(NamedTuple):
    """What the commands did to today's tree, beside passing or failing."""

    dirtied: tuple[str, ...] = ()
    left_forbidden: tuple[GateOutcome, ...] = ()  # gates that held after the baseline, and no longer do after the rest
    hooks: tuple[str, ...] = ()
    paths: int = 0
    watch_limit: int = 0  # 0 where the host has none


class Evidence(NamedTuple):
    today: Trial
    reference: Trial | None = None
    surroundings: Surroundings = Surroundings()
    recipe_changes: tuple[str, ...] = ()  # files of the recipe that the reference changes
    left_out: tuple[str, ...] = ()  # uncommitted files that the copy did not get
    from_patch: bool = False  # else the reference is a commit

    @property
    def trials(self) -> list[Trial]:
        return [self.today, *([self.reference] if self.reference else [])]
