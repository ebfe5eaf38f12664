"""A plan as text or Markdown. Both are drawn from the same sections."""

from __future__ import annotations

from itertools import dropwhile
from typing import Any

from ..checker.journey_coverage import Coverage
from ..checker.plan import Plan
from ..parsing.escaping import markdown, mermaid, safe_line
from ..recipe.journey_links import TITLE
from ..rule_api.hits import ERROR
from .check_output import finding_lines, last_line, stages_line
from .sections import Section, findings_section, section_markdown, section_text

_TODAY = {"holds": "holds already", "fails": "the feature must deliver it", "skipped": "skipped", "unknown": "unknown"}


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
    if plan.result.obstacle and plan.commands[0].stages:
        remarks.append(f"Nothing runs yet, as {plan.result.obstacle}. These are the stages once that is mended.")
    return Section("Stages", ("command", "performs", "off, and why"), rows, remarks)


def _gates(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = [
        (kind, target, "the file must go" if (kind, today) == ("forbidden", "fails") else _TODAY[today], detail)
        for kind, target, today, detail in plan.gates
    ]
    remarks = [f"Unknown: whatever is in {_shown(list(plan.unread))}, which cannot be read."] if plan.unread else []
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


def _assertions(row: Coverage) -> str:
    if row.ties is None:
        return "unknown"
    return _shown([name if how == TITLE else f"{name} (a guess, by {how})" for name, how in row.ties.items()])


def _coverage(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = [
        (str(c.increment), c.journey, c.route, c.smoke, _assertions(c)) for c in plan.coverage
    ]
    remarks = [] if rows else ["Unknown: no journeys or routes could be read from the PRD."]
    return Section("Coverage", ("increment", "journey", "route", "smoke", "assertions"), rows, remarks)


def _host(plan: Plan) -> Section:
    states = {True: "found", False: "MISSING", None: "not tested"}
    changed = f" ({_shown(list(plan.tree.changed[:5]))})" if plan.tree.changed else ""
    tree = f"The tree is {'ready' if plan.tree.ready else 'not ready'} for a run: {plan.tree.reason}{changed}."
    rows: list[tuple[str, ...]] = [
        (need, "WRONG" if fault else states[present], f"{why}; {fault}" if fault else why)
        for need, why, present, fault in plan.host
    ]
    return Section("Host", ("need", "state", "for"), rows, [tree])


def _skipped(plan: Plan) -> list[Section]:
    """A rule that has nothing to read, such as one about a stage that is off, is only counted."""
    reasons: dict[tuple[str, bool], list[str]] = {}
    for rule, reason, broken in plan.result.skipped:
        reasons.setdefault((reason, broken), []).append(rule)
    remarks = [
        f"As {reason}: {', '.join(rules) if broken else f'{len(rules)} rule(s) that do not apply'}."
        for (reason, broken), rules in reasons.items()
    ]
    return [Section("Skipped rules", (), [], remarks)] if remarks else []


def _lost_run(plan: Plan) -> list[Section]:
    if not plan.lost_run:
        return []
    opening = (
        f"Today's recipe still has the cause of the last lost run, {plan.lost_run['run']}. See `harness-spec diagnose`."
    )
    causes = [f"{cause['message']}; {cause['remedy']}" for cause in plan.lost_run["causes"]]
    return [Section("Last run", (), [], [opening, *causes])]


def _sections(plan: Plan) -> list[Section]:
    if not plan.settings:
        return []
    return [
        *_lost_run(plan),
        Section(
            "Settings", ("key", "value", "source"), [(s.key, _shown(s.value), s.source) for s in plan.settings], []
        ),
        *([_stages(plan)] if plan.commands else []),
        Section("Order of a run", ("stage", "step", "command"), list(plan.steps), list(plan.cautions)),
        _host(plan),
        *([_gates(plan), _coverage(plan)] if plan.commands else []),
        *_skipped(plan),
    ]


def _short(plan: Plan) -> list[Section]:
    """Only what the reader must act on or pass on."""
    if not plan.settings:
        return []
    host = _host(plan)
    lacking = [f"{need}: {state} ({why})" for need, state, why in host.rows if state.isupper()]
    failing = [f"Fails today, as it should: {_shown([gate.target for gate in plan.gates if gate.today == 'fails'])}."]
    remarks = [*_stages(plan).remarks, *failing, *_gates(plan).remarks[:-1]] if plan.commands else []
    return [*_lost_run(plan), Section("Plan", (), [], [*remarks, *plan.cautions, *lacking, *host.remarks])]


def _start(plan: Plan) -> str:
    if plan.next and any(finding.severity == ERROR for finding in plan.result.findings):
        return "Do not start a run yet: fix the errors above first."
    if plan.next or not plan.settings:
        return plan.next and f"To start the run: `{plan.next}`"
    return f"The run cannot start: {plan.result.obstacle or 'see the findings'}."


def plan_text(plan: Plan, colour: bool = False, short: bool = False) -> list[str]:
    lines = finding_lines(plan.result.findings, colour)
    lines += [""] * bool(lines)
    lines += [line for section in (_short if short else _sections)(plan) for line in section_text(section)]
    lines += [safe_line(start.replace("`", "") if plan.next else start), ""] if (start := _start(plan)) else []
    return [*lines, stages_line(plan.result), last_line([plan.result], colour)]


def _picture(plan: Plan) -> list[str]:
    stages = list(dropwhile("GENERATE".__ne__, (step.stage for step in plan.steps)))
    lines = ["```mermaid", "flowchart TB", '  baseline(["baseline"])']
    previous = "baseline"
    for increment in plan.increments:
        name = f"i{increment['increment']}"
        steps = " --> ".join(f'{name}{stage}["{stage}"]' for stage in dict.fromkeys(stages))
        title = f"{increment['increment']}: {mermaid(increment['prd'])}"
        lines += [f'  subgraph {name}["increment {title}"]', "    direction LR", f"    {steps}", "  end"]
        lines.append(f"  {previous} --> {name}")
        previous = name
    return [*lines, "```", ""]


def plan_markdown(plan: Plan) -> list[str]:
    lines = ["# Harness plan", "", f"**{markdown(last_line([plan.result]))}**", ""]
    lines += section_markdown(findings_section(plan.result))
    lines += _picture(plan) if plan.commands and plan.commands[0].stages else []
    lines += [line for section in _sections(plan) for line in section_markdown(section)]
    return lines + ([markdown(start)] if (start := _start(plan)) else [])
