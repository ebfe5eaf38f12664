"""The arguments and help of `prove`."""

from .common import FAIL_ON, NO_DOCTOR, ROOT, Command, choice, flag, output_format, value

COMMANDS = {
    "prove": Command(
        summary="run the recipe's baseline, ASSERT and SMOKE, without an agent",
        example="--ref my-reference-build",
        arguments=[
            ROOT,
            value("--patch", "FILE", "a diff that builds the feature correctly; every gate must pass with it"),
            value("--ref", "COMMIT", "a commit or branch that has the correct feature; use it instead of --patch"),
            value("--fake", "PATCH", "a diff of a wrong build that some gate must stop; repeatable", action="append"),
            value(
                "--sketch",
                "FILE",
                "run only the acceptance tests, on this throwaway .html page or .sol contract; repeatable",
                action="append",
            ),
            flag("--built", "the app already has the feature, so every gate must pass on today's tree"),
            value(
                "--increment",
                "N",
                "grade as this increment (default: the first, or the last with --built or --sketch)",
                type=int,
            ),
            flag("--evaluate", "also start the paid judge, once for each tree that it grades"),
            choice(
                "--only",
                ("baseline", "assert", "smoke", "evaluate"),
                "run only the baseline and this stage, for a partial result; repeatable",
                type=str.lower,
                action="append",
            ),
            flag("--keep", "keep the copy and the results, and next time run only what a change could affect"),
            flag("--clean", "remove what --keep has kept for this project, and exit"),
            flag("--in-place", "run the commands in the project itself, not in a copy"),
            output_format("markdown", "json"),
            NO_DOCTOR,
            FAIL_ON,
        ],
        handler="prove:run",
    ),
}
