"""What every command that changes files does with its change: show it, or write it and give an account."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from collections.abc import Callable

from ..checker.build_context import locate_recipe
from ..edit.write.change import Change
from ..edit.write.errors import EditError
from ..parsing.escaping import safe_line
from ..releases.known_releases import SUCCESSOR_FILE
from ..report.check_output import finding_lines, stages_line
from ..rule_api.hits import Trait
from .check import refuse_absent
from .terminal import colour, refuse, show


def _account(change: Change, hidden: Trait) -> list[str]:
    """What was done, what is left, and the findings that the change brings."""
    change.keep_lost_words()
    left = [f"left to you: {task}" for task in change.left]
    said = [*(change.done or ["nothing to change"]), *change.copy_lines, *left]
    lines = list(map(safe_line, said))
    if change.pending:
        result, findings = change.outcome()
        lines += finding_lines([each for each in findings if not each.traits & hidden], colour())
        lines += [stages_line(result)] if result.loads else []
    return lines


def write(
    arguments: Namespace, make: Callable[[Change], None], hidden: Trait = Trait.NONE, any_harness: bool = False
) -> int:
    """Findings with a `hidden` trait are ones that the command has spoken of itself."""
    if not os.path.lexists(arguments.root):
        return refuse_absent([arguments.root])
    try:
        with Change(locate_recipe(arguments.root)) as change:
            if change.location.spec == SUCCESSOR_FILE and not any_harness:
                raise EditError(
                    "this project is on hedera-harness 3.x, which has no recipe; edit its spec, or add one with `new`"
                )
            make(change)
            account = _account(change, hidden)
            if not arguments.diff:
                change.write()
        diff = change.diff() if arguments.diff else []
    except EditError as refusal:
        return refuse(*refusal.reasons, "nothing was written")
    if arguments.diff:  # the diff alone is on standard output, so that it can be piped
        show(diff)
        print("with --diff nothing is written. This is what it would say:", *account, sep="\n", file=sys.stderr)
        return 0
    try:
        show(account)
    except OSError as error:
        refuse(f"the change is written, but its account could not be shown ({error.strerror})")
    return 0
