"""The arguments and help of `explain`."""

from .common import Command, value

COMMANDS = {
    "explain": Command(
        summary="print the manual of a rule, or a reference page",
        example="unknown-key",
        arguments=[value("topics", "RULE|TOPIC", "a rule id or a topic (default: list all of them)", nargs="*")],
        handler="explain:run_explain",
    ),
}
