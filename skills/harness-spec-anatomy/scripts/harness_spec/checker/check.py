"""The check: it combines the rules, the ignores and doctor's verdict into one result."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..parsing.data_edits import Edit
from ..parsing.escaping import redact, redact_json
from ..parsing.files import Files
from ..parsing.nodes import Position
from ..project.secret_sources import remember_project_secrets
from ..recipe.model import Recipe
from ..rule_api.context import CheckContext
from ..rule_api.hits import SEVERITIES, WARNING, Hit, Trait
from ..rule_api.ignores import Ignore, ignores_of, unused_ignore_hit
from ..rule_api.registry import Rule
from ..rules.ignores import ignore_unused
from .build_context import RecipeLocation, build_context, locate_recipe
from .result import Finding, Ignored, Result
from .rule_runner import RuleOutput, finding_from_hit, run_rules
from .safe_fixes import Fix, safe_fixes, sort_edits

Cause = list[Finding]  # the findings of one cause. Only the first is shown.


class Checked(NamedTuple):
    result: Result
    fixes: list[Edit]


def _group_by_cause(hits: Mapping[Finding, Hit]) -> list[Cause]:
    causes: dict[object, Cause] = {}
    for finding, hit in hits.items():
        key = finding if hit.cause is None else (finding.rule, finding.severity, hit.cause)
        causes.setdefault(key, []).append(finding)
    return list(causes.values())


def _apply_ignores(ignores: list[Ignore], causes: list[Cause]) -> tuple[list[Cause], list[Ignored], list[Ignore]]:
    """Return the causes that remain, the ignored findings, and the ignores that matched nothing.

    An ignore at the first place of a cause silences the whole cause.
    """
    by_rule: dict[str, list[Ignore]] = {}
    for ignore in ignores:
        by_rule.setdefault(ignore.rule, []).append(ignore)
    kept, silenced, used = [], [], set[Ignore]()
    for cause in causes:
        candidates = [] if cause[0].traits & Trait.NEVER_IGNORED else by_rule.get(cause[0].rule, [])
        covering = {}
        for finding in cause:
            covering[finding] = [ignore for ignore in candidates if ignore.covers(finding.path, finding.line)]
            used.update(covering[finding])
        if matching := covering[cause[0]]:
            silenced.append(Ignored(cause[0], redact(matching[0].reason)))
        else:
            kept.append([finding for finding in cause if not covering[finding]])
    return kept, silenced, [ignore for ignore in ignores if ignore not in used]


def _fold_causes(recipe: Recipe, causes: list[Cause], hits: Mapping[Finding, Hit]) -> tuple[list[Finding], list[Edit]]:
    """Return one finding for each cause, and the edits of the fixes that are safe."""
    fixes: list[Fix] = []
    for cause in causes:
        fixes.append(tuple(edit for finding in cause for edit in hits[finding].edits))
    safe = safe_fixes(recipe, [fix for fix in fixes if fix])
    safe_ids = {id(fix) for fix in safe}
    findings = []
    for (first, *others), fix in zip(causes, fixes):
        also = dict.fromkeys(Position(redact(other.path), other.line, other.column) for other in others)
        also.pop(first.place, None)
        findings.append(first._replace(path=redact(first.path), fixable=id(fix) in safe_ids).having(also=tuple(also)))
    return findings, sort_edits(edit for fix in safe for edit in fix)


def run_checks(location: RecipeLocation, context: CheckContext, more: Iterable[tuple[Rule, Hit]] = ()) -> Checked:
    """Run every rule, and return the result with the safe fixes.

    `more` holds hits that another command found. They are ignored, folded and sorted like the others.
    """
    return build_result(location, context, run_rules(context), more)


def build_result(
    location: RecipeLocation, context: CheckContext, output: RuleOutput, more: Iterable[tuple[Rule, Hit]] = ()
) -> Checked:
    """Apply the ignores to what the rules found and to `more`, then fold and sort it. `output` is not changed."""
    recipe, settings = context.recipe, context.settings
    hits, skipped, unseen = dict(output.hits), list(output.skipped), output.unseen
    hits.update((finding_from_hit(rule, hit), hit) for rule, hit in more)
    ignores = [ignore for ignore in ignores_of(recipe) if ignore.rule and ignore.reason]
    causes, ignored, idle = _apply_ignores(ignores, _group_by_cause(hits))
    not_run = {skip.rule for skip in skipped}
    findings = [
        finding_from_hit(ignore_unused, unused_ignore_hit(ignore)) for ignore in idle if ignore.rule not in not_run
    ]
    folded, edits = _fold_causes(recipe, causes, hits)
    findings += folded
    findings.sort(key=lambda finding: (finding.path != recipe.spec.path, finding.place, finding.rule))

    known = context.loads and recipe.usable
    result = Result(
        root=location.given,
        project=location.project,
        schema=context.versions.expected.schema,
        doctor=context.doctor.state,
        loads=context.loads,
        resolved=redact_json(settings.resolved()) if known else None,
        stages=settings.stages if known and not settings.obstacle else [],
        findings=findings,
        skipped=skipped,
        ignored=ignored,
    )
    return Checked(result.having(unseen=tuple(unseen), obstacle=context.obstacle), edits)


def check_location(location: RecipeLocation, *, files: Files, doctor: bool, schema: int | None, fail_on: str) -> Result:
    """Check a recipe that is already located. The caller has collected the project's secrets."""
    context = build_context(location, doctor=doctor, schema=schema, files=files)
    return run_checks(location, context).result.having(fail_on=fail_on)


def check(
    root: str | os.PathLike[str] = ".", *, doctor: bool = True, schema: int | None = None, fail_on: str = WARNING
) -> Result:
    """Check the recipe of a project folder, or a recipe file. Whatever is wrong with the files is a finding.

    With `doctor=False` the built-in model alone decides whether it loads. `schema` (2 or 3) overrides the
    project's harness version. `fail_on` is the mildest severity that counts against the recipe.
    """
    if schema not in (None, 2, 3):
        raise ValueError("schema must be 2 or 3")
    if fail_on not in SEVERITIES:
        raise ValueError("fail_on must be error, warning or note")
    location = locate_recipe(root)
    context = build_context(location, doctor=doctor, schema=schema)
    remember_project_secrets(context.project, context.settings.root)
    return run_checks(location, context).result.having(fail_on=fail_on)
