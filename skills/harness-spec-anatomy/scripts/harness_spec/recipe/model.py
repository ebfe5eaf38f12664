"""A recipe: the recipe file and every file that it names."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, NamedTuple

from ..parsing import limits
from ..parsing.files import Files
from ..parsing.markdown import Markdown
from ..parsing.nodes import ABSENT, Document, DocumentError, Node, Text
from ..releases.known_releases import Release
from .acceptance import Acceptance
from .checklist import Checklist
from .gates import Command, Gate, SecretPattern, commands_of, gates_of, patterns_of
from .journey_links import JourneyIndex, JourneyLink, Tracing, journeys_of, trace_checklist
from .journeys import Journey
from .loader_model import FileReference, Settings, is_recipe
from .prd import Prd
from .routes import Route, RouteSet, parse_route
from .schema import Field, SchemaViolation, find_violations
from .side_file_keys import CHECKLIST_SCHEMA, COMMANDS_SCHEMA, IGNORES_FILE, SMOKE_SCHEMA, STATIC_SCHEMA
from .spec_keys import PROMPTS_FOLDER

FileRole = Literal["PRD", "static validator", "command validator", "smoke file", "evaluate checklist"]

_NO_DOCUMENT = Document(Text("", ""))


class Increment(NamedTuple):
    """One PRD, with the checklist that grades it."""

    number: int  # from 1
    prd: Prd
    checklist: Checklist | None
    journeys: list[Journey]


class RecipePart(NamedTuple):
    """One file of the recipe, and how the recipe file names it."""

    role: FileRole
    reference: FileReference
    file: Document | Markdown


class ValidatedFile(NamedTuple):
    """A YAML or JSON file, with its schema and its violations of that schema."""

    document: Document
    shape: Field
    violations: list[SchemaViolation]


class Recipe:
    """The recipe file and the side files that it names. A side file is read when it is first used."""

    def __init__(self, files: Files, path: str, release: Release) -> None:
        self.files = files
        self.spec = files.yaml(path)
        self.settings = Settings(self.spec.root, release, files.root)
        self.foreign = not is_recipe(self.spec.root)  # another tool's file
        self.usable = bool(self.spec.root.entries) and not self.foreign

    def read_all(self) -> None:
        """Read every side file now, so that later calls read no file."""
        _ = self.parts, self.prompt_overrides, self.ignore_file
        self.acceptance.read_all()

    def _validator(self, name: str) -> Document:
        reference = self.settings.validator_file(name)
        if not reference or not self.usable:
            return _NO_DOCUMENT
        return (self.files.yaml if name == "playwright" else self.files.json)(reference.path)

    @cached_property
    def static(self) -> Document:
        return self._validator("static")

    @cached_property
    def command_validator(self) -> Document:
        return self._validator("commands")

    @cached_property
    def smoke(self) -> Document:
        return self._validator("playwright")

    @cached_property
    def _prds(self) -> dict[str, Prd]:
        paths = [prd.path for prd in self.settings.prds[: limits.MAX_INCREMENTS]] if self.usable else []
        return {path: Prd(self.files.markdown(path)) for path in paths}

    @cached_property
    def checklists(self) -> list[Checklist]:
        named = self.settings.checklists[: limits.MAX_INCREMENTS] if self.usable else []
        paths = dict.fromkeys(reference.path for reference in named)
        return [Checklist(self.files.json(path)) for path in paths]

    @property
    def prds(self) -> list[Prd]:
        return list(self._prds.values())

    @cached_property
    def increments(self) -> list[Increment]:
        by_path = {checklist.path: checklist for checklist in self.checklists}
        named = [by_path.get(reference.path) for reference in self.settings.checklists]
        found = []
        for index, reference in enumerate(self.settings.prds[: limits.MAX_INCREMENTS] if self._prds else []):
            position = index if self.settings.has_checklist_per_prd else 0
            prd, checklist = self._prds[reference.path], named[position] if position < len(named) else None
            found.append(Increment(index + 1, prd, checklist, journeys_of(prd, checklist)))
        return found

    @cached_property
    def tracings(self) -> dict[str, Tracing]:
        """Return the tracing of each checklist by its path, made from the first increment that it grades."""
        indexes = [JourneyIndex(increment.journeys) for increment in self.increments]
        found: dict[str, Tracing] = {}
        for index, increment in enumerate(self.increments):
            if increment.checklist and increment.checklist.path not in found:
                found[increment.checklist.path] = trace_checklist(increment.checklist, indexes, index)
        return found

    @cached_property
    def links(self) -> dict[str, list[JourneyLink]]:
        return {path: tracing.links for path, tracing in self.tracings.items()}

    @cached_property
    def parts(self) -> list[RecipePart]:
        """Return every file that the recipe file names, once for each role."""
        if not self.usable:
            return []
        found = []
        for prd in self.settings.prds[: limits.MAX_INCREMENTS]:
            found.append(RecipePart("PRD", prd, self.files.markdown(prd.path)))
        validators: list[tuple[FileRole, str, Document]] = [
            ("static validator", "static", self.static),
            ("command validator", "commands", self.command_validator),
            ("smoke file", "playwright", self.smoke),
        ]
        for role, name, document in validators:
            if reference := self.settings.validator_file(name):
                found.append(RecipePart(role, reference, document))
        for checklist in self.settings.checklists[: limits.MAX_INCREMENTS]:
            found.append(RecipePart("evaluate checklist", checklist, self.files.json(checklist.path)))
        first_uses: dict[tuple[FileRole, str], RecipePart] = {}
        for part in found:
            first_uses.setdefault((part.role, part.reference.path), part)
        return list(first_uses.values())

    @cached_property
    def validated_files(self) -> list[ValidatedFile]:
        """Return the recipe file, and every YAML or JSON side file that parsed, with their schema violations."""
        sides = [(self.static, STATIC_SCHEMA), (self.command_validator, COMMANDS_SCHEMA), (self.smoke, SMOKE_SCHEMA)]
        sides += [(checklist.document, CHECKLIST_SCHEMA) for checklist in self.checklists]
        found = [ValidatedFile(self.spec, self.settings.shape, self.settings.violations)]
        return found + [
            ValidatedFile(side, shape, find_violations(side.root, shape)) for side, shape in sides if side.root
        ]

    def has_violations(self, document: Document) -> bool:
        """Return whether a file has any schema violation."""
        return any(file.violations for file in self.validated_files if file.document is document)

    @cached_property
    def gates(self) -> list[Gate]:
        return gates_of(self.settings, self.static.root)

    @cached_property
    def patterns(self) -> list[SecretPattern]:
        return patterns_of(self.settings, self.static.root)

    @cached_property
    def commands(self) -> list[Command]:
        return commands_of(self.settings, self.command_validator.root, self.smoke.root)

    @cached_property
    def acceptance(self) -> Acceptance:
        return Acceptance(self.files, self.commands)

    @cached_property
    def smoke_visits(self) -> list[tuple[Node, Route]]:
        paths = [route["path"] for route in self.smoke.root["routes"].items]
        return [(path, parse_route(path.string)) for path in paths if path.type == "string"]

    @cached_property
    def smoke_routes(self) -> RouteSet:
        return RouteSet(route for _, route in self.smoke_visits)

    @cached_property
    def prompt_overrides(self) -> list[Text]:
        """Return the text of each prompt override. One that cannot be read is empty."""
        found = []
        for name in self.files.names(PROMPTS_FOLDER):
            if not name.endswith(".md"):
                continue
            try:
                found.append(self.files.text(f"{PROMPTS_FOLDER}/{name}"))
            except DocumentError:
                found.append(Text(f"{PROMPTS_FOLDER}/{name}", ""))
        return found

    @cached_property
    def ignore_file(self) -> Document:
        return self.files.yaml(IGNORES_FILE) if self.files.kind(IGNORES_FILE) else _NO_DOCUMENT

    def nearest_node(self, key: str) -> Node:
        """Return the node that a finding about a dotted key points at: the deepest part of the key that is written."""
        node, found = self.spec.root, ABSENT
        for step in key.split("."):
            node = node[step]
            found = node.key_or_self if node else found
        return found or self.spec.root
