"""What a check returns. These classes are the public API."""

from __future__ import annotations

from copy import copy
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

from ..parsing.nodes import Position
from ..project.doctor import UNUSABLE_REASONS
from ..rule_api.hits import NOTE, SEVERITIES, WARNING, Trait

_Self = TypeVar("_Self")


class _TupleWithAttributes:
    """A named tuple with more attributes than items. Programs may unpack it, so its length must not change."""

    _COMPARED_ATTRIBUTES: ClassVar[tuple[str, ...]] = ()

    def __eq__(self, other: object) -> bool:
        """Compare the items as a tuple does. Between two of the same class, compare the attributes too."""
        if isinstance(other, type(self)):
            for name in self._COMPARED_ATTRIBUTES:
                if getattr(self, name) != getattr(other, name):
                    return False
        return super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return not self == other  # the tuple's own `!=` would ignore the attributes

    def __hash__(self) -> int:
        return super().__hash__()

    def having(self: _Self, **attributes: Any) -> _Self:
        """Return a copy with these attributes set. For an item of the tuple, use `_replace`."""
        changed = copy(self)
        vars(changed).update(attributes)
        return changed

    def _replace(self: _Self, **fields: Any) -> _Self:
        changed: _Self = super()._replace(**fields).having(**vars(self))  # type: ignore[misc]
        return changed


class _FindingFields(NamedTuple):
    rule: str
    severity: str  # "error", "warning" or "note"
    path: str  # relative to the root, with "/"
    line: int
    column: int
    message: str
    remedy: str
    fixable: bool = False  # by `check --fix`


class Finding(_TupleWithAttributes, _FindingFields):
    """One problem or note, with its place and its remedy."""

    _COMPARED_ATTRIBUTES = ("guess", "also")

    guess: bool = False  # else it is a fact
    also: tuple[Position, ...] = ()  # the other places that have the same cause
    traits: Trait = Trait.NONE

    @property
    def place(self) -> Position:
        return Position(self.path, self.line, self.column)

    def to_dict(self) -> dict[str, Any]:
        also = [place._asdict() for place in self.also]
        return {**self._asdict(), "certainty": "guess" if self.guess else "fact", "also": also}


class Skipped(NamedTuple):
    rule: str
    reason: str
    broken: bool  # False if the recipe simply has no such input


class Ignored(NamedTuple):
    finding: Finding
    reason: str


class _ResultFields(NamedTuple):
    root: str  # as it was given
    project: str  # the project root, to which paths are relative
    schema: int | None  # the newest that the harness which is given the recipe reads; None for 3.x
    doctor: str  # "ok", "warned", "failed", "skipped", or why it could not judge, such as "missing"
    loads: bool
    resolved: dict[str, Any] | None
    stages: list[str]
    findings: list[Finding]
    skipped: list[Skipped]
    ignored: list[Ignored]


class Result(_TupleWithAttributes, _ResultFields):
    """Everything that a check found in one recipe."""

    _COMPARED_ATTRIBUTES = ("fail_on", "unseen", "obstacle")

    fail_on: str = WARNING  # the mildest severity that counts against the recipe
    unseen: tuple[str, ...] = ()  # what kept a rule from looking, beside `doctor`
    obstacle: str = ""  # why the run cannot start

    @property
    def problems(self) -> list[Finding]:
        """Errors and warnings. Notes do not count against a recipe."""
        return [finding for finding in self.findings if finding.severity != NOTE]

    @property
    def blockers(self) -> list[Finding]:
        """The findings that count, given `fail_on`."""
        counted = SEVERITIES[: SEVERITIES.index(self.fail_on) + 1]
        return [finding for finding in self.findings if finding.severity in counted]

    @property
    def partial(self) -> list[str]:
        """Why a result with no finding would still not be a pass."""
        about_doctor = [UNUSABLE_REASONS[self.doctor]] if self.doctor in UNUSABLE_REASONS else []
        return [*about_doctor, *self.unseen]

    @property
    def status(self) -> Literal["clean", "findings", "partial"]:
        if self.blockers:
            return "findings"
        return "partial" if self.partial else "clean"

    @property
    def exit_code(self) -> int:
        return {"clean": 0, "findings": 1, "partial": 3}[self.status]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--format json` prints."""
        return {
            "root": self.root,
            "status": self.status,
            "schema": self.schema,
            "doctor": self.doctor,
            "partial": self.partial,
            "loads": self.loads,
            "resolved": self.resolved,
            "stages": self.stages,
            "findings": [finding.to_dict() for finding in self.findings],
            "skipped": [{"rule": skip.rule, "reason": skip.reason} for skip in self.skipped],
            "ignored": [{**ignored.finding.to_dict(), "reason": ignored.reason} for ignored in self.ignored],
        }
