"""Find the mistakes in a brief, each with its line."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...checker.result import Finding
from ...parsing import limits
from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import Document, Node
from ...recipe.journeys import normalized_words
from ...recipe.routes import Route, RouteSet, parse_route
from ...recipe.schema import Field, SchemaViolation, find_violations
from ...rule_api.context import CheckContext
from ...rule_api.hits import Hit, Trait
from ...rule_api.violation_hits import hit_for_violation, key_name
from ..write.change import Change
from ..write.errors import EditError, located_message
from .markdown_text import prose


def raise_if_any(hits: Iterable[Hit]) -> None:
    """Raise EditError with one reason for each hit, if there are any."""
    found = sorted((hit.place, hit.message, hit.remedy) for hit in hits)
    if found:
        raise EditError(*(located_message(*error) for error in found[: limits.MAX_VIOLATIONS]))


def _truncated_text_errors(brief: Document) -> Iterator[Hit]:
    """Yield the texts that YAML silently ends early. The rest would never reach the recipe."""
    for node in brief.root.walk():
        if node.style or node.type not in ("string", "number"):
            continue
        rest = brief.text.content[node.end : node.end + 8]
        if re.match(r" #\d" if node.source.isascii() and " " not in node.source else r" #\w", rest):
            yield Hit(node, "YAML takes the rest of this text, from ` #`, for a comment", "put the text in quotes")
        elif node.source[-1:].isdigit() and re.match(r",\d{3}(?!\d)", rest):
            yield Hit(node, "inside brackets, YAML splits this text at the number's comma", "put the text in quotes")


def _violation_message(violation: SchemaViolation) -> str:
    """Say what is wrong with a value. `describe` would add what the harness does with it, but it reads no brief."""
    name = format_code(key_name(violation.key_path)) if violation.key_path else "the file"
    if violation.kind == "missing":
        return f"{name} is missing"
    if violation.kind == "value" and (violation.field.choices or violation.field.positive):
        return f"{name} is not a value that is allowed"
    if violation.kind == "value" or violation.node.type == "null":
        return f"{name} is empty"
    return f"{name} is a {violation.node.type}"


def schema_errors(brief: Document, shape: Field) -> Iterator[Hit]:
    """Yield the brief's unknown keys, missing keys and wrong values."""
    yield from _truncated_text_errors(brief)
    for violation in find_violations(brief.root, shape):
        if violation.kind != "unknown":
            yield hit_for_violation(brief, violation)._replace(message=_violation_message(violation))
            continue
        if violation.meant:
            remedy = f"did you mean `{violation.meant.name}`?"
        else:
            remedy = f"use {format_list(violation.field.keys or (), 12)}"
        yield Hit(violation.node.key_or_self, f"a brief has no {format_code(key_name(violation.key_path))}", remedy)


def path_errors(paths: Iterable[Node]) -> Iterator[Hit]:
    for path in paths:
        outside = ".." in path.string.split("/") or re.match(r"[/~]|[A-Za-z]:", path.string)
        if outside or re.search(r"[\\`]", path.string) or not path.string.isprintable():
            yield Hit(path, "this is not a path inside the project", "write it from the project root, with `/`")


def requested_files(owner: Node) -> list[Node]:
    """Return the files that an increment, or an added journey, asks for."""
    return [*owner["files"].strings, *(needles.key_or_self for needles in owner["contains"].entries.values())]


def file_errors(owner: Node) -> Iterator[Hit]:
    yield from path_errors(requested_files(owner))
    for needle in (needle for needles in owner["contains"].entries.values() for needle in needles.strings):
        if re.search(r"[\x00-\x1f]", needle.string):
            yield Hit(needle, "a formatter would undo this line break or tab", "list each line as a separate text")


def is_route(text: str) -> bool:
    return bool(re.fullmatch(r"/(?!/)[^\s`\x00-\x1f\x7f-\x9f\ud800-\udfff]*", text))


def _route_errors(routes: Iterable[Node]) -> Iterator[Hit]:
    for route in routes:
        if route.string and not is_route(route.string):
            yield Hit(route, f"{format_code(route.string)} is not a route", "write a path of the app, such as `/tips`")


def _kept_page_errors(pages: list[Node], context: CheckContext, built: RouteSet) -> Iterator[Hit]:
    yield from _route_errors(pages)
    for node in (node for node in pages if is_route(node.string)):
        route = parse_route(node.string)
        if route.is_pattern:
            yield Hit(node, "a browser cannot open a pattern", "fill in each variable part")
        elif context.project.pages.routes and not context.app_has(route) and not built.matches(route):
            yield Hit(
                node, f"the app has no page {format_code(node.string)} to keep", "correct it, or make it a journey"
            )


def journey_errors(journey: Node, graded: bool, chain: bool) -> Iterator[Hit]:
    """Yield a journey's mistakes. `graded` says that EVALUATE is on, and `chain` that CHAIN is on."""
    assertions = journey["assertions"].items
    yield from _route_errors((journey["route"], journey["example"], *(assertion["route"] for assertion in assertions)))
    example = parse_route(journey["example"].string)
    if example.text and (example.is_pattern or not RouteSet([parse_route(journey["route"].string)]).matches(example)):
        yield Hit(journey["example"], "this is not a real path that fits `route`", "fill in each variable part")
    if graded and not assertions:
        yield Hit(journey, "EVALUATE is on, but this journey has no assertion", "add one under `assertions`")
    for assertion in assertions:
        if graded and assertion["signer"].value and not chain:
            yield Hit(assertion["signer"], "the test signer needs CHAIN", "turn that stage on, or remove `signer`")
        if assertion["spends_hbar"] and not assertion["signer"].value:
            yield Hit(assertion["spends_hbar"], "only the test signer spends", "set `signer: true`, or remove this")


def increment_errors(
    increments: list[Node], context: CheckContext, built: list[Route], graded: bool, chain: bool
) -> Iterator[Hit]:
    """Yield the mistakes in these increments. `built` holds the routes of the increments before them."""
    if len(increments) > limits.MAX_INCREMENTS:
        message = f"there are more than {limits.MAX_INCREMENTS} increments, which is past the limit"
        yield Hit(increments[limits.MAX_INCREMENTS], message, "split the recipe")
    for increment in increments:
        yield from file_errors(increment)
        yield from _kept_page_errors(increment["keep"].strings, context, RouteSet(built))
        built = [*built, *(parse_route(journey["route"].string) for journey in increment["journeys"].items)]
        titles = set()
        for journey in increment["journeys"].items:
            yield from journey_errors(journey, graded, chain)
            title = "".join(normalized_words(journey["title"].string)) or journey["title"].string
            if title in titles:
                yield Hit(journey["title"], "another journey of this increment has the same title", "rename one")
            titles.add(title)


def _source_in_brief(change: Change, finding: Finding, texts: list[Node]) -> Node | None:
    """Return the text of the brief that was written to the line of this finding."""
    lines = (change.pending.get(finding.path) or "").split("\n")
    line = lines[finding.line - 1] if finding.line <= len(lines) else ""
    if finding.path.endswith(".md"):
        typed = [node for node in texts if line.strip() and line.strip() in map(str.strip, node.string.split("\n"))]
        found = typed or [node for node in texts if prose(node.string) in line]
    else:
        document = (change.files.json if finding.path.endswith(".json") else change.files.yaml)(finding.path)
        values = {node.string for node in document.root.walk() if line and node.place.line == finding.line}
        found = [node for node in texts if node.string.strip() in values]
    return max(found, key=lambda node: len(node.string), default=None)


def errors_in_output(change: Change, brief: Document) -> Iterator[Hit]:
    """Check what is about to be written, and yield each new finding at the line of the brief that caused it.

    Findings about the project itself are not the brief's mistakes, and are left out.
    """
    paths = [file for node in brief.root.walk() if node["contains"].entries for file in requested_files(node)]
    texts = [node for node in (*brief.root.walk(), *paths) if node.string.strip()]
    for finding in change.outcome()[1][:20]:
        origin = brief.root if finding.traits & Trait.ABOUT_WHOLE_FILE else _source_in_brief(change, finding, texts)
        if origin and finding.path in change.pending and not finding.traits & (Trait.ABOUT_PROJECT | Trait.ABOUT_PIN):
            yield Hit(origin, f"{finding.message} [{finding.rule}]", finding.remedy)
