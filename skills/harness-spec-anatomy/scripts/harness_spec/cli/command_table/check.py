"""The arguments and help of `check`."""

from .common import CHECK_SCHEMA, FAIL_ON, NO_DOCTOR, VERSION, Command, flag, output_format, value

COMMANDS = {
    "check": Command(
        summary="find the mistakes in a recipe before you pay for a run",
        example="my-app --format json",
        arguments=[
            value("roots", "ROOT", "project folders or recipe files (default: this folder)", nargs="*", default=["."]),
            output_format("json", "github", "sarif"),
            NO_DOCTOR,
            CHECK_SCHEMA,
            FAIL_ON,
            flag("--fix", "fix the findings that have one safe fix"),
            flag("--diff", "show what --fix would change, and write nothing"),
            VERSION,
        ],
        handler="check:run_check",
    ),
}
