"""A plan as text or Markdown. Both are drawn from the same sections."""

from __future__ import annotations

from itertools import dropwhile
from typing import Any, NamedTuple

from ..checker.host_requirements import HostNeed
from ..checker.journey_coverage import Coverage
from ..checker.own_commands import own_command
from ..checker.plan import Plan
from ..checker.run_steps import STAGES_OF_VALIDATE_COMMANDS
from ..parsing.escaping import escape_markdown, escape_mermaid, safe_line
from ..recipe.journey_links import TITLE
from ..recipe.known_ids import KNOWN_DATA
from ..recipe.spec_keys import STAGES
from ..rule_api.mirror_evidence import TINYBARS_PER_HBAR
from .check_output import finding_lines, stages_line, verdict_line
from .sections import Section, findings_section, section_markdown, section_text

_TODAY = {"holds": "passes already", "fails": "the feature must deliver it", "skipped": "skipped", "unknown": "unknown"}


def _format_value(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "none"
    if isinstance(value, bool):
        return "on" if value else "off"
    return "none" if value is None else str(value)


def _stages_section(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = []
    for command, stages, off in plan.commands:
        possible_stages = STAGES_OF_VALIDATE_COMMANDS.get(command, STAGES)
        reasons = [f"{stage}: {why}" for stage, why in off.items() if stage in possible_stages]
        if len(set(off.values())) == 1 and not stages:
            reasons = list(off.values())[:1]
        rows.append((command, _format_value(stages), "; ".join(reasons)))
    worst = plan.worst_case
    remarks = [
        f"Worst case: {worst['attempts']} attempt(s) over {len(plan.increments)} increment(s), "
        f"{worst['evaluations']} evaluation(s), {worst['deploys']} deploy(s), {worst['hbar']} HBAR funded."
    ]
    if plan.result.obstacle and plan.commands[0].stages:
        remarks.append(
            f"Nothing can run yet, because {plan.result.obstacle}. These stages will run after you fix that."
        )
    return Section("Stages", ("command", "performs", "off, and why"), rows, remarks)


def _gate_remarks(plan: Plan) -> list[str]:
    remarks = [f"This plan leaves out {_format_value(list(plan.unread))}, which cannot be read."] if plan.unread else []
    if plan.nothing_fails_today:
        later_stages = [stage for stage in plan.commands[0].stages if stage in ("SMOKE", "EVALUATE")]
        graders = " or ".join(["a command", *later_stages])
        remarks.append(f"Nothing fails today: an agent that changes nothing may pass, unless {graders} fails it.")
    for increment in plan.increments:
        if increment["not_gated"]:
            remarks.append(
                f"Asked for in increment {increment['increment']}, not gated: {_format_value(increment['not_gated'])}"
            )
    return remarks


def _scan_remark(scan: dict[str, Any]) -> str:
    if scan["skipped"]:
        return f"Secret scan: skipped, because {scan['skipped']}."
    unread = f", {len(scan['unread'])} unreadable" if scan["unread"] else ""
    return f"Secret scan: {scan['files']} file(s) read{unread}, {scan['matches']} match(es)."


def _gates_section(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = []
    for kind, target, today, detail in plan.gates:
        state = "the file must be removed" if (kind, today) == ("forbidden", "fails") else _TODAY[today]
        rows.append((kind, target, state, detail))
    remarks = [*_gate_remarks(plan), _scan_remark(plan.scan)]
    return Section("Gates on today's tree", ("kind", "target", "today", "detail"), rows, remarks)


def _format_assertions(row: Coverage) -> str:
    if row.ties is None:
        return "unknown"
    return _format_value([name if how == TITLE else f"{name} (a guess, by {how})" for name, how in row.ties.items()])


def _coverage_section(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = [
        (str(row.increment), row.journey, row.route, row.smoke, _format_assertions(row)) for row in plan.coverage
    ]
    remarks = [] if rows else ["Unknown: no journeys or routes could be read from the PRD."]
    return Section("Coverage", ("increment", "journey", "route", "smoke", "assertions"), rows, remarks)


def _host_row(need: HostNeed) -> tuple[str, ...]:
    if need.fault:
        return need.need, "WRONG", f"{need.why}; {need.fault}"
    states = {True: "found", False: "MISSING", None: "not tested"}
    return need.need, states[need.present], need.why


def _tree_remark(plan: Plan) -> str:
    changed = f" ({_format_value(list(plan.tree.changed[:5]))})" if plan.tree.changed else ""
    return f"The tree is {'ready' if plan.tree.ready else 'not ready'} for a run: {plan.tree.reason}{changed}."


def _skipped_sections(plan: Plan) -> list[Section]:
    """Return the section on skipped rules, if any. Rules that do not apply to this recipe are only counted."""
    reasons: dict[tuple[str, bool], list[str]] = {}
    for rule, reason, broken in plan.result.skipped:
        reasons.setdefault((reason, broken), []).append(rule)
    remarks = [
        f"Because {reason}: {', '.join(rules) if broken else f'{len(rules)} rule(s) that do not apply'}."
        for (reason, broken), rules in reasons.items()
    ]
    return [Section("Skipped rules", (), [], remarks)] if remarks else []


def _lost_run_sections(plan: Plan) -> list[Section]:
    if not plan.lost_run:
        return []
    opening = (
        f"Today's recipe still has the cause of the last failed run, {plan.lost_run['run']}. "
        f"For details, run `{own_command(plan.location, 'diagnose')}`."
    )
    causes = [f"{cause['message']}; {cause['remedy']}" for cause in plan.lost_run["causes"]]
    return [Section("Last run", (), [], [opening, *causes])]


def _mirror_sections(plan: Plan) -> list[Section]:
    """Return the section that says what `--online` looked up."""
    if not plan.mirror:
        return []
    rows: list[tuple[str, ...]] = [
        (answer.name, answer.state, answer.kind, answer.trouble or answer.where) for answer in plan.mirror.ids
    ]
    remarks = [] if rows else [f'No PRD has an id under a "{KNOWN_DATA}" heading, so none was looked up.']
    if operator := plan.mirror.operator:
        balance = "" if operator.tinybars is None else f"{operator.tinybars // TINYBARS_PER_HBAR:,} whole HBAR"
        detail = ", ".join(filter(None, [operator.trouble, operator.key_type, balance]))
        rows.append(("CHAIN's operator", operator.state, "account", detail))
    return [Section("Mirror node", ("id", "state", "kind", "detail"), rows, remarks)]


def _settings_section(plan: Plan) -> Section:
    rows: list[tuple[str, ...]] = [(key, _format_value(value), source) for key, value, source in plan.settings]
    return Section("Settings", ("key", "value", "source"), rows, [])


def _sections(plan: Plan) -> list[Section]:
    if not plan.settings:
        return []
    sections = _lost_run_sections(plan)
    if plan.commands:
        sections.append(_stages_section(plan))
    sections.append(Section("Order of a run", ("stage", "step", "command"), list(plan.steps), list(plan.cautions)))
    sections.append(Section("Host", ("need", "state", "for"), list(map(_host_row, plan.host)), [_tree_remark(plan)]))
    if plan.commands:
        sections += [_gates_section(plan), _coverage_section(plan)]
    return [*sections, *_mirror_sections(plan)]


def _verbose_sections(plan: Plan) -> list[Section]:
    """Return the sections that `--verbose` adds."""
    settings = [_settings_section(plan)] if plan.settings else []
    return [*settings, *_skipped_sections(plan)]


def _short_sections(plan: Plan) -> list[Section]:
    """Return only what the reader must act on or pass on."""
    if not plan.settings:
        return []
    remarks = []
    if plan.commands:
        failing = list(dict.fromkeys(gate.target for gate in plan.gates if gate.today == "fails"))
        remarks += [
            *_stages_section(plan).remarks,
            f"Fails today, as it should: {_format_value(failing)}.",
            *_gate_remarks(plan),
        ]
    remarks += plan.cautions
    for need in plan.host:
        if need.present is False:
            name, state, why = _host_row(need)
            remarks.append(f"{name}: {state} ({why})")
    return [*_lost_run_sections(plan), *_mirror_sections(plan), Section("Plan", (), [], [*remarks, _tree_remark(plan)])]


class _Advice(NamedTuple):
    sentence: str
    command: str = ""


def _closing_advice(plan: Plan) -> list[_Advice]:
    """Return what to do next: the first fix, or else the start command after what it still needs."""
    if fix := plan.first_fix:
        opening = f"Do not start a run yet. First fix `{fix.rule}` at {fix.path}:{fix.line}"
        return [_Advice(f"{opening}:", plan.fix_command) if plan.fix_command else _Advice(f"{opening}: {fix.remedy}")]
    if not plan.next:
        return [_Advice(f"The run cannot start: {plan.result.obstacle or 'see the findings'}.")]
    advice = []
    if plan.watches and plan.watches.raise_command:
        advice.append(_Advice("First raise the watch limit, or the run crashes:", plan.watches.raise_command))
    return [*advice, _Advice("To start the run:", plan.next)]


def plan_text(plan: Plan, *, colour: bool = False, short: bool = False, verbose: bool = False) -> list[str]:
    """Return the plan as text. It ends with what to do next and the verdict.

    It also starts with the verdict, unless it is short and has no findings to count.
    """
    verdict = verdict_line([plan.result], colour)
    lines = [] if short and not plan.result.blockers else [verdict, ""]
    if plan.result.findings:
        lines += [*finding_lines(plan.result.findings, colour), ""]
    sections = _short_sections(plan) if short else _sections(plan)
    if verbose:
        sections += _verbose_sections(plan)
    for section in sections:
        lines += section_text(section)
    for sentence, command in _closing_advice(plan):
        lines += [safe_line(sentence), safe_line(f"  {command}"), ""] if command else [safe_line(sentence), ""]
    return [*lines, stages_line(plan.result), verdict]


def _mermaid_chart(plan: Plan) -> list[str]:
    """Return a Mermaid chart of the stages of each increment."""
    stages = list(dropwhile(lambda stage: stage != "GENERATE", (step.stage for step in plan.steps)))
    lines = ["```mermaid", "flowchart TB", '  baseline(["baseline"])']
    previous = "baseline"
    for increment in plan.increments:
        name = f"i{increment['increment']}"
        steps = " --> ".join(f'{name}{stage}["{stage}"]' for stage in dict.fromkeys(stages))
        title = f"{increment['increment']}: {escape_mermaid(increment['prd'])}"
        lines += [f'  subgraph {name}["increment {title}"]', "    direction LR", f"    {steps}", "  end"]
        lines.append(f"  {previous} --> {name}")
        previous = name
    return [*lines, "```", ""]


def plan_markdown(plan: Plan, *, verbose: bool = False) -> list[str]:
    lines = ["# Harness plan", "", f"**{escape_markdown(verdict_line([plan.result]))}**", ""]
    lines += section_markdown(findings_section(plan.result))
    if plan.commands and plan.commands[0].stages:
        lines += _mermaid_chart(plan)
    sections = _sections(plan)
    if verbose:
        sections += _verbose_sections(plan)
    for section in sections:
        lines += section_markdown(section)
    lines += ["## Next", ""]
    for sentence, command in _closing_advice(plan):
        lines += [escape_markdown(sentence), ""]
        if command:
            lines += [safe_line(f"    {command}"), ""]  # an indented block, which no text in it can close
    return lines
