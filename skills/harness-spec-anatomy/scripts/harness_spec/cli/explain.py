"""The handler of `explain`."""

from __future__ import annotations

from argparse import Namespace

from ..parsing.escaping import format_code
from ..recipe.typo_suggestions import closest_name
from ..report.explain_pages import index_page, reference_pages, rule_page
from ..rules import RULES
from .terminal import refuse, show


def run_explain(arguments: Namespace) -> int:
    topics = reference_pages()
    names = [topic.lower().removesuffix(".md") for topic in arguments.topics]
    for name in names:
        if name not in RULES and name not in topics:
            near = closest_name(name, [*RULES, *topics])
            hint = f"did you mean `{near.name}`?" if near else "to list them, run `harness-spec explain`"
            return refuse(f"there is no rule or topic {format_code(name)}; {hint}")
    found = [rule_page(RULES[name]) if name in RULES else topics[name].read_text(encoding="utf-8") for name in names]
    show(found or [index_page()])
    return 0
