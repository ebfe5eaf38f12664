"""The mechanical check: rules, ignores and doctor's verdict, as one result."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

from ..documents.edits import Edit
from ..documents.quoting import redact
from ..rules import RULES
from ..rules.ignores import NEVER_IGNORED, Ignore, ignores_of, unused
from ..rules.subject import Subject
from .engine import finding_of, run_rules
from .fixes import Vetting, in_order
from .gather import Location, gather, locate
from .result import Finding, Ignored, Result


class Checked(NamedTuple):
    result: Result
    fixes: list[Edit]


def redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: redacted(child) for name, child in value.items()}
    if isinstance(value, list):
        return [redacted(child) for child in value]
    return redact(value) if isinstance(value, str) else value


def _doctor_state(subject: Subject) -> str:
    """A doctor of another schema than the one being checked has not judged the recipe."""
    verdict, versions = subject.doctor.verdict, subject.versions
    if verdict.refuses_schema_3 and versions.forced:
        return "too-old"
    about_version = verdict.state == "failed" and "schemaVersion" in verdict.messages[0]
    if about_version and versions.agree and versions.model < 3 and subject.settings.loads:
        return "other-version"
    return verdict.state


def _apply_ignores(subject: Subject, findings: list[Finding], skipped: set[str]) -> tuple[list[Finding], list[Ignored]]:
    by_rule: dict[str, list[Ignore]] = {}
    for ignore in ignores_of(subject.recipe):
        if ignore.rule and ignore.reason:
            by_rule.setdefault(ignore.rule, []).append(ignore)
    kept, ignored, used = [], [], set()
    for finding in findings:
        candidates = by_rule.get(finding.rule, []) if finding.rule not in NEVER_IGNORED else []
        matching = [ignore for ignore in candidates if ignore.covers(finding.path, finding.line)]
        used.update(matching)
        if matching:
            ignored.append(Ignored(finding, redact(matching[0].reason)))
        else:
            kept.append(finding)
    idle = [
        ignore for name, ignores in by_rule.items() for ignore in ignores if ignore not in used and name not in skipped
    ]
    return kept + [finding_of(RULES["ignore-unused"], unused(ignore)) for ignore in idle], ignored


def examine(location: Location, subject: Subject) -> Checked:
    proposals, skipped = run_rules(subject)
    doctor = _doctor_state(subject)
    found = [f for f in proposals if not (f.rule == "doctor-refusal" and doctor == "other-version")]
    findings, ignored = _apply_ignores(subject, found, {each.rule for each in skipped})
    vetting = Vetting(subject, found, {edit for finding in findings if (edit := proposals.get(finding))})
    findings = [f._replace(fixable=proposals.get(f) in vetting.safe) for f in findings] + vetting.foreseen
    spec, settings = subject.recipe.spec, subject.settings
    findings.sort(key=lambda f: (f.path != spec.path, f.path, f.line, f.column, f.rule))

    loads = settings.loads and subject.versions.agree
    if doctor in ("ok", "warned", "failed"):
        loads = doctor != "failed"
    known = loads and bool(spec.root.entries)
    starts = known and not (settings.validator_on and not settings.checklists) and settings.attempts > 0
    result = Result(
        root=location.given,
        project=location.project,
        schema=subject.versions.expected,
        doctor=doctor,
        loads=loads,
        resolved=redacted(settings.resolved()) if known else None,
        stages=settings.stages if starts else [],
        findings=[finding._replace(path=redact(finding.path)) for finding in findings],
        skipped=skipped,
        ignored=ignored,
    )
    return Checked(result, in_order(vetting.safe))


def check(root: str | os.PathLike[str] = ".", *, doctor: bool = True, schema: int | None = None) -> Result:
    """Check the recipe of a project folder, or a recipe file. Whatever is wrong with the files is a finding.

    With `doctor=False` the built-in model alone decides whether it loads. `schema` (2 or 3) overrides the
    project's harness version.
    """
    if schema not in (None, 2, 3):
        raise ValueError("schema must be 2 or 3")
    location = locate(root)
    return examine(location, gather(location, doctor=doctor, schema=schema)).result
