"""`check --fix` and `check --diff` for one root."""

from __future__ import annotations

from typing import Any

from ..checker.build_context import RecipeLocation
from ..edit.check_fix import apply_safe_fixes
from ..edit.write.change import Change
from ..parsing.escaping import escape_line


def require_fixable(location: RecipeLocation, schema: int | None) -> None:
    """Raise `EditError` if the fixes could not be written. Write nothing."""
    with Change(location) as change:
        apply_safe_fixes(change, schema)
        change.writable()


def fix_root(location: RecipeLocation, schema: int | None, *, diff_only: bool) -> tuple[list[str], dict[str, Any]]:
    """Make the safe fixes, or only their diff. Return the lines to print, and the fields to add to the JSON."""
    with Change(location) as change:
        apply_safe_fixes(change, schema)
        if diff_only:
            diff = change.diff()
            return diff, {"diff": "".join(f"{line}\n" for line in diff)}
        change.write()
    copies = {"copies": change.kept} if change.kept else {}
    return [escape_line(line) for line in (*change.done, *change.copy_messages)], {"fixed": change.done, **copies}
