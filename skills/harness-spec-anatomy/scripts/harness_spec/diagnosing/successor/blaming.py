"""Whose fault a 3.x run was. Its baseline runs every time, so a command that fails in an attempt passed before."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...checking.check import examine
from ...checking.gather import gather
from ...documents.nodes import Node
from ...documents.quoting import code, listed
from ...recipe.spelling import nearest
from ...releases.table import SUCCESSOR_FILE
from ...rulebook.hits import ERROR
from ..blaming.agents import program_trouble
from ..blaming.signs import AGENT_PROGRAM, PORT, TOOLING, error_line, host_cause
from ..causes import AGENT, APP, HOST, RECIPE, UNKNOWN, Cause, cause, ranked, spelt
from ..reading.records import Evidence, at, moment
from ..reading.streams import Stream
from .run import STAGES, SuccessorRun


def _placed(run: SuccessorRun, path: str, quote: str) -> Evidence | None:
    number = next((line.number for line in run.records.lines_with(path, quote)), 1)
    return Evidence(path, number, quote) if run.records.has(path) else None


def _output(run: SuccessorRun, what: str, path: str, said: str) -> tuple[Cause | None, Evidence | None]:
    """The host's fault, if a command's output shows one, and its line that says what went wrong."""
    output = run.records.tail(path, 1 << 16).decode("utf-8", "replace")
    if found := host_cause(f"{what} failed", [Evidence(path, 1, output or said)], (PORT, *TOOLING)):
        return found._replace(evidence=(_placed(run, path, found.evidence[0].quote) or Evidence(run.folder),)), None
    return None, _placed(run, path, error_line(output) or said)


def _doctor(run: SuccessorRun) -> Cause:
    check = run.failed_checks[0]
    words = (node.string for key, node in check.fields.entries.items() if key != "type" and not moment(node.string))
    said = check.evidence._replace(quote=" ".join(filter(None, words)))
    # The run stopped before any commit, and records no base, so today's file stands in.
    findings = examine(run.location, gather(run.location)).result.findings if run.records.has(SUCCESSOR_FILE) else []
    if error := next((each for each in findings if each.severity == ERROR and each.path == SUCCESSOR_FILE), None):
        place = Evidence(error.path, error.line)
        return cause(RECIPE, f"{error.message} [{error.rule}]", error.remedy, place, said, remains=True)
    if re.search(r"(?i)timed out|\bscripts?\b|\bserve\b", said.quote):
        message = f"a command of {code(SUCCESSOR_FILE)} is missing, does not end or does not serve"
        return cause(RECIPE, message, "correct it", said, Evidence(SUCCESSOR_FILE))
    for stage in reversed(STAGES):  # the baseline stops at its first failure
        if run.records.has(path := f"{run.folder}/baseline/{stage}.txt"):
            found, evidence = _output(run, f"the baseline's {stage}", path, "")
            remedy = f"mend the app, or correct the command in {code(SUCCESSOR_FILE)}"
            return found or cause(APP, f"the {stage} fails before any change", remedy, evidence, said)
    return cause(HOST, "a check of the tree, the browser or the wallet failed", "do what it says", said)


def _stage(run: SuccessorRun, failure: Node) -> Cause:
    stage = failure["stage"].string if failure["stage"].value in STAGES else "serve"
    what = spelt(failure["command"].string or stage)
    found, evidence = _output(run, what, run.last(f"{stage}.txt"), failure["error"].string)
    how = "no longer ends in time" if failure["timedOut"].value is True else "fails"
    message = f"{what} passed in the baseline, and {how} after the agent's changes"
    return found or cause(AGENT, message, "continue the run", evidence, at(failure))


def _failures(run: SuccessorRun) -> Iterator[Cause]:
    failures = run.last_outcome["failures"].items
    yield from (_stage(run, each) for each in failures if each["kind"].value == "stage")
    if claims := [each for each in failures if each["kind"].value != "stage"]:
        message = (
            f"the judge found that the agent's work fails at {listed((each['where'].string for each in claims), 3)}"
        )
        remedy = "continue the run, unless the spec's claim is one that a browser cannot check"
        yield cause(AGENT, message, remedy, *(at(each, each["what"].string) for each in claims[:2]))


def _programs(run: SuccessorRun) -> Iterator[Cause]:
    for who, name in (("generator", "generate.jsonl"), ("judge", "evaluate.jsonl")):
        stream = Stream(run.records, run.last(name))
        if stream.result["is_error"].value is not False and (found := program_trouble(who, stream)):
            yield found


def _unjudged(run: SuccessorRun) -> Cause:
    notes = [
        each.evidence._replace(quote=(each.fields["text"] or each.fields["message"]).string)
        for each in run.of("note")[-2:]
    ]
    last = [Evidence(run.folder), *(each.evidence for each in run.events[-1:]), *notes][-1]
    if run.ending == "aborted" and (found := host_cause("the run was given up", notes, AGENT_PROGRAM)):
        return found
    if run.ending == "aborted" and run.records.has(judge := run.last("evaluate.jsonl")):
        remedy = "continue the run: nothing shows that the app is at fault"
        return cause(AGENT, "the judge gave no verdict", remedy, Evidence(judge), last)
    remedy = "see the terminal's last lines. If the generation ran out of its hour, split the spec"
    return cause(UNKNOWN, "the run ended before its attempt was judged", remedy, last)


def _untested(run: SuccessorRun) -> Iterator[Cause]:
    """A misspelt `test` is dropped without a word."""
    config = run.records.files.yaml(SUCCESSOR_FILE).root
    if run.records.has(run.last("build.txt")) and not run.records.has(run.last("test.txt")) and not config["test"]:
        for key, node in config.entries.items():
            if nearest(key, ["test"]):
                message = f"no tests ran, since the harness ignores {code(key)}"
                yield cause(RECIPE, message, "write `test`", at(node), remains=True)


def causes_of(run: SuccessorRun) -> list[Cause]:
    if run.ending in ("passed", "running"):
        return list(_untested(run)) if run.ending == "passed" else []
    if run.ending == "baseline-failed":
        return [_doctor(run)]
    return ranked([*_programs(run), *(_failures(run) if run.ending == "failed" else ())]) or [_unjudged(run)]
