"""Rename a route in the kept brief, wherever the field makes certain that it means the app's page."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...parsing.data_edits import Edit
from ...parsing.nodes import KeyPath, Node
from ..generate.brief_errors import is_route
from ..shared_steps.page_mentions import PageMentions, is_existing_page, strings_under
from .editor import BriefEditor
from .placeholders import declared_values, names_in, rewritten


class _Field(NamedTuple):
    """A text of the brief, and the function that renames the route in that kind of text."""

    key_path: KeyPath
    rename: Callable[[str], str]
    is_key: bool = False  # the text is the last step of `key_path`, and not the value there


def _fields(root: Node, owner: KeyPath, keys: tuple[str, ...], rename: Callable[[str], str]) -> Iterator[_Field]:
    for key in keys:
        for key_path, _ in strings_under(root.follow(owner)[key], (*owner, key)):
            yield _Field(key_path, rename)


def _journey_fields(root: Node, journey: KeyPath, finder: PageMentions) -> Iterator[_Field]:
    yield from _fields(root, journey, ("route", "example"), finder.renaming.in_text)
    yield from _fields(root, journey, ("outcome", "states"), finder.renamed_step)
    for index in range(len(root.follow(journey)["assertions"].items)):
        assertion = (*journey, "assertions", index)
        yield from _fields(root, assertion, ("route",), finder.renaming.in_text)
        yield from _fields(root, assertion, ("verify",), finder.renamed_step)


def _all_fields(brief: BriefEditor, finder: PageMentions, app_has_it: bool) -> Iterator[_Field]:
    """Yield each text that may name the route. A page that the app has keeps its file, and must still work."""

    def renamed_file(path: str) -> str:
        return path if is_existing_page(brief.change, path) else finder.renaming.in_text(path)

    def renamed_prose(text: str) -> str:
        return text if app_has_it else finder.renamed_addresses(text)

    root = brief.written
    for key_path, _ in brief.journeys():
        yield from _journey_fields(root, key_path, finder)
    for index, node in enumerate(root["increments"].items):
        increment: KeyPath = ("increments", index)
        yield from _fields(root, increment, ("goal", "context", "given", "services", "non_goals"), renamed_prose)
        yield from _fields(root, increment, ("files",), renamed_file)
        if not app_has_it:
            yield from _fields(root, increment, ("keep",), finder.renaming.in_text)
        for path in node["contains"].entries:
            yield _Field((*increment, "contains", path), renamed_file, is_key=True)


def _rename_values(brief: BriefEditor, finder: PageMentions) -> None:
    """Rename each value that is a journey's route. A value that a needle uses stays, because a needle is code."""
    values, root = declared_values(brief), brief.written
    routes = [root.follow(key_path)[key].string for key_path, _ in brief.journeys() for key in ("route", "example")]
    needles = [node.string for increment in root["increments"].items for node in increment["contains"].walk()]
    for name in names_in("\n".join(routes), values):
        starts_route = any(route.startswith(f"${{{name}}}") for route in routes)
        if starts_route and is_route(values[name]) and name not in names_in("\n".join(needles), values):
            current = declared_values(brief)
            if current[name] == values[name]:  # otherwise it has moved with a value that it uses
                brief.set(("values", name), rewritten(root["values"][name].string, current, finder.renaming.in_text))


def rename_route(brief: BriefEditor, finder: PageMentions, app_has_it: bool) -> None:
    """Rename the route in the brief's values, routes, steps and page files."""
    old_values = declared_values(brief)
    if not app_has_it:
        _rename_values(brief, finder)
    # A value that was renamed is right already, so its placeholders stay as they are.
    values = dict(declared_values(brief).items() & old_values.items())
    edits = []
    for field in _all_fields(brief, finder, app_has_it):
        old = str(field.key_path[-1]) if field.is_key else brief.written.follow(field.key_path).string
        new = rewritten(old, values, field.rename)
        if new != old:
            edits.append(Edit(brief.path, "rename" if field.is_key else "set", field.key_path, new))
    brief.change.edit(brief.document, *edits)
