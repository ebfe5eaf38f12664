"""What a rule yields."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Flag, auto
from typing import NamedTuple, Union

from ..parsing.data_edits import Edit
from ..parsing.nodes import Node, Position

ERROR, WARNING, NOTE = "error", "warning", "note"
SEVERITIES = (ERROR, WARNING, NOTE)


class Trait(Flag):
    """What the rest of the product needs to know of a finding. Nothing else goes by a rule's id."""

    NONE = 0
    NEVER_IGNORED = auto()  # part of the recipe went unexamined or will not load, so silence would be a false pass
    BAD_VALUE = auto()  # the harness refuses, drops or misreads the value itself, so no edit may write it
    SKIPS_GRADING = auto()  # something that the author asked to have graded is not, so a pass proves less
    ABOUT_PROJECT = auto()  # its cause lies in the project, wherever it points, so a brief is not refused for it
    ABOUT_PIN = auto()  # it is mended by installing another harness or its peers
    ANY_HARNESS = auto()  # the rule also reads the files of 3.x
    SUCCESSOR_ONLY = auto()  # it reads only those
    ABOUT_WHOLE_FILE = auto()  # no one value is to blame


class Hit(NamedTuple):
    """It becomes a finding unless it is ignored.

    A fact follows from structure. A guess rests on the sense of a sentence, on a likeness or on a command line that
    was only partly understood, and is never more than a note.
    """

    at: Node | Position
    message: str
    remedy: str
    severity: str = ""  # where this case is graver or milder than the rule's usual one
    fix: Edit | tuple[Edit, ...] | None = None  # several are made together or not at all
    guess: bool = False
    cause: object = None  # a rule's hits with the same cause become one finding, which lists the other places
    traits: Trait = Trait.NONE  # beside those of the rule

    @property
    def place(self) -> Position:
        return self.at if isinstance(self.at, Position) else self.at.place

    @property
    def edits(self) -> tuple[Edit, ...]:
        return (self.fix,) if isinstance(self.fix, Edit) else self.fix or ()


class Skip(NamedTuple):
    reason: str
    broken: bool = True  # False where the recipe simply has no such input
    partial: bool = False  # no finding stands for what could not be seen, so the result must not be OK


Hits = Iterator[Union[Hit, Skip]]
