"""The arguments and help of `prove`."""

from .common import FAIL_ON, NO_DOCTOR, ROOT, Command, flag, output_format, value

COMMANDS = {
    "prove": Command(
        summary="really run the baseline, ASSERT and SMOKE, with no agent",
        example="--ref my-reference-build",
        arguments=[
            ROOT,
            value("--patch", "FILE", "a reference build, as a diff: every gate must pass on it"),
            value("--ref", "COMMIT", "a reference build, as a commit"),
            flag("--in-place", "work in the project itself, not in a copy"),
            output_format("markdown", "json"),
            NO_DOCTOR,
            FAIL_ON,
        ],
        handler="prove:run",
    ),
}
