"""Looks up the terms of the glossary page."""

from __future__ import annotations

import re

# An entry is one line: "- **Term**, **synonym**: the definition".
_ENTRY = re.compile(r"^- ((?:\*\*[^*]+\*\*(?:, )?)+): (.+)$", re.MULTILINE)
_BOLD = re.compile(r"\*\*([^*]+)\*\*")


def _normalize(term: str) -> str:
    """Return a term in lower case, with single spaces between its words and no apostrophes."""
    return " ".join(re.sub("[-_]", " ", re.sub("['\u2019]", "", term.lower())).split())


def _plural(term: str) -> str:
    if re.search("[^aeiou]y$", term):
        return f"{term[:-1]}ies"
    return f"{term}es" if term.endswith(("s", "x", "ch", "sh")) else f"{term}s"


class Glossary:
    """The entries of a glossary page, by term."""

    def __init__(self, page: str) -> None:
        self.terms: list[str] = []
        self._entries: dict[str, str] = {}
        for heading, definition in _ENTRY.findall(page):
            for term in _BOLD.findall(heading):
                self.terms.append(term.lower())
                name = _normalize(term)
                self._entries[name] = self._entries[_plural(name)] = f"{heading}: {definition}"

    def entry(self, term: str) -> str | None:
        """Return the entry of a term, which may be a plural or have hyphens for spaces."""
        return self._entries.get(_normalize(term))
