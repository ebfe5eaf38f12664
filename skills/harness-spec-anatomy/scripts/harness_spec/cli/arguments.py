"""The argument parser and its help."""

from __future__ import annotations

import argparse
from functools import partial

from .command_table import COMMANDS
from .command_table.common import VERSION

_EPILOG = """examples:
  harness-spec check                     check the recipe in this folder
  harness-spec check --fix --diff        show the safe fixes, and write nothing
  harness-spec plan --format markdown    show what a run would do, for a pull request
  harness-spec new brief.yaml            write a recipe from a brief
  harness-spec migrate --diff            show what would change in a move to schema 3

exit status:
  0  no problem was found
  1  there are findings
  2  wrong usage, or the request was refused
  3  partial: no problem was found, but some checks could not run"""


def build_parser() -> argparse.ArgumentParser:
    """Build the parser for all commands."""
    formatter = partial(argparse.RawDescriptionHelpFormatter, width=100)
    description = "Create, check and review hedera-harness recipes."
    top = argparse.ArgumentParser(
        prog="harness-spec", description=description, epilog=_EPILOG, formatter_class=formatter
    )
    top.add_argument(VERSION[0], **VERSION[1])
    subparsers = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(
            name,
            help=command.summary,
            description=command.summary,
            epilog=f"example:\n  harness-spec {name} {command.example}",
            formatter_class=formatter,
            allow_abbrev=False,
        )
        for argument, options in command.arguments:
            subparser.add_argument(argument, **options)
    return top
