"""Entry points. Each command imports what it needs, so that `check` never loads the editor."""

from __future__ import annotations

import sys

from . import terminal
from .arguments import parser


def main(argv: list[str] | None = None) -> int:
    terminal.prepare()
    arguments = parser().parse_args(argv)
    try:
        if arguments.command in ("check", "plan", "inspect", "explain"):
            from .reading import COMMANDS

            return COMMANDS[arguments.command](arguments)
        from .writing import write

        return write(arguments)
    except KeyboardInterrupt:
        return 130


def check_spec() -> int:
    return main(["check", *sys.argv[1:]])
