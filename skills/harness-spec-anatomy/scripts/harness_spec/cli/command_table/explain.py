"""The arguments and help of `explain`."""

from .common import Command, value

COMMANDS = {
    "explain": Command(
        summary="print the manual of a rule, a reference page or the meaning of a term",
        example="unknown-key",
        arguments=[
            value("topics", "RULE|TOPIC|TERM", "a rule id, a topic or a glossary term (default: a list)", nargs="*")
        ],
        handler="explain:run_explain",
    ),
}
