"""Rewrites every generated file. Run it from the checkout's root with the Python of .venv; a test fails on drift.

In the README and docs/, `<!-- run: WORDS -->` is followed by what `harness-spec WORDS` prints, and
`<!-- file: PATH -->` by that file, each in a code fence.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import write_schemas
import write_tables
from harness_spec.report.explain_pages import rules_page

REPO = Path(__file__).resolve().parents[1]
SKILL = "skills/harness-spec-anatomy"
REGION = re.compile(r"^(<!-- (run|file): ([^\n]+) -->\n(`{3,})\w*\n).*?^\4$", re.M | re.S)


def _commit_examples(folder: Path) -> None:
    """Make `folder` a git repository with a committed copy of examples/.

    What a command prints depends on what is committed, and a source download has no commits.
    """
    shutil.copytree(REPO / "examples", folder / "examples")
    git = ["git", "-c", "user.name=Docs", "-c", "user.email=docs@example.com"]
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}  # without the user's git settings
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Add the examples"]):
        subprocess.run([*git, *words], cwd=folder, env=environment, check=True)


def _command_output(words: str, folder: Path) -> str:
    command = [sys.executable, str(REPO / SKILL / "scripts/run.py"), *words.split()]
    ran = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return f"$ harness-spec {words}\n{ran.stdout}"


def _fill_regions(page: Path, folder: Path) -> str:
    """Return the page with its generated regions filled in. Commands run in `folder`."""

    def fill(region: re.Match[str]) -> str:
        opening, kind, argument, fence = region.groups()
        text = _command_output(argument, folder) if kind == "run" else (REPO / argument).read_text(encoding="utf-8")
        return opening + re.sub(r"(?m) +$", "", text) + fence

    return REGION.sub(fill, page.read_text(encoding="utf-8"))


def generated() -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    with tempfile.TemporaryDirectory() as folder:
        _commit_examples(Path(folder))
        pages = {
            page.relative_to(REPO).as_posix(): _fill_regions(page, Path(folder))
            for page in (REPO / "README.md", *sorted(REPO.glob("docs/*.md")))
        }
    rules = {f"{SKILL}/references/rules.md": rules_page()}
    return {**rules, **write_tables.generated(), **write_schemas.generated(), **pages}


if __name__ == "__main__":
    for path, text in generated().items():
        if not (REPO / path).exists() or (REPO / path).read_text(encoding="utf-8") != text:
            (REPO / path).write_text(text, encoding="utf-8")
            print(f"wrote {path}")
