"""The arguments and help of `plan` and `inspect`."""

from .common import CHECK_SCHEMA, FAIL_ON, NO_DOCTOR, ROOT, Command, flag, output_format

COMMANDS = {
    "plan": Command(
        summary="check, and rehearse the run on today's tree",
        example="--format markdown",
        arguments=[
            ROOT,
            output_format("markdown", "json"),
            NO_DOCTOR,
            CHECK_SCHEMA,
            FAIL_ON,
            flag("--short", "in text, only what is left to act on"),
            flag("--verbose", "also show the settings and the skipped rules (JSON always has them)"),
        ],
        handler="plan:run_plan",
    ),
    "inspect": Command(
        summary="print the app's facts as JSON",
        example="my-app",
        arguments=[
            ROOT,
            flag("--short", "only what an interview needs"),
        ],
        handler="plan:run_inspect",
    ),
}
