"""What the mirror node said to `plan --online`, as rules read it."""

from __future__ import annotations

from typing import Literal, NamedTuple

from ..parsing.nodes import Position

TINYBARS_PER_HBAR = 10**8
# "elsewhere": it exists, but only on a network that the known data does not point to.
IdState = Literal["exists", "elsewhere", "deleted", "missing", "unknown"]


class IdAnswer(NamedTuple):
    """The answer for one id of the known data."""

    name: str
    place: Position
    state: IdState
    where: str = ""  # the network that has its record, or the networks that have none
    kind: str = ""  # of the record, such as "topic"
    expected_kind: str = ""  # set if the text calls it something else than `kind`
    trouble: str = ""  # why the state is unknown


class OperatorAnswer(NamedTuple):
    """The answer for CHAIN's operator account."""

    state: Literal["exists", "deleted", "missing", "unknown"]
    key_type: str = ""  # "" if the mirror node shows none
    tinybars: int | None = None
    trouble: str = ""  # why the state is unknown


class MirrorEvidence(NamedTuple):
    ids: list[IdAnswer]
    operator: OperatorAnswer | None  # None without CHAIN
