"""Recognising what `hedera-harness init` wrote, as long as nobody has worked on it."""

from __future__ import annotations

from .model import Recipe

INIT_VALUES = {"name": "my-feature", "description": "What you want the agent to build in this project."}
_INIT_PATHS = (
    *("README.md", "AGENTS.md", "package.json", "packages/nextjs/package.json"),
    *(".harness/spec.yaml", ".harness/prd.md", ".env", "packages/nextjs/.env"),
)
_INIT_COMMANDS = ("yarn install", "yarn lint", "yarn next:build")


def is_untouched_skeleton(recipe: Recipe) -> bool:
    root = recipe.spec.root
    titles = [block.text for prd in recipe.prds for block in prd.markdown.blocks[:1]]
    return (
        root["name"].value == INIT_VALUES["name"]
        and set(root.entries) <= {"schemaVersion", "name", "description", "baseline"}
        and all("Feature brief (edit me)" in title for title in titles)
        and not any(prd.journeys for prd in recipe.prds)
        and all(not part.file.problem or part.file.problem.kind == "missing" for part in recipe.parts)
        and all(command.node.value in _INIT_COMMANDS for command in recipe.commands)
        and all(gate.path in _INIT_PATHS for gate in recipe.gates)
        and all(needle.value == "yarn install" for gate in recipe.gates for needle in gate.needles)
    )
