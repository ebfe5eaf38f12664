"""Entry points."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from importlib import import_module

from . import start_up, terminal
from .arguments import parser
from .commands import COMMANDS


def _settle(arguments: Namespace) -> None:
    """Whichever command comes after one that was killed undoes its half-written change."""
    from ..checking.gather import locate  # not at the top, where it would load before `tune`
    from ..recipe.spec_keys import JOURNAL

    for root in getattr(arguments, "roots", None) or filter(None, [getattr(arguments, "root", None)]):
        project = locate(root).project
        if os.path.lexists(os.path.join(project, JOURNAL)):
            from ..authoring.transaction import locked, settle

            with locked(project):
                if settle(project):
                    terminal.refuse("an earlier change was cut short, and is now undone; run that command again")


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        start_up.tune()
        argv = sys.argv[1:]
    terminal.prepare()
    try:
        try:
            arguments = parser("".join(argv[:1])).parse_args(argv)
        except SystemExit:
            terminal.show([])  # flushes the help, while a failure can still be told
            raise
        _settle(arguments)
        module, _, name = COMMANDS[arguments.command].handler.partition(":")
        status: int = getattr(import_module(f".{module}", __package__), name)(arguments)
    except KeyboardInterrupt:
        terminal.refuse("interrupted")
        return 130
    except OSError as error:  # of the surroundings, such as a full disk or a current folder that is gone
        about = f"{error.filename}: " if error.filename else ""
        return terminal.refuse(f"{about}{error.strerror or error}")
    return status


def check_spec() -> int:
    sys.argv.insert(1, "check")
    return main()
