"""The arguments and help of `explain`."""

from .common import Command, value

COMMANDS = {
    "explain": Command(
        summary="print a rule or a reference page",
        example="unknown-key",
        arguments=[value("topics", "RULE|TOPIC", "with none, list them all", nargs="*")],
        handler="explain:run_explain",
    ),
}
