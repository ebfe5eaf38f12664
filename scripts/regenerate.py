"""Rewrites every generated file. Run it from the checkout's root with the Python of .venv; a test fails on drift.

In the README and docs/, `<!-- run: WORDS -->` is followed by what `harness-spec WORDS` prints, and
`<!-- file: PATH -->` by that file, each in a code fence.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

import write_schemas
import write_tables
from harness_spec.report.explain_pages import rules_page

REPO = Path(__file__).resolve().parents[1]
SKILL = "skills/harness-spec-anatomy"


def _command_output(words: str) -> str:
    command = [sys.executable, f"{SKILL}/scripts/run.py", *words.split()]
    ran = subprocess.run(command, cwd=REPO, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8")
    return f"$ harness-spec {words}\n{ran.stdout}"


def _fill_region(region: re.Match[str]) -> str:
    text = _command_output(region[3]) if region[2] == "run" else (REPO / region[3]).read_text(encoding="utf-8")
    return region[1] + re.sub(r"(?m) +$", "", text) + region[4]


def generated() -> dict[str, str]:
    """Return the text of each generated file, by its path in the repository."""
    region = re.compile(r"^(<!-- (run|file): ([^\n]+) -->\n(`{3,})\w*\n).*?^\4$", re.M | re.S)
    pages = {
        page.relative_to(REPO).as_posix(): region.sub(_fill_region, page.read_text(encoding="utf-8"))
        for page in (REPO / "README.md", *sorted(REPO.glob("docs/*.md")))
    }
    rules = {f"{SKILL}/references/rules.md": rules_page()}
    return {**rules, **write_tables.generated(), **write_schemas.generated(), **pages}


if __name__ == "__main__":
    for path, text in generated().items():
        if not (REPO / path).exists() or (REPO / path).read_text(encoding="utf-8") != text:
            (REPO / path).write_text(text, encoding="utf-8")
            print(f"wrote {path}")
