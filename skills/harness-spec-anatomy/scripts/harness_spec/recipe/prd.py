"""What a PRD asks for: journeys, routes, files and scripts."""

from __future__ import annotations

import re
from functools import cached_property

from ..documents.markdown import Block, Markdown
from .journeys import Journey, find_journeys, sections
from .routes import Route, RouteSet, is_app_route, routes_in, routes_of_files

_OUT_OF_SCOPE = (
    r"(?i)non[- ]?goals?|out[- ]of[- ]scope|not in (?:scope|this increment)|must not"
    r"|^(?:future|later) (?:user )?(?:journeys|work|increments)|非目標|対象外|スコープ外|やらないこと"
)
_PUT_OFF = (
    r"(?i)\b(?:do not|don't) (?:build|add|create|implement)\b.{0,200}\byet\b"
    r"|\b(?:comes?|follows?) (?:in|with) (?:a later|the next) increment"
)


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.;]\s)|(?<=。)", text)


def _without_what_is_put_off(text: str) -> str:
    if "yet" not in text and "increment" not in text:
        return text
    return "".join(each for each in _sentences(text) if not re.search(_PUT_OFF, each.replace("\n", " ")))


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
        return "\n".join(_without_what_is_put_off(block.text) for block in self._asked)

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @cached_property
    def journeys(self) -> list[Journey]:
        return find_journeys(self.markdown, self.excluded)

    @cached_property
    def route_list(self) -> list[Route]:
        return routes_in(self.text) + [route for route in routes_of_files(self.text) if is_app_route(route)]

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
        name = rf"{re.escape(path)}(?![A-Za-z0-9_/-])"
        verb = r"(?<!not )(?<!never )(?<!n't )\b(?:remove|delete|move|rename|drop)\b"
        gone = r"no longer exist|(?:is|are|be) (?:removed|deleted|moved|renamed|gone)|(?:削除|移動)(?!しな|せず)"
        asking = rf"(?i){verb}.{{0,80}}{name}|{name}(?:(?!\bnot\b|never).){{0,60}}(?:{gone})"
        return path in self._names and any(re.search(asking, each) for each in _sentences(self.text) if path in each)

    @property
    def deliverables(self) -> list[str]:
        """The files listed under "Deliverables"."""
        bodies = (body for head, body in sections(self.markdown.blocks) if head.text.casefold() == "deliverables")
        named = (re.match(r"`([^`/\s][^`\s]*\.\w+)`", block.text) for body in bodies for block in body)
        return [found[1] for found in named if found]
