"""Entry points."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from argparse import Namespace
from importlib import import_module

from ..parsing.secret_values import forget_secrets
from . import terminal
from .arguments import parser
from .command_table import COMMANDS


def _roots(arguments: Namespace) -> list[str]:
    if hasattr(arguments, "roots"):
        return list(arguments.roots)
    return [arguments.root] if hasattr(arguments, "root") else []


def _remember_secrets(arguments: Namespace) -> None:
    """Collect the secrets of each project that the command names, before the command prints anything."""
    from ..checker.build_context import locate_recipe  # not at the top, where they would load before `tune`
    from ..parsing.files import Files
    from ..project.secret_sources import remember_project_secrets
    from ..project.workspaces import Project

    for location in map(locate_recipe, _roots(arguments)):
        files = Files(location.project)
        remember_project_secrets(Project(files), files.yaml(location.spec).root)


def _settle(arguments: Namespace) -> None:
    """Whichever command comes after one that was killed undoes its half-written change."""
    from ..checker.build_context import locate_recipe  # not at the top, where it would load before `tune`
    from ..recipe.spec_keys import JOURNAL

    for root in _roots(arguments):
        project = locate_recipe(root).project
        if os.path.lexists(os.path.join(project, JOURNAL)):
            from ..edit.write.transaction import project_lock, recover

            with project_lock(project):
                if recover(project):
                    terminal.refuse("an earlier change was cut short, and is now undone; run that command again")


def _collect_garbage_rarely() -> None:
    """Save time in our own short process. Most objects come from imports, and live until the exit."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main(argv: list[str] | None = None) -> int:
    if argv is None:
        _collect_garbage_rarely()
        argv = sys.argv[1:]
    terminal.prepare()
    try:
        try:
            arguments = parser().parse_args(argv)
        except SystemExit:
            terminal.show([])  # flushes the help, while a failure can still be told
            raise
        _remember_secrets(arguments)
        _settle(arguments)
        module, _, name = COMMANDS[arguments.command].handler.partition(":")
        status: int = getattr(import_module(f".{module}", __package__), name)(arguments)
    except KeyboardInterrupt:
        terminal.refuse("interrupted")
        return 130
    except OSError as error:  # of the surroundings, such as a full disk or a current folder that is gone
        about = f"{error.filename}: " if error.filename else ""
        return terminal.refuse(f"{about}{error.strerror or error}")
    finally:
        forget_secrets()
    return status


def check_spec() -> int:
    sys.argv.insert(1, "check")
    return main()
