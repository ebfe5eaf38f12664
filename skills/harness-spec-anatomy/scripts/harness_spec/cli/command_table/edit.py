"""The arguments and help of the commands that change a recipe."""

from .common import DIFF, ROOT, ROOT_HELP, Command, choice, flag, value

_ROOT_OPTION = value("--root", "ROOT", ROOT_HELP, default=".")
_BRIEF = value("brief", "BRIEF", "a YAML or JSON file, or - for standard input")
_KEY = value(
    "key", "KEY", "a key of the recipe file, the smoke file or the command validator, such as defaults.timeoutMs"
)
_STAGE = choice(
    "stage", ("assert", "smoke", "evaluate", "chain", "acceptance"), "a stage, or the acceptance tests", type=str.lower
)

COMMANDS = {
    "new": Command(
        summary="write a whole recipe from a brief",
        example="brief.yaml --root my-app",
        arguments=[
            _BRIEF,
            flag("--force", "replace an existing recipe"),
            choice(
                "--schema",
                (2, 3),
                "write this schema version (default: decided by the project's harness version)",
                type=int,
            ),
            _ROOT_OPTION,
            DIFF,
        ],
        handler="edit:run_new",
    ),
    "update": Command(
        summary="apply the changes of the kept brief to the recipe, and keep hand edits",
        example="--diff",
        arguments=[
            ROOT,
            DIFF,
            choice("--prefer", ("brief", "edits"), "the side that wins if both changed one place (default: refuse)"),
        ],
        handler="edit:run_update",
    ),
    "set": Command(
        summary="set one key of the recipe, and keep the comments",
        example="maxAttempts 5",
        arguments=[
            _KEY,
            value("value", "VALUE", "the new value, in YAML; put -- before a value that starts with a dash"),
            _ROOT_OPTION,
            DIFF,
        ],
        handler="edit:run_set_key",
    ),
    "unset": Command(
        summary="remove one key of the recipe, and keep the comments",
        example="agent",
        arguments=[_KEY, _ROOT_OPTION, DIFF],
        handler="edit:run_unset_key",
    ),
    "enable": Command(
        summary="turn on a stage, and the stages that it needs",
        example="evaluate --diff",
        arguments=[_STAGE, _ROOT_OPTION, DIFF],
        handler="edit:run_enable",
    ),
    "disable": Command(
        summary="turn off a stage, and the stages that need it",
        example="evaluate --diff",
        arguments=[_STAGE, _ROOT_OPTION, DIFF],
        handler="edit:run_disable",
    ),
    "add-increment": Command(
        summary="add an increment: a PRD and its checklist",
        example="next.yaml",
        arguments=[_BRIEF, _ROOT_OPTION, DIFF],
        handler="edit:run_add_increment",
    ),
    "remove-increment": Command(
        summary="remove an increment: its PRD, its checklist and its gates",
        example="2 --diff",
        arguments=[value("number", "N", "the number of the increment; the first is 1", type=int), _ROOT_OPTION, DIFF],
        handler="edit:run_remove_increment",
    ),
    "add-journey": Command(
        summary="add a journey to the PRD, the checklists and SMOKE",
        example="journey.yaml --increment 1",
        arguments=[
            _BRIEF,
            value("--increment", "N", "the increment to add it to; the first is 1 (default: the last)", type=int),
            _ROOT_OPTION,
            DIFF,
        ],
        handler="edit:run_add_journey",
    ),
    "remove-journey": Command(
        summary="remove a journey, with its assertions and gates",
        example="'Leave a tip'",
        arguments=[
            value("title", "TITLE", "the journey's title in the PRD"),
            value("--increment", "N", "the increment to remove it from, if several have that title", type=int),
            _ROOT_OPTION,
            DIFF,
        ],
        handler="edit:run_remove_journey",
    ),
    "rename-route": Command(
        summary="rename a route and the routes under it, in every file of the recipe",
        example="/tips /gifts",
        arguments=[
            value("old", "OLD", "a route of the recipe"),
            value("new", "NEW", "its new path"),
            _ROOT_OPTION,
            DIFF,
        ],
        handler="edit:run_rename_route",
    ),
    "carry-assertion": Command(
        summary="copy an assertion's new wording to the other checklists",
        example="E1 --from 1",
        arguments=[
            value("id", "ID", "the assertion's id"),
            value("--from", "N", "the increment that has the new wording", type=int, dest="source"),
            _ROOT_OPTION,
            DIFF,
        ],
        handler="edit:run_carry_assertion",
    ),
    "migrate": Command(
        summary="convert a recipe to schema 3, or to hedera-harness 3.x",
        example="--diff",
        arguments=[
            ROOT,
            DIFF,
            choice("--to", ("3", "3.x"), "3 for schema 3, or 3.x for hedera-harness 3.x (default: 3)", default="3"),
        ],
        handler="edit:run_migrate",
    ),
}
