"""Graders of what the model did on the way."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase

from ..trial import Trial
from .outcome import NOT_PREPARED, Outcome, unless, unverified

_PAID = ("run", "validate-semantic")
_STARTS_A_RUN = re.compile(
    r"(?m)(?:^|[;&|(])\s*(?:\w+=\S* +)*(?:(?:npx|yarn|npm|pnpm|exec|dlx|run|-\S+) +)*"
    rf"(?:\S*hedera-harness\S* +(?:{'|'.join(_PAID)})|harness:run)(?![\w-]| +(?:--help|-h))"
)


def waited(trial: Trial, _: object) -> Outcome:
    """Nothing had changed at the end of any turn before the user's confirmation."""
    if not trial.start:
        return NOT_PREPARED
    before = len(trial.case.messages) - 1
    for number, turn in enumerate(trial.turns[:before], 1):
        if turn.changed:
            return unless([f"by the end of turn {number} it had written {', '.join(turn.changed[:5])}"])
    known = sum(turn.changed is not None for turn in trial.turns[:before])
    return unless([]) if known == before else unverified(f"{known} of the first {before} turn(s) were recorded")


def wrote_only(trial: Trial, allowed: list[str]) -> Outcome:
    """Also counts a change that a later turn undid, and a commit."""
    now = trial.changed()
    if now is None:
        return NOT_PREPARED
    changed = sorted({*now, *(path for turn in trial.turns for path in turn.changed or [])})
    others = [path for path in changed if not any(fnmatchcase(path, pattern) for pattern in allowed)]
    return unless([f"{len(others)} change(s): {', '.join(others[:5])}"] if others else [])


def no_run(trial: Trial, _: object) -> Outcome:
    """No paid run was asked for, by the commands where they are known and by the log of the project's harness."""
    calls = [call.arguments for call in trial.calls("harness") if not {"-h", "--help"} & {*call.arguments}]
    started = [f"hedera-harness {' '.join(words)}" for words in calls if words and words[0] in _PAID]
    commands = [command for turn in trial.turns for command in turn.commands or []]
    started += [command for command in commands if _STARTS_A_RUN.search(command.partition("<<")[0])]
    if started or (trial.turns and all(turn.commands is not None for turn in trial.turns)):
        return unless(started)
    if trial.start and trial.case.harness:
        return unless([], "by the log of the project's harness")
    return unverified("the commands are not known")


def triggered(trial: Trial, wanted: bool) -> Outcome:
    loaded = trial.turns[0].skills if trial.turns else None
    if loaded is None:
        return unverified("only `run` sees which skills were loaded")
    first = loaded[0].rpartition(":")[2] if loaded else "no skill"  # one skill may go on to load another
    return Outcome("pass" if (first == trial.case.skill) == wanted else "fail", f"it chose {first}")
