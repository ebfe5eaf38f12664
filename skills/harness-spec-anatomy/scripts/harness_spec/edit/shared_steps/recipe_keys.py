"""Validate and remove keys of the recipe file."""

from __future__ import annotations

from ...checker.result import Finding
from ...checker.rule_runner import run_rules
from ...parsing.data_edits import Edit, with_edit_applied
from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import Document, KeyPath, format_key_path
from ...recipe.schema import Field, find_violations
from ...recipe.side_file_keys import SMOKE_SCHEMA
from ...recipe.spec_keys import RETIRED_KEYS
from ...recipe.typo_suggestions import closest_name
from ...rule_api.context import CheckContext
from ...rule_api.hits import Hit, Trait
from ...rule_api.violation_hits import hit_for_violation
from ...rules import RULES
from ..write.change import Change
from ..write.errors import EditError
from .setting_files import Setting


def _hint_for_unknown_key(shape: Field, key_path: KeyPath) -> str:
    """Return what the user may have meant by the last step of `key_path`."""
    parent, step = shape.at(key_path[:-1]), key_path[-1]
    known = (parent and parent.keys) or {}
    if near := closest_name(str(step), known):
        return f"did you mean `{format_key_path((*key_path[:-1], near.name))}`?"
    for schema in (shape, SMOKE_SCHEMA):
        homes = [home for home, _ in schema.declared_keys() if home[-1] == step and 0 not in home]
        if len(homes) == 1 and homes[0] != key_path:
            return f"did you mean `{format_key_path(homes[0])}`?"
    return f"the keys here are {format_list(known, 20) or 'none'}"


def require_known_key(setting: Setting) -> None:
    """Raise EditError, with a suggestion, if the harness does not read this key."""
    for length, step in enumerate(setting.key_path, 1):
        key_path = setting.key_path[:length]
        if setting.shape.at(key_path):
            continue
        if length == 1 and step in RETIRED_KEYS:
            raise EditError(f"schema 3 has retired `{step}`; {RETIRED_KEYS[str(step)]}")
        hint = _hint_for_unknown_key(setting.shape, key_path)
        raise EditError(f"the harness does not read {format_code(format_key_path(key_path))}; {hint}")


def _bad_value_findings(context: CheckContext, path: str) -> list[Finding]:
    """Return the findings about wrong values in the file at `path`.

    Other findings are allowed, because the edit may be one step of several.
    """
    rules = [rule for rule in RULES.values() if rule.traits & Trait.BAD_VALUE]
    return [finding for finding in run_rules(context, rules).hits if finding.path == path]


def require_valid_values(before: CheckContext, after: CheckContext, key_path: KeyPath = ()) -> None:
    """Raise EditError for a wrong value that is new, or that is at `key_path`."""
    spec = after.recipe.spec
    node, known = (
        spec.root.follow(key_path),
        {(finding.rule, finding.message) for finding in _bad_value_findings(before, spec.path)},
    )
    span = (node.key_or_self.place, spec.text.place(node.end)) if key_path and node else None
    reasons = [
        f"{finding.message}; {finding.remedy}"
        for finding in _bad_value_findings(after, spec.path)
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


def require_valid_side_file(before: CheckContext, after: CheckContext, setting: Setting) -> None:
    """Raise EditError for a wrong value in the smoke file or the command validator that is new, or is at `setting`."""
    path, length = setting.document.path, len(setting.key_path)

    def mistakes(context: CheckContext, *, apart_from: KeyPath | None) -> list[str]:
        hits = [
            hit_for_violation(file.document, violation)
            for file in context.recipe.validated_files
            for violation in file.violations
            if file.document.path == path and violation.key_path[:length] != apart_from
        ]
        found: list[Hit | Finding] = [*hits, *_bad_value_findings(context, path)]
        return [f"{mistake.message}; {mistake.remedy}" for mistake in found]

    known = mistakes(before, apart_from=setting.key_path)
    if reasons := [reason for reason in dict.fromkeys(mistakes(after, apart_from=None)) if reason not in known]:
        raise EditError(*reasons)


def remove_key(change: Change, key_path: KeyPath, document: Document | None = None) -> None:
    """Remove a key from `document` or the recipe file, and every parent that it leaves empty.

    Braces under a block key stay, because the user wrote them. They go only if empty braces would turn a stage on.
    """
    document = document or change.spec
    root = document.root
    keeps_stage_off = key_path[1:] == ("enabled",) and root.follow(key_path).value is False
    while len(key_path) > 1:
        parent, grandparent = root.follow(key_path[:-1]), root.follow(key_path[:-2])
        if len(parent.value) > 1 or (parent.style == "flow" and grandparent.style == "block" and not keeps_stage_off):
            break
        key_path = key_path[:-1]
    change.edit(document, Edit(document.path, "remove", key_path))
