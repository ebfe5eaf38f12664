"""A result for people: one finding a line, the stages, and a last line to act on."""

from __future__ import annotations

import re
from collections import Counter

from ..checker.result import Finding, Result
from ..parsing.escaping import inert
from ..parsing.nodes import Position
from ..project.doctor import UNUSABLE
from ..rule_api.hits import NOTE

_MOST_PLACES = 8
_COLOURS = {"error": "1;31", "warning": "1;33", "note": "36", "clean": "1;32", "findings": "1;31", "partial": "1;33"}


def paint(text: str, kind: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m" if colour else text


def _place(place: Position) -> str:
    """A file named like the start of a finding must not pass for one."""
    path = inert(re.sub(r":(?=\d| )", r"\\:", place.path))
    return f"{path}:{place.line}:{place.column}"


def finding_line(finding: Finding, colour: bool = False) -> str:
    label = paint(f"{finding.severity}[{finding.rule}]", finding.severity, colour)
    marks = " (a guess)" * finding.guess + " (fixable with --fix)" * finding.fixable
    return f"{_place(finding.place)}: {label} {inert(f'{finding.message}; {finding.remedy}')}{marks}"


def places(found: list[Position]) -> str:
    more = f" and {len(found) - _MOST_PLACES} more" if len(found) > _MOST_PLACES else ""
    return ", ".join(map(_place, found[:_MOST_PLACES])) + more


def finding_lines(findings: list[Finding], colour: bool = False) -> list[str]:
    """A cause's other places go under its finding. Notes of one rule fold into the first one's line."""
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(findings):
        groups.setdefault((finding.rule, finding.guess) if finding.severity == NOTE else index, []).append(finding)
    lines = []
    for first, *others in groups.values():
        line, rest = finding_line(first, colour), [*first.also, *(p for f in others for p in (f.place, *f.also))]
        if rest and first.severity == NOTE:
            lines.append(f"{line} ({len(rest)} more like it: {places(rest)})")
        else:
            lines += [line, *([f"    also at {places(rest)}"] if rest else [])]
    return lines


def caveats(result: Result) -> list[str]:
    found = [f"{UNUSABLE[result.doctor]}, so `doctor` did not judge the recipe"] if result.doctor in UNUSABLE else []
    reasons = Counter(skipped.reason for skipped in result.skipped if skipped.broken)
    found += [f"{count} rule(s) skipped as {reason}" for reason, count in reasons.items()]
    return found + ([f"{len(result.ignored)} finding(s) ignored"] if result.ignored else [])


def stages_line(result: Result) -> str:
    remarks = [*([f"not yet, as {result.obstacle}"] if result.stages and result.obstacle else []), *caveats(result)]
    aside = f" ({'; '.join(remarks)})" if remarks else ""
    return inert(f"stages that will run: {', '.join(result.stages) or 'none'}{aside}")


def last_line(results: list[Result], colour: bool = False) -> str:
    if count := sum(len(result.blockers) for result in results):
        return paint(f"check-spec: {count} finding(s)", "findings", colour)
    for result in results:
        if result.partial:
            advice = "; install it in the project, or pass --no-doctor to rely on the built-in model"
            why = result.partial[0] + (advice if result.doctor in UNUSABLE else "")
            return paint(inert(f"check-spec: partial (no finding, but {why})"), "partial", colour)
    return paint("check-spec: OK", "clean", colour)


def result_lines(result: Result, colour: bool = False) -> list[str]:
    return [*finding_lines(result.findings, colour), stages_line(result)]
