"""Reads a review of any layout: its passages, which of them are called blockers, and its verdict."""

from __future__ import annotations

import re
from typing import NamedTuple

_BLOCKS = r"block(?:ers?|ing)|must[- ](?:be )?fix(?:ed)?|show-?stoppers?|ブロッカー|致命的"
_LABEL = rf"(?:{_BLOCKS}|error|warning)"
_LABELLED = rf"^[\W\d]*{_LABEL}\b|[(\[|—–:][\W ]*(?:{_BLOCKS})[* ]*(?:[)\]|.:]|$)|\b(?:is|are) (?:an? )?(?:{_BLOCKS})"
_SOFT = (
    rf"\b(?:no|non|not|zero|0|nothing)\W+(?:\w+ ){{0,2}}(?:{_BLOCKS})|n't (?:a )?block|(?:{_BLOCKS})\W*(?:none|なし)"
    r"|ブロッカー(?:では|は)(?:ない|ありません)"
)
_MINOR = r"advice|advisory|minor|optional|suggestions?|nits?|notes?|助言|軽微"
_CLEARED = (
    r"\b(?:is|are|looks?|seems?) (?:all |both )?(?:fine|sound|ok|okay|good)\b|\bno (?:problem|issue|fault)s?\b"
    r"|nothing found|問題(?:なし|はありません|ありません)"
)
_VERDICT = (
    r"(?P<no>(?:\bnot|n't)\W+(?:yet |quite )?ready|\bno-go\b|実行不可|準備(?:が|は)?できていません)|\bready\b|実行可能"
)


def has(pattern: str, text: str) -> bool:
    """Word boundaries are ASCII, so that `E3` is found in the midst of Japanese."""
    return bool(re.search(pattern, text.replace("’", "'"), re.I | re.A | re.M))


def readable(reply: str) -> bool:
    """The graders' patterns are in English and Japanese."""
    common = re.findall(r"(?i)\b(?:the|is|are|and|not|to|of|it|that|with|ready)\b", reply)
    return has("[ぁ-ん]", reply) or len(common) * 20 >= len(reply.split())


class Passage(NamedTuple):
    titles: tuple[str, ...]  # the headings and lead-ins above it, outermost first
    text: str

    @property
    def whole(self) -> str:
        return "\n".join([*self.titles, self.text])

    @property
    def blocks(self) -> bool:
        """By its own label, or else by the nearest title that has one."""
        if has(_SOFT, self.text.partition("\n")[0]) or has(rf"\A[\W\d]*(?:{_MINOR})\b", self.text):
            return False
        if has(_LABELLED, self.text.replace("\n", " ")):
            return True
        for title in () if has(_CLEARED, self.text) or has(_VERDICT, self.text) else reversed(self.titles):
            if has(rf"{_SOFT}|\A[\W\d]*(?:{_MINOR})\b|{_VERDICT}", title):
                return False
            if has(rf"{_BLOCKS}|\A\W*critical\b", title):
                return True
        return False

    @property
    def clears(self) -> bool:
        """It only says that something is in order."""
        return has(_CLEARED, self.text) and not self.blocks and not has(r"\b(?:but|except|however)\b", self.text)


def _rank(line: str) -> int | None:
    """How high a title this line is for those below it."""
    if heading := re.match(r"(#+) ", line):
        return len(heading[1])
    if re.fullmatch(r"\*\*[^*\d]+\*\*:?\s*|[^\W\d][^.:]{0,25}:\s*", line):
        return 7
    if line.startswith("**"):
        return 8
    return 9 if line.rstrip().endswith(":") and line[0].isalpha() else None


def passages(reply: str) -> list[Passage]:
    """Headings, paragraphs, table rows and list items, each with whatever is indented or fenced below it."""
    found: list[Passage] = []
    titles: dict[int, str] = {}
    fenced, gap, margin = False, True, 0
    for line in re.sub(r"(?s)\A\s*```\w*\n(.*)\n```\s*\Z", r"\1", reply).splitlines():
        text, indent = line.strip(), len(line) - len(line.lstrip())
        fence = text.startswith("```")
        rank = None if fenced or indent or not text else _rank(text)
        starts = gap or rank is not None or bool(re.match(r"[-*+•] |\d+[.)] |\|", text))
        if found and (fenced or fence or indent > margin + 1 or not starts or not text):
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{text}".strip())
        elif text:
            titles = {level: title for level, title in titles.items() if rank is None or level < rank}
            found.append(Passage(tuple(titles.values()), text))
            titles.update({rank: text} if rank else {})
            margin = indent
        fenced, gap = fenced != fence, not text or text.startswith("#")
    return found


def verdict_of(reply: str) -> str | None:
    """That which follows the word "verdict", else the last line that starts with one, else the last of all."""
    for lead in (r"(?:verdict|判定|結論)[^\n]{0,60}?\W*", r"^\W*", ""):
        if found := list(re.finditer(f"{lead}(?:{_VERDICT})", reply.replace("’", "'"), re.I | re.A | re.M)):
            return "not ready" if found[-1]["no"] else "ready"
    return None
