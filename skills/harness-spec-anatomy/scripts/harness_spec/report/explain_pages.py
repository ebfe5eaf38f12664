"""What `explain` prints: a rule with its samples, or a reference page."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..rule_api.registry import Rule, Sample
from ..rule_api.sample_builders import HOST
from ..rules import RULES, TOPICS

SKILL_VARIABLE = "HARNESS_SPEC_SKILL"  # set by a skill's launcher to the skill's folder
_LANGUAGES = {"yaml": "yaml", "json": "json", "md": "markdown"}


def _sample_lines(title: str, sample: Sample) -> list[str]:
    lines = []
    for path, text in sample.items():
        if path == HOST:
            continue
        if text is None:
            lines += [f"{title}: no `{path}`", ""]
        else:
            # The manual is installed into projects, where a key in it would fail the harness's secret scan.
            shown = re.sub(r"[0-9a-f]{64,}", "<64 hex digits>", text).replace("\ufeff", "<BOM>").rstrip()
            language = _LANGUAGES.get(path.rpartition(".")[2], "text")
            lines += [f"{title}, `{path}`:", "", f"```{language}", shown, "```", ""]
    return lines


def rule_page(rule: Rule) -> str:
    """Return a rule's manual as Markdown. The good sample shows only the files that differ from the bad one."""
    summary, *reason = rule.paragraphs
    lines = [f"### {rule.id}", "", f"**{rule.severity}**: {summary}", "", *reason, ""]
    good = rule.good
    if good != rule.bad:
        good = {path: text for path, text in good.items() if rule.bad.get(path, "") != text}
    return "\n".join(lines + _sample_lines("Bad", rule.bad) + _sample_lines("Good", good))


def rules_page() -> str:
    """Return the text of `rules.md`."""
    lines = [
        "# Rules",
        "",
        "Generated from the rules by `scripts/regenerate.py`. To read one, run `harness-spec explain RULE`.",
        "Each sample shows only what differs from a small, sound project, and runs as a test.",
        "",
    ]
    for module, title in TOPICS.items():
        lines += [
            f"## {title}",
            "",
            *(rule_page(rule) for rule in RULES.values() if rule.check.__module__.endswith(f".{module}")),
        ]
    return "\n".join(lines)


def reference_pages() -> dict[str, Path]:
    """Return the reference pages by topic.

    The package has links to them, but some installers drop links. So the skills' folders are searched too.
    """
    package = Path(__file__).resolve().parents[1]
    skills = [package.parents[1]]
    if calling_skill := os.environ.get(SKILL_VARIABLE):
        skills.append(Path(calling_skill))
    found = {}
    for home in (package, *(skill for skill in skills if (skill / "SKILL.md").is_file())):
        for page in (*sorted(home.glob("*.md")), *sorted(home.glob("references/*.md"))):
            if page.is_file() and page.name != "SKILL.md":
                found[page.stem.lower()] = page
    return found


def index_page() -> str:
    """Return the list of all topics and rules."""
    width = max(map(len, RULES))
    rules = [f"  {rule.id:{width}}  {rule.severity:7}  {rule.paragraphs[0]}" for rule in RULES.values()]
    terms = "Terms: `harness-spec explain glossary` lists them"
    return "\n".join([f"Topics: {', '.join(reference_pages())}", terms, "", "Rules:", *rules])
