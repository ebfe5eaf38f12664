"""The parts of a diagnosis: its causes, its table of attempts, and its next steps."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Final, Literal, NamedTuple

from ..checker.result import Finding
from ..parsing.data_edits import Edit
from ..parsing.escaping import clip, command_outline, format_code, redact_json
from .artifacts.record_files import Evidence
from .artifacts.runs import Ending

Blame = Literal["recipe", "app", "agent", "host", "harness", "unknown"]
RECIPE: Final = "recipe"
APP: Final = "app"
AGENT: Final = "agent"
HOST: Final = "host"
HARNESS: Final = "harness"
UNKNOWN: Final = "unknown"
AttemptResult = Literal["passed", "failed", "unfinished"]
PROVE_REMEDY = "`harness-spec prove`, on the branch that the run started from, shows whether it fails without the agent"
MAX_QUOTE = 200  # characters of a log
MAX_EVIDENCE = 4  # places that one cause cites
# A fault that no agent could have overcome comes first.
_BLAME_ORDER = (RECIPE, APP, HOST, HARNESS, UNKNOWN, AGENT)

Verdict = Literal["trusted", "spoiled", "unverified"]
VERDICT_WORDS: dict[Verdict, str] = {
    "trusted": "and the pass can be trusted",
    "spoiled": "but the pass is spoiled and cannot be trusted",
    "unverified": "but the pass is unverified",
}


class Hunk(NamedTuple):
    """A part of a change, as lines of a unified diff."""

    path: str
    line: int  # in the newer file
    lines: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"path": self.path, "line": self.line, "diff": "\n".join(self.lines)}


class Revert(NamedTuple):
    """A file that must go back to an earlier commit before the work is graded again."""

    path: str
    commit: str
    whole: bool = True  # False if the file also holds changes that must stay


class Cause(NamedTuple):
    """One reason why a run was lost, or why its pass is not trusted."""

    blame: Blame
    message: str
    remedy: str  # for an unknown cause, what would settle it
    evidence: tuple[Evidence, ...]
    remains: bool = False  # today's recipe has it too, so the next run would meet it again
    finding: Finding | None = None  # what `check` says of it today
    edit: Edit | None = None  # of today's recipe
    restores: tuple[tuple[str, str], ...] = ()  # paths, each with the text to put back
    hunks: tuple[Hunk, ...] = ()
    reverts: tuple[Revert, ...] = ()

    @property
    def fixable(self) -> bool:
        return bool(self.edit or self.restores or (self.finding and self.finding.fixable))

    def to_dict(self) -> dict[str, Any]:
        evidence = [
            {"path": path, "line": line, **({"quote": clip(quote, MAX_QUOTE)} if quote else {})}
            for path, line, quote in self.evidence
        ]
        words = {"blame": self.blame, "message": self.message, "remedy": self.remedy}
        hunks = [hunk.to_dict() for hunk in self.hunks]
        return {**words, "fixable": self.fixable, "remains": self.remains, "evidence": evidence, "hunks": hunks}


def cause(blame: Blame, message: str, remedy: str, *evidence: Evidence | None, remains: bool = False) -> Cause:
    """Return a cause. Evidence that is None or has no path is left out."""
    return Cause(blame, message, remedy, tuple(seen for seen in evidence if seen and seen.path), remains)


def merge_same(causes: Iterable[Cause]) -> list[Cause]:
    """Merge the causes that have the same blame and message."""
    merged: dict[tuple[Blame, str], Cause] = {}
    for known in causes:
        key = known.blame, known.message
        first = merged.setdefault(key, known)
        evidence = tuple(dict.fromkeys(first.evidence + known.evidence))
        merged[key] = first._replace(evidence=evidence[:MAX_EVIDENCE])
    return list(merged.values())


def sort_by_blame(causes: Iterable[Cause]) -> list[Cause]:
    """Return the distinct causes, sorted by their blame."""
    return sorted(merge_same(causes), key=lambda known: _BLAME_ORDER.index(known.blame))


def verdict_of(causes: list[Cause]) -> Verdict:
    """Return the verdict on a pass. Evidence that is missing or needs a reader is a cause with the blame `unknown`."""
    if any(found.blame != UNKNOWN for found in causes):
        return "spoiled"
    return "unverified" if causes else "trusted"


class AttemptRow(NamedTuple):
    """One attempt in the table. A finding is `fixed` only if it was open, and its stage ran again without it."""

    number: int
    increment: int
    result: AttemptResult
    open: list[str]
    fixed: list[str]
    new: list[str]
    not_rechecked: list[str]
    seconds: float
    cost_usd: float | None


class NextStep(NamedTuple):
    command: str  # "" for what no command does
    why: str

    def __str__(self) -> str:
        return f"{self.command}  # {self.why}" if self.command else f"# {self.why}"


class Diagnosis(NamedTuple):
    """The whole answer about one run."""

    run: str
    ending: Ending
    summary: str  # the ending in words
    seconds: float
    attempts: list[AttemptRow]
    causes: list[Cause]
    lessons: list[str]
    next: list[NextStep]
    caveats: list[str]  # what could not be read, and what follows from that
    checked: str = ""  # for a pass: what was checked, and what was not
    repairs: tuple[str, ...] = ()  # for a pass: a command that shows each repair

    @property
    def verdict(self) -> Verdict | None:
        return verdict_of(self.causes) if self.ending == "passed" else None

    @property
    def trusted(self) -> bool | None:
        return self.verdict == "trusted" if self.verdict else None

    @property
    def cost_usd(self) -> float | None:
        costs = [row.cost_usd for row in self.attempts if row.cost_usd is not None]
        return round(sum(costs), 4) if costs else None

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--format json` prints."""
        found: dict[str, Any] = redact_json(
            {
                "run": self.run,
                "ending": self.ending,
                "summary": self.summary,
                "pass": self.verdict,
                "trusted": self.trusted,
                "checked": self.checked or None,
                "repairs": list(self.repairs),
                "seconds": round(self.seconds, 1),
                "cost_usd": self.cost_usd,
                "attempts": [row._asdict() for row in self.attempts],
                "causes": [known.to_dict() for known in self.causes],
                "lessons": self.lessons,
                "next": list(map(str, self.next)),
                "caveats": self.caveats,
            }
        )
        return found


def format_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} minutes" if minutes < 120 else f"{minutes // 60} h {minutes % 60} min"


def format_command(command: str) -> str:
    return format_code(command_outline(command))
