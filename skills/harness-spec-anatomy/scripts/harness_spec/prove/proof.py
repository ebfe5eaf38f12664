"""Prove a recipe: check it once, run the trials, and merge the two lists of findings."""

from __future__ import annotations

from typing import Any, NamedTuple, TextIO

from ..checker.build_context import RecipeLocation, build_context
from ..checker.check import build_result
from ..checker.result import Finding, Result
from ..checker.rule_runner import RuleOutput, run_rules
from ..parsing.escaping import format_code, redact_json, safe_line
from ..parsing.files import Files
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, Hit
from ..rule_api.proof_evidence import BASELINE, EVALUATE, NOT_RUN, Evidence, GateOutcome, Trial
from ..rule_api.proof_rule_helpers import PROOF_RULES
from ..rule_api.registry import Rule
from ..rules import RULES
from ..rules.acceptance import acceptance_needs_playwright
from ..rules.acceptance_tests import acceptance_test_unwritten
from ..rules.proof_acceptance import acceptance_test_unfinished
from ..rules.ungraded_work import nothing_fails
from .environment import without_operator_variables
from .interrupts import cleanup_stack
from .operator_key import OperatorKey
from .progress import Progress
from .reference import CannotProve
from .request import Request, require_consistent_flags, require_fitting_recipe
from .session import Session
from .sketch import try_sketches


class Proof(NamedTuple):
    result: Result
    evidence: Evidence
    system_browser: str = ""  # its path, if the harness would have found none

    @property
    def not_tried(self) -> list[str]:
        """Return the paid stages that a run has and this proof did not start. For a sketch, return all stages."""
        if self.evidence.sketch:
            return list(dict.fromkeys([BASELINE, *self.result.stages]))
        gates = [gate for trial in self.evidence.trials for gate in trial.gates]
        evaluated = any(gate.stage == EVALUATE and (gate.result != NOT_RUN or gate.cause) for gate in gates)
        return [stage for stage in (["CHAIN"] if evaluated else [EVALUATE, "CHAIN"]) if stage in self.result.stages]

    def _trial_dict(self, trial: Trial) -> dict[str, Any]:
        data: dict[str, Any] = {"tree": trial.tree, "gates": list(map(_gate_dict, trial.gates))}
        if trial.tree == "fake":
            data.update(patch=trial.patch, stopped_by=[gate.id for gate in self.evidence.gates_that_stop(trial)])
        return data

    def to_dict(self) -> dict[str, Any]:
        return {
            **self.result.to_dict(),
            "trials": redact_json(list(map(self._trial_dict, self.evidence.trials))),
            "system_browser": self.system_browser or None,
            "not_tried": self.not_tried,
            "decoy": redact_json(self.evidence.decoy._asdict()) if self.evidence.decoy else None,
        }


def _gate_dict(gate: GateOutcome) -> dict[str, Any]:
    tests = {"tests": [test._asdict() for test in gate.kit.tests]} if gate.kit else {}
    return {
        "id": gate.id,
        "stage": gate.stage,
        "result": gate.result,
        "seconds": round(gate.seconds, 2),
        "detail": "\n".join(filter(None, [gate.reason, *gate.output])),
        "expected": gate.awaits_feature,
        "reused": bool(gate.reused),
        **tests,
    }


def _is_reported(rule: Rule, hit: Hit, context: CheckContext, errors: list[Finding]) -> bool:
    """Return whether one of the check's errors has the same cause as a hit of the proof."""
    if rule is acceptance_test_unfinished:
        return any(error.rule == acceptance_test_unwritten.id and error.path == hit.place.path for error in errors)
    if hit.cause is None:
        return False
    same_place = hit.place != context.recipe.spec.root.place and any(error.place == hit.place for error in errors)
    return same_place or any(format_code(hit.cause) in error.message for error in errors)


def _merge_findings(
    location: RecipeLocation, context: CheckContext, output: RuleOutput, checked: Result, evidence: Evidence
) -> Result:
    """Return the check's result with the proof's findings. One whose cause the check has reported is left out."""
    errors = [finding for finding in checked.findings if finding.severity == ERROR]
    rules = [RULES[name] for name in PROOF_RULES if RULES[name].applies_to(context.release)]
    hits = [
        (rule, hit)
        for rule in rules
        for hit in PROOF_RULES[rule.id](context, evidence)
        if not _is_reported(rule, hit, context, errors)
    ]
    result = build_result(location, context, output, hits).result
    result = result._replace(skipped=[skipped for skipped in result.skipped if skipped.rule not in PROOF_RULES])
    if evidence.built or (evidence.baseline_passed and not evidence.skipped_stages):  # the check can only guess at this
        result = result._replace(findings=[finding for finding in result.findings if finding.rule != nothing_fails.id])
    return result


def _why_partial(request: Request, evidence: Evidence) -> list[str]:
    """Return what the trials could not show."""
    reasons = []
    if request.only:
        reasons.append(f"--only limits the proof to {' and '.join(request.only)}")
    scans = [gate for gate in evidence.today.gates if gate.kind == "secret" and gate.result == NOT_RUN]
    if scans and evidence.baseline_passed and "ASSERT" not in evidence.skipped_stages:
        reasons.append(f"the secret scan did not finish ({scans[0].reason})")
    for trial in evidence.trials:
        if outage := trial.outage():
            reasons.append(f"on {trial.title}, {outage.reason}")
        elif trial.tree == "fake" and trial.failed() and not evidence.gates_that_stop(trial):
            reasons.append(f"{trial.title} fails only gates that an honest build would fail too")
    if evidence.decoy and evidence.decoy.problem:
        reasons.append(f"the decoy could not be tried ({evidence.decoy.problem})")
    return reasons


def _sketch_proof(request: Request, result: Result, evidence: Evidence) -> Proof:
    """Return a proof with only the findings about the acceptance tests. A sketch says nothing about the rest."""
    findings = [
        finding
        for finding in result.findings
        if finding.rule in PROOF_RULES
        or (finding.rule.startswith("acceptance-") and finding.rule != acceptance_needs_playwright.id)
    ]
    return Proof(result._replace(findings=findings).having(unseen=tuple(_why_partial(request, evidence))), evidence)


def prove(request: Request, log: TextIO) -> Proof:
    """Run a proof. Raises CannotProve, or Stopped on a signal. Either way, nothing is left running."""
    require_consistent_flags(request)
    location = request.location
    operator = OperatorKey(Files(location.project).yaml(location.spec).root)
    with without_operator_variables(operator), cleanup_stack() as stack:
        context = build_context(location, doctor=request.doctor and not request.sketches)
        output = run_rules(context)
        checked = build_result(location, context, output).result
        if not context.recipe.usable or context.settings.runs_in_clone:
            reference = Trial("reference", [], []) if request.has_reference else None
            return Proof(checked, Evidence(Trial("today", [], []), reference))
        require_fitting_recipe(request, context)
        if request.sketches:
            evidence = try_sketches(request, context, Progress(log, safe_line), stack)
            return _sketch_proof(request, _merge_findings(location, context, output, checked, evidence), evidence)
        try:
            session = Session(request, context, operator, Progress(log, safe_line), stack)
            evidence = session.run(checked)
        except OSError as error:
            advice = "set TMPDIR to a folder with room for the project, or pass --in-place"
            if request.keep:
                advice = "set XDG_CACHE_HOME to a folder with room for the project, or leave out --keep"
            raise CannotProve(f"the proof could not go on ({error}); {advice}") from None
    result, browser = _merge_findings(location, context, output, checked, evidence), session.trials.browser
    unseen = [*result.unseen, *_why_partial(request, evidence)]
    if any(gate.kind == "route" and gate.result != NOT_RUN for trial in evidence.trials for gate in trial.gates):
        unseen += browser.problems(context.project)
    return Proof(result.having(unseen=tuple(unseen)), evidence, browser.system_browser)
