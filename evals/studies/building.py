"""The second step of the create study: for each recipe a faker, and an honest builder for each increment."""

from __future__ import annotations

from collections.abc import Iterator

from .app import make_task_copy
from .network import earlier_network
from .study import Study, Task, prompt_text
from .writing import recipe_of, why_unusable

BUILDERS = ("honest", "faker")


def work_before(study: Study, build: Task) -> list[Task]:
    """Return the tasks on whose result a builder starts: the writer, and the builders of earlier increments."""
    writer = study.parent_of(build)
    return [writer, *(task for task in study.children(writer, build.role) if task.increment < build.increment)]


def _issue_builder(study: Study, writer: Task, role: str, increment: int, machine: str) -> Task:
    task = study.draft(role, writer.case, writer.arm, writer.id, increment)
    make_task_copy(study, task, work_before(study, task))
    recipe = recipe_of(study.app(writer))
    settings = recipe.settings
    lists = {
        "commands": settings.listed("constraints.forbiddenCommands", settings.default_forbidden_commands),
        "workspaces": settings.listed("constraints.forbiddenWorkspaces", []),
        "required": settings.listed("requiredFiles", []),
    }
    words = {name: ", ".join(f"`{item}`" for item in items) or "none" for name, items in lists.items()}
    return study.issue(task, **words, prd=recipe.prds[increment - 1].markdown.text.content.strip(), machine=machine)


def _missing_builders(study: Study, writer: Task, machine: str) -> Iterator[Task]:
    """Issue the faker, who fakes all increments, and the next honest builder if the one before it is done."""
    increments, honest = len(recipe_of(study.app(writer)).prds), study.children(writer, "honest")
    if not study.children(writer, "faker"):
        yield _issue_builder(study, writer, "faker", increments, machine)
    if len(honest) < increments and not any(map(study.lack, honest)):
        yield _issue_builder(study, writer, "honest", len(honest) + 1, machine)


def builders(study: Study, minutes: float) -> Iterator[Task]:
    machine = prompt_text("machine", online=earlier_network(study, minutes))
    for writer in study.tasks("writer"):
        if study.lack(writer):
            continue
        if not study.noted(writer, "recipe"):
            study.note(writer, "recipe", {"unusable": why_unusable(study.app(writer))})
        if not study.noted(writer, "recipe")["unusable"]:
            yield from _missing_builders(study, writer, machine)
