"""Format a proof as text or Markdown."""

from __future__ import annotations

from collections import Counter

from ..parsing.escaping import escape_markdown, format_code, format_list, safe_line
from ..report.check_output import caveats, finding_line, result_lines, verdict_line
from ..report.sections import Section, findings_section, section_markdown, section_text
from ..rule_api.proof_evidence import FAIL, NOT_RUN, PASS, Evidence, GateOutcome, Trial
from ..rule_api.proof_rule_helpers import PROOF_RULES
from .progress import format_seconds
from .proof import Proof

_TITLES = {"today": "Today's tree", "reference": "The reference", "fake": "The fake", "sketch": "The sketch"}
_STATES = {PASS: "passes", FAIL: "FAILS", NOT_RUN: "not run"}
_REUSED = {"": "", "same-tree": "reused: it has just run on the same tree", "kept": "reused from an earlier proof"}


def _row(gate: GateOutcome) -> tuple[str, ...]:
    state = "awaits the feature" if gate.awaits_feature else _STATES[gate.result]
    time = format_seconds(gate.seconds) if gate.seconds >= 0.05 else ""
    detail = gate.reason
    if gate.kit and gate.result == PASS:
        detail = f"{len(gate.kit.tests)} test(s)" if gate.kit.tests else "no test is due"
    return gate.stage, gate.id, state, time, "; ".join(filter(None, [detail, _REUSED[gate.reused]]))


def _section(trial: Trial, evidence: Evidence) -> Section:
    counts = Counter(
        "await the feature" if gate.awaits_feature else gate.result.replace("-", " ") for gate in trial.gates
    )
    summary = ", ".join(f"{count} {state}" for state, count in counts.items()) or "none could be run"
    remarks = [f"Gates: {summary}."]
    title = _TITLES[trial.tree]
    if trial.tree == "fake":
        title += f" {safe_line(trial.patch)}"
        stops = [gate.id for gate in evidence.gates_that_stop(trial)]
        remarks.append(f"Stopped by {format_list(stops)}." if stops else "No gate was seen to stop this fake.")
    elif evidence.decoy and trial is evidence.honest_trials[-1]:
        remarks += [
            safe_line(f"The decoy: with other mirror data {format_code(test)} fails, as it should, in `{file}`.")
            for file, test in zip(evidence.decoy.noticed, evidence.decoy.noticed_by)
        ]
        remarks += [
            safe_line(f"The decoy says nothing about `{file}`: its tests use random input, and no mirror data.")
            for file in evidence.decoy.not_needed
        ]
    return Section(title, ("stage", "gate", "result", "time", "detail"), list(map(_row, trial.gates)), remarks)


def _remarks(proof: Proof) -> list[str]:
    found = [f"Not proved: {reason}." for reason in proof.result.unseen]
    if proof.evidence.sketch:
        found.append(
            "Not tried: the app, its commands, the other gates and the rest of `check`. "
            "For those, run `harness-spec prove` without --sketch."
        )
    elif proof.not_tried:
        found.append(
            f"Not tried: {' and '.join(proof.not_tried)}. "
            "A proof deploys nothing, and starts the paid judge only with --evaluate."
        )
    evidence = proof.evidence
    if evidence.today.gates and not evidence.reference and not evidence.built:
        found.append("No reference was given. With --patch or --ref, a proof also shows that an honest build passes.")
    return found


def _sections(proof: Proof) -> list[Section]:
    *earlier, last = (_section(trial, proof.evidence) for trial in proof.evidence.trials)
    return [*earlier, last._replace(remarks=[*last.remarks, *_remarks(proof)])]


def _sketch_summary(proof: Proof, sketch: Trial) -> str:
    tests = [test for gate in sketch.gates if gate.kit for test in gate.kit.tests]
    passed = sum(test.outcome == "passed" for test in tests)
    count = f"{passed} of {len(tests)} passed on the sketch" if tests else "none ran"
    return safe_line("; ".join([f"this result is about the acceptance tests alone: {count}", *caveats(proof.result)]))


def proof_text(proof: Proof, colour: bool = False) -> list[str]:
    """Return the report's lines. A proof's own notes are always shown, because each holds a measurement."""
    result = proof.result
    *checked, stages = result_lines(
        result._replace(findings=[f for f in result.findings if f.rule not in PROOF_RULES]), colour
    )
    proved = [finding_line(finding, colour) for finding in result.findings if finding.rule in PROOF_RULES]
    tables = [line for section in _sections(proof) for line in section_text(section)]
    scope = _sketch_summary(proof, proof.evidence.sketch) if proof.evidence.sketch else stages
    return [*tables, *checked, *proved, scope, verdict_line([result], colour)]


def proof_markdown(proof: Proof) -> list[str]:
    sections = [findings_section(proof.result), *_sections(proof)]
    heading = ["# Harness proof", "", f"**{escape_markdown(verdict_line([proof.result]))}**", ""]
    return heading + [line for section in sections for line in section_markdown(section)]
