"""Entry points."""

from __future__ import annotations

import atexit
import gc
import sys
from importlib import import_module

from . import terminal
from .arguments import parser
from .commands import COMMANDS


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        # The process is ours and short. Most of its objects come from imports, which are not worth collecting.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        argv = sys.argv[1:]
    terminal.prepare()
    arguments = parser("".join(argv[:1])).parse_args(argv)
    module, _, name = COMMANDS[arguments.command].handler.partition(":")
    try:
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
