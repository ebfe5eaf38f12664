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


def _sample(title: str, sample: Sample, other: Sample) -> list[str]:
    lines = []
    for path, text in sample.items():
        if path == HOST or (title == "Good" and other.get(path, "") == text and sample != other):
            continue
        if text is None:
            lines += [f"{title}: no `{path}`", ""]
        else:
            # The manual is installed into projects, where a key in it would fail the harness's secret scan.
            shown = re.sub(r"[0-9a-f]{64,}", "<64 hex digits>", text).replace("\ufeff", "<BOM>").rstrip()
            lines += [
                f"{title}, `{path}`:",
                "",
                f"```{_LANGUAGES.get(path.rpartition('.')[2], 'text')}",
                shown,
                "```",
                "",
            ]
    return lines


def rule_page(rule: Rule) -> str:
    summary, *reason = rule.paragraphs
    lines = [f"### {rule.id}", "", f"**{rule.severity}**: {summary}", "", *reason, ""]
    return "\n".join(lines + _sample("Bad", rule.bad, {}) + _sample("Good", rule.good, rule.bad))


def rules_page() -> str:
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
            *(rule_page(r) for r in RULES.values() if r.check.__module__.endswith(f".{module}")),
        ]
    return "\n".join(lines)


def pages() -> dict[str, Path]:
    """The package reaches the skills' pages by links, which some installers drop."""
    package = Path(__file__).resolve().parents[1]
    skills = [package.parents[1], *map(Path, filter(None, [os.environ.get(SKILL_VARIABLE)]))]
    found = {}
    for home in (package, *(skill for skill in skills if (skill / "SKILL.md").is_file())):
        for page in (*sorted(home.glob("*.md")), *sorted(home.glob("references/*.md"))):
            if page.is_file() and page.name != "SKILL.md":
                found[page.stem.lower()] = page
    return found


def index_page() -> str:
    width = max(map(len, RULES))
    rules = [f"  {rule.id:{width}}  {rule.severity:7}  {rule.paragraphs[0]}" for rule in RULES.values()]
    return "\n".join([f"Topics: {', '.join(pages())}", "", "Rules:", *rules])
