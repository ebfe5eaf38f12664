"""Finding a recipe, and building the context that the rules read."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from ..parsing import limits
from ..parsing.files import Files, decode_system_name
from ..project.doctor import Doctor
from ..project.installed_harness import find_harness
from ..project.secret_scanner import SecretScanner
from ..project.workspaces import Project
from ..recipe.model import Recipe
from ..recipe.spec_keys import DEFAULT_SECRET_PATTERN, SPEC
from ..releases.known_releases import SPECS_FOLDER, SUCCESSOR, SUCCESSOR_FILE
from ..rule_api.context import CheckContext
from ..rule_api.schema_versions import Versions
from .collect_facts import collect_facts


class RecipeLocation(NamedTuple):
    given: str  # ROOT, as the user wrote it
    project: str  # absolute
    spec: str  # the recipe file, relative to the project


def _is_on_successor(files: Files) -> bool:
    """Return whether to check the project as 3.x. If it has both harnesses' files or neither, the pin decides."""
    if bool(files.kind(SPEC)) != bool(files.kind(SUCCESSOR_FILE)):
        return not files.kind(SPEC)
    return find_harness(Project(files)).release is SUCCESSOR


def locate_recipe(root: str | os.PathLike[str]) -> RecipeLocation:
    """Return the project folder and the recipe file that `root` names.

    `root` is a project folder, its `.harness` folder, a recipe file or, on 3.x, `harness.yaml` or a spec.
    """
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
    if name.endswith(".md") and os.path.basename(folder) == SPECS_FOLDER:
        return RecipeLocation(given, os.path.dirname(folder), SUCCESSOR_FILE)
    return RecipeLocation(
        given, os.path.dirname(folder), decode_system_name(f"{os.path.basename(folder)}/{name}").lstrip("/")
    )


def build_context(
    location: RecipeLocation,
    *,
    doctor: bool = False,
    schema: int | None = None,
    scan: bool = False,
    progress: Callable[[int], None] | None = None,
    files: Files | None = None,
) -> CheckContext:
    """Read the recipe and the project. `doctor` and the secret scanner work while the files are read.

    Pass `files` to reuse parsed files, or to see the project with an unwritten change or as it once was.
    """
    files = files or Files(location.project)
    spec, project = files.yaml(location.spec), Project(files)
    successor = location.spec == SUCCESSOR_FILE  # it has no `doctor`
    ask_doctor = doctor and not successor and (not spec.problem or spec.problem.kind == "syntax")
    doctor_process = Doctor(project, files.locate(location.spec) if ask_doctor else None)
    if successor:
        from ..recipe.successor_recipe import SuccessorRecipe

        versions = Versions(find_harness(project), 0, SUCCESSOR, SUCCESSOR)
        recipe: Recipe = SuccessorRecipe(files, location.spec)
    else:
        versions = Versions.of(spec.root, find_harness(project), schema)
        recipe = Recipe(files, location.spec, versions.model)
    scanner = _start_scanner(recipe, progress, scan=scan and recipe.usable and not recipe.settings.runs_in_clone)
    return CheckContext(recipe, project, versions, collect_facts(recipe, project, versions, doctor_process, scanner))


def _start_scanner(recipe: Recipe, progress: Callable[[int], None] | None, *, scan: bool) -> SecretScanner:
    """Start node, if the project is to be scanned or the recipe has secret patterns of its own."""
    needed = scan or any(pattern.source != DEFAULT_SECRET_PATTERN for pattern in recipe.patterns)
    patterns = []
    for pattern in recipe.patterns:
        # A pattern that is too long keeps its index, as one that matches nothing.
        source = pattern.source if len(pattern.source) <= limits.MAX_PATTERN_LENGTH else "[]"
        patterns.append((source, [path.string for path in pattern.allowed]))
    own_folders = recipe.settings.release.scans_own_folders
    return SecretScanner(recipe.files.root, patterns if needed else [], scan, progress, harness_folders=own_folders)
