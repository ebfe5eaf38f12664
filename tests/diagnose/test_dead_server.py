"""A changed server file alone does not show that the agent stopped the server."""

import pytest

DIED = "Error: Dev server exited before reporting a Local URL (exit code 1).\n"


@pytest.mark.parametrize(
    ("printed", "blame"),
    [
        ("SyntaxError: Unexpected token at /home/dev/app/server.js:1", "agent"),
        ("Error: listen EADDRINUSE: address already in use :::3000 at /home/dev/app/server.js:9", "host"),
        ("Could not start", "unknown"),
    ],
)
def test_the_servers_output_decides_the_blame(recorded, printed, blame):
    project = recorded("v3/agent-breaks-server")
    start = project.console.read_text(encoding="utf-8").partition("[hedera-harness:runtime:server:stderr]")[0]
    project.console.write_text(f"{start}[hedera-harness:runtime:server:stderr] {printed}\n{DIED}", encoding="utf-8")

    assert project.blames("--console", project.console)[0] == blame


def test_without_the_console_the_changed_file_is_named_and_nobody_is_blamed(recorded):
    (cause,) = recorded("v3/agent-breaks-server").diagnose()["causes"]

    assert cause["blame"] == "unknown"
    assert "`server.js`" in cause["message"]
    assert "--console" in cause["remedy"]
