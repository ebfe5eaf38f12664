"""How to declare a command, and the arguments that several commands share."""

from __future__ import annotations

from typing import Any, NamedTuple

from ... import __version__

Argument = tuple[str, dict[str, Any]]  # the name, and the options for argparse's `add_argument`


class Command(NamedTuple):
    summary: str
    example: str  # the words after the command's name
    arguments: list[Argument]
    handler: str  # "module:function" in `cli`. It is imported only when it runs, so `check` loads no editor.


def flag(name: str, help_text: str) -> Argument:
    """Declare an argument that takes no value."""
    return name, {"action": "store_true", "help": help_text}


def value(name: str, metavar: str, help_text: str, **options: Any) -> Argument:
    """Declare an option or a positional argument that takes any value."""
    return name, {"metavar": metavar, "help": help_text, **options}


def choice(name: str, choices: tuple[object, ...], help_text: str, **options: Any) -> Argument:
    """Declare an option or a positional argument that takes one of `choices`."""
    return name, {"choices": choices, "help": help_text, **options}


def output_format(*other_formats: str) -> Argument:
    """Declare `--format`, with text as the default."""
    return choice("--format", ("text", *other_formats), "the output format (default: text)", default="text")


ROOT_HELP = "a project folder or a recipe file (default: this folder)"
ROOT = value("root", "ROOT", ROOT_HELP, nargs="?", default=".")
VERSION: Argument = ("--version", {"action": "version", "version": f"harness-spec {__version__}"})
DIFF = flag("--diff", "show the change as a diff, and write nothing")
NO_DOCTOR = flag("--no-doctor", "do not run `hedera-harness doctor`; use only our own checks")
CHECK_SCHEMA = choice(
    "--schema",
    (2, 3),
    "check against this schema version (default: decided by the project's harness version)",
    type=int,
)
FAIL_ON = choice(
    "--fail-on",
    ("error", "warning", "note"),
    "exit with 1 for a finding of this severity or worse (default: warning)",
    default="warning",
)
