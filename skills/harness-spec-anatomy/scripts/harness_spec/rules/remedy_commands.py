"""The `harness-spec` commands that remedies tell the user to run, ready to copy."""

from __future__ import annotations

import shlex

from ..parsing.escaping import format_code
from ..recipe.spec_keys import SPEC
from ..rule_api.context import CheckContext


def check_command(path: str) -> str:
    """Return the command that checks the recipe file at `path`, formatted for a message."""
    return format_code(shlex.join(["harness-spec", "check", path]))


def migrate_command(context: CheckContext, *options: str) -> str:
    """Return the command that migrates the recipe that is being checked, formatted for a message."""
    words = ["harness-spec", "migrate", *options]
    if context.recipe.spec.path != SPEC:
        words.append(context.recipe.spec.path)
    return format_code(shlex.join(words))
