"""The commands that change files: new, set, unset, enable, disable, add-increment and migrate."""

from __future__ import annotations

import os
import sys
from argparse import Namespace

from ..authoring.change import Change
from ..authoring.increments import add_increment
from ..authoring.keys import set_key, unset_key
from ..authoring.migration import migrate
from ..authoring.new import new
from ..authoring.refusal import Refused, located
from ..authoring.stages import disable, enable
from ..checking.gather import locate
from ..documents import limits
from ..documents.files import decode, from_system
from ..documents.nodes import Document, Unusable
from ..documents.quoting import code, redact
from ..documents.yaml_reader import read_yaml
from ..report.text import finding_line, inert, stages_line
from .terminal import colour, refuse, show


def _brief(path: str) -> Document:
    """JSON is YAML too."""
    name = "brief" if path == "-" else from_system(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            return read_yaml(decode(name, file.read(limits.MAX_BYTES + 1)))
    except OSError as error:
        raise Refused(f"the brief {code(name)} cannot be read ({error.strerror})") from None
    except Unusable as problem:
        raise Refused(located(problem.place, problem.message, problem.remedy)) from None


def _make(change: Change, arguments: Namespace) -> None:
    commands = {
        "new": lambda: new(change, _brief(arguments.brief), arguments.force),
        "add-increment": lambda: add_increment(change, _brief(arguments.brief)),
        "set": lambda: set_key(change, from_system(arguments.key), from_system(arguments.value)),
        "unset": lambda: unset_key(change, from_system(arguments.key)),
        "enable": lambda: enable(change, arguments.stage.upper()),
        "disable": lambda: disable(change, arguments.stage.upper()),
        "migrate": lambda: migrate(change),
    }
    commands[arguments.command]()


def _account(change: Change, migrated: bool) -> list[str]:
    """What was done, what is left, and the findings that the change brings."""
    lines = [
        inert(redact(line))
        for line in (*(change.done or ["nothing to change"]), *(f"left to you: {each}" for each in change.left))
    ]
    if change.pending:
        result, findings = change.outcome()
        lines += [
            finding_line(each, colour()) for each in findings if not (migrated and each.rule == "harness-version")
        ]
        lines += [stages_line(result)] if result.loads else []
    return lines


def write(arguments: Namespace) -> int:
    if not os.path.lexists(arguments.root):
        return refuse(f"{code(from_system(arguments.root))} does not exist")
    change = Change(locate(arguments.root))
    try:
        _make(change, arguments)
        account = _account(change, arguments.command == "migrate")
        if arguments.diff:  # the diff alone is on standard output, so that it can be piped
            show(change.diff())
            print("with --diff nothing is written. This is what it would say:", *account, sep="\n", file=sys.stderr)
        else:
            change.write()
            show(account)
    except Refused as refusal:
        return refuse(*refusal.reasons, "nothing was written")
    return 0
