"""The assertions of an evaluate checklist."""

from __future__ import annotations

from functools import cached_property

from ..parsing.nodes import Document, Node
from .routes import ZERO_OR_MORE_SEGMENTS, Route, parse_route, routes_in


def _routes_at(node: Node) -> list[tuple[Node, Route]]:
    """Return the routes in a field, which may hold one route, a list, or prose such as "/a and /b"."""
    found = []
    for item in node.items or [node]:
        text = (item["path"] or item).string.strip()
        if len(text.split()) == 1 and text.startswith(("/", "http://localhost", "http://127.0.0.1")):
            route = parse_route(text)
            if route.segments[:2] != ("api", "v1"):  # /api/v1 is a path of the mirror node
                found.append((item, route))
        else:
            found += [(item, route) for route in routes_in(text)]
    return found


class Assertion:
    """One claim of a checklist, which the evaluator verifies."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.id = node["id"].string or node["id"].source
        self.signer = node["executableWithTestSigner"].value is True
        journey = node["journey"]
        self.journey = journey.source if journey.type == "number" else journey.string.strip()
        verify = node["howToVerify"]
        self.steps = [step.string for step in verify.strings or [verify]]

    @cached_property
    def routes(self) -> list[tuple[Node, Route]]:
        return _routes_at(self.node["route"])

    @property
    def covers_whole_app(self) -> bool:
        """Return whether its `route` is a wildcard, or has words in place of a path."""
        written = self.node["route"].string.strip()
        return bool(written) and all(route.segments[:1] == (ZERO_OR_MORE_SEGMENTS,) for _, route in self.routes)

    @cached_property
    def visits(self) -> list[tuple[Node, Route]]:
        """Return its routes. If it has none, return the pages that its steps open."""
        steps = self.node["howToVerify"]
        return self.routes or [(steps, route) for route in routes_in("\n".join(self.steps)) if not route.method]


class Checklist:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.path = document.path
        self.assertions = [Assertion(node) for node in document.root["assertions"].items if node.entries]

    @cached_property
    def routes(self) -> list[tuple[Node, Route]]:
        """Return every route that the checklist declares, those of its assertions first."""
        declared = [pair for assertion in self.assertions for pair in assertion.routes]
        return declared + self.listed_routes

    @cached_property
    def listed_routes(self) -> list[tuple[Node, Route]]:
        """Return the routes under the top-level `routes` key."""
        return _routes_at(self.document.root["routes"])
