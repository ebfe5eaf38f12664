"""Explain a command that failed in the baseline, as a gate, or as a deploy."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import ABSENT, Node
from ...process.child import which
from ...project.commands.known_programs import HOST_TOOLS
from ...recipe.gates import Command
from ...recipe.routes import parse_route
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at
from ..causes import APP, HOST, PROVE_REMEDY, RECIPE, UNKNOWN, Cause, cause, format_command
from ..imports import Imports
from ..run_context import RunContext
from .acceptance_gate import explain_acceptance_gate, is_acceptance_gate
from .command_files import files_named, files_run_by
from .error_patterns import MISSING_TOOL, NO_FUNDS, TOOLING, error_line, host_cause
from .timeouts import explain_timeout

_NOT_FOUND, _KILLED = 127, 137
MAX_NAMES = 200
_IDLE_PROGRAMS = ("echo", "exit", "false")
_TEST_FILE = r"(?i)test|spec|\.t\.sol$"


class _FailedCommand(NamedTuple):
    line: str
    command: Command | None  # where the recipe is known to have it
    result: Node  # ABSENT for a deploy, which has none
    outputs: list[Evidence]
    passes: list[Node]  # the results in which the same line passed

    @property
    def entry(self) -> Node:
        return self.command.entry if self.command else ABSENT

    @property
    def output(self) -> str:
        return "\n".join(seen.quote for seen in self.outputs)

    @property
    def evidence(self) -> Evidence:
        if not self.outputs or (self.result and not self.result["stdout"]):
            return evidence_at(self.result["exitCode"])
        line = error_line(self.output)
        return next((output for output in self.outputs if line in output.quote), self.outputs[0])._replace(quote=line)


def _missing_script(context: RunContext, failed: _FailedCommand) -> Cause | None:
    """Return the cause if the command needs a script or file that nobody was asked to make."""
    check_context, command = context.check_context, failed.command
    if not command or not context.has_base or failed.passes:
        return None
    scripts = (missing.name for missing in context.resolution(command).missing if missing.kind != "binary")
    names = [name for name in scripts if not 0 < check_context.first_with_script(name) <= context.increment]
    absent = (path for path in files_run_by(context, command)[:1] if not context.start.kind(path))
    names += (path for path in absent if not (check_context.first_with_file(path) or context.touched(path)))
    if not names or not (command.role == "baseline" or posixpath.basename(names[0]) in failed.output):
        return None
    message = (
        f"{format_command(failed.line)} needs {format_code(names[0])}, which the app lacks and no PRD asks for yet"
    )
    remains = context.still_has(command.entry) and context.unchanged("package.json") and not context.disk.kind(names[0])
    return cause(
        RECIPE, message, "correct or remove the command", evidence_at(command.node), failed.evidence, remains=remains
    )


def _host_fault(failed: _FailedCommand) -> Cause | None:
    what, status = f"{format_command(failed.line)} failed", failed.result["exitCode"]
    # A program that ran before is installed, so the run's changes must have hidden it.
    found = host_cause(what, failed.outputs, [sign for sign in TOOLING if not (failed.passes and sign is MISSING_TOOL)])
    if not found and status.value == _NOT_FOUND and not failed.passes:
        found = cause(HOST, f"{what}: {MISSING_TOOL.trouble}", MISSING_TOOL.remedy, evidence_at(status))
    if not found and (status.value == _KILLED or failed.result["signal"].value == "SIGKILL"):
        found = cause(
            HOST, f"{what}: it was killed, as when memory runs out", "give the run more memory", evidence_at(status)
        )
    return found


def _recipe_or_host_fault(context: RunContext, failed: _FailedCommand) -> Cause | None:
    relied_on = [
        failed.entry[key].key_or_self.place for key in ("cwd", "env") if failed.entry[key] and not failed.passes
    ]
    if findings := context.findings_at([failed.entry]) + [
        finding for finding in context.findings if finding.place in relied_on
    ]:
        return context.from_finding(findings[0], failed.evidence)
    if failed.result["timedOut"].value is True:
        return explain_timeout(context, failed.command, failed.result, failed.passes)
    return _missing_script(context, failed) or _host_fault(failed)


def _command_of(context: RunContext, role: str, line: str) -> Command | None:
    return next((command for command in context.commands(role) if command.node.string == line), None)


def explain_baseline(context: RunContext) -> Cause:
    """Return why the baseline failed. The harness keeps no output, but the console may hold a second try's."""
    result = next((result for result in context.run.baseline if result["exitCode"].value != 0), ABSENT)
    line, where, said = result["command"].string, evidence_at(result["exitCode"]), context.console.crash
    command = _command_of(context, "baseline", line)
    if found := _recipe_or_host_fault(context, _FailedCommand(line, command, result, said, [])):
        return found
    resolution = context.resolution(command)
    tools = [
        program.words[0] for program in resolution.programs if program.words[0] in HOST_TOOLS and not program.optional
    ]
    if absent := [tool for tool in tools if not which(tool)]:
        message = f"{format_command(line)} failed, and needs {format_list(absent)}, which this machine lacks"
        return cause(HOST, message, MISSING_TOOL.remedy, where)
    if stale := next((seen for seen in said if seen.quote.startswith(".next/")), None):
        message = f"{format_command(line)} failed on git-ignored build output that an earlier run left"
        return cause(HOST, message, "delete the `.next` folder, or put the build before it", stale, where)
    remedy = "run it by hand, since the harness does not keep its output"
    if not result or result["name"].value == "install":
        return cause(UNKNOWN, "the baseline's install failed, through the project or the network", remedy, where)
    remedy += "; then fix the app, or take the command out"
    return cause(
        APP,
        f"{format_command(line)} fails before any change",
        remedy,
        where,
        evidence_at(command.node) if command else None,
    )


def _tests_the_feature(context: RunContext, failed: _FailedCommand, tests: list[str]) -> bool:
    """Return whether the test may have been written first: it names what a PRD asks for, or a new file."""
    check_context = context.check_context
    text = "\n".join([failed.line, failed.output, *map(context.start.content, tests[:10])])
    wanted = [
        gate.path for gate in context.recipe.gates if not context.start.kind(gate.path) and gate.kind != "forbidden"
    ]
    made = [path for path, how in (context.changes or {}).items() if how == "A"]
    names = [posixpath.splitext(path)[0] for path in (*wanted, *made)]
    routes = (parse_route(path) for path in re.findall(r"(?:['\"`]|:\d+)(/[\w/-]+)", text)[:MAX_NAMES])
    files = re.findall(r"[\w-]+/[\w./-]+", text)[:MAX_NAMES]
    return (
        any(name in text for name in names)
        or any(check_context.first_with_route(route) and not check_context.app_has(route) for route in routes)
        or any(check_context.first_with_file(path) and not context.start.kind(path) for path in files)
        or any(map(check_context.first_with_script, context.resolution(failed.command).scripts))
    )


def _is_self_contained(context: RunContext, failed: _FailedCommand) -> bool:
    """Return whether the command runs only shell built-ins or inline code."""
    programs = context.resolution(failed.command).programs
    return bool(programs) and all(program.words[0] in _IDLE_PROGRAMS or "-e" in program.words for program in programs)


def _failed_without_the_agent(
    context: RunContext, failed: _FailedCommand, sources: list[str], tests: list[str]
) -> Cause:
    """Return the cause for a command whose output names only files that the run did not change."""
    line = format_command(failed.line)
    is_gate = failed.command is not None and failed.command.role == "validator"
    if context.changes is not None and sources:
        message = f"{line} fails on {format_list(sources, 3)}, which the run never changed"
        still_fails = context.unchanged(*sources)
    elif context.only_added and is_gate and (tests or _is_self_contained(context, failed)):
        message = f"{line} never passed, names nothing of the feature, and the run changed no file that the app had"
        still_fails = not context.app_changed_since
    else:
        message = f"{line} never passed, and the baseline does not run it"
        return cause(UNKNOWN, message, PROVE_REMEDY, failed.evidence, evidence_at(failed.entry))
    remedy = "fix that first, or narrow the command. Add it to the baseline, where a failure costs nothing"
    evidence = (failed.evidence, *map(Evidence, [*sources, *tests][:1]), evidence_at(failed.entry))
    return cause(APP, message, remedy, *evidence, remains=still_fails and context.still_has(failed.entry))


def _never_passed(context: RunContext, failed: _FailedCommand) -> Cause | None:
    """Judge a command that never passed by the files that it names. Return None if they lead to the agent's work."""
    own, named = files_run_by(context, failed.command), files_named(context, failed.output)
    tests = [*own, *(path for path in named if re.search(_TEST_FILE, path))]
    sources = [path for path in named if path not in tests]
    used = Imports(context.history.files(context.head)).reached_from(named) if context.has_base else named
    if any(map(context.touched, (*own, *named))) or set(used) & set(context.changes or ()):
        return None
    if (tests or not sources) and _tests_the_feature(context, failed, tests):
        return None
    return _failed_without_the_agent(context, failed, sources, tests)


def _describe_failure(context: RunContext, attempt: Attempt, failure: Failure) -> _FailedCommand:
    result = attempt.result_of(failure)
    role = "deploy" if failure.stage == "DEPLOY" else "validator"
    by_name = (command for command in context.commands(role) if command.entry["name"].value == failure.target)
    command = _command_of(context, role, result["command"].string) or next(by_name, None)
    line = result["command"].string or (command.node.string if command else failure.target)
    outputs = [evidence_at(result[key], result[key].string) for key in ("stderr", "stdout") if result[key].string]
    every = (*context.run.baseline, *(result for other in context.run.attempts for result in other.commands))
    passes = [result for result in every if result["command"].value == line and result["exitCode"].value == 0]
    ran = [result for result in passes if not result["skipped"]]
    return _FailedCommand(line, command, result, outputs or [failure.cite(failure.details)], ran)


def explain_command(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return None if nothing but the agent's work could explain the failure."""
    failed = _describe_failure(context, attempt, failure)
    if is_acceptance_gate(attempt, failure) and failed.result["timedOut"].value is not True:
        return explain_acceptance_gate(context, attempt, failure)
    if found := _recipe_or_host_fault(context, failed):
        return found
    if failure.stage == "DEPLOY" and re.search(NO_FUNDS, failed.output):
        return out_of_funds(context, failed.evidence)
    if failed.passes and context.changes == {}:
        message = f"{format_command(failed.line)} passed, and then failed although no tracked file had changed"
        return cause(
            UNKNOWN, message, "run it twice by hand: files from its first run may make it fail", failed.evidence
        )
    if failed.passes:
        return None
    if red := next((result for result in context.run.baseline if result["command"].value == failed.line), None):
        message = f"{format_command(failed.line)} had failed in the baseline, which continuing the run skipped"
        return cause(
            APP, message, "fix the app first, and start a new run", evidence_at(red["exitCode"]), failed.evidence
        )
    return _never_passed(context, failed)


def out_of_funds(context: RunContext, evidence: Evidence) -> Cause:
    chain = context.check_context.settings.root["chainValidation"]
    return context.blame_entry(
        chain, "the test signer ran out of HBAR", "raise `chainValidation.fundingHbar`", evidence
    )
