"""Commands, flags and help."""

from __future__ import annotations

import argparse
from typing import Any

from .. import __version__

_EPILOG = """examples:
  harness-spec check                     check the recipe of this folder
  harness-spec check --fix --diff        see the safe fixes, and write nothing
  harness-spec plan --format markdown    rehearse the run, for a pull request
  harness-spec new brief.yaml            write a recipe from a brief
  harness-spec migrate --diff            see a schema 2 recipe as schema 3

exit status: 0 clean, 1 findings, 2 bad usage or a refused request, 3 partial (no usable doctor)"""

_ROOT_HELP = "a project folder or a recipe file (default: this folder)"
_KEY_HELP = "a dotted key of the recipe file, such as baseline.commands.0.timeoutMs"
_Argument = tuple[str, dict[str, Any]]


def _flag(name: str, does: str) -> _Argument:
    return name, {"action": "store_true", "help": does}


def _formats(*names: str) -> _Argument:
    return "--format", {"choices": ("text", *names), "default": "text"}


_VERSION: _Argument = ("--version", {"action": "version", "version": f"harness-spec {__version__}"})
_ROOT: _Argument = ("root", {"nargs": "?", "default": ".", "metavar": "ROOT", "help": _ROOT_HELP})
_ROOTS: _Argument = ("roots", {**_ROOT[1], "nargs": "*", "default": ["."]})
_BRIEF: _Argument = ("brief", {"metavar": "BRIEF", "help": "a YAML or JSON file, or - for standard input"})
_KEY: _Argument = ("key", {"metavar": "KEY", "help": _KEY_HELP})
_VALUE: _Argument = ("value", {"metavar": "VALUE", "help": "in YAML; after --, if it starts with a dash"})
_STAGE: _Argument = ("stage", {"type": str.lower, "choices": ("assert", "smoke", "evaluate", "chain")})
_TOPICS: _Argument = ("topics", {"nargs": "*", "metavar": "RULE|TOPIC", "help": "with none, list them all"})
_DIFF = _flag("--diff", "print the change, and write nothing")
_FIX = _flag("--fix", "make the edits that keep the evident meaning")
_FORCE = _flag("--force", "replace an existing recipe")
_EDITING: list[_Argument] = [("--root", {"default": ".", "help": _ROOT_HELP}), _DIFF]
_CHECKING: list[_Argument] = [
    _flag("--no-doctor", "rely on the built-in model of the loader"),
    ("--schema", {"type": int, "choices": (2, 3), "help": "check as this schema, whatever the project pins"}),
]

# What each does, an example, and its arguments.
_COMMANDS = {
    "check": (
        "find what would waste a run",
        "my-app --format json",
        [_ROOTS, _formats("json", "github", "sarif"), *_CHECKING, _FIX, _DIFF, _VERSION],
    ),
    "plan": (
        "check, and rehearse the run on today's tree",
        "--format markdown",
        [_ROOT, _formats("markdown", "json"), *_CHECKING],
    ),
    "inspect": ("print the app's facts as JSON", "my-app", [_ROOT]),
    "new": ("write a whole recipe from a brief", "brief.yaml --root my-app", [_BRIEF, _FORCE, *_EDITING]),
    "set": ("set one key, keeping comments", "maxAttempts 5", [_KEY, _VALUE, *_EDITING]),
    "unset": ("remove one key, keeping comments", "agent", [_KEY, *_EDITING]),
    "enable": ("turn a stage on, with those it needs", "evaluate --diff", [_STAGE, *_EDITING]),
    "disable": ("turn a stage off, with those that need it", "evaluate --diff", [_STAGE, *_EDITING]),
    "add-increment": ("add a PRD and its checklist", "next.yaml", [_BRIEF, *_EDITING]),
    "migrate": ("rewrite a schema 1 or 2 recipe as schema 3", "--diff", [_ROOT, _DIFF]),
    "explain": ("print a rule or a reference page", "unknown-key", [_TOPICS]),
}


def parser(wanted: str = "") -> argparse.ArgumentParser:
    """Where `wanted` is a command, the others are not set up: every check would pay for them."""
    raw = argparse.RawDescriptionHelpFormatter
    description = "Create, check and review hedera-harness recipes."
    top = argparse.ArgumentParser(prog="harness-spec", description=description, epilog=_EPILOG, formatter_class=raw)
    top.add_argument(_VERSION[0], **_VERSION[1])
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        does, example, arguments = _COMMANDS[name]
        epilog = f"example:\n  harness-spec {name} {example}"
        command = commands.add_parser(
            name, help=does, description=does, epilog=epilog, formatter_class=raw, allow_abbrev=False
        )
        for argument, options in arguments:
            command.add_argument(argument, **options)
    return top
