"""Try the acceptance tests on a throwaway page or contract. No copy is made, as the kit writes nothing."""

from __future__ import annotations

import contextlib
import os

from ..parsing.escaping import format_code, redact
from ..parsing.files import decode_system_name
from ..recipe.acceptance import CONTRACTS, WEB, Suite, suite_run_by
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, NOT_RUN, Evidence, Trial
from .acceptance_runs import run_decoy
from .command_gates import command_gates, run_command
from .command_runner import CommandRunner
from .environment import command_environment
from .progress import Progress
from .reference import CannotProve
from .request import Request
from .temporary_folder import scratch_folder

_SUITE_BY_SUFFIX = {".html": WEB, ".htm": WEB, ".sol": CONTRACTS}
_SWITCHES = {WEB: "SKETCH", CONTRACTS: "CONTRACT_SKETCH"}
_HOW_TO_ADD = {
    WEB: "run `harness-spec enable acceptance`",
    CONTRACTS: "it comes with `contracts: hardhat` and `acceptance: true` in the brief",
}


def _sketches_by_suite(request: Request, context: CheckContext) -> dict[Suite, str]:
    """Return the full path of each sketch. Raise CannotProve if one cannot be used."""
    sketches: dict[Suite, str] = {}
    for path in dict.fromkeys(request.sketches):
        shown = format_code(decode_system_name(path))
        suite = _SUITE_BY_SUFFIX.get(os.path.splitext(path)[1].lower())
        if not suite:
            raise CannotProve(f"a sketch is an .html page or a .sol contract, and {shown} is neither")
        if not os.path.isfile(path) or not os.access(path, os.R_OK):
            raise CannotProve(f"the sketch {shown} is not a file that can be read")
        if suite in sketches:
            raise CannotProve("give at most one page and one .sol file; put all routes, or all contracts, into it")
        if suite not in context.recipe.acceptance.gates:
            raise CannotProve(f"the recipe has no gate `{suite.gate}` to try on {shown}; {_HOW_TO_ADD[suite]}")
        sketches[suite] = os.path.abspath(path)
    return sketches


def try_sketches(request: Request, context: CheckContext, progress: Progress, stack: contextlib.ExitStack) -> Evidence:
    """Run each suite that has a sketch, and the decoy if the web tests pass."""
    sketches = _sketches_by_suite(request, context)
    root = os.path.realpath(request.location.project)
    runner = CommandRunner(
        root,
        command_environment(root, None),
        lambda text: redact(text).replace(f"{root}/", ""),
        progress,
        stack.enter_context(scratch_folder(progress)),
    )
    stack.callback(runner.end_since, 0)
    commands = {suite_run_by(command.line): command for command in command_gates(context.recipe, ASSERT)}
    increment = request.increment_number(context)
    trial, decoy = Trial("sketch", [], []), None
    for suite in context.recipe.acceptance.gates:
        command = commands[suite]._replace(line=suite.command)  # the gate's own line may also build the app
        if suite not in sketches:
            kind = "an .html" if suite == WEB else "a .sol"
            trial.gates.append(command.gate._replace(reason=f"to try it, give {kind} file with --sketch"))
            continue
        switches = {_SWITCHES[suite]: sketches[suite], "INCREMENT": str(request.increment or "all")}
        if not run_command(runner, command._replace(switches=switches), trial):
            continue
        gate = trial.gates[-1]
        if not gate.kit or not gate.kit.tests:
            reason = f"`{suite.gate}` ran no test up to increment {increment}"
            trial.gates[-1] = gate._replace(result=NOT_RUN, cause="outage", reason=reason)
        elif suite == WEB:
            decoy = run_decoy(runner, trial.title, gate, command.limit, **switches)
    return Evidence(Trial("today", [], []), sketch=trial, decoy=decoy, increment=increment)
