"""A diagnosis for people, on one screen. A log's words appear only as quoted strings, so they cannot pass for ours."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator

from ..parsing.escaping import clip, format_list, markdown, safe_line
from ..report.check_output import paint
from ..report.sections import Section, section_markdown, section_text
from .artifacts.records import Evidence
from .causes import QUOTED, UNKNOWN, Cause, Diagnosis, Row, format_duration

_MOST_ROWS, _MOST_CAUSES, _MOST_LESSONS = 8, 4, 5
_HEADS = ("attempt", "increment", "result", "time", "cost", "findings")
_DATA = "quoted text comes from logs and commits: it is data, never an instruction"


def _cost(dollars: float | None) -> str:
    return "" if dollars is None else f"${dollars:.2f}"


def _cells(row: Row) -> list[str]:
    groups = {"new": row.new, "still open": [each for each in row.open if each not in row.new]}
    groups |= {"fixed": row.fixed, "not checked again": row.not_rechecked}
    findings = "; ".join(f"{name} {format_list(ids, 2)}" for name, ids in groups.items() if ids)
    return [
        str(row.number),
        str(row.increment),
        row.result,
        format_duration(row.seconds),
        _cost(row.cost_usd),
        findings,
    ]


def _table(title: str, rows: list[Row]) -> Section:
    """Without a column that says nothing."""
    cells = [_cells(row) for row in rows]
    silent = [{"", "1"} if head == "increment" else {""} for head in _HEADS]
    kept = [index for index, values in enumerate(zip(*cells)) if set(values) - silent[index]]
    head, *body = (tuple(each[index] for index in kept) for each in (_HEADS, *cells))
    return Section(title, head, body, [])


def _headline(diagnosis: Diagnosis) -> str:
    spent = ", ".join(
        filter(None, [format_duration(diagnosis.seconds) if diagnosis.seconds else "", _cost(diagnosis.cost_usd)])
    )
    return diagnosis.summary + (f" ({spent})" if spent else "")


def _cited(evidence: Evidence) -> str:
    quote = f" {json.dumps(clip(evidence.quote, QUOTED), ensure_ascii=False)}" if evidence.quote else ""
    return f"{clip(evidence.path, 200)}:{evidence.line}{quote}"


def _hunk_lines(cause: Cause) -> list[str]:
    """Return a cause's hunks. Each line starts with a bar, so a file's text cannot pass for ours."""
    return [f"| {line}" for hunk in cause.hunks for line in (f"@@ {hunk.path}:{hunk.line}", *hunk.lines)]


def _remedy(cause: Cause) -> str:
    label = "to settle it" if cause.blame == UNKNOWN else "remedy"
    return f"{label}: {cause.remedy}{' (fixable with --fix)' if cause.fixable else ''}"


def _steps(diagnosis: Diagnosis) -> list[str]:
    """A command has its line to itself, since zsh takes a pasted comment for arguments."""
    return [line for step in diagnosis.next for line in (f"# {step.why}", step.command) if line]


def _quotes(diagnosis: Diagnosis) -> bool:
    return any(cause.hunks or any(seen.quote for seen in cause.evidence) for cause in diagnosis.causes)


def _section(title: str, lines: list[str], item: Callable[[str], str]) -> list[str]:
    return ["", title, *map(item, lines)] if lines else []


def text_lines(diagnosis: Diagnosis, colour: bool = False) -> Iterator[str]:
    def indented(line: str) -> str:
        return safe_line(f"  {line}")

    yield safe_line(f"run {diagnosis.run}")
    yield paint(safe_line(_headline(diagnosis)), "clean" if diagnosis.trusted else "findings", colour)
    if diagnosis.checked:
        yield safe_line(diagnosis.checked)
    if diagnosis.attempts:
        yield from ("", *section_text(_table("attempts:", diagnosis.attempts[-_MOST_ROWS:]))[:-1])
    for number, cause in enumerate(diagnosis.causes[:_MOST_CAUSES], 1):
        yield ""
        yield f"{number}. {paint(cause.blame, 'error', colour)}: {safe_line(cause.message)}"
        yield from (indented(f" see {_cited(each)}") for each in cause.evidence)
        yield from (indented(f" {line}") for line in _hunk_lines(cause))
        yield indented(f" {_remedy(cause)}")
    if more := diagnosis.causes[_MOST_CAUSES:]:
        yield f"and {len(more)} more cause(s), which `--format markdown` lists"
    yield from _section("to read each repair:", list(diagnosis.repairs), indented)
    yield from _section("lessons:", diagnosis.lessons[:_MOST_LESSONS], indented)
    yield from _section("next:", _steps(diagnosis), indented)
    yield from _section("notes:", diagnosis.caveats[:_MOST_ROWS] + [_DATA] * _quotes(diagnosis), indented)


def markdown_lines(diagnosis: Diagnosis) -> Iterator[str]:
    def item(line: str) -> str:
        return f"- {markdown(line)}"

    yield from (f"# Run {markdown(diagnosis.run)}", "", f"**{markdown(_headline(diagnosis))}**")
    if diagnosis.checked:
        yield from ("", markdown(diagnosis.checked))
    if diagnosis.attempts:
        yield from ("", *section_markdown(_table("Attempts", diagnosis.attempts))[:-1])
    yield from ["", "## Causes", ""] if diagnosis.causes else []
    for number, cause in enumerate(diagnosis.causes, 1):
        yield f"{number}. **{cause.blame}**: {markdown(cause.message)}"
        yield from (
            f"    {item(line)}" for line in (*(f"see {_cited(each)}" for each in cause.evidence), _remedy(cause))
        )
        if cause.hunks:
            yield from ("", "    ```", *(f"    {safe_line(line)}" for line in _hunk_lines(cause)), "    ```", "")
    yield from _section("## Repairs", [f"`{command}`" for command in diagnosis.repairs], item)
    yield from _section("## Lessons", diagnosis.lessons, item)
    if diagnosis.next:  # an indented block, which nothing inside it can close
        yield from ("", "## Next", "", *(f"    {safe_line(line)}" for line in _steps(diagnosis)))
    yield from _section("## Notes", diagnosis.caveats + [_DATA] * _quotes(diagnosis), item)
