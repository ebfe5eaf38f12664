"""What a PRD asks for: journeys, routes, files and scripts."""

from __future__ import annotations

import re
from functools import cached_property

from ..documents.markdown import Block, Markdown
from .journeys import Journey, find_journeys, sections
from .routes import Route, RouteSet, routes_in

_OUT_OF_SCOPE = r"(?i)non[- ]?goals?|out of scope|not in scope|must not|非目標|対象外|スコープ外|やらないこと"


class Prd:
    def __init__(self, markdown: Markdown) -> None:
        self.markdown = markdown
        self.path = markdown.path

    @cached_property
    def excluded(self) -> set[int]:
        """Lines of the blocks under "Non-goals": what is named there is not asked for."""
        found = sections(self.markdown.blocks)
        return {b.line for head, body in found if re.search(_OUT_OF_SCOPE, head.text) for b in (head, *body)}

    @cached_property
    def _asked(self) -> list[Block]:
        return [block for block in self.markdown.blocks if block.line not in self.excluded]

    @cached_property
    def text(self) -> str:
        return "\n".join(block.text for block in self._asked)

    @cached_property
    def journeys(self) -> list[Journey]:
        return find_journeys(self.markdown, self.excluded)

    @cached_property
    def route_list(self) -> list[Route]:
        pages = re.findall(r"\bapp((?:/[^\s/`]{1,100}){1,20}?)/page\.[jt]sx?", self.text)
        from_files = [f"`{re.sub(r'/[(][^/]*[)]', '', page) or '/'}`" for page in pages]
        return routes_in("\n".join([self.text, *from_files]))

    @cached_property
    def routes(self) -> RouteSet:
        return RouteSet(self.route_list)

    @cached_property
    def _names(self) -> set[str]:
        """Every word that could be a path or a script's name."""
        tokens = re.findall(r"[\w./@:\[\]()+-]+", self.text) + re.findall(r"[A-Za-z0-9_./@:\[\]-]+", self.text)
        return {token.strip("():").rstrip(".:)").removeprefix("./").strip("/") for token in tokens}

    def names_file(self, path: str) -> bool:
        """By its path or the end of it. `page.tsx` alone names no file in particular."""
        steps = path.split("/")[-20:]
        generic = steps[-1].partition(".")[0] in ("page", "route", "index", "layout", "package") and len(steps) > 1
        endings = ("/".join(steps[start:]) for start in range(len(steps) - generic))
        if "." not in steps[-1]:  # a bare word such as "docs" is only prose
            return path in self._names or f"{path}/" in self.text
        return any(ending in self._names for ending in endings) or (" " in path and path in self.text)

    def names_script(self, script: str) -> bool:
        """A plain word such as "test" counts only where it is written as a script."""
        if script not in self._names:
            return False
        name = re.escape(script)
        as_script = rf"[`\"']{name}[`\"']|\b(?:yarn|npm|pnpm)\b[^`\n.]{{0,60}} {name}(?![\w:-])|\b{name} script"
        return ":" in script or bool(re.search(rf"{as_script}|script (?:named |called )?{name}\b", self.text))

    def asks_to_remove(self, path: str) -> bool:
        asking = rf"(?i)(?<!not )(?<!never )(?<!n't )\b(?:remove|delete)\b[^\n.]{{0,40}}{re.escape(path)}(?![\w/-])"
        return path in self._names and bool(re.search(asking, self.text))

    @property
    def deliverables(self) -> list[str]:
        """The files listed under "Deliverables"."""
        bodies = (body for head, body in sections(self.markdown.blocks) if head.text.casefold() == "deliverables")
        named = (re.match(r"`([^`/\s][^`\s]*\.\w+)`", block.text) for body in bodies for block in body)
        return [found[1] for found in named if found]
