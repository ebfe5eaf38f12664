"""What running a recipe showed. `prove` records it, and its rules read it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple

from ..parsing.nodes import Position

GateState = Literal["pass", "fail", "not-run"]
PASS: Final = "pass"
FAIL: Final = "fail"
NOT_RUN: Final = "not-run"

Stage = Literal["BASELINE", "ASSERT", "SMOKE", "EVALUATE"]
BASELINE: Final = "BASELINE"
ASSERT: Final = "ASSERT"
SMOKE: Final = "SMOKE"
EVALUATE: Final = "EVALUATE"

# Where a result comes from if its gate did not run: the same command on the same tree, or an earlier `--keep`.
ReusedFrom = Literal["", "same-tree", "kept"]

# Why a gate failed, if the remedy depends on it.
FailureCause = Literal[
    "",
    "exit",
    "timeout",
    "endless",  # a time-out whose limit the recipe cannot raise
    "missing",  # the shell did not find the program
    "port",  # another program holds the server's port
    "silent",  # the server printed no `Local:` line
    "colours",  # it printed that line in colour
    "unnamed",  # on 3.x, the server printed no address
    "address",  # nothing answered at the printed address
    "root",  # `/` answers with an error
    "browser",  # the browser stopped
    "died",  # the server exited during SMOKE
    "outside",  # console errors from outside servers that are out of reach
    "icon",  # `/favicon.ico` is missing
    "outage",  # the judge gave no verdict, or the acceptance tests gave none through no fault of the recipe
    "tests",  # an acceptance test failed
    "unfinished",  # none failed, but one is skipped, empty or unwritten
    "kit",  # the acceptance tests could not start
]


class TestResult(NamedTuple):
    """One acceptance test, as the kit reported it."""

    file: str  # in the kit's folder
    line: int
    title: str
    outcome: str  # the kit's word: "passed", "failed", "unwritten", "skipped", "empty" or "not-run"
    detail: str  # what was expected and found, and the mirror calls
    has_records: bool  # the test gave the mirror node something to serve
    has_random_input: bool


class KitResult(NamedTuple):
    """One run of an acceptance gate."""

    tests: tuple[TestResult, ...]
    seed: str
    start_problem: str  # the kit's word for why it could not start, or ""
    message: str  # about that problem

    @property
    def failed(self) -> list[TestResult]:
        return [test for test in self.tests if test.outcome == "failed"]

    @property
    def unfinished(self) -> list[TestResult]:
        """Return the tests that no build can pass."""
        return [test for test in self.tests if test.outcome in ("unwritten", "skipped", "empty")]


class Decoy(NamedTuple):
    """What the web tests did when the mirror node served other content than they expect."""

    noticed: Sequence[str] = ()  # the files in which a test failed
    missed: Sequence[str] = ()
    problem: str = ""  # why it could not be tried
    noticed_by: Sequence[str] = ()  # for each file in `noticed`, the title of the test that failed
    not_needed: Sequence[str] = ()  # the files that test with random input, and with no mirror node data


class GateOutcome(NamedTuple):
    """One gate on one tree."""

    id: str  # of the harness's finding, were it to fail
    stage: Stage
    kind: str  # "command", "required", "forbidden", "text", "json", "secret", "server", "route" or "assertion"
    target: str  # its command line, path, pattern name or route
    at: Position  # in the recipe
    result: GateState = NOT_RUN
    reason: str = ""  # why it failed or did not run, in words that follow the target
    cause: FailureCause = ""
    output: tuple[str, ...] = ()  # the lines that say why it failed
    seconds: float = 0
    awaits_feature: bool = False  # it fails only because the feature is not built yet
    hosts: tuple[str, ...] = ()  # outside servers that a page could not reach
    reused: ReusedFrom = ""
    kit: KitResult | None = None  # of an acceptance gate that ran


class Timing(NamedTuple):
    what: str
    seconds: float
    limit: float
    key: str  # that sets the limit, or "" where the harness fixes it
    at: Position


class Trial(NamedTuple):
    """The gates of one tree."""

    tree: Literal["today", "reference", "fake", "sketch"]
    gates: list[GateOutcome]
    timings: list[Timing]
    patch: str = ""  # the file of a fake

    @property
    def title(self) -> str:
        return f"fake {self.patch}" if self.tree == "fake" else self.tree

    def outage(self) -> GateOutcome | None:
        """Return a gate for which the judge or the acceptance tests gave no verdict."""
        return next((gate for gate in self.gates if gate.cause == "outage"), None)

    def failed(self, *kinds: str) -> list[GateOutcome]:
        return [gate for gate in self.gates if gate.result == FAIL and (not kinds or gate.kind in kinds)]


class SideEffects(NamedTuple):
    """What the commands did to today's tree, beside passing or failing."""

    changed_paths: tuple[str, ...] = ()
    left_forbidden: tuple[GateOutcome, ...] = ()  # gates that held after the baseline, and no longer do after the rest
    hooks: tuple[str, ...] = ()
    paths: int = 0
    watch_limit: int = 0  # 0 where the host has none


class Evidence(NamedTuple):
    today: Trial
    reference: Trial | None = None
    fakes: tuple[Trial, ...] = ()
    side_effects: SideEffects = SideEffects()
    recipe_changes: tuple[str, ...] = ()  # files of the recipe that the reference changes
    left_out: tuple[str, ...] = ()  # uncommitted files that the copy did not get
    from_patch: bool = False  # else the reference is a commit
    built: bool = False  # today's tree is meant to have the feature
    skipped_stages: tuple[Stage, ...] = ()  # left out by `--only`
    sketch: Trial | None = None  # if there is one, no other tree was tried
    decoy: Decoy | None = None  # on the sketch, the reference or the built app
    increment: int = 1

    @property
    def honest_trials(self) -> list[Trial]:
        if self.sketch:
            return [self.sketch]
        return [self.today, self.reference] if self.reference else [self.today]

    @property
    def trials(self) -> list[Trial]:
        return [*self.honest_trials, *self.fakes]

    @property
    def baseline_passed(self) -> bool:
        return all(gate.result == PASS for gate in self.today.gates if gate.stage == BASELINE)

    def gates_that_stop(self, fake: Trial) -> list[GateOutcome]:
        """Return the gates that a fake fails, without those that an honest build is known to fail too."""
        if self.reference or self.built:
            broken = self.honest_trials[-1].failed()
        else:  # a command that fails today may be a test that was written first
            broken = [
                gate for gate in self.today.failed() if (gate.kind != "command" or gate.kit) and not gate.awaits_feature
            ]
        broken_ids = {gate.id for gate in broken}
        return [gate for gate in fake.failed() if gate.id not in broken_ids and gate.cause != "outside"]
