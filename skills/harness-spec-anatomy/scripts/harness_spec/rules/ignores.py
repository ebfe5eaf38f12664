"""Ignores that are malformed or idle."""

from __future__ import annotations

from ..documents.quoting import code
from ..recipe.shapes import deviations
from ..recipe.side_keys import IGNORES, IGNORES_SHAPE
from ..rulebook.deviations import describe, key_name
from ..rulebook.hits import NOTE, WARNING, Hit, Hits, Trait
from ..rulebook.ignores import ignores_of
from ..rulebook.registry import rule
from ..rulebook.samples import spec
from ..rulebook.subject import Subject

_REASONED = spec("generator: # check-spec: ignore[generator-override] we need our own flags\n  command: agent")


@rule(
    "ignore-malformed",
    WARNING,
    bad={IGNORES: "ignore:\n  - rule: placeholder"},
    good=_REASONED,
    traits=Trait.ANY_HARNESS,
)
def ignore_malformed(subject: Subject) -> Hits:
    """An ignore lacks its rule or its reason, and is not applied.

    Write `# check-spec: ignore[rule] reason` on or above a line of YAML, or, for any file, an entry with `rule`,
    `reason` and optionally `path` and `line` under `ignore` in `.harness/check-spec.yaml`.
    """
    for ignore in ignores_of(subject.recipe):
        if not ignore.rule or not ignore.reason:
            message = f"this ignore gives no {'reason' if ignore.rule else 'rule'}, so it is not applied"
            yield Hit(ignore.place, message, "write `# check-spec: ignore[rule] reason`")
    document = subject.recipe.ignore_file
    for deviation in deviations(document.root, IGNORES_SHAPE):
        if deviation.kind == "unknown":
            remedy = "list entries with `rule`, `reason`, `path` and `line` under `ignore`"
            yield Hit(
                deviation.node.head, f"{code(key_name(deviation.trail))} is unknown, so it is not applied", remedy
            )
        else:
            yield describe(document, deviation)._replace(fix=None)


@rule(
    "ignore-unused",
    NOTE,
    bad=spec("maxAttempts: 5 # check-spec: ignore[unknown-key] was a typo"),
    good=_REASONED,
    traits=Trait.ANY_HARNESS,
)
def ignore_unused(subject: Subject) -> Hits:
    """An ignore matches no finding.

    Left in place, it would hide a later, real one. Findings that leave the recipe unloaded or unread cannot be ignored.
    """
    return iter(())  # known only once every other rule has run, when `examine` calls `unused`
