"""The other tests mean little unless the client is ours, is isolated, and does what the script says."""

import shutil

from clients.mock_api import bash, say


def test_no_agent_client_is_on_the_path_until_one_is_added(sandbox):
    names = ("claude", "agent", "cursor", "codex", "opencode", "hermes", "goose")

    assert [name for name in names if shutil.which(name, path=sandbox.env["PATH"])] == []


def test_claude_follows_the_script_and_inherits_no_variable(claude, api, tmp_path):
    result = claude.ask("Go", [bash("env"), say("Seen.", model="chosen")], "--allowedTools", "Bash", cwd=tmp_path)

    (variables,) = api.requests[-1].tool_results
    assert f"HOME={claude.sandbox.home}" in variables
    assert "PYTEST_CURRENT_TEST" not in variables
    assert result["result"] == "Seen."
    assert [stray for stray in api.strays if not stray.partition(" ")[2].startswith("/")] == []
