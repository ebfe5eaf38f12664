"""Shorthand for the samples of the rules that `prove` settles."""

from __future__ import annotations

from ..recipe.acceptance import FOLDER, WEB
from ..recipe.spec_keys import CHECKLIST, SMOKE
from .sample_builders import DOCTOR, EVALUATE_ON, SMOKE_ON, SampleFiles, acceptance, command, spec

REFERENCE = "reference.patch"  # given to --patch
FAKE = "fake.patch"  # given to --fake
SKETCH = "sketch.html"  # given to --sketch
FLAGS = "(more flags for prove)"  # not a file
WATCH_LIMIT = "(the host's limit of watches)"  # not a file


def baseline(line: str) -> SampleFiles:
    return spec(f"baseline:\n  commands:\n    - name: install\n      command: {line}")


def _serving(answer: str) -> SampleFiles:
    server = (
        f'const server = require("http").createServer((request, response) => {answer});\n'
        'server.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + server.address().port));'
    )
    smoke = "server:\n  command: node server.js\n  url: http://localhost:3000\nroutes:\n  - name: home\n    path: /"
    return spec(SMOKE_ON) | {SMOKE: smoke, "server.js": server}


def page(more: str = "") -> SampleFiles:
    return _serving(f'response.end("<p>Welcome to the tip jar app</p>{more}")')


CHART_IS_DOWN = _serving(
    'request.url === "/chart.png"\n  ? response.writeHead(503).end()\n'
    "  : response.end(`<p>Welcome to the tip jar</p><img src=//prices.localhost:${server.address().port}/chart.png>`)"
)


def adding(line: str, *paths: str) -> SampleFiles:
    return {
        REFERENCE: "".join(f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n" for path in paths or ["tips.js"])
    }


def fake_adding(line: str) -> SampleFiles:
    return {FAKE: adding(line)[REFERENCE]}


ON_SKETCH: SampleFiles = {SKETCH: "<p>The latest tips</p>"}


def kit_reporting(result: str) -> SampleFiles:
    """Return a recipe with acceptance tests, and a stand-in for the kit. `result` is JavaScript."""
    runner = (
        "const { HARNESS_ACCEPTANCE_RESULT: file, HARNESS_ACCEPTANCE_DECOY: decoy } = process.env;\n"
        f"const result = {result};\n"
        'require("fs").writeFileSync(file, JSON.stringify(result));\n'
        'process.exitCode = result.status === "passed" ? 0 : 1;'
    )
    return acceptance() | command(WEB.command) | {f"{FOLDER}/{WEB.runner}": runner}


def kit_with_outcome(outcome: str) -> SampleFiles:
    """Return the same with one test. `outcome` is JavaScript, and may read `decoy`."""
    test = f'{{ file: "01-tips.spec.cjs", title: "See tips", outcome: {outcome} }}'
    return kit_reporting(f"{{ status: {outcome},\n  tests: [{test}] }}")


def judge_saying(verdict: str) -> SampleFiles:
    """Return a recipe with EVALUATE, and a stand-in for the harness that writes this verdict."""
    result = ".harness-semantic/logs/evaluation-attempt-1.json"
    harness = f"#!/bin/sh\nmkdir -p .harness-semantic/logs\necho '{verdict}' >{result}"
    checklist = '{"assertions": [{"id": "E1", "journey": "See tips", "howToVerify": "Open /."}]}'
    return page() | spec(EVALUATE_ON) | {CHECKLIST: checklist, DOCTOR: harness, FLAGS: "--evaluate"}
