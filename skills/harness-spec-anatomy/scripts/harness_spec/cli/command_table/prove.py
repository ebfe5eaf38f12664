"""The arguments and help of `prove`."""

from .common import FAIL_ON, NO_DOCTOR, ROOT, Command, flag, output_format, value

COMMANDS = {
    "prove": Command(
        summary="run the recipe's baseline, ASSERT and SMOKE, without an agent",
        example="--ref my-reference-build",
        arguments=[
            ROOT,
            value("--patch", "FILE", "a diff that builds the feature correctly; every gate must pass with it"),
            value("--ref", "COMMIT", "a commit or branch that has the correct feature; use it instead of --patch"),
            flag("--in-place", "run the commands in the project itself, not in a copy"),
            output_format("markdown", "json"),
            NO_DOCTOR,
            FAIL_ON,
        ],
        handler="prove:run",
    ),
}
