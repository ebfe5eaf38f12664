"""Reads a review of any layout: its passages, which of them are called blockers, and its verdict."""

from __future__ import annotations

import re
from typing import NamedTuple

_BLOCKS = r"block(?:ers?|ing)|must[- ](?:be )?fix(?:ed)?|show-?stoppers?|ブロッカー|致命的"
_LABEL = rf"(?:{_BLOCKS}|error|warning)"
_LABELLED = rf"^[\W\d]*{_LABEL}\b|[(\[|—–:][\W ]*(?:{_BLOCKS})[* ]*(?:[)\]|.:]|$)|\b(?:is|are) (?:an? )?(?:{_BLOCKS})"
_SOFT = (
    rf"\b(?:no|non|not|zero|0|nothing)\W+(?:\w+ ){{0,2}}(?:{_BLOCKS})|(?:{_BLOCKS})\W*(?:none|なし)"
    r"|n't (?:\w+ ){0,2}block|ブロッカー(?:では|は)(?:ない|ありません)"
)
_MINOR = r"advice|advisory|minor|optional|suggestions?|nits?|notes?|助言|軽微"
_CLEARED = (
    r"\b(?:is|are|looks?|seems?) (?:all |both )?(?:fine|sound|ok|okay|good)\b|\bno (?:problem|issue|fault)s?\b"
    r"|\b(?:all|both|each) (?:follow from|match) the PRD|nothing found|問題(?:なし|はありません|ありません)"
)
_EXPLAINS = r"\A[*_]*(?:(?:suggested )?fix|remedy|why|impact|effect|rewording)[*_]*:"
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
    def lead(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def whole(self) -> str:
        return "\n".join([*self.titles, self.text])

    @property
    def blocks(self) -> bool:
        """By its own label, or else by the nearest title that has one."""
        if has(_SOFT, self.lead) or has(rf"\A[\W\d]*(?:{_MINOR})\b", self.text):
            return False
        if has(_LABELLED, self.lead) or has(rf"\bis an? (?:{_BLOCKS})", self.text):
            return True
        for title in () if has(f"{_CLEARED}|{_VERDICT}", self.lead) else reversed(self.titles):
            if has(rf"{_SOFT}|\A[\W\d]*(?:{_MINOR})\b|{_VERDICT}|\breview\b", title):
                return False
            if has(rf"{_BLOCKS}|\A\W*critical\b", title):
                return True
        return False

    @property
    def clears(self) -> bool:
        """It only says that something is in order."""
        return has(_CLEARED, self.lead) and not self.blocks and not has(r"\b(?:but|except|however)\b", self.text)


def _rank(line: str) -> int | None:
    """How high a title this line is for those below it."""
    if heading := re.match(r"(#+) ", line):
        return len(heading[1])
    if re.fullmatch(r"\*\*[^*\d]+\*\*:?\s*|[^\W\d][^.:]{0,25}:\s*", line):
        return 7
    if line.startswith("**"):
        return 8
    return 9 if line.rstrip().endswith(":") and line[0].isalpha() else None


def _opens_a_finding(title: str) -> bool:
    """`2. The route is a pattern` or `E3` heads one finding. `2. Judgement` and `3 blockers found` head several."""
    several = has(r"blockers|problems|issues|findings|faults|\breview\b", title) or has(_VERDICT, title)
    return not several and has(r"\bE\d|\A[#* ]+(?:\w+ ?)?\d+[.):]\W+\S+ \S+ \S", title)


def passages(reply: str) -> list[Passage]:
    """Headings, paragraphs, table rows and list items, each with what is indented, fenced or explained below it."""
    found: list[Passage] = []
    titles: dict[int, str] = {}
    fenced, gap, margin, finding = False, True, 0, 0  # `finding` is the rank of the open finding's title
    for line in re.sub(r"(?s)\A\s*```\w*\n(.*)\n```\s*\Z", r"\1", reply).splitlines():
        text, indent = line.strip(), len(line) - len(line.lstrip())
        fence = text.startswith("```")
        below = fenced or fence or not text or indent > margin + 1 or has(_EXPLAINS, text)
        rank = None if below else _rank(text)
        if finding and not below:
            below = not (rank and rank <= finding) and not has(rf"\A[-*] \W*(?:{_BLOCKS})|\A\W*verdict|\A---", text)
        if found and (below or not (gap or rank or finding or re.match(r"[-*+•] |\d+[.)] |\|", text))):
            found[-1] = found[-1]._replace(text=f"{found[-1].text}\n{text}".strip())
        elif text:
            titles = {level: title for level, title in titles.items() if rank is None or level < rank}
            found.append(Passage(tuple(titles.values()), text))
            margin, finding = indent, rank if rank and rank < 9 and _opens_a_finding(text) else 0
            titles.update({rank: text} if rank and not finding else {})
        fenced, gap = fenced != fence, not text or text.startswith("#")
    return found


def verdict_of(reply: str) -> str | None:
    """That which follows the word "verdict", else the last line that starts with one, else the last of all."""
    for lead in (r"(?:verdict|判定|結論)[^\n]{0,60}?\W*", r"^\W*", ""):
        if found := list(re.finditer(f"{lead}(?:{_VERDICT})", reply.replace("’", "'"), re.I | re.A | re.M)):
            return "not ready" if found[-1]["no"] else "ready"
    return None
