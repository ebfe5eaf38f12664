"""Commands, flags and help."""

from __future__ import annotations

import argparse

from .. import __version__

_EPILOG = """examples:
  harness-spec check                     check the recipe of this folder
  harness-spec check --fix --diff        see the safe fixes, and write nothing
  harness-spec plan --format markdown    rehearse the run, for a pull request
  harness-spec new brief.yaml            write a recipe from a brief
  harness-spec migrate --diff            see a schema 2 recipe as schema 3

exit status: 0 clean, 1 findings, 2 bad usage or a refused request, 3 partial (no usable doctor)"""

_ROOT = "a project folder or a recipe file (default: this folder)"
_BRIEF = "a YAML or JSON file, or - for standard input"
_KEY = "a dotted key of the recipe file, such as baseline.commands.0.timeoutMs"


def parser() -> argparse.ArgumentParser:
    raw = argparse.RawDescriptionHelpFormatter
    description = "Create, check and review hedera-harness recipes."
    top = argparse.ArgumentParser(prog="harness-spec", description=description, epilog=_EPILOG, formatter_class=raw)
    top.add_argument("--version", action="version", version=f"harness-spec {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, example: str, diff: bool = False) -> argparse.ArgumentParser:
        epilog = f"example:\n  harness-spec {name} {example}"
        sub = commands.add_parser(
            name, help=does, description=does, epilog=epilog, formatter_class=raw, allow_abbrev=False
        )
        if diff:
            sub.add_argument("--diff", action="store_true", help="print the change, and write nothing")
        return sub

    def editing(name: str, does: str, example: str) -> argparse.ArgumentParser:
        sub = command(name, does, example, diff=True)
        sub.add_argument("--root", default=".", help=_ROOT)
        return sub

    check = command("check", "find what would waste a run", "my-app --format json", diff=True)
    check.add_argument("roots", nargs="*", default=["."], metavar="ROOT", help=_ROOT)
    check.add_argument("--fix", action="store_true", help="make the edits that keep the evident meaning")
    check.add_argument("--version", action="version", version=f"harness-spec {__version__}")
    plan = command("plan", "check, and rehearse the run on today's tree", "--format markdown")
    for sub, formats in ((check, ("text", "json", "github", "sarif")), (plan, ("text", "markdown", "json"))):
        sub.add_argument("--format", choices=formats, default="text")
        sub.add_argument("--no-doctor", action="store_true", help="rely on the built-in model of the loader")
        sub.add_argument("--schema", type=int, choices=(2, 3), help="check as this schema, whatever the project pins")
    inspect = command("inspect", "print the app's facts as JSON", "my-app")

    new = editing("new", "write a whole recipe from a brief", "brief.yaml --root my-app")
    new.add_argument("brief", metavar="BRIEF", help=_BRIEF)
    new.add_argument("--force", action="store_true", help="replace an existing recipe")
    setting = editing("set", "set one key, keeping comments", "maxAttempts 5")
    setting.add_argument("key", metavar="KEY", help=_KEY)
    setting.add_argument("value", metavar="VALUE", help="in YAML")
    editing("unset", "remove one key, keeping comments", "agent").add_argument("key", metavar="KEY", help=_KEY)
    for name, does in (
        ("enable", "turn a stage on, with those it needs"),
        ("disable", "turn a stage off, with those that need it"),
    ):
        stages = ("assert", "smoke", "evaluate", "chain")
        editing(name, does, "evaluate --diff").add_argument("stage", type=str.lower, choices=stages)
    editing("add-increment", "add a PRD and its checklist", "next.yaml").add_argument(
        "brief", metavar="BRIEF", help=_BRIEF
    )
    migrate = command("migrate", "rewrite a schema 1 or 2 recipe as schema 3", "--diff", diff=True)
    for sub in (plan, inspect, migrate):
        sub.add_argument("root", nargs="?", default=".", metavar="ROOT", help=_ROOT)

    explain = command("explain", "print a rule or a reference page", "unknown-key")
    explain.add_argument("topics", nargs="*", metavar="RULE|TOPIC", help="with none, list them all")
    return top
