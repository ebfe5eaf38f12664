"""A titled table with remarks, as text or as Markdown."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from ..checker.result import Result
from ..parsing.escaping import clip, escape_line, escape_markdown, safe_line
from .check_output import MAX_PLACES, caveats

MAX_CELL_LENGTH = 200
MAX_COLUMN_WIDTH = 48


class Section(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    remarks: list[str]


def _width(text: str) -> int:
    """Return how many columns `text` takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _table_lines(table: list[tuple[str, ...]]) -> list[str]:
    """Return the rows with their columns aligned."""
    rows = []
    for row in table:
        rows.append([safe_line(clip(cell, MAX_CELL_LENGTH)) for cell in row])
    widths = [min(MAX_COLUMN_WIDTH, max(map(_width, column))) for column in zip(*rows)]
    lines = []
    for cells in rows:
        lines.append("  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths)))
    return lines


def section_text(section: Section) -> list[str]:
    title, header, rows, remarks = section
    lines = _table_lines([header, *rows]) if rows else []
    return [title, *(escape_line(f"  {line.rstrip()}") for line in [*lines, *map(safe_line, remarks)]), ""]


def section_markdown(section: Section) -> list[str]:
    title, header, rows, remarks = section
    lines = [f"## {title}", ""]
    if rows:
        lines += [f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
        lines += [f"| {' | '.join(map(escape_markdown, row))} |" for row in rows] + [""]
    for remark in remarks:
        lines += [escape_markdown(remark), ""]
    return lines


def findings_section(result: Result) -> Section:
    rows: list[tuple[str, ...]] = []
    for finding in result.findings:
        severity = f"{finding.severity} (a guess)" if finding.guess else finding.severity
        places = ", ".join(f"{place.path}:{place.line}" for place in (finding.place, *finding.also[:MAX_PLACES]))
        rows.append((severity, finding.rule, places, f"{finding.message}; {finding.remedy}"))
    remarks = [] if rows else ["No finding."]
    remarks += [f"Note: {caveat}." for caveat in caveats(result)]
    return Section("Findings", ("severity", "rule", "place", "finding"), rows, remarks)
