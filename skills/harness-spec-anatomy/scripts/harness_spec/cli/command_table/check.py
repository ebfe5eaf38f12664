"""The arguments and help of `check`."""

from .common import CHECK_SCHEMA, DIFF, FAIL_ON, NO_DOCTOR, ROOT_HELP, VERSION, Command, flag, output_format, value

COMMANDS = {
    "check": Command(
        summary="find what would waste a run",
        example="my-app --format json",
        arguments=[
            value("roots", "ROOT", ROOT_HELP, nargs="*", default=["."]),
            output_format("json", "github", "sarif"),
            NO_DOCTOR,
            CHECK_SCHEMA,
            FAIL_ON,
            flag("--fix", "make the edits that keep the evident meaning"),
            DIFF,
            VERSION,
        ],
        handler="check:run_check",
    ),
}
