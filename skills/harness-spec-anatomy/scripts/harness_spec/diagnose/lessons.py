"""Short facts from a project's runs. They are worked out from the run folders each time, and nothing here raises."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ..checker.build_context import RecipeLocation
from ..parsing.escaping import format_code, safe_line
from ..parsing.nodes import Node
from .analyzers.error_patterns import MISSING_TOOL, NETWORK
from .artifacts.attempts import Attempt
from .artifacts.record_files import positive_number
from .artifacts.run_index import RunIndex
from .artifacts.runs import Ending, Run
from .causes import Cause, format_command, format_duration

MAX_RUNS, MAX_ATTEMPTS, MAX_LESSONS = 10, 12, 12
_NOT_FOUND = 127
_SLOW_COMMAND, _SLOW_SERVER, _SLOW_ROUTE = 60, 30, 10  # seconds from which a time is worth telling


class Durations(NamedTuple):
    """The longest times that were measured, in seconds. A command that was stopped needs more than its figure."""

    commands: dict[str, float]  # by command line
    stopped: set[str]  # the command lines whose figure is such a limit
    server: float  # until the dev server answered, at most; 0 where it never did
    routes: dict[str, float]  # by path


class LostRun(NamedTuple):
    run: str
    ending: Ending  # "passed" for a pass that cannot be trusted
    causes: list[Cause]  # those that today's recipe still has


def _recent_runs(run_index: RunIndex) -> list[Run]:
    """Return the newest runs, oldest first, so that a later run overrules an earlier one."""
    return [
        run_index.run(folder) for folder in reversed(run_index.folders[:MAX_RUNS]) if not run_index.is_successor(folder)
    ]


def _last_attempts(run: Run) -> list[Attempt]:
    return run.attempts[-MAX_ATTEMPTS:]


def _command_results(run: Run) -> list[Node]:
    results = list(run.baseline)
    for attempt in _last_attempts(run):
        results += attempt.commands
    return [result for result in results if result["command"].string and not result["skipped"]]


def _visits(run: Run) -> list[Node]:
    visits = (visit for attempt in _last_attempts(run) for visit in attempt.smoke["routes"].items)
    return [visit for visit in visits if visit["path"].string]


def _measure(runs: list[Run]) -> Durations:
    commands: dict[str, tuple[float, bool]] = {}
    routes: dict[str, float] = {}
    for run in runs:
        for result in _command_results(run):
            line, stopped = result["command"].string, result["timedOut"].value is True
            if stopped or result["exitCode"].value == 0:
                commands[line] = max(
                    commands.get(line, (0, False)), (positive_number(result["durationMs"]) / 1000, stopped)
                )
        for visit in _visits(run):
            if visit["rendered"].value is True or not visit["statusCode"].value:  # a blank page is waited for
                path = visit["path"].string
                routes[path] = max(routes.get(path, 0), positive_number(visit["durationMs"]) / 1000)
    server = max((attempt.server_seconds for run in runs for attempt in _last_attempts(run)), default=0)
    longest = {line: seconds for line, (seconds, _) in commands.items()}
    stopped_lines = {line for line, (_, was_stopped) in commands.items() if was_stopped}
    return Durations(longest, stopped_lines, server, routes)


def _command_lesson(run: Run, result: Node) -> str | None:
    """Return what a result shows about its command: "" if it worked, and None if the agent may have broken it."""
    command, exit_code = format_command(result["command"].string), result["exitCode"].value
    if exit_code == _NOT_FOUND:
        return f"{command} needs a program that was not installed."
    if exit_code == 0 or result["timedOut"].value is True:
        return ""
    output = f"{result['stderr'].string}\n{result['stdout'].string}"
    if re.search(MISSING_TOOL.pattern, output):
        return f"{command} needs a program that was not installed."
    if re.search(NETWORK.pattern, output):
        return f"{command} needs an outside server that could not be reached."
    return f"{command} failed before any change." if result in run.baseline else None


def _page_lesson(visit: Node) -> str:
    """Return what a visit shows about its page, or "" if the page logged no error of its own."""
    errors = [error.string for error in visit["consoleErrors"].strings]
    if not errors or positive_number(visit["statusCode"]) >= 400:
        return ""
    all_from_outside = all(re.search(NETWORK.pattern, error) for error in errors)
    when = "when outside servers cannot be reached" if all_from_outside else "on its last visit"
    return f"The page {format_code(visit['path'].string)} logged a console error {when}, which fails SMOKE."


def _assertion_lessons(graded: list[Attempt]) -> Iterator[tuple[str, str]]:
    """Yield the id and the lesson of each assertion that failed more than once and stayed open."""
    for failure in graded[-1].open:
        count = sum(failure.key in attempt.keys for attempt in graded)
        if failure.assertion and count > 1:
            yield (
                failure.assertion,
                f"Assertion {format_code(failure.assertion)} failed {count} times, and stayed open.",
            )


def _fault_lessons(runs: list[Run]) -> Iterator[str]:
    """Return the faults that were there at the last try. No log is quoted, because a model will read these."""
    latest: dict[tuple[Literal["command", "page", "assertion"], str], str] = {}
    for run in runs:
        for result in _command_results(run):
            if (lesson := _command_lesson(run, result)) is not None:
                latest["command", result["command"].string] = lesson
        for visit in _visits(run):
            latest["page", visit["path"].string] = _page_lesson(visit)
        if graded := [attempt for attempt in _last_attempts(run) if attempt.evaluated and attempt.checked]:
            latest = {(kind, name): text for (kind, name), text in latest.items() if kind != "assertion"}
            for assertion, lesson in _assertion_lessons(graded):
                latest["assertion", assertion] = lesson
    return filter(None, latest.values())


def _time_lessons(measured: Durations) -> Iterator[str]:
    for line, seconds in sorted(measured.commands.items(), key=lambda pair: -pair[1]):
        if line in measured.stopped:
            yield f"{format_command(line)} had not ended after {format_duration(seconds)}, and was stopped."
        elif seconds >= _SLOW_COMMAND:
            yield f"{format_command(line)} takes up to {format_duration(seconds)}."
    if measured.server >= _SLOW_SERVER:
        yield f"The dev server takes up to {format_duration(measured.server)} to answer."
    for path, seconds in measured.routes.items():
        if seconds >= _SLOW_ROUTE:
            yield f"The page {format_code(path)} takes up to {format_duration(seconds)} to load."


def lessons_of(run_index: RunIndex) -> list[str]:
    runs = _recent_runs(run_index)
    return [safe_line(lesson) for lesson in (*_fault_lessons(runs), *_time_lessons(_measure(runs)))][:MAX_LESSONS]


def lessons(location: RecipeLocation) -> list[str]:
    """Return short sentences about the newest runs. It starts no program."""
    return lessons_of(RunIndex(location))


def durations(location: RecipeLocation) -> Durations:
    """Return the times that the newest runs measured. It starts no program."""
    return _measure(_recent_runs(RunIndex(location)))


def last_lost_run(location: RecipeLocation) -> LostRun | None:
    """Return this recipe's newest run, if it was lost to a cause that the recipe still has. It may run git."""
    run_index = RunIndex(location)
    if not (folder := next(filter(run_index.is_own, run_index.folders), "")):
        return None
    from .diagnosis import ending_and_causes  # slow to import, and `new` and `inspect` do not need it

    ending, causes = ending_and_causes(run_index, folder)
    remaining = [known for known in causes if known.remains]
    return LostRun(folder.rpartition("/")[2], ending, remaining) if remaining else None
