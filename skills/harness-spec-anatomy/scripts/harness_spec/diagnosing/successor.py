"""A run of hedera-harness 3.x. It runs its baseline before every run, so a command that fails later passed before."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from ..documents.nodes import Node
from ..documents.quoting import code, listed
from ..project.harness import SUCCESSOR_FILE
from ..recipe.spelling import nearest
from .blaming.agents import program_trouble
from .blaming.signs import AGENT_PROGRAM, PORT, TOOLING, error_line, host_cause
from .causes import AGENT, APP, HOST, RECIPE, UNKNOWN, Cause, Diagnosis, Row, Step, cause, ranked
from .next_steps import git
from .reading.events import Event, event_of, last_step
from .reading.history import History
from .reading.records import Evidence, amount, at, moment, short_lines
from .reading.runs import is_fresh
from .reading.shelf import Shelf
from .reading.streams import Stream

_STAGES = ("install", "build", "test")
_MOST_EVENTS = 20_000


def _time(event: Event) -> float:
    stamp = event.fields["at"] or event.fields["timestamp"] or event.fields["time"] or event.fields["ts"]
    return moment(stamp.string) or (stamp.value / 1000 if stamp.type == "number" and 1e12 < stamp.value < 1e13 else 0)


def _name(failure: Node) -> str:
    return f"{failure['kind'].string}:{(failure['stage'] or failure['where'] or failure['id']).string}"


def _rank(failure: Node) -> int:
    """TEST stops at its first failure, and EVALUATE comes after it."""
    return _STAGES.index(failure["stage"].value) if failure["stage"].value in _STAGES else len(_STAGES)


class SuccessorRun:
    def __init__(self, shelf: Shelf, folder: str) -> None:
        self._records, self._folder = shelf.records, folder
        self._result = self._records.json(f"{folder}/result.json")

    @cached_property
    def _events(self) -> list[Event]:
        """Without the agent's tool calls, which are nearly all of them, unless one is the last."""
        path = f"{self._folder}/events.jsonl"
        found: list[Event] = []
        with self._records.opened(path) as file:
            number, line, kept = 0, b"", 0
            for number, line in enumerate(short_lines(file), 1):
                if not re.search(rb'"type": ?"(?:tool|command:output)"', line[:200]) and len(found) < _MOST_EVENTS:
                    found.append(event_of(line, path, kept := number))
            found += [event_of(line, path, number)] if number != kept else []
        if torn := next((each for each in found if not each.fields), None):
            self._records.unread[path] = f"has a torn line, {torn.evidence.line}"
        return [each for each in found if each.fields]

    def _of(self, kind: str) -> list[Event]:
        return [each for each in self._events if each.type == kind]

    @cached_property
    def _outcomes(self) -> dict[int, Node | None]:
        """By attempt: its entry in the result, else its feedback, else None for one that was not judged."""
        names = (re.fullmatch(r"attempt-(\d{1,4})", name) for name in self._records.files.names(self._folder))
        found: dict[int, Node | None] = {}
        for match in filter(None, names):
            found[int(match[1])] = self._records.json(f"{self._folder}/{match[0]}/feedback.json") or None
        found.update({int(amount(entry["attempt"])): entry for entry in self._result["history"].items})
        return dict(sorted(found.items()))

    @property
    def _last(self) -> str:
        return f"{self._folder}/attempt-{max(self._outcomes, default=0)}"

    @property
    def _failed_checks(self) -> list[Event]:
        return [
            each
            for each in self._of("check")
            if each.fields["ok"].value is False or each.fields["status"].value in ("fail", "failed")
        ]

    @cached_property
    def ending(self) -> str:
        finished = self._result or next((each.fields for each in self._of("run:finished")), None)
        if finished and finished["passed"].value is True:
            return "passed"
        if not self._outcomes and self._failed_checks:
            return "baseline-failed"
        judged = bool(self._outcomes) and self._outcomes[max(self._outcomes)] is not None
        if finished and judged:
            return "failed"
        if not finished and is_fresh(max([moment(last_step(self._folder)), *map(_time, self._events[-1:])])):
            return "running"
        gave_up = not judged and any(each.type == "evaluate:finished" for each in self._events[-3:])
        return "aborted" if finished or gave_up else "interrupted"

    def _output(self, path: str) -> Evidence:
        return Evidence(path, 1, self._records.tail(path, 1 << 16).decode("utf-8", "replace"))

    def _line_of(self, evidence: Evidence) -> Evidence:
        return (
            evidence._replace(line=self._records.line_with(evidence.path, evidence.quote) or 1)
            if evidence.quote
            else evidence
        )

    def _command(self, what: str, path: str, failure: Node, blame: str) -> Cause:
        output, where = self._output(path), at(failure)
        if found := host_cause(
            f"{what} failed", [output, where._replace(quote=failure["error"].string)], (PORT, *TOOLING)
        ):
            return found._replace(
                evidence=tuple(self._line_of(each) if each.path == path else each for each in found.evidence)
            )
        quoted = (
            self._line_of(output._replace(quote=failure["error"].string or error_line(output.quote)))
            if self._records.has(path)
            else None
        )
        if blame == APP:
            return cause(
                APP,
                f"{what} fails before any change",
                f"mend the app, or correct the command in {code(SUCCESSOR_FILE)}",
                quoted,
            )
        how = "no longer ends in time" if failure["timedOut"].value is True else "fails"
        return cause(
            AGENT,
            f"{what} passed in the baseline, and {how} after the agent's changes",
            "continue the run",
            quoted,
            where,
        )

    def _doctor(self) -> Cause:
        check = self._failed_checks[0]
        said = check.evidence._replace(
            quote=" ".join(
                node.string
                for key, node in check.fields.entries.items()
                if key != "type" and node.string and not moment(node.string)
            )
        )
        stage = next(
            (each for each in reversed(_STAGES) if self._records.has(f"{self._folder}/baseline/{each}.txt")), ""
        )
        if re.search(r"(?i)timed out|\bscript|\bserve", said.quote):
            return cause(
                RECIPE,
                f"a command of {code(SUCCESSOR_FILE)} is missing, never ends or does not serve",
                "correct it",
                said,
                Evidence(SUCCESSOR_FILE),
            )
        if stage:
            found = self._command(
                f"the baseline's {stage}", f"{self._folder}/baseline/{stage}.txt", check.fields[""], APP
            )
            return found._replace(evidence=(*found.evidence, said))
        return cause(
            HOST, "a check before the baseline failed, of the tree, the browser or the wallet", "do what it says", said
        )

    def _agents(self) -> Iterator[Cause]:
        for who, name in (("generator", "generate"), ("judge", "evaluate")):
            stream = Stream(self._records, f"{self._last}/{name}.jsonl")
            if stream.result["is_error"].value is True or not stream.result:
                yield from filter(None, [program_trouble(who, stream)])

    def _unfinished(self) -> Cause:
        notes = [
            each.evidence._replace(quote=(each.fields["text"] or each.fields["message"]).string)
            for each in self._of("note")[-2:]
        ]
        last = notes[-1] if notes else self._events[-1].evidence if self._events else Evidence(self._folder)
        if self.ending == "aborted" and (found := host_cause("the run was given up", notes, AGENT_PROGRAM)):
            return found
        if self.ending == "aborted" and self._records.has(f"{self._last}/evaluate.jsonl"):
            return cause(
                AGENT,
                "the judge gave no verdict",
                "continue the run: nothing shows that the app is at fault",
                Evidence(f"{self._last}/evaluate.jsonl"),
                last,
            )
        remedy = "see the terminal's last lines. If the generation ran out of its hour, split the spec"
        return cause(UNKNOWN, "the run ended before an attempt was judged", remedy, last)

    def _failures(self) -> Iterator[Cause]:
        outcomes = [each for each in self._outcomes.values() if each]
        failures = outcomes[-1]["failures"].items
        for failure in failures:
            if failure["kind"].value == "stage":
                stage = failure["stage"].string
                yield self._command(
                    code(failure["command"].string or stage),
                    f"{self._last}/{stage if stage in _STAGES else 'serve'}.txt",
                    failure,
                    AGENT,
                )
        if claims := [each for each in failures if each["kind"].value != "stage"]:
            message = (
                f"the judge found that the agent's work fails at {listed((each['where'].string for each in claims), 3)}"
            )
            remedy = "continue the run, unless the claim in the spec is one that a browser cannot check"
            yield cause(AGENT, message, remedy, *(at(each, each["what"].string) for each in claims[:2]))

    def _untested(self) -> Iterator[Cause]:
        """A misspelt `test` is dropped without a word."""
        if self._records.has(f"{self._last}/build.txt") and not self._records.has(f"{self._last}/test.txt"):
            config = self._records.files.yaml(SUCCESSOR_FILE).root
            for key, node in config.entries.items() if not config["test"] else ():
                if nearest(key, ["test"]):
                    yield cause(
                        RECIPE,
                        f"no tests ran, since the harness ignores {code(key)}",
                        "write `test`",
                        at(node),
                        remains=True,
                    )

    @cached_property
    def causes(self) -> list[Cause]:
        if self.ending in ("passed", "running"):
            return list(self._untested()) if self.ending == "passed" else []
        if self.ending == "baseline-failed":
            return [self._doctor()]
        found = [*self._agents(), *(self._failures() if self.ending == "failed" else ())]
        return ranked(found) or [self._unfinished()]

    def _rows(self) -> Iterator[Row]:
        known: dict[str, Node] = {}
        for number, outcome in self._outcomes.items():
            failures = {_name(each): each for each in outcome["failures"].items} if outcome else {}
            passed = bool(outcome and (outcome["passed"] or outcome["ok"]).value is True)
            reached = min(map(_rank, failures.values()), default=len(_STAGES)) if outcome else -1
            fixed = [name for name, each in known.items() if name not in failures and _rank(each) <= reached]
            waiting = [name for name in known if name not in failures and name not in fixed and outcome]
            events = self._by_attempt.get(number, [])
            costs = [amount(each.fields["costUsd"]) for each in events if each.fields["costUsd"].type == "number"]
            times = list(filter(None, map(_time, events))) or [0]
            result = "passed" if passed else "failed" if outcome else "unfinished"
            new = [name for name in failures if name not in known]
            yield Row(
                number,
                1,
                result,
                list(failures),
                fixed,
                new,
                waiting,
                round(max(times) - min(times), 1),
                sum(costs) if costs else None,
            )
            known = {**{name: known[name] for name in waiting}, **failures}

    @cached_property
    def _by_attempt(self) -> dict[int, list[Event]]:
        """An event without a number belongs to the attempt that is under way."""
        found: dict[int, list[Event]] = {}
        current = 1
        for event in self._events:
            current = event.attempt or current
            found.setdefault(current, []).append(event)
            current += event.type == "attempt:finished"
        return found

    def _steps(self) -> Iterator[Step]:
        branch = self._result["branch"].string or f"harness/{last_step(self._folder)}"
        exists = bool(History(self._records.files.root).tip(branch))
        named = next((each.fields["spec"].string for each in self._of("run:started")), "")
        start = f"harness run --spec {shlex.quote(f'specs/{last_step(named)}') if named else 'specs/NAME.md'}"
        if self.ending == "passed" and not self.causes:
            yield from [Step(git("push -u origin", branch), "then open a pull request")] if exists else []
        elif self.ending != "running":
            resumes = exists and bool(self._outcomes) and self.ending != "passed"
            yield (
                Step(f"{start} --continue", "without `--continue` it builds everything again")
                if resumes
                else Step(start, "once the cause is mended and committed")
            )

    def diagnosis(self) -> Diagnosis:
        times = list(filter(None, map(_time, self._events))) or [0]
        summary = f"{self.ending} after {len(self._outcomes)} attempt(s) of hedera-harness 3.x"
        summary += {
            "running": ": a guess from its fresh records",
            "passed": f", and the pass can{'not' * bool(self.causes)} be trusted",
        }.get(self.ending, "")
        rows, steps = list(self._rows()), list(self._steps())
        return Diagnosis(
            last_step(self._folder), self.ending, summary, max(times) - min(times), rows, self.causes, [], steps, []
        )
