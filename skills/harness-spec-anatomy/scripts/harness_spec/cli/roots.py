"""Opening the projects that a command names, before the command prints anything."""

from __future__ import annotations

import os
from argparse import Namespace
from typing import NamedTuple

from ..checker.build_context import RecipeLocation, locate_recipe
from ..parsing.files import Files
from ..project.secret_sources import remember_project_secrets
from ..project.workspaces import Project
from ..recipe.spec_keys import JOURNAL
from .terminal import refuse


class OpenedRoot(NamedTuple):
    location: RecipeLocation
    files: Files  # keeps what it has parsed, so do not use it after a write


def open_roots(arguments: Namespace) -> list[OpenedRoot]:
    """Find the recipe of each ROOT, collect its secrets, and undo any change that a killed command left half done."""
    opened = []
    for name in _root_names(arguments):
        root = _open_root(name)
        if _undo_unfinished_change(root.location.project):
            root = _open_root(name)  # the files are different now
        opened.append(root)
    return opened


def _root_names(arguments: Namespace) -> list[str]:
    if hasattr(arguments, "roots"):
        return list(arguments.roots)
    return [arguments.root] if hasattr(arguments, "root") else []


def _open_root(name: str) -> OpenedRoot:
    location = locate_recipe(name)
    files = Files(location.project)
    remember_project_secrets(Project(files), files.yaml(location.spec).root)
    return OpenedRoot(location, files)


def _undo_unfinished_change(project: str) -> bool:
    """Undo the change in the project's journal. Return whether there was a journal."""
    if not os.path.lexists(os.path.join(project, JOURNAL)):
        return False
    from ..edit.write.transaction import project_lock, recover  # `check` does not load the editor otherwise

    with project_lock(project):
        if recover(project):
            refuse("an earlier command stopped in the middle of a change, which is now undone; run it again")
    return True
