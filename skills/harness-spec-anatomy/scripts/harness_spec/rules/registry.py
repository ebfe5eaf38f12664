"""What a rule is: one small function with its id, severity, explanation and samples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple, Optional, Union

from ..documents.edits import Edit
from ..documents.nodes import Node, Place

if TYPE_CHECKING:
    from .subject import Subject

ERROR, WARNING, NOTE = "error", "warning", "note"

Sample = Mapping[str, Optional[str]]  # files by path, laid over a sound project; None removes one


class Hit(NamedTuple):
    """What a rule yields. It becomes a finding unless it is ignored."""

    at: Node | Place
    message: str
    remedy: str
    severity: str = ""  # where this case is graver or milder than the rule's usual one
    fix: Edit | None = None


class Skip(NamedTuple):
    reason: str
    broken: bool = True  # False where the recipe simply has no such input


Hits = Iterator[Union[Hit, Skip]]
Check = Callable[["Subject"], Hits]


class Rule(NamedTuple):
    id: str
    severity: str
    needs: tuple[str, ...]
    check: Check
    bad: Sample
    good: Sample

    @property
    def paragraphs(self) -> list[str]:
        """The summary, then the reason."""
        return [" ".join(paragraph.split()) for paragraph in (self.check.__doc__ or self.id).split("\n\n")]


RULES: dict[str, Rule] = {}


def rule(name: str, severity: str, needs: str = "spec", *, bad: Sample, good: Sample) -> Callable[[Check], Check]:
    """`needs` names, with spaces between, the inputs of `Subject.lacks` without which the rule is skipped."""

    def register(check: Check) -> Check:
        RULES[name] = Rule(name, severity, tuple(needs.split()), check, bad, good)
        return check

    return register
