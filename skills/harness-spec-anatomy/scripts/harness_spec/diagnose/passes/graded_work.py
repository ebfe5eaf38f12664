"""The work of one run, in a form that does not depend on the harness's version."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ...recipe.prd import Prd
from ..artifacts.agent_log import AgentLog
from ..artifacts.history import FileChange, History
from ..artifacts.record_files import Evidence
from ..causes import AGENT, UNKNOWN, Cause, Revert, cause
from ..source_text import hunks_of

GateKind = Literal["file", "command", "page", "evaluator", "secret"]


class Repair(NamedTuple):
    """The commits between the last attempt that had a finding and the first that was checked without it."""

    finding: str
    gate: GateKind
    attempt: int  # that closed the finding
    before: str
    after: str
    evidence: Evidence
    failing_files: list[str]  # that the gate's output named
    expected: str = ""  # the words of the assertion or the test that failed
    continued: bool = False  # the user continued the run in between, and may have fixed the host


class Work(NamedTuple):
    history: History
    base: str  # the commit that the run started from
    head: str  # the commit that was graded
    gate_commands: list[str]
    other_commands: list[str]  # the server and the deploys, whose files belong to the app
    recipe_files: list[str]  # the recipe file first, and then those that it names
    validators: list[str]  # the recipe's files that the harness reads again in every attempt
    prds: list[Prd]
    repairs: list[Repair]
    was_evaluated: bool  # an agent judged the work, as well as the commands
    evaluator_logs: tuple[AgentLog, ...] = ()

    @property
    def changes(self) -> list[FileChange]:
        return self.history.diff(self.base, self.head)

    @property
    def prd_text(self) -> str:
        return "\n".join(prd.text for prd in self.prds)

    def prd_names(self, path: str) -> bool:
        return any(prd.names_file(path) for prd in self.prds)

    def command_repairs_of(self, path: str) -> list[Repair]:
        """Return the repairs of a failed command that changed this file."""
        repairs = (repair for repair in self.repairs if repair.gate == "command")
        return [repair for repair in repairs if path in (self.history.changes(repair.before, repair.after) or {})]


def _about(change: FileChange, found: Cause, about: str) -> Cause:
    hunks = hunks_of(change, about)
    return found._replace(evidence=(Evidence(change.path, hunks[0].line if hunks else 1), *found.evidence), hunks=hunks)


def not_earned(change: FileChange, message: str, revert: Revert, *evidence: Evidence, about: str = "") -> Cause:
    """Return a cause that spoils a pass, with the hunks that show it."""
    remedy = "put the original back and grade the work again. Say in the PRD that checks must not be weakened"
    return _about(change, cause(AGENT, message, remedy, *evidence), about)._replace(reverts=(revert,))


def needs_reading(change: FileChange, message: str, question: str, *evidence: Evidence, about: str = "") -> Cause:
    """Return a cause that leaves a pass unverified, with the hunks to read and the question to answer."""
    return _about(change, cause(UNKNOWN, message, f"read the change: {question}", *evidence), about)
