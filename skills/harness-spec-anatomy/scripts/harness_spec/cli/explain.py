"""The handler of `explain`."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from ..parsing.escaping import format_code
from ..recipe.typo_suggestions import closest_name
from ..report.explain_pages import index_page, reference_pages, rule_page
from ..report.glossary import Glossary
from ..rules import RULES
from .terminal import refuse, show

_MAX_TERM_WORDS = 3


def _join_terms(words: list[str], glossary: Glossary) -> list[str]:
    """Return the names in `words`. Neighbours that make one term, such as `cold` and `read`, are joined."""
    names = []
    while words:
        lengths = range(_MAX_TERM_WORDS, 1, -1)
        length = next((count for count in lengths if glossary.entry(" ".join(words[:count]))), 1)
        names.append(" ".join(words[:length]))
        words = words[length:]
    return names


def _explanation(name: str, topics: dict[str, Path], glossary: Glossary) -> str | None:
    """Return the text for a name. A rule or a page wins over a term of the same name."""
    if name in RULES:
        return rule_page(RULES[name])
    if name in topics:
        return topics[name].read_text(encoding="utf-8")
    return glossary.entry(name)


def run_explain(arguments: Namespace) -> int:
    topics = reference_pages()
    glossary = Glossary(topics["glossary"].read_text(encoding="utf-8") if "glossary" in topics else "")
    words = [topic.lower().removesuffix(".md") for topic in arguments.topics]
    texts = []
    for name in _join_terms(words, glossary):
        text = _explanation(name, topics, glossary)
        if text is None:
            known = [*glossary.terms, *RULES, *topics]
            near = closest_name(" ".join(words), known) or closest_name(name, known)
            hint = f"did you mean `{near.name}`?" if near else "to list them, run `harness-spec explain`"
            return refuse(f"there is no rule, topic or term {format_code(name)}; {hint}")
        texts.append(text)
    show(texts or [index_page()])
    return 0
