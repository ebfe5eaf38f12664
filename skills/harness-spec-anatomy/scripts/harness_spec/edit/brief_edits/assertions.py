"""Give an assertion of the kept brief the wording that it has in a checklist."""

from __future__ import annotations

from ...parsing.escaping import format_code
from ...parsing.nodes import Node
from ..generate.brief import BRIEF_SHAPE, default_of
from ..generate.markdown_text import trimmed
from ..generate.recipe_files import page_of
from ..update.command import assertion_in_brief
from .editor import BriefEditor
from .placeholders import declared_values, with_placeholders

_BRIEF_KEYS = {"statement": "statement", "howToVerify": "verify", "severity": "severity", "route": "route"}


def _generated_texts(journey: Node, assertion: Node) -> dict[str, object]:
    """Return what a checklist says for each of `_BRIEF_KEYS`, if nobody edits it."""
    verify = assertion["verify"]
    return {
        "statement": trimmed(assertion["statement"].string),
        "verify": trimmed(verify.string) or verify.plain(),
        "severity": assertion["severity"].string
        or default_of(BRIEF_SHAPE, "increments.0.journeys.0.assertions.0.severity"),
        "route": page_of(journey.plain(), assertion.plain()),
    }


def reword_assertion(brief: BriefEditor, assertion_id: str, wanted: Node) -> None:
    """Give the brief's assertion with this id the texts of the checklist entry `wanted`."""
    key_path = assertion_in_brief(brief.change, assertion_id)
    if not key_path:
        return
    values, filled, before = declared_values(brief), brief.filled, brief.written.plain()
    generated = _generated_texts(filled.follow(key_path[:-2]), filled.follow(key_path))
    for checklist_key, key in _BRIEF_KEYS.items():
        new, old_written = wanted[checklist_key], brief.written.follow(key_path)[key].source
        if new.plain() == generated[key]:
            continue
        if new.string:
            brief.set((*key_path, key), with_placeholders(new.string, old_written, values))
        elif new.strings:
            brief.set((*key_path, key), [with_placeholders(step.string, old_written, values) for step in new.strings])
    if brief.written.plain() != before:
        brief.change.done.append(f"put that wording of {format_code(assertion_id)} into {brief.path}")
