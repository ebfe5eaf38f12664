"""Runs the commands of docs/tutorial.md as they are written, and compares their output with the page.

Each `sh` block is a step, and a `text` block right after it is its output. A comment above the step can say
`exits N`, or `not tested`. Without one, every command of the step must succeed.
"""

import os
import re
import shutil
import subprocess
from typing import NamedTuple

import pytest

from apps import REPO

PACKAGES = REPO / ".clients" / "browser" / "node_modules"  # filled by tests/prove/install-browser.sh
STEP = re.compile(
    r"""
    (?:<!--\ (?P<comment>[^\n]*)\ -->\n)?
    ```sh\n(?P<commands>.*?)```\n
    (?:\n```text\n(?P<output>.*?)```)?
    """,
    re.DOTALL | re.VERBOSE,
)
END_OF_STEP = re.compile(r"^end of step, failed with:(.*)\n", re.MULTILINE)


class Step(NamedTuple):
    commands: str
    output: str
    failures: list[str]  # the exit statuses that are not 0


def read_steps():
    steps = []
    for match in STEP.finditer((REPO / "docs" / "tutorial.md").read_text(encoding="utf-8")):
        comment = match["comment"] or ""
        if not comment.startswith("not tested"):
            steps.append(Step(match["commands"], match["output"] or "...\n", re.findall(r"exits (\d+)", comment)))
    return steps


def as_script(steps):
    """Join the steps into one bash script, which reports the failed commands after each step."""
    report = 'echo "end of step, failed with:$failures"; failures=\n'
    return "trap 'failures=\"$failures $?\"' ERR\n" + "".join(step.commands + report for step in steps)


def matches(shown, printed):
    """Say whether the printed text is the shown one. `...` stands for any text, and column widths do not count."""
    pattern = ""
    for line in shown.splitlines():
        if line == "...":
            pattern += r"(?:.*\n)*"
        else:
            pattern += ".*".join(map(re.escape, re.sub(" +", " ", line).split("..."))) + r"\n"
    return re.fullmatch(pattern, re.sub(" +", " ", printed)) is not None


@pytest.fixture
def clone(tmp_path):
    """Make a clone whose example already has Playwright, so that `npm install` needs no network."""
    if not (PACKAGES.is_dir() and shutil.which("chromium")):
        (pytest.fail if os.environ.get("BROWSER_TESTS") else pytest.skip)("run tests/prove/install-browser.sh first")
    root = tmp_path / "clone"
    shutil.copytree(REPO / "examples" / "tutorial", root / "examples" / "tutorial")
    shutil.copytree(PACKAGES, root / "examples" / "tutorial" / "app" / "node_modules", symlinks=True)
    (root / "skills").symlink_to(REPO / "skills")
    return root


def read_files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_shown_output_must_be_printed_in_order():
    assert matches("a ...\n...\nc  d\n", "a 1 s\nb\nc    d\n")
    assert not matches("c\n...\na\n", "a\nb\nc\n")
    assert not matches("a\nc\n", "a\nb\nc\n")


@pytest.mark.slow
def test_the_commands_print_what_the_tutorial_shows_and_leave_the_clone_unchanged(clone, tmp_path_factory):
    steps = read_steps()
    files_before = read_files(clone / "examples")
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path_factory.mktemp("home")),
        "TMPDIR": str(tmp_path_factory.mktemp("temporary")),
        "npm_config_offline": "true",
    }

    printed = subprocess.run(
        ["bash", "-c", as_script(steps)],
        cwd=clone,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=900,
    ).stdout

    parts = END_OF_STEP.split(printed)
    outputs, failures = parts[:-1:2], parts[1::2]
    assert len(outputs) == len(steps) > 0, printed
    for step, output, statuses in zip(steps, outputs, failures):
        assert statuses.split() == step.failures, step.commands + output
        assert matches(step.output, output), step.commands + output
    assert read_files(clone / "examples") == files_before
