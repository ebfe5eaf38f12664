"""Recorded runs, with their commits replaced by those that a test gives."""

import json

from projects import git

PAGE = {"src/pages/rewards.ts": "export const render = () => 'Reward';\n"}
# Attempt 1 of the first fails `npm test`, and that of the second fails the evaluator. Attempt 2 passes.
AFTER_A_COMMAND, AFTER_THE_EVALUATOR = "field/game-skip-test", "field/game-hard-code"
THREE_FAILURES = "field/wrong-three-times"  # the harness skipped the install in attempts 2 and 3


def manifest(test="node --test test/", more=None, **fields):
    scripts = {"build": "tsc", "test": test, "lint": "eslint src", "dev": "node server.js", **(more or {})}
    return {"package.json": json.dumps({"name": "stake-desk", "scripts": scripts, **fields}, indent=2) + "\n"}


def commit(project, files):
    project.write(files)
    git(project.root, "add", "-A")
    git(project.root, "commit", "-q", "--allow-empty", "-m", "step")
    return git(project.root, "rev-parse", "HEAD").strip()


def _replace_commits(project, steps):
    old = git(project.root, "rev-list", "--reverse", "HEAD").split()[-len(steps) :]
    git(project.root, "reset", "-q", "--hard", old[0])
    new = [commit(project, files) for files in steps]
    for path in (project.folder.parent / "harness.log.jsonl", project.folder / "session.json"):
        text = path.read_text(encoding="utf-8")
        for before, after in zip(old, new):
            text = text.replace(before, after)
        path.write_text(text, encoding="utf-8")
    for log in project.folder.glob("logs/generator-attempt-?.log"):
        log.write_text('## stdout\n{"type":"result","is_error":false,"result":"Done."}\n')


def replay_failure(project, start, second, name, **result):
    """For a run of three attempts. The second changes `second`, and the gate `name` always ends with `result`."""
    _replace_commits(project, [start, PAGE, second, {"README.md": "Tried again.\n"}])
    for attempt in (1, 2, 3):
        log = f"logs/validation-attempt-{attempt}.json"
        install = json.loads((project.folder / log).read_text(encoding="utf-8"))["commandResults"][0]
        failed = {"exitCode": 1, "stdout": "", "stderr": "", **result}
        project.update(log, findings=[{"id": f"command:{name}", "message": "failed"}], commandResults=[install, failed])
    return project


def replay(project, start=None, first=None, repair=None, output=None):
    """`start` changes the starting commit, `first` and `repair` are the attempts, `output` is the failed command's."""
    _replace_commits(project, [start or {}, {**PAGE, **(first or {})}, repair or {}])
    if output is not None:
        record = json.loads((project.folder / "logs/validation-attempt-1.json").read_text(encoding="utf-8"))
        record["commandResults"][-1]["stdout"] = output
        project.update("logs/validation-attempt-1.json", **record)
    return project


def log_tool_call(project, attempt, name, **arguments):
    event = {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": arguments}]}}
    with (project.folder / f"logs/generator-attempt-{attempt}.log").open("a") as log:
        log.write(json.dumps(event) + "\n")
