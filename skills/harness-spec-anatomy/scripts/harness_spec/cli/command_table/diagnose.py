"""The arguments and help of `diagnose`."""

from .common import DIFF, ROOT, Command, flag, output_format, value

COMMANDS = {
    "diagnose": Command(
        summary="say why a run ended as it did, and what to change",
        example="--console terminal.txt",
        arguments=[
            ROOT,
            value("--run", "ID", "a folder of .harness/runs (default: the newest)"),
            value("--console", "FILE", "what the terminal showed, which alone holds a crash's message"),
            flag("--fix", "make the edits that are safe"),
            DIFF,
            output_format("markdown", "json"),
        ],
        handler="diagnose:run",
    ),
}
