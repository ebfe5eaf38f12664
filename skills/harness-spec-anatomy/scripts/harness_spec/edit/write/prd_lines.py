"""Change whole lines of a PRD. The other lines, the line ends and the user's comments stay as they are."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from ...parsing.markdown import Block
from ...recipe.journeys import sections
from ...recipe.prd import Prd
from .change import Change
from .errors import EditError, located_message

COMMENT = r"<!--(?s:.*?)-->"


class PrdEditor:
    """Edits one PRD within a change. Lines count from 1."""

    def __init__(self, change: Change, path: str) -> None:
        self._change, self.path = change, path

    @property
    def prd(self) -> Prd:
        markdown = self._change.files.markdown(self.path)
        if problem := markdown.problem:
            raise EditError(located_message(problem.place, problem.message, problem.remedy))
        return Prd(markdown)

    def _lines_with_ends(self) -> list[str]:
        return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", self.prd.markdown.text.content)

    @property
    def lines(self) -> list[str]:
        return [line.rstrip("\r\n") for line in self._lines_with_ends()]

    def replace(self, first: int, last: int, new: list[str]) -> None:
        """Replace the lines from `first` to `last`, both included."""
        text, lines = self.prd.markdown.text, self._lines_with_ends()
        before = "".join(lines[: first - 1])
        before += text.newline if before and before[-1] not in "\r\n" else ""
        middle = "".join(line + text.newline for line in new)
        self._change.put(self.path, text.bom + before + middle + "".join(lines[last:]))

    def insert(self, after: int, new: list[str]) -> None:
        self.replace(after + 1, after, new)

    def remove(self, first: int, last: int) -> None:
        """Remove the lines from `first` to `last`, apart from HTML comments. Do not leave two blank lines together."""
        lines = ["", *self.lines, ""]
        comments = re.findall(rf"(?m)(?:^[ \t]*)?{COMMENT}", "\n".join(lines[first : last + 1]))
        gap_left = not comments and first > 1 and not lines[first - 1].strip() and not lines[last + 1].strip()
        self.replace(
            first - 1 if gap_left else first, last, [line for comment in comments for line in comment.split("\n")]
        )

    def leave(self, line: int, task: str) -> None:
        """Tell the user what to do about a line."""
        self._change.left.append(f"{self.path}:{line}: {task}")

    def section(self, heading: str) -> list[Block]:
        """Return the section's heading and body, or an empty list."""
        found = sections(self.prd.markdown.blocks)
        return next(([head, *body] for head, body in found if head.text.casefold() == heading.casefold()), [])

    def remove_if_empty(self, heading: str) -> None:
        if len(blocks := self.section(heading)) == 1:
            self.remove(blocks[0].line, blocks[0].last_line)

    def extend_section(self, heading: str, new: list[str]) -> None:
        """Add lines to the end of a section. If the PRD has no such section, add it at the end."""
        if blocks := self.section(heading):
            self.insert(blocks[-1].last_line, new if blocks[-1].kind == "item" else ["", *new])
        else:
            lines = self.lines
            self.insert(len(lines), [*([""] if lines and lines[-1].strip() else []), f"## {heading}", "", *new])

    def revise_section(self, heading: str, old: list[str], new: list[str], create: bool = False) -> None:
        """Apply the change from `old` to `new` to a section that was written as `old`, and keep the user's edits."""
        blocks = self.section(heading)
        if not blocks or old == new:
            if create and new and not blocks:
                self.extend_section(heading, new)
            return
        first, last = blocks[0].last_line + 1, blocks[-1].last_line
        lines, position = self.lines[first - 1 : last], 0
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            for line in old[start:end]:
                if line in lines[position:]:
                    position = lines.index(line, position)
                    if tag == "equal":
                        position += 1
                    else:
                        del lines[position]
            if tag != "equal":
                position = position or len(lines)
                lines[position:position] = new[new_start:new_end]
                position += new_end - new_start
        outdated = set(old) - set(new) - {""}  # a line may stand there twice
        self.replace(first, last, [line for line in lines if line not in outdated])
