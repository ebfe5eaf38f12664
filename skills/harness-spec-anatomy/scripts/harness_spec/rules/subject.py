"""Everything that rules read: the recipe, the project, and what doctor and node said."""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

from ..documents.markdown import Markdown
from ..documents.nodes import Document, Node
from ..project.app import Package, Project
from ..project.doctor import Doctor
from ..project.harness import Harness
from ..project.javascript import PatternJudge
from ..project.scripts import Resolution, created_by_install, resolve
from ..recipe.gates import Command
from ..recipe.loader import written_schema
from ..recipe.model import Recipe
from ..recipe.routes import Route, RouteSet, parse_route, routes_of_files
from .registry import Skip


class Versions(NamedTuple):
    harness: Harness
    written: int  # the schema that the recipe was written for
    forced: int | None  # by --schema

    @classmethod
    def of(cls, spec: Node, harness: Harness, forced: int | None) -> Versions:
        return cls(harness, written_schema(spec) if spec.entries else min(harness.schema or 3, 3), forced)

    @property
    def undecided(self) -> bool:
        return bool(self.harness.source) and self.harness.schema is None

    @property
    def agree(self) -> bool:
        """Whether the project's harness, which by default is the current one, takes this recipe's schema."""
        if self.forced or self.undecided:
            return True
        return self.harness.reads(self.written) if self.harness.source else self.written == 3

    @property
    def model(self) -> int:
        """The loader to read the recipe with. On a disagreement it is the recipe's own, so that is one finding."""
        if self.forced:
            return self.forced
        return 1 if self.harness.schema == self.written == 1 else max(self.written, 2)

    @property
    def expected(self) -> int:
        """The schema of the harness that will be given the recipe."""
        return self.model if self.agree else min(self.harness.schema or 3, 3)


class Subject:
    def __init__(
        self, recipe: Recipe, project: Project, versions: Versions, doctor: Doctor, judge: PatternJudge, windows: bool
    ) -> None:
        self.recipe = recipe
        self.settings = recipe.settings
        self.project = project
        self.versions = versions
        self.doctor = doctor
        self.judge = judge
        self.windows = windows

    @cached_property
    def commands(self) -> list[tuple[Command, Resolution]]:
        lines = {line: resolve(self.project, line) for line in {c.node.string for c in self.recipe.commands}}
        return [(command, lines[command.node.string]) for command in self.recipe.commands]

    @cached_property
    def created_by_install(self) -> dict[str, Package]:
        return created_by_install(self.project)

    @cached_property
    def app_routes(self) -> RouteSet:
        return RouteSet(map(parse_route, ["/", *self.project.pages.routes]))

    def app_has(self, route: Route) -> bool:
        return self.app_routes.matches(route) or self.project.pages.may_serve("/".join(route.segments))

    def first_with_route(self, route: Route) -> int:
        """The first increment whose PRD names the route, or 0."""
        return next((each.number for each in self.recipe.increments if each.prd.routes.matches(route)), 0)

    def first_with_file(self, path: str) -> int:
        return next((each.number for each in self.recipe.increments if each.prd.names_file(path)), 0)

    def first_to_deliver(self, path: str) -> int:
        """A PRD that names a route delivers that page's file too."""
        found = [self.first_with_file(path), *map(self.first_with_route, routes_of_files(path)[:1])]
        return min(filter(None, found), default=0)

    def first_with_script(self, name: str) -> int:
        return next((each.number for each in self.recipe.increments if each.prd.names_script(name)), 0)

    def first_with_words(self, words: str) -> int:
        """Three characters or fewer would be found anywhere."""
        folded = words.casefold()
        found = (each.number for each in self.recipe.increments if folded in each.prd.folded)
        return next(found, 0) if len(words) > 3 else 0

    def lacks(self, need: str) -> Skip | None:
        """Why a rule cannot run. A need is a kind of input, or a dotted key that must be free of doubt."""
        recipe = self.recipe
        if not recipe.spec.root.entries:
            return Skip("the recipe file is missing or broken")
        if need == "spec":
            return None
        inputs: dict[str, list[Document] | list[Markdown]] = {
            "static": [recipe.static],
            "commands": [recipe.command_validator],
            "smoke": [recipe.smoke] if recipe.smoke.path else [],
            "checklist": [checklist.document for checklist in recipe.checklists],
            "PRD": [prd.markdown for prd in recipe.prds],
        }
        if need.rstrip("?") in inputs:
            return self._lacks_files(need.rstrip("?"), inputs[need.rstrip("?")], optional=need.endswith("?"))
        if need == "package":
            return None if self.project.root.manifest.root.entries else Skip("there is no usable package.json")
        if need == "node":
            return Skip(self.judge.judgement.trouble) if self.judge.judgement.trouble else None
        if need == "scan":
            return None if self.judge.scans else Skip("only `plan` runs the secret scan", broken=False)
        if need == "doctor":
            ran = self.doctor.verdict.accepts or self.doctor.verdict.state == "failed"
            return None if ran else Skip("`doctor` did not run", broken=False)
        return Skip(f"`{need}` is wrong or misspelt") if self.settings.doubts(need) else None

    def _lacks_files(self, kind: str, files: list[Document] | list[Markdown], optional: bool) -> Skip | None:
        if not files:
            return None if optional else Skip(f"the recipe names no {kind} file", broken=False)
        broken = next((file for file in files if file.problem), None)
        return Skip(f"{broken.path} is missing or broken") if broken else None
