"""A result for people: one finding a line, the stages, and a last line to act on."""

from __future__ import annotations

import re

from ..checking.result import Finding, Result
from ..documents.quoting import printable
from ..project.doctor import UNUSABLE

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "36", "clean": "1;32", "findings": "1;31", "partial": "1;33"}


def paint(text: str, kind: str, colour: bool) -> str:
    return f"\x1b[{_COLOURS[kind]}m{text}\x1b[0m" if colour else text


def inert(line: str) -> str:
    """One line that neither a terminal nor a GitHub runner takes for a command."""
    return re.sub(r"^(\s*):(?=:)", r"\1\\:", printable(line)).replace("##[", "##\\[")


def finding_line(finding: Finding, colour: bool = False) -> str:
    rule, severity, path, line, column, message, remedy, fixable = finding
    label = paint(f"{severity}[{rule}]", severity, colour)
    # A file named like the start of a finding must not pass for one.
    place = inert(re.sub(r":(?=\d| )", r"\\:", path))
    return (
        f"{place}:{line}:{column}: {label} {inert(f'{message}; {remedy}')}{' (fixable with --fix)' if fixable else ''}"
    )


def caveats(result: Result) -> list[str]:
    found = [f"{UNUSABLE[result.doctor]}, so `doctor` did not judge the recipe"] if result.doctor in UNUSABLE else []
    reasons: dict[str, int] = {}
    for skipped in result.skipped:
        if skipped.broken:
            reasons[skipped.reason] = reasons.get(skipped.reason, 0) + 1
    found += [f"{count} rule(s) skipped as {reason}" for reason, count in reasons.items()]
    return found + ([f"{len(result.ignored)} finding(s) ignored"] if result.ignored else [])


def stages_line(result: Result) -> str:
    stopped = result.stages and any(each.rule == "missing-file" for each in result.findings)
    remarks = [*(["only once no file is missing"] if stopped else []), *caveats(result)]
    aside = f" ({'; '.join(remarks)})" if remarks else ""
    return inert(f"stages that will run: {', '.join(result.stages) or 'none'}{aside}")


def last_line(results: list[Result], colour: bool = False) -> str:
    if count := sum(len(result.problems) for result in results):
        return paint(f"check-spec: {count} finding(s)", "findings", colour)
    for result in results:
        if result.status == "partial":
            advice = "install it in the project, or pass --no-doctor to rely on the built-in model"
            return paint(
                f"check-spec: partial (no finding, but {UNUSABLE[result.doctor]}; {advice})", "partial", colour
            )
    return paint("check-spec: OK", "clean", colour)


def result_lines(result: Result, colour: bool = False) -> list[str]:
    return [*(finding_line(finding, colour) for finding in result.findings), stages_line(result)]
