"""What a rule yields: a `Hit` for a problem, or a `Skip` for something that it could not check."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Flag, auto
from typing import Literal, NamedTuple, Union

from ..parsing.data_edits import Edit
from ..parsing.nodes import Node, Position

Severity = Literal["error", "warning", "note"]
ERROR: Severity = "error"
WARNING: Severity = "warning"
NOTE: Severity = "note"
SEVERITIES = (ERROR, WARNING, NOTE)


class Trait(Flag):
    """A property of a finding. Code outside the rules tests these flags, and never a rule's id."""

    NONE = 0
    NEVER_IGNORED = auto()  # part of the recipe was not checked or will not load, so ignoring it gives a false pass
    BAD_VALUE = auto()  # the harness refuses, drops or misreads the value itself, so no edit may write it
    SKIPS_GRADING = auto()  # something that the author asked to have graded is not, so a pass proves less
    ABOUT_PROJECT = auto()  # the cause is in the project, so `new` does not refuse a brief because of it
    ABOUT_PIN = auto()  # it is fixed by installing another harness or its peers
    ANY_HARNESS = auto()  # the rule also reads the files of 3.x
    SUCCESSOR_ONLY = auto()  # the rule reads only the files of 3.x
    ABOUT_WHOLE_FILE = auto()  # no one value is to blame


class Hit(NamedTuple):
    """A problem that a rule found. It becomes a finding unless the user ignores it.

    A hit is a fact or a guess. A fact follows from structure. A guess depends on the meaning of a sentence, on similar
    wording, or on a command that was only partly understood. A guess is never more than a note.
    """

    at: Node | Position
    message: str
    remedy: str
    severity: Severity | None = None  # set it if this case differs from the rule's usual severity
    fix: Edit | tuple[Edit, ...] | None = None  # several are made together or not at all
    guess: bool = False
    cause: object = None  # a rule's hits with the same cause become one finding, which lists the other places
    traits: Trait = Trait.NONE  # added to the traits of the rule

    @property
    def place(self) -> Position:
        return self.at if isinstance(self.at, Position) else self.at.place

    @property
    def edits(self) -> tuple[Edit, ...]:
        """Return the edits of the fix, which may be none."""
        return (self.fix,) if isinstance(self.fix, Edit) else self.fix or ()


class Skip(NamedTuple):
    """The reason why a rule could not check something."""

    reason: str
    broken: bool = True  # False if the recipe simply has no such input
    partial: bool = False  # no finding reports what could not be checked, so the result must not be OK


Hits = Iterator[Union[Hit, Skip]]
