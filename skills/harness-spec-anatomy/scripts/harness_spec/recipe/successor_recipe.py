"""A project of hedera-harness 3.x, seen as a recipe: `harness.yaml` is its recipe file, and each spec a PRD.

This follows 3.x's documentation and source, and has not been run against a release.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

from ..parsing.files import Files
from ..parsing.nodes import ABSENT, Text
from ..releases.known_releases import SPECS_FOLDER, SUCCESSOR
from .gates import Command, CommandRole
from .loader_model import FileReference, LoadError, Settings
from .model import Recipe
from .schema import REFUSED, Field, mapping, string


def _command(doc: str, *, required: bool = True) -> Field:
    keys = {
        "run": string("The shell runs it.", required=True, filled=True),
        "cwd": string("The folder to run it in, relative to the project root."),
    }
    return string(doc, required=required, nullable=not required, filled=True, also=mapping("", REFUSED, keys))


_COMMANDS = {
    "install": _command("Installs the dependencies."),
    "build": _command("Must exit 0, at the baseline and after each attempt."),
    "test": _command("Must exit 0, like `build`. Without it, no test runs.", required=False),
    "serve": _command("Starts the app for the judge. It must print a localhost address within 2 minutes."),
}
SUCCESSOR_SCHEMA = mapping("The commands of a hedera-harness 3.x project.", REFUSED, _COMMANDS)
SUCCESSOR_ATTEMPTS = 3  # unless `--max-attempts` is given


class SuccessorSettings(Settings):
    """The settings of a 3.x project. Keys of a recipe file are ignored, even if `harness.yaml` has them."""

    def __init__(self, files: Files, path: str) -> None:
        root = files.yaml(path).root
        super().__init__(root, SUCCESSOR, files.root, SUCCESSOR_SCHEMA)
        self.root = root and root.with_value({key: node for key, node in root.entries.items() if key in _COMMANDS})
        names = [name for name in files.names(SPECS_FOLDER) if name.endswith(".md") and name.lower() != "readme.md"]
        self.prds = [FileReference("--spec", f"{SPECS_FOLDER}/{name}", ABSENT) for name in names]
        self.refusals: list[LoadError] = []

    @property
    def attempts(self) -> float:
        return SUCCESSOR_ATTEMPTS

    @property
    def stages(self) -> list[str]:
        return ["TEST", "EVALUATE"]

    def resolved(self) -> dict[str, Any]:
        return {"specs": [spec.path for spec in self.prds]}


class SuccessorRecipe(Recipe):
    def __init__(self, files: Files, path: str) -> None:
        self.files = files
        self.spec = files.yaml(path)
        self.settings = SuccessorSettings(files, path)
        self.foreign = False
        self.usable = bool(self.spec.root.entries)
        self.gates, self.patterns, self.prompt_overrides = [], [], list[Text]()

    @cached_property
    def commands(self) -> list[Command]:
        """Return the commands. All except `serve` also run as the baseline, so what they name must already exist."""
        found = []
        for key in _COMMANDS:
            entry = self.spec.root[key]
            role: CommandRole = "server" if key == "serve" else "baseline"
            found.append(Command(role, entry["run"] or entry, entry, key, entry["cwd"].string))
        return [command for command in found if command.node.string.strip()]
