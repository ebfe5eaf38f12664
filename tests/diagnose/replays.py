"""A recorded run of two attempts, with its commits replaced by those that a test gives."""

import json

from projects import git

PAGE = {"src/pages/rewards.ts": "export const render = () => 'Reward';\n"}
# Attempt 1 of the first fails `npm test`, and that of the second fails the evaluator. Attempt 2 passes.
AFTER_A_COMMAND, AFTER_THE_EVALUATOR = "field/game-skip-test", "field/game-hard-code"


def manifest(test="node --test test/", more=None, **fields):
    scripts = {"build": "tsc", "test": test, "lint": "eslint src", "dev": "node server.js", **(more or {})}
    return {"package.json": json.dumps({"name": "stake-desk", "scripts": scripts, **fields}, indent=2) + "\n"}


def commit(project, files):
    project.write(files)
    git(project.root, "add", "-A")
    git(project.root, "commit", "-q", "--allow-empty", "-m", "step")
    return git(project.root, "rev-parse", "HEAD").strip()


def replay(project, start=None, first=None, repair=None, output=None):
    """`start` changes the starting commit, `first` and `repair` are the attempts, `output` is the failed command's."""
    old = git(project.root, "rev-list", "--reverse", "HEAD").split()[-3:]
    git(project.root, "reset", "-q", "--hard", old[0])
    new = [commit(project, files) for files in (start or {}, {**PAGE, **(first or {})}, repair or {})]
    for path in (project.folder.parent / "harness.log.jsonl", project.folder / "session.json"):
        text = path.read_text(encoding="utf-8")
        for before, after in zip(old, new):
            text = text.replace(before, after)
        path.write_text(text, encoding="utf-8")
    for log in project.folder.glob("logs/generator-attempt-?.log"):
        log.write_text('## stdout\n{"type":"result","is_error":false,"result":"Done."}\n')
    if output is not None:
        record = json.loads((project.folder / "logs/validation-attempt-1.json").read_text(encoding="utf-8"))
        record["commandResults"][-1]["stdout"] = output
        project.update("logs/validation-attempt-1.json", **record)
    return project


def log_tool_call(project, attempt, name, **arguments):
    event = {"type": "assistant", "message": {"content": [{"type": "tool_use", "name": name, "input": arguments}]}}
    with (project.folder / f"logs/generator-attempt-{attempt}.log").open("a") as log:
        log.write(json.dumps(event) + "\n")
