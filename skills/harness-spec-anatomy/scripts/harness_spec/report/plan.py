"""A plan as text or Markdown. Both are drawn from the same sections."""

from __future__ import annotations

import unicodedata
from typing import Any, NamedTuple

from ..checking.plan import Plan
from ..documents.quoting import clip, inert, markdown, mermaid, safe
from .text import caveats, last_line, result_lines

_TODAY = {"holds": "holds already", "fails": "the feature must deliver it", "skipped": "skipped", "unknown": "unknown"}


class Section(NamedTuple):
    title: str
    header: tuple[str, ...]
    rows: list[tuple[str, ...]]
    remarks: list[str]


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else "on" if value is True else "off" if value is False else str(value)


def _stages(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = []
    for command, stages, off in plan.commands:
        reasons = [f"{stage}: {why}" for stage, why in off.items() if "never runs" not in why]
        if len(set(off.values())) == 1 and not stages:
            reasons = list(off.values())[:1]
        rows.append((command, _shown(stages), "; ".join(reasons)))
    worst = plan.worst_case
    remarks = [
        f"Worst case: {worst['attempts']} attempt(s) over {len(plan.increments)} increment(s), "
        f"{worst['evaluations']} evaluation(s), {worst['deploys']} deploy(s), {worst['hbar']} HBAR funded."
    ]
    if not plan.result.loads and plan.commands[0].stages:
        remarks.append("Nothing runs until the harness accepts the recipe. These are the stages from then on.")
    return Section("Stages", ("command", "performs", "off, and why"), rows, remarks)


def _gates(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = [
        (kind, target, "the file must go" if (kind, today) == ("forbidden", "fails") else _TODAY[today], detail)
        for kind, target, today, detail in plan.gates
    ]
    remarks = []
    if plan.nothing_fails_today:
        later = [stage for stage in plan.commands[0].stages if stage in ("SMOKE", "EVALUATE")]
        unless = f", unless a command or {' or '.join(later)} fails it" if later else ", unless a command fails it"
        remarks.append(f"Nothing fails today: an agent that changes nothing may pass{unless}.")
    for increment in plan.increments:
        if increment["not_gated"]:
            remarks.append(
                f"Asked for in increment {increment['increment']}, not gated: {_shown(increment['not_gated'])}"
            )
    scan = plan.scan
    unread = f", {len(scan['unread'])} unreadable" if scan["unread"] else ""
    outcome = (
        f"skipped, as {scan['skipped']}"
        if scan["skipped"]
        else f"{scan['files']} file(s) read{unread}, {scan['matches']} match(es)"
    )
    return Section(
        "Gates on today's tree", ("kind", "target", "today", "detail"), rows, [*remarks, f"Secret scan: {outcome}."]
    )


def _sections(plan: Plan) -> list[Section]:
    if not plan.settings:
        return []
    states = {True: "found", False: "MISSING", None: "not tested"}
    changed = f" ({_shown(list(plan.tree.changed[:5]))})" if plan.tree.changed else ""
    tree = f"The tree is {'ready' if plan.tree.ready else 'not ready'} for a run: {plan.tree.reason}{changed}."
    return [
        Section(
            "Settings", ("key", "value", "source"), [(s.key, _shown(s.value), s.source) for s in plan.settings], []
        ),
        _stages(plan),
        Section("Host", ("need", "state", "for"), [(n.need, states[n.present], n.why) for n in plan.host], [tree]),
        _gates(plan),
        Section(
            "Coverage",
            ("increment", "journey", "route", "smoke", "assertions"),
            [(str(c.increment), c.journey, c.route, c.smoke, _shown(c.assertions)) for c in plan.coverage],
            [] if plan.coverage else ["No journeys were found in the PRD."],
        ),
    ]


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def plan_text(plan: Plan, colour: bool = False) -> list[str]:
    lines = []
    for title, header, rows, remarks in _sections(plan):
        table = [[safe(clip(cell, 200)) for cell in row] for row in ([header, *rows] if rows else [])]
        widths = [min(48, max(map(_width, column))) for column in zip(*table)]
        lines.append(title)
        lines += ["  " + "  ".join(c + " " * (w - _width(c)) for c, w in zip(row, widths)).rstrip() for row in table]
        lines += [f"  {safe(remark)}" for remark in remarks] + [""]
    lines += [f"To start the run: {safe(plan.next)}", ""] if plan.next else []
    return [*map(inert, lines), *result_lines(plan.result, colour), last_line([plan.result], colour)]


def _picture(plan: Plan) -> list[str]:
    lines = ["```mermaid", "flowchart TB", '  baseline(["baseline"])']
    previous = "baseline"
    for increment in plan.increments:
        name = f"i{increment['increment']}"
        steps = " --> ".join(f'{name}{stage}["{stage}"]' for stage in ("GENERATE", *plan.commands[0].stages))
        title = f"{increment['increment']}: {mermaid(increment['prd'])}"
        lines += [f'  subgraph {name}["increment {title}"]', "    direction LR", f"    {steps}", "  end"]
        lines.append(f"  {previous} --> {name}")
        previous = name
    return [*lines, "```", ""]


def plan_markdown(plan: Plan) -> list[str]:
    result = plan.result
    findings: list[tuple[str, ...]] = [
        (f.severity, f.rule, f"{f.path}:{f.line}", f"{f.message}; {f.remedy}") for f in result.findings
    ]
    remarks = [*([] if findings else ["No finding."]), *(f"Note: {caveat}." for caveat in caveats(result))]
    lines = ["# Harness plan", "", f"**{last_line([result])}**", ""]
    lines += _picture(plan) if plan.commands and plan.commands[0].stages else []
    for title, header, rows, notes in [
        Section("Findings", ("severity", "rule", "place", "finding"), findings, remarks),
        *_sections(plan),
    ]:
        lines += [f"## {title}", ""]
        if rows:
            lines += [f"| {' | '.join(header)} |", "|" + "---|" * len(header)]
            lines += [f"| {' | '.join(map(markdown, row))} |" for row in rows] + [""]
        lines += [line for note in notes for line in (markdown(note), "")]
    return lines + ([f"To start the run: {markdown(f'`{plan.next}`')}"] if plan.next else [])
