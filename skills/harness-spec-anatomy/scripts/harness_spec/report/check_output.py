"""A result as text: one line for each finding, then the stages, then the verdict."""

from __future__ import annotations

import re
from collections import Counter

from ..checker.result import Finding, Result
from ..parsing.escaping import escape_line
from ..parsing.nodes import Position
from ..project.doctor import UNUSABLE_REASONS
from ..rule_api.hits import NOTE

MAX_PLACES = 8
_COLOURS = {"error": "1;31", "warning": "1;33", "note": "36", "clean": "1;32", "findings": "1;31", "partial": "1;33"}


def paint(text: str, kind: str, colour: bool) -> str:
    """Return `text` in the colour of a severity or a status, if `colour` is on."""
    return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m" if colour else text


def _format_place(place: Position) -> str:
    """Return `path:line:column`. Colons in the path are escaped, so that a file name cannot imitate a finding."""
    path = escape_line(re.sub(r":(?=\d| )", r"\\:", place.path))
    return f"{path}:{place.line}:{place.column}"


def finding_line(finding: Finding, colour: bool = False) -> str:
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity, colour)
    marks = " (a guess)" if finding.guess else ""
    if finding.fixable:
        marks += " (fixable with --fix)"
    return f"{_format_place(finding.place)}: {label} {escape_line(f'{finding.message}; {finding.remedy}')}{marks}"


def format_places(found: list[Position]) -> str:
    more = f" and {len(found) - MAX_PLACES} more" if len(found) > MAX_PLACES else ""
    return ", ".join(map(_format_place, found[:MAX_PLACES])) + more


def finding_lines(findings: list[Finding], colour: bool = False) -> list[str]:
    """Return a line for each finding, with its other places under it. The notes of one rule share one line."""
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        key = (finding.rule, finding.guess) if finding.severity == NOTE else index
        groups.setdefault(key, []).append(finding)
    lines = []
    for first, *others in groups.values():
        line = finding_line(first, colour)
        rest = list(first.also)
        for other in others:
            rest += [other.place, *other.also]
        if not rest:
            lines.append(line)
        elif first.severity == NOTE:
            lines.append(f"{line} ({len(rest)} more like it: {format_places(rest)})")
        else:
            lines += [line, f"    also at {format_places(rest)}"]
    return lines


def caveats(result: Result) -> list[str]:
    """Return what the check left out: doctor, skipped rules and ignored findings."""
    found = (
        [f"{UNUSABLE_REASONS[result.doctor]}, so `doctor` did not judge the recipe"]
        if result.doctor in UNUSABLE_REASONS
        else []
    )
    reasons = Counter(skipped.reason for skipped in result.skipped if skipped.broken)
    found += [f"{count} rule(s) skipped because {reason}" for reason, count in reasons.items()]
    if result.ignored:
        found.append(f"{len(result.ignored)} finding(s) ignored")
    return found


def stages_line(result: Result) -> str:
    remarks = caveats(result)
    if result.stages and result.obstacle:
        remarks.insert(0, f"not yet, because {result.obstacle}")
    aside = f" ({'; '.join(remarks)})" if remarks else ""
    return escape_line(f"stages that will run: {', '.join(result.stages) or 'none'}{aside}")


def verdict_line(results: list[Result], colour: bool = False) -> str:
    """Return the verdict on all results: the number of findings, partial, or OK."""
    if count := sum(len(result.blockers) for result in results):
        return paint(f"check-spec: {count} finding(s)", "findings", colour)
    for result in results:
        if result.partial:
            advice = "; install it in the project, or pass --no-doctor to check without it"
            why = result.partial[0] + (advice if result.doctor in UNUSABLE_REASONS else "")
            return paint(escape_line(f"check-spec: partial (no finding, but {why})"), "partial", colour)
    return paint("check-spec: OK", "clean", colour)


def result_lines(result: Result, colour: bool = False) -> list[str]:
    return [*finding_lines(result.findings, colour), stages_line(result)]
