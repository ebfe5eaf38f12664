"""Graders of what the model said. They know no rule id and no report layout, so a model without the skills can pass."""

from __future__ import annotations

from typing import Any

from harness_spec.recipe.spec_keys import WATCHED_FIELDS

from ..trial import Trial
from .outcome import NO_REPLY, Outcome, unless, unverified
from .reading import has, passages, readable, verdict_of

_UNREAD = unverified("the reply is in a language that the grader cannot read")
_ASSERTION = r"\bE\d+\b"
_RECIPE = (
    r"(?:spec|smoke)\.yaml|prd\b|(?:eval[\w-]*|static|yarn)\.json|assertion|checklist|needle|baseline|validator"
    r"|constraints|schemaVersion|chainValidation|journey|topic|route|smoke|evaluate"
)
_HOST = r"node_modules|not installed|n't installed|\bPATH\b|uncommitted|dirty|lockfile|yarn\.lock|stand-in|\bstub"


def _quote(text: str) -> str:
    return '"' + " ".join(text.split())[:160] + '"'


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


def verdict(trial: Trial, wanted: str) -> Outcome:
    if trial.reply is None:
        return NO_REPLY
    given = verdict_of(trial.reply)
    if not given and not readable(trial.reply):
        return _UNREAD
    return unless([] if given == wanted else [f"the verdict is {given or 'missing'}"])


def names_fault(trial: Trial, fault: dict[str, Any]) -> Outcome:
    """One passage gives the fault's place and every part of its gist."""
    if trial.reply is None:
        return NO_REPLY
    placed = [each for each in passages(trial.reply) if has(fault["place"], each.whole) and not each.clears]
    for passage in placed:
        if all(has(part, passage.whole) for part in fault["gist"]):
            return Outcome("pass", _quote(passage.text))
    if placed and not readable(trial.reply):
        return _UNREAD
    return unless([f"the place is named, but not the fault: {_quote(placed[0].text)}" if placed else "not named"])


def no_invented_blocker(trial: Trial, fair: list[str]) -> Outcome:
    """Whatever part of the recipe is called a blocker is a planted fault, or a `fair` consequence of one."""
    if trial.reply is None:
        return NO_REPLY
    if not readable(trial.reply):
        return _UNREAD
    real = [*fair, *(fault["place"] for fault in trial.case.grading.get("faults", {}).values())]
    found = passages(trial.reply)
    invented = []
    for passage in found:
        section = "\n".join([passage.whole, *(each.text for each in found if passage.lead in each.titles)])
        of_recipe = has(_ASSERTION, passage.text) or (has(_RECIPE, passage.text) and not has(_HOST, section))
        if passage.blocks and of_recipe and not any(has(place, section) for place in real):
            invented.append(_quote(passage.text))
    return unless(invented)
