"""Reads what a PRD asks for: journeys, routes, files and scripts."""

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
    def out_of_scope_lines(self) -> set[int]:
        """Return the lines of the blocks under a heading such as "Non-goals". The PRD does not ask for those."""
        blocks = self.markdown.blocks
        lines: set[int] = set()
        for heading, body in sections(blocks):
            is_title = heading.level == 1 and len(body) + 1 == len(blocks)
            if not is_title and is_out_of_scope_heading(heading.text):
                lines.update(block.line for block in (heading, *body))
        return lines

    @cached_property
    def _in_scope_blocks(self) -> list[Block]:
        return [block for block in self.markdown.blocks if block.line not in self.out_of_scope_lines]

    @cached_property
    def text(self) -> str:
        """Return the text that is in scope, and the paths of its drawn file trees."""
        return "\n".join([*(block.text for block in self._in_scope_blocks), *self._drawn_files])

    @cached_property
    def folded(self) -> str:
        return self.text.casefold()

    @cached_property
    def journeys(self) -> list[Journey]:
        return find_journeys(self.markdown, self.out_of_scope_lines)

    @cached_property
    def route_list(self) -> list[Route]:
        """Return every route that the PRD names, in prose or by a page's file, with repeats."""
        return routes_in(self.text) + [route for route in routes_of_files(self.text) if is_app_route(route)]

    @cached_property
    def own_routes(self) -> list[Route]:
        """Return the app's routes, each once.

        A route such as `GET /orders` counts as another service's, unless the PRD names a file that serves it.
        """
        served = RouteSet(routes_of_files(self.text))
        foreign = {
            route.segments
            for route in self.route_list
            if route.method and route.segments[:1] != ("api",) and not served.matches(route)
        }
        # Each route keeps the spelling of its first mention and the order of its last mention.
        unique = {route.segments: route for route in reversed(self.route_list) if route.segments not in foreign}
        return list(reversed(unique.values()))

    @cached_property
    def routes(self) -> RouteSet:
        """Return the set in which to look up a path that is known to be a route.

        So it also holds paths that look like files, such as `/feed.xml`.
        """
        unusual = [route for route in paths_in(self.text) if not is_app_route(route) or looks_like_folder(route)]
        return RouteSet([*self.route_list, *unusual, *routes_of_files(self.text)])

    @cached_property
    def mentioned_paths(self) -> RouteSet:
        """Return every path that the PRD names, even after words such as "mirror node"."""
        return RouteSet(paths_in(self.text))

    def marks_as_name(self, name: str) -> bool:
        """Tell whether the PRD has `name` in quotes or code marks, or as a step of a path, and not only as a word."""
        escaped = re.escape(name)
        quoted = rf"[`\"'\u201c\u300c]{escaped}[`\"'\u201d\u300d]"
        return bool(re.search(rf"{quoted}|/{escaped}(?![\w-])|(?<![\w-]){escaped}/", self.text))

    @cached_property
    def _names(self) -> set[str]:
        """Return every word that could be a path or a script's name."""
        tokens = re.findall(r"[\w./@:\[\]()+-]+", self.text) + re.findall(r"[A-Za-z0-9_./@:\[\]-]+", self.text)
        return {token.strip("():").rstrip(".:)").removeprefix("./").strip("/") for token in tokens}

    def names_file(self, path: str) -> bool:
        """Return whether the PRD has this path or the end of it. A name such as `page.tsx` is not enough alone."""
        if path.isalpha() and path.islower():  # a bare word such as "docs" is only prose
            return self.marks_as_name(path)
        steps = path.split("/")[-20:]
        if "." not in steps[-1]:
            return path in self._names or f"{path}/" in self.text
        endings = ["/".join(steps[start:]) for start in range(len(steps))]
        if len(steps) > 1 and steps[-1].partition(".")[0] in ("page", "route", "index", "layout", "package"):
            endings.pop()
        return any(ending in self._names for ending in endings) or (" " in path and path in self.text)

    def names_script(self, script: str) -> bool:
        """Return whether the PRD names a script. A plain word such as "test" must be written as a script."""
        if script not in self._names:
            return False
        name = re.escape(script)
        as_script = rf"[`\"']{name}[`\"']|\b(?:yarn|npm|pnpm)\b[^`\n.]{{0,60}} {name}(?![\w:-])|\b{name} script"
        return ":" in script or bool(re.search(rf"{as_script}|script (?:named |called )?{name}\b", self.text))

    def contains_needle(self, needle: str) -> bool:
        """Return whether the PRD has the text of a needle, ignoring quotes, escapes and spacing."""
        return (
            needle in self.markdown.text.content or _without_quotes(needle).strip(" :=(),;{}<>") in self._unquoted_text
        )

    @cached_property
    def _unquoted_text(self) -> str:
        return _without_quotes(self.markdown.text.content)

    def position_of(self, text: str) -> Position:
        """Return the position of `text` in the PRD, or else of its last path segment, or else the file's start."""
        content = self.markdown.text.content
        offsets = (content.find(form) for form in (f"`{text}`", text, text.rpartition("/")[2]))
        return self.markdown.text.place(next((offset for offset in offsets if offset >= 0), 0))

    @cached_property
    def _drawn_files(self) -> list[str]:
        return [path for block in self._in_scope_blocks if block.kind == "code" for path in tree_files(block.text)]

    @cached_property
    def deliverables(self) -> list[str]:
        """Return the files that are listed or drawn under "Deliverables"."""
        found: list[str] = []
        for heading, body in sections(self.markdown.blocks):
            if "deliverable" in heading.text.casefold():
                for block in body:
                    found += _listed_files(block)
        return list(dict.fromkeys(found))


def _listed_files(block: Block) -> list[str]:
    """Return the files that a block draws as a tree, or the one that it names in backticks near its start."""
    if block.kind == "code":
        return tree_files(block.text)
    listed = re.match(r"[^`]{0,20}`([^`/\s][^`\s]*\.[A-Za-z]\w*)`", block.text)
    return [listed[1]] if listed else []


def _without_quotes(text: str) -> str:
    return " ".join(re.sub("[\"'`\\\\\u2018\u2019\u201c\u201d]", "", text).split())
