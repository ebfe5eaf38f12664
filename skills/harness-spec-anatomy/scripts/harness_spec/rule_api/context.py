"""Everything that rules read: the recipe, the project, and the facts that were gathered for them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from ..project.commands.command_effects import Resolution
from ..project.doctor import Verdict
from ..project.remembered import remembered
from ..project.secret_scanner import ScanResult
from ..project.solution_search import Solution
from ..project.workspaces import Package, Project
from ..recipe.gate_results import GateResult
from ..recipe.gates import Command
from ..recipe.kept_brief import BriefState
from ..recipe.model import Recipe
from ..recipe.prd import Prd
from ..recipe.routes import Route, RouteSet, parse_route, routes_of_files
from ..releases.known_releases import SUCCESSOR
from .mirror_evidence import MirrorEvidence
from .schema_versions import Versions

_MIN_SEARCH_LENGTH = 4  # A shorter text would be found in any PRD.


class Facts(NamedTuple):
    """What was learned from files and programs. `checker/collect_facts.py` collects it before any rule runs."""

    commands: list[tuple[Command, Resolution]]
    created_by_install: dict[str, Package]
    gates: list[GateResult]  # the result of each gate on today's files
    ignored: (
        set[str] | None
    )  # which of the signer's file and the existing forbidden paths git ignores; None without git
    burner_wallet: bool  # whether the app has one; searched for only when CHAIN is on
    gitignore_is_link: bool
    wrapper_sources: Mapping[str, str]  # the source code of a deploy's password wrapper, by working folder
    other_recipes: list[str]  # recipe files beside this one
    briefs: list[BriefState]  # the kept briefs
    solutions: list[Solution]
    scan_result: ScanResult
    doctor: Verdict
    windows: bool
    acceptance_server: Resolution  # what the server command of the acceptance tests runs
    acceptance_has_hardhat: bool  # whether the folder of the contract tests has a Hardhat config
    mirror: MirrorEvidence | None = None  # only `plan --online` asks the mirror node


class CheckContext:
    """The one argument of every rule. It holds all that a rule may read, so that no rule opens a file."""

    def __init__(self, recipe: Recipe, project: Project, versions: Versions, facts: Facts) -> None:
        self.recipe = recipe
        self.files = recipe.files
        self.settings = recipe.settings
        self.release = recipe.settings.release
        self.project = project
        self.versions = versions
        self.facts = facts
        self.commands = facts.commands
        self.scan_result = facts.scan_result
        self.doctor = facts.doctor

    @remembered("path-kind")
    def kind(self, path: str) -> str:
        """Return what is at `path`, as `Files.kind` does. The path must have been looked at before the rules ran."""
        return self.recipe.files.kind(path)

    @property
    def on_successor(self) -> bool:
        """Tell whether new files for this project should be written for hedera-harness 3.x."""
        return SUCCESSOR in (self.release, self.versions.harness.release)

    @property
    def loads(self) -> bool:
        """Tell whether the project's harness accepts the recipe file. If its `doctor` ran, that answer is used."""
        return self.doctor.accepts if self.doctor.judged else self.settings.loads and self.versions.agree

    @property
    def obstacle(self) -> str:
        """Return the reason why the run cannot start, or "" if it can."""
        if not self.loads or not self.recipe.usable:
            if self.versions.agree:
                return "the recipe does not load"
            return "the project's harness does not run the recipe"
        missing = any(part.file.problem and part.file.problem.kind == "missing" for part in self.recipe.parts)
        return self.settings.obstacle or ("a file of the recipe is missing" if missing else "")

    @cached_property
    def app_routes(self) -> RouteSet:
        """Return the routes that the app has today."""
        return RouteSet(map(parse_route, ["/", *self.project.pages.routes]))

    @remembered("app-has")
    def app_has(self, route: Route) -> bool:
        """Tell whether the app serves this route today, or may do so."""
        return self.app_routes.matches(route) or self.project.pages.may_serve("/".join(route.segments))

    def first_with_route(self, route: Route) -> int:
        """Return the number of the first increment whose PRD names the route, or 0."""
        return self._first_increment(lambda prd: prd.routes.matches(route))

    def first_with_file(self, path: str) -> int:
        """Return the number of the first increment whose PRD names the file, or 0."""
        return self._first_increment(lambda prd: prd.names_file(path))

    def first_to_deliver(self, path: str) -> int:
        """Return the number of the first increment whose PRD names the file or the route of that page, or 0."""
        found = [self.first_with_file(path), *map(self.first_with_route, routes_of_files(path)[:1])]
        return min(filter(None, found), default=0)

    def first_with_script(self, name: str) -> int:
        """Return the number of the first increment whose PRD names the script, or 0."""
        return self._first_increment(lambda prd: prd.names_script(name))

    def first_with_words(self, words: str) -> int:
        """Return the number of the first increment whose PRD contains these words in any letter case, or 0."""
        if len(words) < _MIN_SEARCH_LENGTH:
            return 0
        folded = words.casefold()
        return self._first_increment(lambda prd: folded in prd.folded)

    def _first_increment(self, matches: Callable[[Prd], object]) -> int:
        """Return the number of the first increment whose PRD matches, or 0."""
        return next((increment.number for increment in self.recipe.increments if matches(increment.prd)), 0)
