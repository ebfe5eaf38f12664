"""Decides whether a PRD gives a name that an acceptance test uses."""

from __future__ import annotations

import re
from enum import IntEnum

from .acceptance import NAME_PREFIX, SUITES
from .prd import Prd
from .tested_names import TestedName

_MARKED = (
    r"`+([^`\n]+)`+",
    r'"([^"\n]+)"',
    r"(?<!\w)'([^'\n]+)'(?!\w)",
    r"[\u201c\u2018\u300c\u300e\u00ab]([^\u201d\u2019\u300d\u300f\u00bb\n]{1,200})[\u201d\u2019\u300d\u300f\u00bb]",
    r"\*\*([^*\n]+)\*\*",
)
_REPEATED_TITLE = re.compile(r"^\*\*[^*]+\*\*(?= \(`/)")  # of an earlier journey, under "Already built"
_PATH_OR_COMMAND = re.compile(r"/\S*|\S*/\S*\.\w+|\S*\.(?:md|json|[jt]sx?)|(?:yarn|npm|npx|pnpm|node)[ @].*")


class Mention(IntEnum):
    """How a PRD has a name. A higher value is stronger."""

    NONE = 0
    ORDINARY_WORDS = 1  # only as lower-case words of a sentence, which a builder need not take for a name
    GIVEN = 2


def _without_marked(text: str) -> str:
    for pattern in _MARKED:
        text = re.sub(pattern, "\n", text)
    return text


def _whole_words(text: str, name: TestedName) -> re.Pattern[str]:
    """Return a pattern for `text` as whole words. Only ASCII continues a word, since Japanese has no spaces."""
    inside = "A-Za-z0-9_-" if name.kind == "test id" else "A-Za-z0-9_"
    pattern = rf"(?<![{inside}]){re.escape(text)}(?![{inside}]|\.js\b)"  # "Next.js" does not give "Next"
    return re.compile(pattern, 0 if name.match_case else re.IGNORECASE)


def _texts(prd: Prd) -> list[str]:
    """Return the text of each block that is in scope. Journey titles and our lines about the gates are left out."""
    titles = {journey.place.line: journey.title for journey in prd.journeys}
    found = []
    for block in prd.markdown.blocks:
        if block.line in prd.out_of_scope_lines or any(suite.command in block.text for suite in SUITES):
            continue
        text = block.text.replace(f"**{titles[block.line]}**", "", 1) if block.line in titles else block.text
        text = _REPEATED_TITLE.sub("", text)
        text = " ".join(re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text).split())
        found.append(f"`{text.replace('`', '')}`" if block.kind == "code" else text)
    return found


class GivenNames:
    """The names in one PRD."""

    def __init__(self, prd: Prd) -> None:
        texts = _texts(prd)
        marked = [span.strip() for text in texts for pattern in _MARKED for span in re.findall(pattern, text)]
        listed = [text.partition(NAME_PREFIX)[2] for text in texts if NAME_PREFIX in text]
        self.lists_names = bool(listed)
        self._code = "\n".join(marked)
        # Texts in quotes, code marks or bold. `yarn next:build` does not name a button "Next".
        self._marked = [span for span in marked if not _PATH_OR_COMMAND.fullmatch(span)]
        self._listed = "\n".join(map(_without_marked, listed))
        self._prose = "\n".join(map(_without_marked, texts))

    def _is_set_apart(self, text: str, name: TestedName) -> bool:
        """Tell whether a marked or listed name matches `text` by the rules of the test's locator."""
        if name.kind == "identifier":
            return bool(_whole_words(text, name).search(f"{self._code}\n{self._listed}")) or f"{text}(" in self._prose
        if name.whole:
            is_marked = any(span == text or span.endswith(f"={text}") for span in self._marked)
            return is_marked or bool(_whole_words(text, name).search(self._listed))
        names = "\n".join([*self._marked, self._listed])
        return text in names if name.match_case else text.casefold() in names.casefold()

    def _mention(self, text: str, name: TestedName) -> Mention:
        if self._is_set_apart(text, name):
            return Mention.GIVEN
        in_prose = _whole_words(text, name).findall(self._prose)
        if not in_prose:
            return Mention.NONE
        is_ordinary = name.kind != "text" and all(re.fullmatch("[a-z ]+", words) for words in in_prose)
        return Mention.ORDINARY_WORDS if is_ordinary else Mention.GIVEN

    def mention(self, name: TestedName) -> Mention:
        """Return the strongest mention of any text that would satisfy the test."""
        return max(self._mention(text, name) for text in name.choices)
