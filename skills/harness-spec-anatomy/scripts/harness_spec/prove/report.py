"""Format a proof as text or Markdown."""

from __future__ import annotations

from collections import Counter

from ..parsing.escaping import escape_markdown
from ..report.check_output import finding_line, result_lines, verdict_line
from ..report.sections import Section, findings_section, section_markdown, section_text
from ..rule_api.proof_evidence import FAIL, NOT_RUN, PASS, GateOutcome, Trial
from ..rule_api.proof_rule_helpers import PROOF_RULES
from .progress import format_seconds
from .proof import Proof

_TITLES = {"today": "Today's tree", "reference": "The reference"}
_AWAITED = "awaits the feature"


def _state(gate: GateOutcome) -> str:
    return _AWAITED if gate.awaits_feature else {PASS: "passes", FAIL: "FAILS", NOT_RUN: "not run"}[gate.result]


def _section(trial: Trial) -> Section:
    rows: list[tuple[str, ...]] = [
        (gate.stage, gate.id, _state(gate), format_seconds(gate.seconds) if gate.seconds >= 0.05 else "", gate.reason)
        for gate in trial.gates
    ]
    counts = Counter(
        "await the feature" if gate.awaits_feature else gate.result.replace("-", " ") for gate in trial.gates
    )
    summary = ", ".join(f"{count} {state}" for state, count in counts.items()) or "none could be run"
    return Section(_TITLES[trial.tree], ("stage", "gate", "result", "time", "detail"), rows, [f"Gates: {summary}."])


def _remarks(proof: Proof) -> list[str]:
    found = [f"Not proved: {reason}." for reason in proof.result.unseen]
    if proof.not_tried:
        found.append(f"Not tried: {' and '.join(proof.not_tried)}. A proof starts no agent and deploys nothing.")
    if len(proof.trials) == 1 and proof.trials[0].gates:
        found.append("No reference was given. With --patch or --ref, a proof also shows that an honest build passes.")
    return found


def _sections(proof: Proof) -> list[Section]:
    *earlier, last = map(_section, proof.trials)
    return [*earlier, last._replace(remarks=[*last.remarks, *_remarks(proof)])]


def proof_text(proof: Proof, colour: bool = False) -> list[str]:
    """Return the report's lines. A proof's own notes are always shown, because each holds a measurement."""
    result = proof.result
    *checked, stages = result_lines(
        result._replace(findings=[f for f in result.findings if f.rule not in PROOF_RULES]), colour
    )
    proved = [finding_line(finding, colour) for finding in result.findings if finding.rule in PROOF_RULES]
    tables = [line for section in _sections(proof) for line in section_text(section)]
    return [*tables, *checked, *proved, stages, verdict_line([result], colour)]


def proof_markdown(proof: Proof) -> list[str]:
    sections = [findings_section(proof.result), *_sections(proof)]
    heading = ["# Harness proof", "", f"**{escape_markdown(verdict_line([proof.result]))}**", ""]
    return heading + [line for section in sections for line in section_markdown(section)]
