"""The arguments and help of `plan` and `inspect`."""

from .common import CHECK_SCHEMA, FAIL_ON, NO_DOCTOR, ROOT, Command, flag, output_format, value

COMMANDS = {
    "plan": Command(
        summary="check a recipe and show what a run would do, without running anything",
        example="--format markdown",
        arguments=[
            ROOT,
            output_format("markdown", "json"),
            NO_DOCTOR,
            CHECK_SCHEMA,
            FAIL_ON,
            flag("--short", "show only what you must act on (text format only)"),
            flag("--verbose", "also show the settings and the skipped rules (JSON always has them)"),
            flag("--online", "ask the mirror node about the ids in the known data, and about CHAIN's operator"),
            value("--mirror", "URL", "with --online, the only mirror node to ask (default: Hedera's public ones)"),
        ],
        handler="plan:run_plan",
    ),
    "inspect": Command(
        summary="print facts about the app as JSON, such as its routes and scripts",
        example="my-app",
        arguments=[
            ROOT,
            flag("--short", "print only the facts that you need to write a brief"),
        ],
        handler="plan:run_inspect",
    ),
}
