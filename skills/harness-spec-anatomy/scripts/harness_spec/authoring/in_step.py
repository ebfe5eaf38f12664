"""Keeping the smoke file, the gates and later PRDs in step with an edit."""

from __future__ import annotations

from ..recipe.model import Recipe
from ..recipe.routes import parse_route
from ..rulebook.subject import Subject
from . import drafts
from .change import Change
from .lists import append
from .refusal import Refused, located


def editable(change: Change) -> Subject:
    """The recipe as it stands. Raises Refused where a file that must stay in step cannot be read."""
    subject = change.subject()
    settings = subject.settings
    if any(settings.is_faulty(key) or key in settings.refused_keys for key in ("prd", "eval")):
        raise Refused("`prd` or `eval` is wrong in the recipe file; `harness-spec check` says how")
    for part in subject.recipe.parts:
        if (problem := part.file.problem) and (problem.kind != "missing" or part.role == "evaluate checklist"):
            raise Refused(located(problem.place, problem.message, problem.remedy))
    return subject


def visit_also(change: Change, recipe: Recipe, paths: list[str]) -> None:
    if recipe.smoke.root["routes"].type != "list":
        return
    routes = change.files.yaml(recipe.smoke.path).root["routes"].items
    visited = {parse_route(each["path"].string).segments for each in routes}
    for segments, path in drafts.openable(map(parse_route, paths)).items():
        if segments not in visited:
            append(change, recipe.smoke, ("routes",), drafts.visit(path))
            change.done.append(f"added {path} to {recipe.smoke.path}")
