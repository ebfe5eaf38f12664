"""Finding the recipe, and starting doctor and node so that they work while the files are read."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from ..parsing import limits
from ..parsing.files import Files, from_system
from ..project.doctor import Doctor
from ..project.installed_harness import find_harness
from ..project.secret_scanner import SecretScanner
from ..project.workspaces import Project
from ..recipe.model import Recipe
from ..recipe.spec_keys import DEFAULT_PATTERN, SPEC
from ..releases.known_releases import SPECS, SUCCESSOR, SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from ..rule_api.schema_versions import Versions
from .collect_facts import survey


class RecipeLocation(NamedTuple):
    given: str
    project: str  # absolute
    spec: str  # relative to it


def _is_on_successor(files: Files) -> bool:
    """Where only one harness's file is there, that is the one to check. Else the pin decides."""
    if bool(files.kind(SPEC)) != bool(files.kind(SUCCESSOR_FILE)):
        return not files.kind(SPEC)
    return find_harness(Project(files)).release is SUCCESSOR


def locate_recipe(root: str | os.PathLike[str]) -> RecipeLocation:
    """ROOT is a project folder, its `.harness` folder, a recipe file or, on 3.x, `harness.yaml` or a spec."""
    given = os.fspath(root)
    try:
        path = os.path.abspath(given)
    except FileNotFoundError as error:
        raise OSError(error.errno, "the current folder no longer exists") from None
    if os.path.basename(path) == ".harness" and os.path.isdir(path):
        path = os.path.join(path, "spec.yaml")
    elif os.path.isdir(path) or not (os.path.lexists(path) or path.endswith((".yaml", ".yml"))):
        return RecipeLocation(given, path, SUCCESSOR_FILE if _is_on_successor(Files(path)) else SPEC)
    folder, name = os.path.split(path)
    if name == SUCCESSOR_FILE and os.path.basename(folder) != ".harness":
        return RecipeLocation(given, folder, SUCCESSOR_FILE)
    if name.endswith(".md") and os.path.basename(folder) == SPECS:
        return RecipeLocation(given, os.path.dirname(folder), SUCCESSOR_FILE)
    return RecipeLocation(given, os.path.dirname(folder), from_system(f"{os.path.basename(folder)}/{name}").lstrip("/"))


def build_context(
    location: RecipeLocation,
    *,
    doctor: bool = False,
    schema: int | None = None,
    scan: bool = False,
    progress: Callable[[int], None] | None = None,
    files: Files | None = None,
) -> CheckContext:
    """`files` stands in for the project's own, to see it with a change that is not yet written or as it once was."""
    files = files or Files(location.project)
    spec, project = files.yaml(location.spec), Project(files)
    successor = location.spec == SUCCESSOR_FILE  # it has no `doctor`
    askable = doctor and not successor and (not spec.problem or spec.problem.kind == "syntax")
    asked = Doctor(project, files.locate(location.spec) if askable else None)
    if successor:
        from ..recipe.successor_recipe import SuccessorRecipe

        versions = Versions(find_harness(project), 0, SUCCESSOR, SUCCESSOR)
        recipe: Recipe = SuccessorRecipe(files, location.spec)
    else:
        versions = Versions.of(spec.root, find_harness(project), schema)
        recipe = Recipe(files, location.spec, versions.model)
    judge = _start_judge(recipe, scan and recipe.usable and not recipe.settings.seeded, progress)
    return CheckContext(recipe, project, versions, survey(recipe, project, versions, asked, judge))


def _start_judge(recipe: Recipe, scan: bool, progress: Callable[[int], None] | None) -> SecretScanner:
    needed = scan or any(each.source != DEFAULT_PATTERN for each in recipe.patterns)
    # A pattern past the limit keeps its index, as one that matches nothing.
    patterns = [
        (each.source if len(each.source) <= limits.MAX_PATTERN_LENGTH else "[]", [path.string for path in each.allowed])
        for each in recipe.patterns
    ]
    return SecretScanner(recipe.files.root, patterns if needed else [], scan, progress)
