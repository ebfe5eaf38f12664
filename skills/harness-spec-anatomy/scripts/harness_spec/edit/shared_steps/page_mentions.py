"""Find the mentions of a path that certainly mean the app's own page.

The same path can be another service's, as `/tokens` is the mirror node's. So a mention counts only in a place that
is meant for a page. `rename-route` lists every other mention for the user.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ...parsing.markdown import Block
from ...parsing.nodes import KeyPath, Node, Position
from ...recipe.gates import asserted_path
from ...recipe.journeys import Journey
from ...recipe.model import Recipe
from ...recipe.prd import Prd
from ...recipe.routes import Route, RouteSet, parse_route, routes_of_files
from ..generate import already_built
from ..generate.prd_format import ALREADY_BUILT, CHECKS, DELIVERABLES, KEPT_PAGES_PREFIX, NEEDLES_PREFIX
from ..write.change import Change
from ..write.prd_lines import COMMENT
from .journey_layout import journey_blocks
from .route_replacement import Mention, RouteRenamer, with_mentions_renamed

_DEFAULT_PORT = "3000"
_PAGE_LISTS = (DELIVERABLES, "Routes", "Pages")
_NEEDLES = re.escape(NEEDLES_PREFIX) + ".*"
_METHOD = "(?:GET|POST|PUT|PATCH|DELETE) "
_ONLY_A_PATH = rf"`(?:{_METHOD}(?=/api/)|(?:https?://)?(?:localhost|127\.0\.0\.1)(?::\d+)?)?/[^\s`]*`"
# Each of these ends where a mention starts.
_OPENS = r"(?i)\b(?:open|visit|reload|(?:go|navigate|return) to) `?\Z"
_AFTER_TITLE = r"\*\* \(`(?:[^`\n]*`, such as `)?\Z"
_STARTS_ITEM = r"(?m)^[ \t]*(?:[-+*]|\d+[.)]|\|) +(?:The route )?[*`]*\Z"
_STARTS_CELL = r"\| *`?\Z"
_MAX_LOOK_BACK = 300


def strings_under(node: Node, key_path: KeyPath) -> Iterator[tuple[KeyPath, Node]]:
    """Yield every string at or below `node`, with its key path."""
    if node.type == "string":
        yield key_path, node
    children: list[tuple[str | int, Node]] = [*enumerate(node.items), *node.entries.items()]
    for step, child in children:
        yield from strings_under(child, (*key_path, step))


def is_existing_page(change: Change, path: str) -> bool:
    """Return whether `path` is the file of a page that the app has."""
    return bool(routes_of_files(path) and change.files.kind(asserted_path(path)))


def _blanked(text: str, patterns: list[str]) -> str:
    """Return the text with spaces in the place of every match, so that each position stays."""
    return re.sub("|".join(patterns), lambda found: re.sub(r"[^\r\n]", " ", found[0]), text, flags=re.M)


def _without_code(text: str) -> str:
    """Blank out the code spans that hold more than a path, and the requests to anything but the app's own API."""

    def blank(span: re.Match[str]) -> str:
        return span[0] if re.fullmatch(_ONLY_A_PATH, span[0]) else " " * len(span[0])

    return _blanked(re.sub(r"(`+)[^\n]+?\1", blank, text), [rf"\b{_METHOD}`?/(?!api/)\S*"])


def _comes_after(pattern: str, text: str, mention: Mention) -> bool:
    """Return whether `pattern` matches the text just before the mention."""
    return bool(re.search(pattern, text[max(mention.start - _MAX_LOOK_BACK, 0) : mention.start]))


def _is_opened(text: str, mention: Mention) -> bool:
    """Return whether the text says to open this path, as in "Open /tips"."""
    return _comes_after(_OPENS, text, mention) or bool(re.match(r"[!-~]* ?を開", text[mention.end : mention.end + 100]))


def _graded_routes(recipe: Recipe) -> dict[Position, list[Route]]:
    """Return the routes of each journey's assertions, by the journey's place."""
    routes: dict[Position, list[Route]] = {}
    for link in (link for links in recipe.links.values() for link in links if len(link.journeys) == 1):
        routes.setdefault(link.journeys[0].place, []).extend(route for _, route in link.assertion.routes)
    return routes


class PageMentions:
    """Finds the certain mentions of the route that `renaming` moves."""

    def __init__(self, renaming: RouteRenamer, recipe: Recipe) -> None:
        self.renaming = renaming
        self._graded = _graded_routes(recipe)
        port = re.search(r":(\d+)", recipe.smoke.root["server"]["url"].string)
        self._port = port[1] if port else _DEFAULT_PORT

    def _journey_page(self, text: str, journey: Journey, mentions: list[Mention]) -> list[Mention]:
        """Return the mention that gives a hand-written journey its page.

        The journey's assertions say which path that is. Without them, the journey must name no other page.
        """
        if graded := self._graded.get(journey.place):
            on_page = RouteSet(graded)
            mentions = [found for found in mentions if on_page.matches(parse_route(found.path))]
        elif not all(self.renaming.mentions(route.text) for route in journey.routes if route.is_page):
            return []
        counts = Counter(found.path for found in mentions)
        return [found for found in mentions if counts[found.path] == 1 or _comes_after(_STARTS_CELL, text, found)]

    def _is_own_address(self, text: str, mention: Mention) -> bool:
        """Return whether this is a page's file, or a full address on the app's dev server."""
        return mention.in_file_name or text.startswith(f":{self._port}/", mention.start)

    def renamed_addresses(self, text: str) -> str:
        """Return any prose with the new path in each page's file name and each full address on the dev server."""
        mentions = [found for found in self.renaming.mentions(text) if found.in_file_name]
        prose = _without_code(text)
        mentions += [found for found in self.renaming.mentions(prose) if self._is_own_address(prose, found)]
        return with_mentions_renamed(text, mentions)

    def renamed_step(self, step: str) -> str:
        """Return a `howToVerify` step with the new path wherever it opens the page or calls the app's own API."""
        prose = _without_code(step)
        mentions = [found for found in self.renaming.mentions(step) if found.in_file_name]
        for found in self.renaming.mentions(prose):
            if (
                self._is_own_address(prose, found)
                or _is_opened(prose, found)
                or _comes_after(rf"{_METHOD}\Z", prose, found)
            ):
                mentions.append(found)
        return with_mentions_renamed(step, mentions)

    def in_prd(self, prd: Prd, journeys: list[Journey], spared: list[str]) -> list[Mention]:
        """Return the certain mentions in a PRD, apart from those in text that a `spared` pattern matches."""
        text = _blanked(prd.markdown.text.content, [COMMENT, *spared, _NEEDLES])
        files = [found for found in self.renaming.mentions(text) if found.in_file_name]
        # An assertion repeats its journey's title, so a title stays as it is.
        titles = [re.escape(journey.title) for journey in journeys if self.renaming.mentions(journey.title)]
        return [*files, *self._in_blocks(prd, journeys, _without_code(_blanked(text, titles) if titles else text))]

    def _in_blocks(self, prd: Prd, journeys: list[Journey], text: str) -> Iterator[Mention]:
        by_line: dict[int, list[Mention]] = {}
        for found in self.renaming.mentions(text):
            by_line.setdefault(prd.markdown.text.place(found.start).line, []).append(found)

        def within(blocks: list[Block]) -> list[Mention]:
            lines = (n for block in blocks if block.kind != "code" for n in range(block.line, block.last_line + 1))
            return [found for line in lines for found in by_line.get(line, ()) if not found.in_file_name]

        def after(pattern: str, blocks: list[Block]) -> list[Mention]:
            return [found for found in within(blocks) if _comes_after(pattern, text, found)]

        yield from (found for found in within(prd.markdown.blocks) if self._is_own_address(text, found))
        yield from after(_STARTS_ITEM, already_built.blocks_under(prd, *_PAGE_LISTS))
        yield from after(_AFTER_TITLE, already_built.blocks_under(prd, ALREADY_BUILT))
        yield from within(
            [block for block in already_built.blocks_under(prd, CHECKS) if block.text.startswith(KEPT_PAGES_PREFIX)]
        )
        for journey in journeys:
            mentions = within(journey_blocks(prd, journeys, journey))
            after_title = [found for found in mentions if _comes_after(_AFTER_TITLE, text, found)]
            declares_route = "** (`/" in journey.text.partition("\n")[0]
            yield from after_title if declares_route else self._journey_page(text, journey, mentions)
            yield from (found for found in mentions if _is_opened(text, found))
