"""Real clients from install.sh, each test in a sandbox of its own."""

import json
import subprocess
import threading

import pytest

from clients.mock_api import MockApi
from clients.sandbox import Sandbox, publish

_QUIET = (
    "DISABLE_AUTOUPDATER",
    "DISABLE_ERROR_REPORTING",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
)


class Claude:
    """Claude Code, talking to the mock. `env` has all that another program needs to start it as `claude`."""

    def __init__(self, sandbox, api):
        self.sandbox, self.api, self.env = sandbox, api, sandbox.env
        self.program = sandbox.add("claude")
        self.env.update(dict.fromkeys(_QUIET, "1"), CLAUDE_CONFIG_DIR=str(sandbox.home / ".claude"))
        self.env.update(ANTHROPIC_BASE_URL=api.url, ANTHROPIC_API_KEY="not-a-key")
        # Whatever is meant for another server goes to the mock, which refuses it.
        self.env.update(HTTP_PROXY=api.url, HTTPS_PROXY=api.url, NO_PROXY="127.0.0.1")

    def run(self, *arguments, **options):
        return self.sandbox.run(self.program, *arguments, **options)

    def ask(self, prompt, script, *flags, cwd):
        """The closing event, with `permission_denials`. The exit status is 0 even after a denial."""
        self.api.script = script
        done = self.run("-p", prompt, "--output-format", "stream-json", "--verbose", *flags, cwd=cwd)
        return next(event for event in map(json.loads, done.stdout.splitlines()) if event["type"] == "result")

    def attend(self, prompt, script, *, cwd):
        """As `ask`, with a user who agrees to everything. Gives the tools that the user was asked about."""
        self.api.script, asked = script, []
        flags = "-p --input-format stream-json --output-format stream-json --verbose --permission-prompt-tool stdio"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen([self.program, *flags.split()], cwd=cwd, env=self.env, **pipes) as process:

            def send(**message):
                print(json.dumps(message), file=process.stdin, flush=True)

            limit = threading.Timer(300, process.kill)
            limit.daemon = True
            limit.start()
            send(type="user", message={"role": "user", "content": prompt})
            for event in map(json.loads, process.stdout):
                if event["type"] == "control_request":
                    asked.append(event["request"]["tool_name"])
                    yes = {"behavior": "allow", "updatedInput": event["request"]["input"]}
                    answer = {"subtype": "success", "request_id": event["request_id"], "response": yes}
                    send(type="control_response", response=answer)
                elif event["type"] == "result":
                    process.stdin.close()
            limit.cancel()
        return asked


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """This project as users get it: a git repository outside the checkout. Not to be changed."""
    return publish(tmp_path_factory.mktemp("published"))


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path / "machine")


@pytest.fixture
def api():
    with MockApi() as mock:
        yield mock


@pytest.fixture
def claude(sandbox, api):
    return Claude(sandbox, api)
