"""Add journeys and increments to the kept brief, and remove them from it."""

from __future__ import annotations

from ...parsing.escaping import format_code
from ...parsing.nodes import KeyPath, Node
from ...recipe.journeys import normalized_words
from ...recipe.routes import Route, RouteSet, parse_route, routes_of_files
from ..generate.recipe_files import Data
from .editor import BriefEditor


def _pages_of(journey: Node) -> list[Route]:
    """Return the routes that a journey and its assertions open."""
    nodes = [journey["route"], journey["example"], *(claim["route"] for claim in journey["assertions"].items)]
    return [parse_route(node.string) for node in nodes if node.string]


def add_journey(brief: BriefEditor, index: int, journey: Data) -> None:
    """Append a journey to the increment at `index`. Its `files` and `contains` join those of the increment."""
    increment: KeyPath = ("increments", index)
    own = {key: value for key, value in journey.items() if key not in ("files", "contains")}
    brief.append((*increment, "journeys"), own)
    _add_missing(brief, (*increment, "files"), journey.get("files") or [])
    for path, needles in (journey.get("contains") or {}).items():
        if needles:
            _add_missing(brief, (*increment, "contains", path), needles)
        else:
            _add_missing(brief, (*increment, "files"), [path])
    brief.change.done.append(f"added {format_code(journey['title'])} to {brief.path}")


def _add_missing(brief: BriefEditor, key_path: KeyPath, texts: list[str]) -> None:
    for text in texts:
        if text not in (node.string for node in brief.filled.follow(key_path).items):
            brief.append(key_path, text)


def find_journeys(brief: BriefEditor, title: str, indexes: list[int]) -> list[KeyPath]:
    """Return the key path of each journey with this title in the increments at `indexes`."""
    wanted = normalized_words(title) or title
    return [
        key_path
        for key_path, journey in brief.journeys()
        if key_path[1] in indexes and (normalized_words(journey["title"].string) or journey["title"].string) == wanted
    ]


def _remove_page_files(brief: BriefEditor, increment: KeyPath, pages: list[Route]) -> None:
    """Remove the files of these pages from an increment, unless one of its journeys still opens the page."""
    filled = brief.filled.follow(increment)
    used = {route.segments for journey in filled["journeys"].items for route in _pages_of(journey)}
    unused = {route.segments for route in pages} - used
    files: list[tuple[KeyPath, str]] = [
        (("files", index), node.string) for index, node in enumerate(filled["files"].items)
    ]
    written_names = brief.written.follow(increment)["contains"].entries
    files += [(("contains", name), path) for name, path in zip(written_names, filled["contains"].entries)]
    for key_path, path in reversed(files):
        if any(route.segments in unused for route in routes_of_files(path)[:1]):
            brief.remove((*increment, *key_path))


def _remove_unbuilt_kept_pages(brief: BriefEditor) -> None:
    """Remove each page from `keep` that neither the app nor an earlier increment has now."""
    context, built = brief.change.context(), list[Route]()
    for index, increment in enumerate(brief.filled["increments"].items):
        for position, page in reversed(list(enumerate(increment["keep"].items))):
            route = parse_route(page.string)
            if context.project.pages.routes and not context.app_has(route) and not RouteSet(built).matches(route):
                brief.remove(("increments", index, "keep", position))
                brief.change.done.append(f"removed {format_code(page.string)} from `keep`, since nothing builds it now")
        built += [parse_route(journey["route"].string) for journey in increment["journeys"].items]


def remove_journey(brief: BriefEditor, key_path: KeyPath) -> None:
    """Remove a journey with its page files. It must not be its increment's only journey."""
    journey = brief.filled.follow(key_path)
    brief.remove(key_path)
    _remove_page_files(brief, key_path[:2], _pages_of(journey))
    brief.change.done.append(f"removed {format_code(journey['title'].string)} from {brief.path}")
    _remove_unbuilt_kept_pages(brief)


def add_increments(brief: BriefEditor, increments: list[Data]) -> None:
    for increment in increments:
        brief.append(("increments",), increment)
        brief.change.done.append(f"added increment {len(brief.written['increments'].items)} to {brief.path}")


def remove_increment(brief: BriefEditor, index: int) -> None:
    brief.remove(("increments", index))
    brief.change.done.append(f"removed increment {index + 1} from {brief.path}")
    _remove_unbuilt_kept_pages(brief)
