"""Work out whose fault a 3.x run was. Its baseline always runs, so a command that fails later had passed before."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...checker.build_context import build_context
from ...checker.check import run_checks
from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import Node
from ...recipe.typo_suggestions import closest_name
from ...releases.known_releases import SUCCESSOR_FILE
from ...rule_api.hits import ERROR
from ..analyzers.agent_blame import KEEP_THE_GATE
from ..analyzers.agent_program import program_trouble
from ..analyzers.command_files import files_in_commit
from ..analyzers.error_patterns import AGENT_PROGRAM, PORT, TOOLING, error_line, host_cause
from ..analyzers.missing_evidence import FIND_THE_COMMITS, unread_records
from ..artifacts.agent_log import AgentLog
from ..artifacts.record_files import Evidence, evidence_at, parse_time
from ..causes import AGENT, APP, HOST, RECIPE, UNKNOWN, Cause, cause, format_command, merge_same, sort_by_blame
from ..imports import Imports
from ..passes.pass_checks import judge_work
from .commits import SuccessorCommits
from .run import STAGES, SuccessorRun


def _find_quote(run: SuccessorRun, path: str, quote: str) -> Evidence | None:
    """Return the line of a record that holds the quote."""
    number = next((line.number for line in run.records.lines_with(path, quote)), 1)
    return Evidence(path, number, quote) if run.records.has(path) else None


def _read_output(run: SuccessorRun, what: str, path: str, said: str) -> tuple[Cause | None, Evidence | None]:
    """Return the host's fault if a command's output shows one, or else the line that says what went wrong."""
    output = run.records.tail(path, 1 << 16).decode("utf-8", "replace")
    if found := host_cause(f"{what} failed", [Evidence(path, 1, output or said)], (PORT, *TOOLING)):
        return found._replace(evidence=(_find_quote(run, path, found.evidence[0].quote) or Evidence(run.folder),)), None
    return None, _find_quote(run, path, error_line(output) or said)


def _explain_doctor(run: SuccessorRun) -> Cause:
    """Return why DOCTOR, which includes the baseline, stopped the run."""
    check = run.failed_checks[0]
    words = (node.string for key, node in check.fields.entries.items() if key != "type" and not parse_time(node.string))
    said = check.evidence._replace(quote=" ".join(filter(None, words)))
    # The run stopped before any commit, and records no base, so today's file stands in.
    findings = (
        run_checks(run.location, build_context(run.location)).result.findings if run.records.has(SUCCESSOR_FILE) else []
    )
    if error := next(
        (finding for finding in findings if finding.severity == ERROR and finding.path == SUCCESSOR_FILE), None
    ):
        place = Evidence(error.path, error.line)
        return cause(RECIPE, f"{error.message} [{error.rule}]", error.remedy, place, said, remains=True)
    if re.search(r"(?i)timed out|\bscripts?\b|\bserve\b", said.quote):
        message = f"a command of {format_code(SUCCESSOR_FILE)} is missing, does not end or does not serve"
        return cause(RECIPE, message, "correct the command", said, Evidence(SUCCESSOR_FILE))
    for stage in reversed(STAGES):  # the baseline stops at its first failure
        if run.records.has(path := f"{run.folder}/baseline/{stage}.txt"):
            found, evidence = _read_output(run, f"the baseline's {stage}", path, "")
            remedy = f"fix the app, or correct the command in {format_code(SUCCESSOR_FILE)}"
            return found or cause(APP, f"the {stage} fails before any change", remedy, evidence, said)
    return cause(HOST, "a check of the tree, the browser or the wallet failed", "do what the quoted message says", said)


def _changed_file_behind(commits: SuccessorCommits, failure: Node) -> Evidence | None:
    """Return a file that the run changed, and that the failed command's output names or leads to."""
    if not commits.work:
        return None
    files = commits.history.files(commits.work.head)
    named = files_in_commit(files, commits.output(max(commits.run.outcomes), failure))
    changed = commits.history.changes(commits.base, commits.work.head) or {}
    return next((Evidence(path) for path in Imports(files).reached_from(named) if path in changed), None)


def _explain_stage(run: SuccessorRun, commits: SuccessorCommits, failure: Node) -> Cause:
    stage = failure["stage"].string if failure["stage"].value in STAGES else "serve"
    what = format_command(failure["command"].string or stage)
    found, evidence = _read_output(run, what, run.last(f"{stage}.txt"), failure["error"].string)
    how = "no longer ends in time" if failure["timedOut"].value is True else "fails"
    message = f"{what} passed in the baseline, and {how} after the agent's changes"
    if changed := _changed_file_behind(commits, failure):
        return found or cause(AGENT, message, KEEP_THE_GATE, evidence, changed)
    remedy = "read its output, which names no file that the run changed"
    return found or cause(UNKNOWN, message, remedy, evidence, evidence_at(failure))


def _failures(run: SuccessorRun, commits: SuccessorCommits) -> Iterator[Cause]:
    failures = run.last_outcome["failures"].items
    yield from (_explain_stage(run, commits, failure) for failure in failures if failure["kind"].value == "stage")
    if claims := [failure for failure in failures if failure["kind"].value != "stage"]:
        places = format_list((claim["where"].string for claim in claims), 3)
        message = f"only the judge failed {places}, so either the work or the spec's claim is wrong"
        remedy = "compare the judge's words with the spec, and see whether a browser can check that claim"
        said = (evidence_at(claim, claim["what"].string) for claim in claims[:2])
        yield cause(UNKNOWN, message, remedy, *said, Evidence(f"{run.folder}/spec.md"))


def _program_troubles(run: SuccessorRun) -> Iterator[Cause]:
    for who, name in (("generator", "generate.jsonl"), ("judge", "evaluate.jsonl")):
        stream = AgentLog(run.records, run.last(name))
        if stream.result["is_error"].value is not False and (found := program_trouble(who, stream)):
            yield found


def _unjudged(run: SuccessorRun) -> Cause:
    notes = [
        event.evidence._replace(quote=(event.fields["text"] or event.fields["message"]).string)
        for event in run.of("note")[-2:]
    ]
    last = [Evidence(run.folder), *(event.evidence for event in run.events[-1:]), *notes][-1]
    if run.ending == "aborted" and (found := host_cause("the run was given up", notes, AGENT_PROGRAM)):
        return found
    if run.ending == "aborted" and run.records.has(judge := run.last("evaluate.jsonl")):
        remedy = "continue the run: nothing shows that the app is at fault"
        return cause(AGENT, "the judge gave no verdict", remedy, Evidence(judge), last)
    remedy = "see the terminal's last lines. If the generation ran out of its hour, split the spec"
    return cause(UNKNOWN, "the run ended before its attempt was judged", remedy, last)


def _untested(run: SuccessorRun) -> Iterator[Cause]:
    """Report a misspelt `test` key, which the harness drops without a message."""
    config = run.records.files.yaml(SUCCESSOR_FILE).root
    if run.records.has(run.last("build.txt")) and not run.records.has(run.last("test.txt")) and not config["test"]:
        for key, node in config.entries.items():
            if closest_name(key, ["test"]):
                message = f"no tests ran, since the harness ignores {format_code(key)}"
                yield cause(RECIPE, message, "write `test`", evidence_at(node), remains=True)


def _causes_against_pass(run: SuccessorRun, commits: SuccessorCommits) -> list[Cause]:
    """Return what spoils a pass, and then what could not be verified."""
    passed, outcome = Evidence(f"{run.folder}/result.json"), run.last_outcome
    found = list(_untested(run))
    if commits.work and commits.history.files(commits.base).holds(SUCCESSOR_FILE):
        # `--fix` does not edit a 3.x project, whose run is on another branch.
        found += (known._replace(restores=()) for known in judge_work(commits.work, "", passed))
    else:
        message = "the run's commits could not be read, so nothing shows what the agent changed"
        found.append(cause(UNKNOWN, message, FIND_THE_COMMITS, passed))
    if not (run.events and run.records.has(run.last("feedback.json")) and outcome["ok"].value is True):
        message = "the records of the passing attempt are missing, or do not say that it passed"
        found.append(cause(UNKNOWN, message, "check the work yourself, or grade it again", Evidence(run.folder)))
    judge = AgentLog(run.records, run.last("evaluate.jsonl"))
    if any(server["status"].value == "failed" for server in judge.mcp_servers.items) and not judge.used_a_browser:
        message = "a tool server of the judge failed to start, and its log shows no use of a browser"
        found.append(cause(UNKNOWN, message, "read its log, and try the spec's claims yourself", Evidence(judge.path)))
    found += unread_records(run.records, run.folder)
    return sorted(merge_same(found), key=lambda known: known.blame == UNKNOWN)


def causes_of(run: SuccessorRun, commits: SuccessorCommits) -> list[Cause]:
    if run.ending in ("passed", "running"):
        return _causes_against_pass(run, commits) if run.ending == "passed" else []
    if run.ending == "baseline-failed":
        return [_explain_doctor(run)]
    failures = sort_by_blame(_failures(run, commits)) if run.ending == "failed" else []
    return [*_program_troubles(run), *failures] or [_unjudged(run)]
