"""Find smoke files and checklists in `.harness/` that no recipe uses."""

from __future__ import annotations

from ...parsing.files import Files

_FOLDER = ".harness"
_NOT_WRITTEN_BY_HAND = ("runs", "runtime", "skills")


def _unused_files(files: Files, endings: tuple[str, ...]) -> list[str]:
    """Return the files with these endings, up to one folder deep, that no YAML file in `.harness/` names."""
    top = [f"{_FOLDER}/{name}" for name in files.names(_FOLDER) if name not in _NOT_WRITTEN_BY_HAND]
    paths = sorted([*top, *(f"{folder}/{name}" for folder in top for name in files.names(folder))])
    recipes = [files.yaml(path).root for path in top if path.endswith((".yaml", ".yml"))]
    named = {node.string.removeprefix("./") for recipe in recipes for node in recipe.walk()}
    return [path for path in paths if path.endswith(endings) and path not in named]


def spare_smoke_files(files: Files) -> list[str]:
    return [path for path in _unused_files(files, (".yaml", ".yml")) if files.yaml(path).root["server"].entries]


def spare_checklists(files: Files) -> list[str]:
    return [path for path in _unused_files(files, (".json",)) if files.json(path).root["assertions"].items]
