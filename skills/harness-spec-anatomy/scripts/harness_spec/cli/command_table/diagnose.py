"""The arguments and help of `diagnose`."""

from .common import ROOT, Command, flag, output_format, value

COMMANDS = {
    "diagnose": Command(
        summary="explain why a run passed or failed, and what to change",
        example="--console terminal.txt",
        arguments=[
            ROOT,
            value("--run", "ID", "the name of a folder in .harness/runs (default: the newest)"),
            value("--console", "FILE", "the run's terminal output (default: what plan's start command saved)"),
            flag("--fix", "apply the remedies that are safe"),
            flag("--diff", "show what --fix would change, and write nothing"),
            output_format("markdown", "json"),
        ],
        handler="diagnose:run",
    ),
}
