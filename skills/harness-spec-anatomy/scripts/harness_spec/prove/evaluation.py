"""Rehearse EVALUATE: have the project's own harness start the paid judge on the copy, and read its result file."""

from __future__ import annotations

import glob
import json
import os
import shlex

from ..parsing.files import Files
from ..parsing.nodes import Node
from ..process.child import which
from ..project.installed_harness import HARNESS_PACKAGE, find_harness, pin_command
from ..recipe.checklist import Assertion
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import EVALUATE, FAIL, PASS, GateOutcome, Trial
from .command_runner import CommandRunner
from .javascript_values import to_number
from .project_copy import is_within, remove
from .reference import CannotProve

_CHECKLIST = ".harness-rehearsal.json"  # in the copy: the checklist without its signed assertions
_OUTPUT_FOLDERS = (".harness-semantic", ".harness/runs")
_RESULT_FILES = ("semantic-validation-attempt-*.json", "evaluation-attempt-*.json")
_JUDGE_MS = 60 * 60 * 1000  # the harness's longest default
_SERVER_SECONDS = 600  # on top of the judge's limit


def _find_program(root: str, top: str) -> str | None:
    """Return the harness that is installed in the project, or else the one on PATH."""
    folder = root
    while is_within(folder, top):
        if program := which(HARNESS_PACKAGE, os.path.join(folder, "node_modules", ".bin")):
            return program
        folder = os.path.dirname(folder)
    return which(HARNESS_PACKAGE)


def _write_json(path: str, data: object) -> None:
    remove(path)  # it may be a link
    with open(path, "w", encoding="utf-8") as file:
        json.dump(data, file, indent=2)


def _read_result(root: str) -> Node:
    """Return the result that the harness wrote. It is an absent node if there is none."""
    files = Files(root)
    paths = [
        os.path.relpath(path, root)
        for folder in _OUTPUT_FOLDERS
        for name in _RESULT_FILES
        for path in glob.glob(os.path.join(glob.escape(root), folder, "**", name), recursive=True)
    ]
    return files.json(max(paths, default=".harness-semantic/no-result.json")).root


class Evaluation:
    """The judge for one increment's checklist. Raises CannotProve if there is nothing that it could grade."""

    def __init__(self, context: CheckContext, increment: int, root: str, top: str) -> None:
        self._context = context
        self._increment = context.recipe.increments[increment - 1]
        self._levels_to_top = os.path.relpath(top, root)
        self._assertions = self._increment.checklist.assertions if self._increment.checklist else []
        if not context.loads:
            raise CannotProve("the harness would refuse this recipe, so no judge can start; run `harness-spec check`")
        if all(assertion.signer for assertion in self._assertions):
            raise CannotProve(f"increment {increment} has no assertion that the judge can grade without a test signer")
        if not _find_program(root, top) and not find_harness(context.project).in_project:
            command = pin_command(context.project, context.release, context.settings.stages)
            raise CannotProve(f"--evaluate needs the project's own {HARNESS_PACKAGE}; run `{command}`")

    def _gate(self, assertion: Assertion) -> GateOutcome:
        reason = "not tried, as it needs the test signer" if assertion.signer else ""
        return GateOutcome(
            f"evaluate:{assertion.id}", EVALUATE, "assertion", assertion.id, assertion.node.place, reason=reason
        )

    def not_run(self, reason: str, *, outage: bool = False) -> list[GateOutcome]:
        gates = [self._gate(assertion) for assertion in self._assertions]
        return [
            gate if gate.reason else gate._replace(reason=reason, cause="outage" if outage else "") for gate in gates
        ]

    def _write_recipe(self, root: str) -> str:
        """Change the copy's recipe to this increment alone, without CHAIN. Return the recipe file's path."""
        recipe, checklist = self._context.recipe, self._increment.checklist
        assert checklist
        spec = recipe.spec.root.plain()
        spec.pop("chainValidation", None)
        spec["prd"] = recipe.settings.prds[self._increment.number - 1].path
        spec[recipe.settings.checklist_key] = checklist.path
        if any(assertion.signer for assertion in self._assertions):
            unsigned = [assertion.node.plain() for assertion in self._assertions if not assertion.signer]
            _write_json(os.path.join(root, _CHECKLIST), {**checklist.document.root.plain(), "assertions": unsigned})
            spec[recipe.settings.checklist_key] = _CHECKLIST
        _write_json(path := os.path.join(root, recipe.spec.path), spec)
        return path

    def _judged_gates(self, result: Node, runner: CommandRunner) -> list[GateOutcome]:
        """Return a gate for each assertion. A failure that names none of them gets a gate of its own."""
        issues: dict[str, list[str]] = {}
        for issue in result["verdict"]["issues"].items:
            name = (issue["assertion"] or issue["contractAssertion"]).string.strip()
            issues.setdefault(name, []).append(runner.quote(issue["message"].string))
        unnamed = [text for name in issues.keys() - {item.id for item in self._assertions} for text in issues[name]]
        is_unexplained = bool(unnamed) or (result["passed"].value is not True and not issues)
        gates = []
        for gate in map(self._gate, self._assertions):
            if gate.target in issues:
                gate = gate._replace(result=FAIL, reason=f"is failed by the judge: {issues[gate.target][0]}")
            elif not gate.reason:
                gate = gate._replace(reason="the verdict is unclear") if is_unexplained else gate._replace(result=PASS)
            gates.append(gate)
        if is_unexplained:
            why = min(unnamed, default=runner.quote(result["verdict"]["summary"].string))
            reason = f"is failed by the judge, which names no assertion: {why}"
            gates.append(gates[0]._replace(id="evaluate:verdict", target="the app", result=FAIL, reason=reason))
        return gates

    def _run_judge(self, runner: CommandRunner) -> list[GateOutcome]:
        root = runner.root
        program = _find_program(root, os.path.normpath(os.path.join(root, self._levels_to_top)))
        if not program:
            return self.not_run(f"the baseline did not install {HARNESS_PACKAGE}", outage=True)
        for folder in _OUTPUT_FOLDERS:
            remove(os.path.join(root, folder))
        line = shlex.join([program, "validate-semantic", self._write_recipe(root), "--workspace", root])
        judge_ms = max(_JUDGE_MS, to_number(self._context.recipe.spec.root["validator"]["timeoutMs"], 0))
        finished = runner.run(line, judge_ms / 1000 + _SERVER_SECONDS)
        result = _read_result(root)
        if result["infrastructureFailure"].value is True or result["verdict"]["passed"].type != "boolean":
            reported = result["infrastructureFailureReason"] or result["findings"][0]["message"]
            why = runner.quote(reported.string) or " | ".join(finished.transcript.key_lines(runner.scrub))
            return self.not_run(f"the judge gave no verdict ({why or 'the harness wrote no result'})", outage=True)
        return self._judged_gates(result, runner)

    def run(self, runner: CommandRunner, trial: Trial) -> list[GateOutcome]:
        """Pay for one evaluation of the copy, and return its gates. The exit status is 1 for an outage too."""
        with runner.progress.step(f"{trial.title}: the judge") as shown:
            gates = self._run_judge(runner)
            if any(gate.cause == "outage" for gate in gates):
                shown.append("no verdict")
            else:
                shown.append(FAIL if any(gate.result == FAIL for gate in gates) else PASS)
        return gates
