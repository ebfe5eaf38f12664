"""A titled table with remarks, as text or as Markdown."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from ..checker.result import Result
from ..parsing.escaping import clip, inert, markdown, safe_line
from .check_output import caveats


class Section(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    remarks: list[str]


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def section_text(section: Section) -> list[str]:
    title, header, rows, remarks = section
    table = [[safe_line(clip(cell, 200)) for cell in row] for row in ([header, *rows] if rows else [])]
    widths = [min(48, max(map(_width, column))) for column in zip(*table)]
    lines = ["  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(row, widths)) for row in table]
    return [title, *(inert(f"  {line.rstrip()}") for line in [*lines, *map(safe_line, remarks)]), ""]


def section_markdown(section: Section) -> list[str]:
    title, header, rows, remarks = section
    lines = [f"## {title}", ""]
    if rows:
        lines += [f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
        lines += [f"| {' | '.join(map(markdown, row))} |" for row in rows] + [""]
    return lines + [line for remark in remarks for line in (markdown(remark), "")]


def findings_section(result: Result) -> Section:
    rows: list[tuple[str, ...]] = [
        (
            f.severity + " (a guess)" * f.guess,
            f.rule,
            ", ".join(f"{p.path}:{p.line}" for p in (f.place, *f.also[:8])),
            f"{f.message}; {f.remedy}",
        )
        for f in result.findings
    ]
    remarks = [*([] if rows else ["No finding."]), *(f"Note: {caveat}." for caveat in caveats(result))]
    return Section("Findings", ("severity", "rule", "place", "finding"), rows, remarks)
