"""What a project's runs have shown. It is derived from their folders each time, and nothing here raises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..checker.build_context import RecipeLocation
from ..parsing.escaping import code, safe_line
from ..parsing.nodes import Node
from .analyzers.error_patterns import MISSING_TOOL, NETWORK
from .artifacts.records import amount
from .artifacts.run_index import RunIndex
from .artifacts.runs import Run
from .causes import Cause, format_command, format_duration

_MOST_RUNS, _MOST_ATTEMPTS, _MOST_LESSONS = 10, 12, 12
_SLOW_COMMAND, _SLOW_SERVER, _SLOW_ROUTE = 60, 30, 10  # seconds from which a time is worth telling


class Durations(NamedTuple):
    """The longest that each took, in seconds. A command that was stopped at its limit needs more than its figure."""

    commands: dict[str, float]  # by command line
    stopped: set[str]  # the command lines whose figure is such a limit
    server: float  # until the dev server answered, at most; 0 where it never did
    routes: dict[str, float]  # by path


class LostRun(NamedTuple):
    run: str
    ending: str  # "passed" for a pass that cannot be trusted
    causes: list[Cause]  # those that today's recipe still has


def _runs(run_index: RunIndex) -> list[Run]:
    """Oldest first, so that a later run overrules an earlier one."""
    return [
        run_index.run(folder)
        for folder in reversed(run_index.folders[:_MOST_RUNS])
        if not run_index.is_successor(folder)
    ]


def _results(run: Run) -> list[Node]:
    every = (*run.baseline, *(each for attempt in run.attempts[-_MOST_ATTEMPTS:] for each in attempt.commands))
    return [each for each in every if each["command"].string and not each["skipped"]]


def _visits(run: Run) -> list[Node]:
    return [
        each
        for attempt in run.attempts[-_MOST_ATTEMPTS:]
        for each in attempt.smoke["routes"].items
        if each["path"].string
    ]


def _measured(runs: list[Run]) -> Durations:
    commands: dict[str, tuple[float, bool]] = {}
    routes: dict[str, float] = {}
    for run in runs:
        for result in _results(run):
            line, stopped = result["command"].string, result["timedOut"].value is True
            if stopped or result["exitCode"].value == 0:
                commands[line] = max(commands.get(line, (0, False)), (amount(result["durationMs"]) / 1000, stopped))
        for visit in _visits(run):
            if visit["rendered"].value is True or not visit["statusCode"].value:  # a blank page is waited for
                path = visit["path"].string
                routes[path] = max(routes.get(path, 0), amount(visit["durationMs"]) / 1000)
    server = max((each.server_seconds for run in runs for each in run.attempts[-_MOST_ATTEMPTS:]), default=0)
    seconds = {line: each[0] for line, each in commands.items()}
    return Durations(seconds, {line for line, each in commands.items() if each[1]}, server, routes)


def _faults(runs: list[Run]) -> Iterator[str]:
    """Each by the last time that it was tried. No log is quoted, since a model will read these."""
    latest: dict[tuple[str, str], str] = {}
    for run in runs:
        for result in _results(run):
            line, failed = (
                result["command"].string,
                result["exitCode"].value != 0 and result["timedOut"].value is not True,
            )
            output = f"{result['stderr'].string}\n{result['stdout'].string}" if failed else ""
            if result["exitCode"].value == 127 or re.search(MISSING_TOOL.pattern, output):
                latest["command", line] = f"{format_command(line)} needs a program that was not installed."
            elif re.search(NETWORK.pattern, output):
                latest["command", line] = f"{format_command(line)} needs an outside host that could not be reached."
            elif not failed or result in run.baseline:
                latest["command", line] = f"{format_command(line)} failed before any change." if failed else ""
        for visit in _visits(run):
            path, errors = visit["path"].string, [each.string for each in visit["consoleErrors"].strings]
            outside = all(re.search(NETWORK.pattern, each) for each in errors)
            why = "when outside hosts cannot be reached" if outside else "on its last visit"
            sound = amount(visit["statusCode"]) < 400
            latest["page", path] = (
                f"The page {code(path)} logged a console error {why}, which fails SMOKE." if errors and sound else ""
            )
        graded = [each for each in run.attempts[-_MOST_ATTEMPTS:] if each.evaluated and each.checked]
        latest = {key: text for key, text in latest.items() if not (graded and key[0] == "assertion")}
        for failure in graded[-1].open if graded else []:
            if failure.assertion and (count := sum(failure.key in each.keys for each in graded)) > 1:
                latest["assertion", failure.assertion] = (
                    f"Assertion {code(failure.assertion)} failed {count} times, and stayed open."
                )
    return filter(None, latest.values())


def _times(measured: Durations) -> Iterator[str]:
    for line, seconds in sorted(measured.commands.items(), key=lambda each: -each[1]):
        if line in measured.stopped:
            yield f"{format_command(line)} had not ended after {format_duration(seconds)}, and was stopped."
        elif seconds >= _SLOW_COMMAND:
            yield f"{format_command(line)} takes up to {format_duration(seconds)}."
    if measured.server >= _SLOW_SERVER:
        yield f"The dev server takes up to {format_duration(measured.server)} to answer."
    for path, seconds in measured.routes.items():
        if seconds >= _SLOW_ROUTE:
            yield f"The page {code(path)} takes up to {format_duration(seconds)} to load."


def lessons_of(run_index: RunIndex) -> list[str]:
    runs = _runs(run_index)
    return [safe_line(each) for each in (*_faults(runs), *_times(_measured(runs)))][:_MOST_LESSONS]


def lessons(location: RecipeLocation) -> list[str]:
    """Short sentences, from the newest runs. It starts no program."""
    return lessons_of(RunIndex(location))


def durations(location: RecipeLocation) -> Durations:
    """From the newest runs. It starts no program."""
    return _measured(_runs(RunIndex(location)))


def last_lost_run(location: RecipeLocation) -> LostRun | None:
    """This recipe's newest run, where it was lost to a cause that the recipe still has. With a run, it asks git."""
    run_index = RunIndex(location)
    if not (folder := next(filter(run_index.is_own, run_index.folders), "")):
        return None
    from .diagnosis import judged  # it imports this module

    ending, causes = judged(run_index, folder)
    remaining = [each for each in causes if each.remains]
    return LostRun(folder.rpartition("/")[2], ending, remaining) if remaining else None
