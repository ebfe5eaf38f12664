"""The entry points of the `harness-spec` and `check-spec` commands."""

from __future__ import annotations

import atexit
import gc
import sys
from argparse import Namespace
from importlib import import_module

from ..parsing.secret_values import forget_secrets
from . import terminal
from .arguments import build_parser
from .command_table import COMMANDS


def _parse(argv: list[str]) -> Namespace:
    try:
        return build_parser().parse_args(argv)
    except SystemExit:
        terminal.show([])  # flush the help now, while a failure can still be reported
        raise


def _run(arguments: Namespace) -> int:
    """Load and call the command's handler. It finds its projects in `arguments.opened_roots`."""
    from .roots import open_roots  # imported late, so that `--help` does not load the checker

    arguments.opened_roots = open_roots(arguments)
    module, _, function = COMMANDS[arguments.command].handler.partition(":")
    status: int = getattr(import_module(f".{module}", __package__), function)(arguments)
    return status


def _collect_garbage_rarely() -> None:
    """Save time in our own short process. Most objects come from imports, and live until the exit."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(argv: list[str] | None = None) -> int:
    """Run the command in `argv`, or else in `sys.argv`, and return its exit status."""
    if argv is None:
        _collect_garbage_rarely()
        argv = sys.argv[1:]
    terminal.use_utf8()
    try:
        return _run(_parse(argv))
    except KeyboardInterrupt:
        terminal.refuse("interrupted")
        return 130
    except OSError as error:  # such as a full disk or a current folder that is gone
        about = f"{error.filename}: " if error.filename else ""
        return terminal.refuse(f"{about}{error.strerror or error}")
    finally:
        forget_secrets()


def check_spec() -> int:
    """Run `check-spec`, which is short for `harness-spec check`."""
    sys.argv.insert(1, "check")
    return main()
