"""Showing or writing the change of an edit command, and printing a summary of it."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable

from ..edit.write.change import Change
from ..edit.write.errors import EditError
from ..parsing.escaping import format_list, safe_line
from ..recipe.kept_brief import kept_briefs
from ..releases.known_releases import SUCCESSOR_FILE
from ..report.check_output import finding_lines, stages_line
from ..rule_api.hits import Trait
from .check import refuse_missing_roots
from .terminal import refuse, show, use_colour


def _summary_lines(change: Change, hidden: Trait) -> list[str]:
    """Return what was done, what the user must still do, and the findings that the change adds."""
    change.keep_lost_words()
    left = [f"left to you: {task}" for task in change.left]
    messages = [*(change.done or ["nothing to change"]), *change.copy_messages, *left]
    lines = list(map(safe_line, messages))
    if change.pending:
        result, findings = change.outcome()
        lines += finding_lines([finding for finding in findings if not finding.traits & hidden], use_colour())
        if result.loads:
            lines.append(stages_line(result))
    return lines


def _successor_refusal(change: Change) -> EditError:
    remedy = "edit its spec, or add one with `harness-spec new BRIEF`"
    if briefs := kept_briefs(change.files, change.location.spec):
        remedy = (
            f"to change a journey, route or increment, edit its kept brief ({format_list(briefs)}) "
            "and run `harness-spec update`"
        )
    return EditError(f"this project is on hedera-harness 3.x, which has no recipe; {remedy}")


def apply_change(
    arguments: Namespace, make: Callable[[Change], None], *, hidden: Trait = Trait.NONE, any_harness: bool = False
) -> int:
    """Let `make` prepare a change, then write it or show its diff. Return the exit status.

    Findings with a `hidden` trait are left out, because the command reports them itself. Without `any_harness`, a 3.x
    project is refused.
    """
    if not os.path.lexists(arguments.root):
        return refuse_missing_roots([arguments.root])
    try:
        with Change(arguments.opened_roots[0].location) as change:
            if change.location.spec == SUCCESSOR_FILE and not any_harness:
                raise _successor_refusal(change)
            make(change)
            summary = _summary_lines(change, hidden)
            if not arguments.diff:
                change.write()
        diff = change.diff() if arguments.diff else []
    except EditError as refusal:
        return refuse(*refusal.reasons, "nothing was written")
    if arguments.diff:  # the diff alone is on standard output, so that it can be piped
        show(diff)
        print("with --diff nothing is written. This is what it would say:", *summary, sep="\n", file=sys.stderr)
        return 0
    try:
        show(summary)
    except OSError as error:
        refuse(f"the change is written, but its summary could not be shown ({error.strerror})")
    return 0
