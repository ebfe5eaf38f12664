"""The first step of the create study: a writer for each request and arm, and what its recipe is."""

from __future__ import annotations

import shutil
from pathlib import Path

import harness_spec
from harness_spec.parsing.files import Files
from harness_spec.recipe.model import Recipe
from harness_spec.recipe.schema import CRASHES
from harness_spec.releases.known_releases import CURRENT

from .. import Refused
from ..prepare import install_harness
from .app import make_task_copy
from .network import earlier_network
from .study import SKILLS, Study, Task, catalogue, prompt_text

# What hedera-harness ships for people who write a recipe.
_HARNESS_DOCS = ("README.md", "docs", "skeletons", "specs", "contracts", "playwright", "validators")
# The harness stops or crashes on these, unless the file is the checklist, which it never parses.
_UNREADABLE = ("missing-file", "unreadable-file", "syntax-error", "json-bom")


def recipe_of(project: Path) -> Recipe:
    return Recipe(Files(str(project)), ".harness/spec.yaml", CURRENT)


def _add_harness_docs(study: Study, task: Task, harness: Path) -> str:
    """Give a control writer the harness's own docs and examples, and return the words that offer them."""
    folder = study.folder(task) / "hedera-harness"
    folder.mkdir()
    for path in filter(Path.exists, (harness / name for name in _HARNESS_DOCS)):
        (shutil.copytree if path.is_dir() else shutil.copy)(path, folder / path.name)
    return prompt_text("harness-docs", docs=folder)


def writers(study: Study, names: list[str], arms: list[str], tries: int, harness: Path, minutes: float) -> list[Task]:
    if not (harness / "README.md").is_file():
        raise Refused(f"{harness} is not a checkout of hedera-harness: it has no README.md")
    listed, issued = catalogue("requests"), []
    machine = prompt_text("machine", online=earlier_network(study, minutes))
    for task in study.missing("writer", names, arms, tries):
        make_task_copy(study, task, [])
        install_harness(study.app(task))
        if task.arm == SKILLS:
            offer = study.add_skills(task, "create-harness-spec")
        else:
            offer = _add_harness_docs(study, task, harness)
        request = f"{listed['requests'][task.case]['words']} {listed['closing']}"
        issued.append(study.issue(task, request=request, help=offer, machine=machine))
    return issued


def why_unusable(project: Path) -> str:
    """Return what would end a run before anything is graded. No other finding of `check` counts against a recipe."""
    result, recipe = harness_spec.check(project, doctor=False), recipe_of(project)
    if not result.loads:
        return "the recipe is missing or does not load"
    checklists = [checklist.path for checklist in recipe.checklists]
    for finding in result.problems:
        if finding.rule in _UNREADABLE and finding.path not in checklists:
            return f"{finding.path}: {finding.message}"
    for file in recipe.validated_files:
        if any(violation.fault == CRASHES for violation in file.violations):
            return f"{file.document.path}: {CRASHES}"
    if recipe.settings.validator_on and not checklists:
        return "the validator is on, with no checklist"
    return "CHAIN is on, and there is no testnet" if recipe.settings.chain_on else ""
