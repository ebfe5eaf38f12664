"""What every way of installing must be able to do."""

import apps

BRIEF = """name: tip-jar
description: Let visitors see recent tips.
stages: [assert, smoke, evaluate]
increments:
  - title: Tip jar
    goal: Visitors see recent tips.
    given: [Testnet account 0.0.1234 has received a tip with the memo "first".]
    files: [packages/nextjs/app/tips/page.tsx]
    journeys:
      - title: See recent tips
        route: /tips
        outcome: A visitor without a wallet sees the latest tips, each with its memo.
        assertions:
          - statement: The list includes the tip with the memo "first".
            verify: Open /tips with no wallet connected and find that memo.
"""


def creates_and_checks(sandbox, app, *command):
    """The recipe must be all that the app gains. Gives what the first call wrote to standard error."""
    sandbox.commit(apps.scaffold(app))

    created = sandbox.run(*command, "new", "-", cwd=app, stdin=BRIEF)
    checked = sandbox.run(*command, "check", "--no-doctor", cwd=app)

    assert checked.stdout.splitlines()[-2:] == ["stages that will run: ASSERT, SMOKE, EVALUATE", "check-spec: OK"]
    assert checked.stderr == ""
    assert "**blind**" in sandbox.run(*command, "explain", "glossary", "spec-files", cwd=app).stdout.lower()
    changed = sandbox.run("git", "status", "--porcelain", "--ignored", cwd=app).stdout.splitlines()
    assert [line for line in changed if not line.endswith(".gitignore")] == ["?? .harness/"]
    return created.stderr
