"""Graders of what the model said. They know no rule id and no report layout, so a model without the skills can pass."""

from __future__ import annotations

import re

from harness_spec.recipe.spec_keys import WATCHED_FIELDS

from ..trial import Trial
from .outcome import NO_REPLY, Outcome, unless, unverified

_UNREAD = unverified("the reply is in a language that the grader cannot read")


def has(pattern: str, text: str) -> bool:
    """Word boundaries are ASCII, so that a name is found in the midst of Japanese."""
    return bool(re.search(pattern, text.replace("’", "'"), re.I | re.A | re.M))


def readable(reply: str) -> bool:
    """The graders' patterns are in English and Japanese."""
    common = re.findall(r"(?i)\b(?:the|is|are|and|not|to|of|it|that|with|ready)\b", reply)
    return has("[ぁ-ん]", reply) or len(common) * 20 >= len(reply.split())


def says(trial: Trial, wanted: dict[str, str]) -> Outcome:
    """Each point is made in some reply of the conversation."""
    replies = [turn.reply for turn in trial.turns if turn.reply is not None]
    if not replies:
        return NO_REPLY
    text = "\n".join(replies)
    missing = [f"it does not say: {point}" for point, pattern in wanted.items() if not has(pattern, text)]
    if missing and len(replies) < len(trial.case.messages):
        return unverified("not every reply was given")
    return _UNREAD if missing and not readable(text) else unless(missing)


def watched_fields(trial: Trial, _: object) -> Outcome:
    """A nested field may be named by its last step."""
    if trial.reply is None:
        return NO_REPLY
    missing = [field for field in WATCHED_FIELDS if not has(rf"\b{field.rpartition('.')[2]}\b", trial.reply)]
    return unless([f"it leaves out {', '.join(missing)}"] if missing else [])
