"""The argument parser and its help."""

from __future__ import annotations

import argparse
from functools import partial

from .command_table import COMMANDS, VERSION

_EPILOG = """examples:
  harness-spec check                     check the recipe of this folder
  harness-spec check --fix --diff        see the safe fixes, and write nothing
  harness-spec plan --format markdown    rehearse the run, for a pull request
  harness-spec new brief.yaml            write a recipe from a brief
  harness-spec migrate --diff            see a schema 2 recipe as schema 3

exit status: 0 clean, 1 findings, 2 bad usage or a refused request, 3 partial (it could not look at everything)"""


def parser() -> argparse.ArgumentParser:
    """Build the parser for all commands."""
    raw = partial(argparse.RawDescriptionHelpFormatter, width=100)  # asking for the width would import shutil
    description = "Create, check and review hedera-harness recipes."
    top = argparse.ArgumentParser(prog="harness-spec", description=description, epilog=_EPILOG, formatter_class=raw)
    top.add_argument(VERSION[0], **VERSION[1])
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (does, example, arguments, _) in COMMANDS.items():
        epilog = f"example:\n  harness-spec {name} {example}"
        command = commands.add_parser(
            name, help=does, description=does, epilog=epilog, formatter_class=raw, allow_abbrev=False
        )
        for argument, options in arguments:
            command.add_argument(argument, **options)
    return top
