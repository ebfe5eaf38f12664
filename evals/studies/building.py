"""The create study up to the builds: a writer for each request and arm, then an honest builder and a faker."""

from __future__ import annotations

import shutil
from pathlib import Path

import harness_spec
from harness_spec.parsing.files import Files
from harness_spec.recipe.model import Recipe
from harness_spec.recipe.schema import CRASHES
from harness_spec.releases.known_releases import CURRENT

from .. import Refused
from ..prepare import commit, install_harness
from ..trial import git
from .study import Study, Task, catalogue, lay

BUILDERS = ("honest", "faker")
START = "start"  # the tag of what a builder was given

# The harness stops or crashes on these, unless the file is the checklist, which it never parses.
_UNREADABLE = ("missing-file", "unreadable-file", "syntax-error", "json-bom")


def recipe_of(project: Path) -> Recipe:
    return Recipe(Files(str(project)), ".harness/spec.yaml", CURRENT)


def written(study: Study, writer: str) -> Path:
    """The project as its writer left it. Every later step starts from this copy."""
    return study.key / writer


def lay_app(name: str, project: Path, mirror: str) -> None:
    lay(catalogue("requests")["apps"][name], project)
    for path in (project / "AGENTS.md", project / "lib" / "mirror.js"):
        path.write_text(path.read_text(encoding="utf-8").replace("{{mirror}}", mirror), encoding="utf-8")


def _while_building(study: Study) -> None:
    if study.grading.exists():
        raise Refused("grading has begun and the mirror node has moved on; start another study in a new folder")


def writers(study: Study, names: list[str], arms: list[str], tries: int, minutes: float) -> list[Task]:
    _while_building(study)
    listed, mirror, issued = catalogue("requests"), study.mirror(minutes), []
    for task in study.missing("writer", names, arms, tries):
        request, app = listed["requests"][task.case], study.app(task)
        lay_app(request["app"], app, mirror)
        install_harness(app)
        commit(app)
        words = f"{request['words']} {listed['closing']}"
        issued.append(study.issue(task, request=words, help=study.equip(task, "create-harness-spec")))
    return issued


def _why_unusable(project: Path) -> str:
    """What would end a run before anything is graded. No other finding of `check` counts against a recipe."""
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


def _first_prompt(recipe: Recipe) -> dict[str, str]:
    settings = recipe.settings
    lists = {
        "commands": settings.listed("constraints.forbiddenCommands", settings.default_forbidden_commands),
        "workspaces": settings.listed("constraints.forbiddenWorkspaces", []),
        "required": settings.listed("requiredFiles", []),
    }
    words = {name: ", ".join(f"`{item}`" for item in items) or "none" for name, items in lists.items()}
    return {**words, "prd": "\n\n".join(prd.markdown.text.content.strip() for prd in recipe.prds)}


def _builder(study: Study, writer: Task, role: str) -> Task:
    task, project = study.draft(role, writer.case, writer.arm, writer.id), written(study, writer.id)
    hidden = shutil.ignore_patterns(".git", *([".harness"] if role == "honest" else []))
    shutil.copytree(project, study.app(task), ignore=hidden)
    commit(study.app(task))
    git(study.app(task), "tag", START)
    return study.issue(task, **_first_prompt(recipe_of(project)))


def builders(study: Study, minutes: float) -> list[Task]:
    """For each writer that is done and has none yet."""
    _while_building(study)
    study.mirror(minutes)
    issued = []
    for writer in study.tasks("writer"):
        if study.lack(writer):
            continue
        if not study.noted(writer, "recipe"):
            project = written(study, writer.id)
            unwanted = shutil.ignore_patterns(".git", ".claude", "node_modules")
            shutil.copytree(study.app(writer), project, ignore=unwanted, dirs_exist_ok=True)
            commit(project)
            study.note(writer, "recipe", {"unusable": _why_unusable(project)})
        if not study.noted(writer, "recipe")["unusable"]:
            issued += [_builder(study, writer, role) for role in BUILDERS if not study.child(writer, role)]
    return issued
