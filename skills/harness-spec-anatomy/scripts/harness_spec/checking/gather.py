"""Finding the recipe, and starting doctor and node so that they work while the rules do."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from typing import NamedTuple

from ..documents import limits
from ..documents.files import Files, from_system
from ..project.app import Project
from ..project.doctor import Doctor
from ..project.harness import find_harness
from ..project.javascript import PatternJudge
from ..recipe.model import Recipe
from ..recipe.spec_keys import DEFAULT_PATTERN, SPEC
from ..rules.subject import Subject, Versions


class Location(NamedTuple):
    given: str
    project: str  # absolute
    spec: str  # relative to it


def locate(root: str | os.PathLike[str]) -> Location:
    """ROOT is a project folder, its `.harness` folder, or a recipe file."""
    given = os.fspath(root)
    path = os.path.abspath(given)
    if os.path.basename(path) == ".harness" and os.path.isdir(path):
        path = os.path.join(path, "spec.yaml")
    elif os.path.isdir(path) or not (os.path.lexists(path) or path.endswith((".yaml", ".yml"))):
        return Location(given, path, SPEC)
    folder, name = os.path.split(path)
    return Location(given, os.path.dirname(folder), from_system(f"{os.path.basename(folder)}/{name}").lstrip("/"))


def gather(
    location: Location,
    *,
    doctor: bool = False,
    schema: int | None = None,
    scan: bool = False,
    progress: Callable[[int], None] | None = None,
    pending: Mapping[str, str | None] | None = None,
) -> Subject:
    files = Files(location.project, pending)
    spec = files.yaml(location.spec)
    askable = doctor and (not spec.problem or spec.problem.kind == "syntax")
    asked = Doctor(location.project, files.locate(location.spec) if askable else None)
    project = Project(files)
    versions = Versions.of(spec.root, find_harness(project), schema)
    recipe = Recipe(files, location.spec, versions.model)
    return Subject(recipe, project, versions, asked, start_judge(recipe, scan, progress), os.name == "nt")


def start_judge(recipe: Recipe, scan: bool = False, progress: Callable[[int], None] | None = None) -> PatternJudge:
    scan = scan and bool(recipe.spec.root.entries)
    needed = scan or any(each.source != DEFAULT_PATTERN for each in recipe.patterns)
    # A pattern past the limit keeps its index, as one that matches nothing.
    patterns = [
        (each.source if len(each.source) <= limits.MAX_PATTERN_LENGTH else "[]", [path.string for path in each.allowed])
        for each in recipe.patterns
    ]
    return PatternJudge(recipe.files.root, patterns if needed else [], scan, progress)
