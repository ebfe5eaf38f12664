"""The inputs that a rule can need, and why one is lacking."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..parsing.markdown import Markdown
from ..parsing.nodes import Document
from ..recipe.model import Recipe
from ..recipe.spec_keys import is_declared
from .context import CheckContext
from .hits import Skip


class Need(NamedTuple):
    name: str
    optional: bool  # the rule runs without it, and is also reported as skipped when it is broken


_FILES: dict[str, Callable[[Recipe], Sequence[Document | Markdown]]] = {
    "static": lambda recipe: [recipe.static],
    "commands": lambda recipe: [recipe.command_validator],
    "smoke": lambda recipe: [recipe.smoke] if recipe.smoke.path else [],
    "checklist": lambda recipe: [checklist.document for checklist in recipe.checklists],
    "PRD": lambda recipe: [prd.markdown for prd in recipe.prds],
}


def _app(context: CheckContext) -> Skip | None:
    seeded = Skip("the recipe runs in a clone of `seed.repo`, which is not this folder", partial=True)
    return seeded if context.settings.seeded else None


def _package(context: CheckContext) -> Skip | None:
    return _app(context) or (
        None if context.project.root.manifest.root.entries else Skip("there is no usable package.json")
    )


def _doctor(context: CheckContext) -> Skip | None:
    return None if context.doctor.judged else Skip("`doctor` did not run", broken=False)


_OTHERS: dict[str, Callable[[CheckContext], Skip | None]] = {
    "spec": lambda context: None,
    "app": _app,  # this folder is the one that the run works in
    "package": _package,
    "node": lambda context: Skip(context.judgement.trouble, partial=True) if context.judgement.trouble else None,
    "scan": lambda context: None if context.judgement.scans else Skip("only `plan` runs the secret scan", broken=False),
    "doctor": _doctor,
}


def parse_needs(written: str) -> tuple[Need, ...]:
    """Names with spaces between: a kind of input, or a dotted key that must be sound. `?` marks an optional file."""
    needs = tuple(Need(word.removesuffix("?"), word.endswith("?")) for word in written.split())
    for name, optional in needs:
        if name not in _FILES and (optional or not (name in _OTHERS or is_declared(name))):
            raise ValueError(f"a rule cannot need {name!r}")
    return needs


def missing_input(context: CheckContext, name: str, optional: bool = False) -> Skip | None:
    """Why a rule cannot have this input."""
    if not context.recipe.usable:
        return Skip("the recipe file is missing or broken")
    if name in _OTHERS:
        return _OTHERS[name](context)
    if name not in _FILES:
        return Skip(f"`{name}` is wrong or misspelt") if context.settings.is_faulty(name) else None
    files = _FILES[name](context.recipe)
    if not files:
        return None if optional else Skip(f"the recipe names no {name} file", broken=False)
    broken = next((file for file in files if file.problem), None)
    return Skip(f"{broken.path} is missing or broken") if broken else None
