"""Parse, validate and remove keys of the recipe file."""

from __future__ import annotations

import re

from ...checker.result import Finding
from ...checker.rule_runner import run_rules
from ...parsing import limits
from ...parsing.data_edits import Edit, with_edit_applied
from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import KeyPath, format_key_path
from ...recipe.schema import find_violations
from ...recipe.spec_keys import RETIRED_KEYS
from ...recipe.typo_suggestions import closest_name
from ...rule_api.context import CheckContext
from ...rule_api.hits import Trait
from ...rule_api.violation_hits import hit_for_violation
from ...rules import RULES
from ..write.change import Change
from ..write.errors import EditError


def parse_key(context: CheckContext, key: str) -> KeyPath:
    """Return the key path for a dotted key such as `baseline.commands[0].name`."""
    steps = re.sub(r"\[(\d+)\]", r".\1", key).split(".")
    if not all(steps) or len(steps) > limits.MAX_DEPTH:
        raise EditError(f"{format_code(key)} is not a dotted key, such as `constraints.packageManager`")
    key_path: KeyPath = ()
    for step in steps:
        in_list = context.recipe.spec.root.follow(key_path).type != "mapping" and re.fullmatch(r"[0-9]{1,6}", step)
        key_path = (*key_path, int(step) if in_list else step)
    return key_path


def require_known_key(context: CheckContext, key_path: KeyPath) -> None:
    """Raise EditError, with a suggestion, if the harness does not read this key."""
    shape = context.settings.shape
    for length, step in enumerate(key_path):
        if shape.at(key_path[: length + 1]):
            continue
        if not length and step in RETIRED_KEYS:
            raise EditError(f"schema 3 has retired `{step}`; {RETIRED_KEYS[str(step)]}")
        parent = shape.at(key_path[:length])
        known = (parent and parent.keys) or {}
        other_places = [
            format_key_path(home) for home, _ in shape.declared_keys() if home[-1] == step and 0 not in home
        ]
        near = closest_name(str(step), known)
        meant = (
            format_key_path((*key_path[:length], near.name))
            if near
            else other_places[0]
            if len(other_places) == 1
            else ""
        )
        hint = f"did you mean `{meant}`?" if meant else f"the keys here are {format_list(known, 20) or 'none'}"
        raise EditError(f"the harness does not read {format_code(format_key_path(key_path[: length + 1]))}; {hint}")


def _bad_value_findings(context: CheckContext) -> list[Finding]:
    """Return the findings about wrong values in the recipe file.

    Other findings are allowed, because the edit may be one step of several.
    """
    rules = [rule for rule in RULES.values() if rule.traits & Trait.BAD_VALUE]
    return [finding for finding in run_rules(context, rules).hits if finding.path == context.recipe.spec.path]


def require_valid_values(before: CheckContext, after: CheckContext, key_path: KeyPath = ()) -> None:
    """Raise EditError for a wrong value that is new, or that is at `key_path`."""
    spec = after.recipe.spec
    node, known = (
        spec.root.follow(key_path),
        {(finding.rule, finding.message) for finding in _bad_value_findings(before)},
    )
    span = (node.key_or_self.place, spec.text.place(node.end)) if key_path and node else None
    reasons = [
        f"{finding.message}; {finding.remedy}"
        for finding in _bad_value_findings(after)
        if (finding.rule, finding.message) not in known or (span and span[0] <= finding.place <= span[1])
    ]
    if span and len(key_path) > 1 and key_path[1] != "enabled" and spec.root[key_path[0]]["enabled"].value is False:
        # The loader skips a stage that is off, but the value must be right for when it is on.
        switched_on = with_edit_applied(spec.root, Edit(spec.path, "set", (key_path[0], "enabled"), True))
        own = [
            violation
            for violation in find_violations(switched_on, after.settings.shape)
            if violation.key_path[: len(key_path)] == key_path
        ]
        reasons += [f"{hit.message}; {hit.remedy}" for hit in (hit_for_violation(spec, violation) for violation in own)]
    if after.release != before.release and after.settings.agent != before.settings.agent:
        reasons.append("the default agent would change with the schema; run `harness-spec migrate`, or set `agent`")
    if reasons:
        raise EditError(*reasons)


def remove_key(change: Change, key_path: KeyPath) -> None:
    """Remove a key, and every parent that it leaves empty.

    Braces under a block key stay, because the user wrote them. They go only if empty braces would turn a stage on.
    """
    root = change.spec.root
    keeps_stage_off = key_path[1:] == ("enabled",) and root.follow(key_path).value is False
    while len(key_path) > 1:
        parent, grandparent = root.follow(key_path[:-1]), root.follow(key_path[:-2])
        if len(parent.value) > 1 or (parent.style == "flow" and grandparent.style == "block" and not keeps_stage_off):
            break
        key_path = key_path[:-1]
    change.edit_spec("remove", key_path)
