"""What a PRD asks for: journeys, routes, files and scripts."""

from __future__ import annotations

import re
from functools import cached_property

from ..documents.markdown import Block, Markdown
from ..documents.nodes import Place
from .file_trees import tree_files
from .journeys import Journey, find_journeys, sections
from .routes import Route, RouteSet, is_app_route, routes_in, routes_of_files

_OUT_OF_SCOPE = (
    r"(?i)non[- ]?goals?|out[- ]of[- ]scope|not in (?:scope|this increment)|must not"
    r"|^(?:future|later) (?:user )?(?:journeys|work|increments)|非目標|対象外|スコープ外|やらないこと"
)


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
        return "\n".join([*(block.text for block in self._asked), *self._drawn_files])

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
    def own_routes(self) -> list[Route]:
        """Once each, less those that read like another service's: `GET /orders`, unless a file here serves it."""
        served = RouteSet(routes_of_files(self.text))
        foreign = {
            r.segments for r in self.route_list if r.method and r.segments[:1] != ("api",) and not served.matches(r)
        }
        return list({r.segments: r for r in reversed(self.route_list) if r.segments not in foreign}.values())[::-1]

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

    def quotes(self, needle: str) -> bool:
        """Quotes, escapes and spacing in a needle are only the syntax around the name that a PRD would give."""
        return needle in self.markdown.text.content or _bare(needle).strip(" :=(),;{}<>") in self._bare_text

    @cached_property
    def _bare_text(self) -> str:
        return _bare(self.markdown.text.content)

    def place_of(self, text: str) -> Place:
        """Where the PRD first has this text, or failing that its last part."""
        content = self.markdown.text.content
        offsets = (content.find(each) for each in (f"`{text}`", text, text.rpartition("/")[2]))
        return self.markdown.text.place(next((offset for offset in offsets if offset >= 0), 0))

    @cached_property
    def _drawn_files(self) -> list[str]:
        return [path for block in self._asked if block.kind == "code" for path in tree_files(block.text)]

    @cached_property
    def deliverables(self) -> list[str]:
        """The files that are listed or drawn under "Deliverables"."""
        bodies = (body for head, body in sections(self.markdown.blocks) if "deliverable" in head.text.casefold())
        found: list[str] = []
        for block in (block for body in bodies for block in body):
            listed = re.match(r"[^`]{0,20}`([^`/\s][^`\s]*\.[A-Za-z]\w*)`", block.text)
            found += tree_files(block.text) if block.kind == "code" else [listed[1]] if listed else []
        return list(dict.fromkeys(found))


def _bare(text: str) -> str:
    return " ".join(re.sub("[\"'`\\\\\u2018\u2019\u201c\u201d]", "", text).split())
