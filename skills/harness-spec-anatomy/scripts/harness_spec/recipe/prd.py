"""What a PRD asks for: journeys, routes, files and scripts."""

from __future__ import annotations

import re
from functools import cached_property

from ..parsing.markdown import Block, Markdown
from ..parsing.nodes import Position
from .drawn_file_trees import tree_files
from .journeys import Journey, find_journeys, sections
from .prd_headings import is_out_of_scope_heading
from .routes import Route, RouteSet, is_app_route, looks_like_folder, paths_in, routes_in, routes_of_files


class Prd:
    def __init__(self, markdown: Markdown) -> None:
        self.markdown = markdown
        self.path = markdown.path

    @cached_property
    def excluded(self) -> set[int]:
        """Lines of the blocks under "Non-goals": what is named there is not asked for."""
        blocks = self.markdown.blocks
        lines: set[int] = set()
        for heading, body in sections(blocks):
            is_title = heading.level == 1 and len(body) + 1 == len(blocks)
            if not is_title and is_out_of_scope_heading(heading.text):
                lines.update(block.line for block in (heading, *body))
        return lines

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
        """Also holds paths that look like files, such as `/feed.xml`: whoever asks has declared it as a route."""
        unusual = [route for route in paths_in(self.text) if not is_app_route(route) or looks_like_folder(route)]
        return RouteSet([*self.route_list, *unusual, *routes_of_files(self.text)])

    @cached_property
    def mentioned_paths(self) -> RouteSet:
        """Every path that it names, even after words such as "mirror node"."""
        return RouteSet(paths_in(self.text))

    def marks_as_name(self, name: str) -> bool:
        """Tell whether the PRD has `name` in quotes or code marks, or as a step of a path, and not only as a word."""
        escaped = re.escape(name)
        quoted = rf"[`\"'\u201c\u300c]{escaped}[`\"'\u201d\u300d]"
        return bool(re.search(rf"{quoted}|/{escaped}(?![\w-])|(?<![\w-]){escaped}/", self.text))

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
        if path.isalpha() and path.islower():  # a bare word such as "docs" is only prose
            return self.marks_as_name(path)
        if "." not in steps[-1]:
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

    def place_of(self, text: str) -> Position:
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
