"""Entry points. Each command imports what it needs, so that `check` never loads the editor."""

from __future__ import annotations

import atexit
import gc
import sys

from . import terminal
from .arguments import parser


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        # The process is ours and short. Most of its objects come from imports, which are not worth collecting.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        argv = sys.argv[1:]
    terminal.prepare()
    arguments = parser("".join(argv[:1])).parse_args(argv)
    try:
        if arguments.command in ("check", "plan", "inspect", "explain"):
            from .reading import COMMANDS

            return COMMANDS[arguments.command](arguments)
        from .writing import write

        return write(arguments)
    except KeyboardInterrupt:
        return 130


def check_spec() -> int:
    sys.argv.insert(1, "check")
    return main()
