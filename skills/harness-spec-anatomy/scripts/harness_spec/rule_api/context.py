"""Everything that rules read: the recipe, the project, and the facts that were gathered for them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from ..project.commands.command_effects import Resolution
from ..project.doctor import Verdict
from ..project.secret_scanner import ScanResult
from ..project.solution_search import Solution
from ..project.workspaces import Package, Project
from ..recipe.gate_results import GateResult
from ..recipe.gates import Command
from ..recipe.model import Recipe
from ..recipe.routes import Route, RouteSet, parse_route, routes_of_files
from ..releases.known_releases import SUCCESSOR
from .schema_versions import Versions


class Facts(NamedTuple):
    """What took a file, a folder or a program to learn. `checker/collect_facts.py` learns it before any rule runs."""

    commands: list[tuple[Command, Resolution]]
    created_by_install: dict[str, Package]
    gates: list[GateResult]  # on today's tree
    ignored: set[str] | None  # by git, among the signer's file and the forbidden paths that exist; None without git
    burner_wallet: bool  # looked for only with CHAIN
    gitignore_is_link: bool
    wrapper_sources: Mapping[str, str]  # of a deploy's password wrapper, by the folder that it runs in
    other_recipes: list[str]  # recipe files beside this one
    solutions: list[Solution]
    judgement: ScanResult
    doctor: Verdict
    windows: bool


class CheckContext:
    def __init__(self, recipe: Recipe, project: Project, versions: Versions, facts: Facts) -> None:
        self.recipe = recipe
        self.settings = recipe.settings
        self.release = recipe.settings.release
        self.project = project
        self.versions = versions
        self.facts = facts
        self.commands = facts.commands
        self.judgement = facts.judgement
        self.doctor = facts.doctor

    def kind(self, path: str) -> str:
        """As `Files.kind`, for a path that the survey looked at."""
        return self.recipe.files.kind(path)

    @property
    def on_successor(self) -> bool:
        """Whether what is written for this project is for hedera-harness 3.x."""
        return SUCCESSOR in (self.release, self.versions.harness.release)

    @property
    def loads(self) -> bool:
        """Whether the project's harness accepts the recipe file. Its `doctor` has the last word."""
        return self.doctor.accepts if self.doctor.judged else self.settings.loads and self.versions.agree

    @property
    def obstacle(self) -> str:
        """Why the run cannot start, or ""."""
        if not self.loads or not self.recipe.usable:
            return (
                "the recipe does not load" if self.versions.agree else "the project's harness does not run the recipe"
            )
        missing = any(part.file.problem and part.file.problem.kind == "missing" for part in self.recipe.parts)
        return self.settings.obstacle or ("a file of the recipe is missing" if missing else "")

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
