"""The inputs that a rule can require, and the reason to skip the rule when one is missing."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..parsing.markdown import Markdown
from ..parsing.nodes import Document
from ..recipe.model import Recipe
from ..recipe.spec_keys import is_declared
from .context import CheckContext
from .hits import Skip


class RequiredInput(NamedTuple):
    """One input that a rule requires."""

    name: str
    optional: bool  # the rule runs without it, and is also reported as skipped when it is broken


_FILE_INPUTS: dict[str, Callable[[Recipe], Sequence[Document | Markdown]]] = {
    "static": lambda recipe: [recipe.static],
    "commands": lambda recipe: [recipe.command_validator],
    "smoke": lambda recipe: [recipe.smoke] if recipe.smoke.path else [],
    "checklist": lambda recipe: [checklist.document for checklist in recipe.checklists],
    "PRD": lambda recipe: [prd.markdown for prd in recipe.prds],
}


def _skip_without_app(context: CheckContext) -> Skip | None:
    if context.settings.runs_in_clone:
        return Skip("the recipe runs in a clone of `seed.repo`, which is not this folder", partial=True)
    return None


def _skip_without_package(context: CheckContext) -> Skip | None:
    if skip := _skip_without_app(context):
        return skip
    return None if context.project.root.manifest.root.entries else Skip("there is no usable package.json")


def _skip_without_doctor(context: CheckContext) -> Skip | None:
    return None if context.doctor.judged else Skip("`doctor` did not run", broken=False)


_OTHER_INPUTS: dict[str, Callable[[CheckContext], Skip | None]] = {
    "spec": lambda context: None,
    "app": _skip_without_app,  # this folder is the one that the run works in
    "package": _skip_without_package,
    "node": lambda context: Skip(context.scan_result.trouble, partial=True) if context.scan_result.trouble else None,
    "scan": lambda context: (
        None if context.scan_result.scans else Skip("only `plan` runs the secret scan", broken=False)
    ),
    "doctor": _skip_without_doctor,
}


def parse_needs(written: str) -> tuple[RequiredInput, ...]:
    """Parse a rule's `needs`, which is a list of names with spaces between them.

    A name is a kind of input, or a dotted key of the recipe file that must be valid. `?` marks an optional file.
    """
    needs = tuple(RequiredInput(word.removesuffix("?"), word.endswith("?")) for word in written.split())
    for name, optional in needs:
        if name not in _FILE_INPUTS and (optional or not (name in _OTHER_INPUTS or is_declared(name))):
            raise ValueError(f"a rule cannot need {name!r}")
    return needs


def missing_input(context: CheckContext, name: str, optional: bool = False) -> Skip | None:
    """Return the reason why a rule cannot have this input, or None if it can."""
    if not context.recipe.usable:
        return Skip("the recipe file is missing or broken")
    if name in _OTHER_INPUTS:
        return _OTHER_INPUTS[name](context)
    if name not in _FILE_INPUTS:
        return Skip(f"`{name}` is wrong or misspelt") if context.settings.is_faulty(name) else None
    files = _FILE_INPUTS[name](context.recipe)
    if not files:
        return None if optional else Skip(f"the recipe names no {name} file", broken=False)
    broken = next((file for file in files if file.problem), None)
    return Skip(f"{broken.path} is missing or broken") if broken else None
