"""The `harness-spec` commands that we tell the user to run, ready to copy."""

from __future__ import annotations

import shlex

from ..recipe.spec_keys import SPEC
from ..releases.known_releases import SUCCESSOR_FILE
from .build_context import RecipeLocation
from .start_command import is_current_folder


def own_command(location: RecipeLocation, *words: str, root_option: bool = False) -> str:
    """Return a `harness-spec` command that acts on this recipe. It names ROOT unless that is the default.

    With `root_option` it writes `--root ROOT`, as the commands that edit a recipe need.
    """
    if is_current_folder(location.project) and location.spec in (SPEC, SUCCESSOR_FILE):
        return shlex.join(["harness-spec", *words])
    root = f"./{location.given}" if location.given.startswith("-") else location.given
    return shlex.join(["harness-spec", *words, *(["--root", root] if root_option else [root])])
