"""What a grader answers."""

from __future__ import annotations

from typing import NamedTuple


class Outcome(NamedTuple):
    status: str  # "pass", "fail" or "unverified"
    detail: str = ""


def unless(problems: list[str], detail: str = "") -> Outcome:
    return Outcome("fail", "; ".join(problems)) if problems else Outcome("pass", detail)


def unverified(reason: str) -> Outcome:
    return Outcome("unverified", reason)


NOT_PREPARED = unverified("the folder was not made by `prepare`")
NO_REPLY = unverified("no reply was given")
