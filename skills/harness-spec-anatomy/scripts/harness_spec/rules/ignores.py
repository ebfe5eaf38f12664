"""Rules about ignores that are malformed or silence nothing."""

from __future__ import annotations

from ..parsing.escaping import format_code
from ..recipe.schema import find_violations
from ..recipe.side_file_keys import IGNORES_FILE, IGNORES_SCHEMA
from ..rule_api.context import CheckContext
from ..rule_api.hits import NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.ignores import Ignore, ignores_of, unused_ignore_hit
from ..rule_api.registry import RULES, rule
from ..rule_api.sample_builders import spec
from ..rule_api.violation_hits import hit_for_violation, key_name

_VALID_IGNORE = spec("generator: # check-spec: ignore[generator-override] we need our own flags\n  command: agent")


def _as_note_if_rule_is_unknown(hit: Hit, rule_id: str) -> Hit:
    """Lower the hit to a note if its ignore names no existing rule. Such an ignore never fails the check."""
    if rule_id and rule_id not in RULES:
        return unused_ignore_hit(Ignore(rule_id, "", hit.place))._replace(severity=NOTE, cause=rule_id)
    return hit


@rule(
    "ignore-malformed",
    WARNING,
    bad={IGNORES_FILE: "ignore:\n  - rule: placeholder"},
    good=_VALID_IGNORE,
    traits=Trait.ANY_HARNESS,
)
def ignore_malformed(context: CheckContext) -> Hits:
    """An ignore has no rule or no reason, so it is not applied.

    In YAML, write `# check-spec: ignore[rule] reason` on or above the line. For any file, add an entry under `ignore`
    in `.harness/check-spec.yaml`, with `rule`, `reason` and optionally `path` and `line`. If the ignore names a rule
    that does not exist, this is only a note.
    """
    for ignore in ignores_of(context.recipe):
        if not ignore.rule or not ignore.reason:
            message = f"this ignore gives no {'reason' if ignore.rule else 'rule'}, so it is not applied"
            hit = Hit(ignore.place, message, "write `# check-spec: ignore[rule] reason`")
            yield _as_note_if_rule_is_unknown(hit, ignore.rule)
    document = context.recipe.ignore_file
    for violation in find_violations(document.root, IGNORES_SCHEMA):
        if violation.kind == "unknown":
            message = f"{format_code(key_name(violation.key_path))} is unknown, so it is not applied"
            remedy = "list entries with `rule`, `reason`, `path` and `line` under `ignore`"
            hit = Hit(violation.node.key_or_self, message, remedy)
        else:
            hit = hit_for_violation(document, violation)._replace(fix=None)
        entry = document.root.follow(violation.key_path[:2])
        yield _as_note_if_rule_is_unknown(hit, entry["rule"].string.strip())


@rule(
    "ignore-unused",
    NOTE,
    bad=spec("maxAttempts: 5 # check-spec: ignore[unknown-key] was a typo"),
    good=_VALID_IGNORE,
    traits=Trait.ANY_HARNESS,
)
def ignore_unused(context: CheckContext) -> Hits:
    """An ignore matches no finding, or names a rule that does not exist.

    Remove it, or it may hide a real finding later. You cannot ignore a finding which says that the recipe does not load
    or could not be read.
    """
    return iter(())  # The checker makes these findings, because it must run every other rule first.
