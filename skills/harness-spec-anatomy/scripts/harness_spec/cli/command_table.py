"""The one table of commands: what each does, its arguments and its handler."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import __version__

Argument = tuple[str, dict[str, Any]]


class Command(NamedTuple):
    does: str
    example: str
    arguments: list[Argument]
    handler: str  # "module:function" of this package, imported only when it runs, so that `check` loads no editor


def _flag(name: str, does: str) -> Argument:
    return name, {"action": "store_true", "help": does}


def _option(name: str, metavar: str, does: str, **more: Any) -> Argument:
    return name, {"metavar": metavar, "help": does, **more}


def _formats(*names: str) -> Argument:
    return "--format", {"choices": ("text", *names), "default": "text"}


def _schema(does: str) -> Argument:
    return "--schema", {"type": int, "choices": (2, 3), "help": does}


_ROOT_HELP = "a project folder or a recipe file (default: this folder)"
VERSION: Argument = ("--version", {"action": "version", "version": f"harness-spec {__version__}"})
_ROOT = _option("root", "ROOT", _ROOT_HELP, nargs="?", default=".")
_ROOTS = _option("roots", "ROOT", _ROOT_HELP, nargs="*", default=["."])
_BRIEF = _option("brief", "BRIEF", "a YAML or JSON file, or - for standard input")
_KEY = _option("key", "KEY", "a dotted key of the recipe file, such as baseline.commands.0.timeoutMs")
_VALUE = _option("value", "VALUE", "in YAML; after --, if it starts with a dash")
_STAGE: Argument = ("stage", {"type": str.lower, "choices": ("assert", "smoke", "evaluate", "chain")})
_DIFF = _flag("--diff", "print the change, and write nothing")
_EDITING = [_option("--root", "ROOT", _ROOT_HELP, default="."), _DIFF]
_NO_DOCTOR = _flag("--no-doctor", "rely on the built-in model of the loader")
_FAIL_ON: Argument = (
    "--fail-on",
    {"choices": ("error", "warning", "note"), "default": "warning", "help": "the mildest finding that exits 1"},
)
_CHECKING = [_NO_DOCTOR, _schema("check as this schema, whatever the project pins"), _FAIL_ON]

COMMANDS = {
    "check": Command(
        "find what would waste a run",
        "my-app --format json",
        [
            *(_ROOTS, _formats("json", "github", "sarif"), *_CHECKING),
            *(_flag("--fix", "make the edits that keep the evident meaning"), _DIFF, VERSION),
        ],
        "check:check",
    ),
    "plan": Command(
        "check, and rehearse the run on today's tree",
        "--format markdown",
        [_ROOT, _formats("markdown", "json"), *_CHECKING, _flag("--short", "in text, only what is left to act on")],
        "plan:plan",
    ),
    "prove": Command(
        "really run the baseline, ASSERT and SMOKE, with no agent",
        "--ref my-reference-build",
        [
            _ROOT,
            _option("--patch", "FILE", "a reference build, as a diff: every gate must pass on it"),
            _option("--ref", "COMMIT", "a reference build, as a commit"),
            _flag("--in-place", "work in the project itself, not in a copy"),
            *(_formats("markdown", "json"), _NO_DOCTOR, _FAIL_ON),
        ],
        "prove:run",
    ),
    "diagnose": Command(
        "say why a run ended as it did, and what to change",
        "--console terminal.txt",
        [
            _ROOT,
            _option("--run", "ID", "a folder of .harness/runs (default: the newest)"),
            _option("--console", "FILE", "what the terminal showed, which alone holds a crash's message"),
            *(_flag("--fix", "make the edits that are safe"), _DIFF, _formats("markdown", "json")),
        ],
        "diagnose:run",
    ),
    "inspect": Command(
        "print the app's facts as JSON",
        "my-app",
        [_ROOT, _flag("--short", "only what an interview needs")],
        "plan:inspect",
    ),
    "new": Command(
        "write a whole recipe from a brief",
        "brief.yaml --root my-app",
        [
            _BRIEF,
            _flag("--force", "replace an existing recipe"),
            *(_schema("write this schema, whatever the project pins"), *_EDITING),
        ],
        "edit:run_new",
    ),
    "set": Command("set one key, keeping comments", "maxAttempts 5", [_KEY, _VALUE, *_EDITING], "edit:run_set_key"),
    "unset": Command("remove one key, keeping comments", "agent", [_KEY, *_EDITING], "edit:run_unset_key"),
    "enable": Command(
        "turn a stage on, with those it needs", "evaluate --diff", [_STAGE, *_EDITING], "edit:run_enable"
    ),
    "disable": Command(
        "turn a stage off, with those that need it", "evaluate --diff", [_STAGE, *_EDITING], "edit:run_disable"
    ),
    "add-increment": Command("add a PRD and its checklist", "next.yaml", [_BRIEF, *_EDITING], "edit:run_add_increment"),
    "remove-increment": Command(
        "remove a PRD, its checklist and its gates",
        "2 --diff",
        [_option("number", "N", "counted from 1", type=int), *_EDITING],
        "edit:run_remove_increment",
    ),
    "add-journey": Command(
        "add a journey to the PRD, the checklists and SMOKE",
        "journey.yaml --increment 1",
        [_BRIEF, _option("--increment", "N", "counted from 1 (default: the last)", type=int), *_EDITING],
        "edit:run_add_journey",
    ),
    "remove-journey": Command(
        "remove a journey, with its assertions and gates",
        "'Leave a tip'",
        [
            _option("title", "TITLE", "as the PRD has it"),
            *(_option("--increment", "N", "where several have that title", type=int), *_EDITING),
        ],
        "edit:run_remove_journey",
    ),
    "rename-route": Command(
        "rename a route, and those below it, in every file",
        "/tips /gifts",
        [_option("old", "OLD", "a route of the recipe"), _option("new", "NEW", "its new path"), *_EDITING],
        "edit:run_rename_route",
    ),
    "carry-assertion": Command(
        "give every checklist an assertion's new wording",
        "E1 --from 1",
        [
            _option("id", "ID", "the assertion's id"),
            _option("--from", "N", "the increment that has the new wording", type=int, dest="source"),
            *_EDITING,
        ],
        "edit:run_carry_assertion",
    ),
    "migrate": Command(
        "rewrite a schema 1 or 2 recipe as schema 3, or carry one over to 3.x",
        "--diff",
        [_ROOT, _DIFF, ("--to", {"choices": ("3", "3.x"), "default": "3", "help": "schema 3, or hedera-harness 3.x"})],
        "edit:run_migrate",
    ),
    "explain": Command(
        "print a rule or a reference page",
        "unknown-key",
        [_option("topics", "RULE|TOPIC", "with none, list them all", nargs="*")],
        "explain:explain",
    ),
}
